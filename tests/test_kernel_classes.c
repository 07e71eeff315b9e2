/* The built-in layouts of much-used kernel events, in their spellings across versions. */
#include "support/support.h"

#include <string.h>

static void each_spelling_gives_the_same_columns(void **state)
{
    static const char issue[] = "dev=254,0;rwbs=RM;bytes=1024;cmd=;sector=2;nr_sector=8;comm=a [b]";
    static const struct {
        const char *event;
        const char *payload;
        const char *fields;
    } cases[] = {
        {"block_rq_issue", "254,0 RM 1024 () 2 + 8 [a [b]]", issue},
        {"block_rq_issue",
         "dev=266338304 sector=2 nr_sector=8 bytes=1024 rwbs=RM comm=a [b] cmd=", issue},
        {"block_rq_issue", "8,0 W 512 () 2 + 1 be,0,4 [dd]",
         "dev=8,0;rwbs=W;bytes=512;cmd=;sector=2;nr_sector=1;ioprio=be,0,4;comm=dd"},
        {"block_rq_complete", "8,16 N (12 00) 0 + 0 [-5]",
         "dev=8,16;rwbs=N;cmd=12 00;sector=0;nr_sector=0;error=-5"},
        {"block_bio_remap", "8,0 W 10 + 8 <- (8,1) 2",
         "dev=8,0;rwbs=W;sector=10;nr_sector=8;old_dev=8,1;old_sector=2"},
        {"workqueue_execute_start", "work struct 00000000d16f4a4e: function f [drm]",
         "work=0xd16f4a4e;function=f [drm]"},
        {"workqueue_execute_start", "work=0xd16f4a4e function=f", "work=0xd16f4a4e;function=f"},
        {"workqueue_execute_end", "work struct (____ptrval____): function f",
         "work=(____ptrval____);function=f"},
        {"workqueue_execute_end", "work struct ffffffc012345678", "work=0xffffffc012345678"},
        {"timer_start", "timer=12345678 function=f expires=9 [timeout=5] cpu=1 idx=2 flags=",
         "timer=0x12345678;function=f;expires=9;timeout=5;cpu=1;idx=2;flags="},
        {"hrtimer_start", "hrtimer=ab function=f expires=9 softexpires=8 mode=ABS was_armed=0",
         "hrtimer=0xab;function=f;expires=9;softexpires=8;mode=ABS;was_armed=0"},
        {"binder_transaction",
         "debug_id=1 target_node=2 to_proc=3 to_thread=0 reply=0 code=3 flags=0x10",
         "transaction=1;dest_node=2;dest_proc=3;dest_thread=0;reply=0;flags=0x10;code=0x3"},
        {"binder_return", "cmd=0x720c BR_NOOP", "cmd=0x720c;name=BR_NOOP"},
        {"kfree", "(f+0x2b) call_site=f+0x2b ptr=0xff00", "call_site=f+0x2b;ptr=0xff00"},
        {"kfree", "call_site=f+0x2b ptr=(nil)", "call_site=f+0x2b;ptr=(nil)"},
        {"rss_stat", "mm_id=7 curr=1 type=MM_ANONPAGES size=8192B",
         "mm_id=7;curr=1;member=MM_ANONPAGES;size=8192"},
        {"rss_stat", "member=1 size=8192B", "member=1;size=8192"},
        {"mm_filemap_add_to_page_cache", "dev 254:3 ino 10 page=ab pfn=77 ofs=4096",
         "dev=254,3;ino=0x10;page=0xab;pfn=77;ofs=4096"},
        {"mm_shrink_slab_start", "shr=0xab shrink=scan nr_objects_to_shrink=3",
         "shrink=scan;shr=0xab;nr_objects_to_shrink=3"},
        {"clk_set_rate", "pll1 800000", "name=pll1;rate=800000"},
        {"rpm_idle", "2-1 flags-c cnt--1 dep-0  auto-1 p-0 irq-0 child-11",
         "name=2-1;flags=0xc;usage_count=-1;disable_depth=0;runtime_auto=1;request_pending=0;irq_"
         "safe=0;child_count=11"},
        {"suspend_resume", "suspend_enter[3] begin", "action=suspend_enter;val=3;start=begin"},
        {"device_pm_callback_end", "pci 0000:00:00.0, err=0",
         "driver=pci;device=0000:00:00.0;error=0"},
        {"cpuhp_enter", "cpu: 0010 target:   0 step:  65 (f)", "cpu=10;target=0;idx=65;fun=f"},
        {"ipi_entry", "(Rescheduling interrupts)", "reason=Rescheduling interrupts"},
        {"binder_transaction",
         "debug_id=1 target_node=2 to_proc=3 to_thread=0 reply=0 code=10 flags=17",
         "transaction=1;dest_node=2;dest_proc=3;dest_thread=0;reply=0;flags=0x11;code=0xa"},
        {"binder_transaction", "flags=0x11 (17) debug_id=0x1 (1)", "transaction=1;flags=0x11"},
        {"lowmemory_kill", "le.mail:sync (42), page cache 40kB (limit 80kB), free -9Kb",
         "comm=le.mail:sync;pid=42;pagecache_size=40;pagecache_limit=80;free=-9"},
        {"thread_noise", "kworker/1:2:57 start 12.000000345 duration 90 ns",
         "comm=kworker/1:2;pid=57;start=12000000345;duration=90"},
        {"irq_noise", "local_timer:236 start 1.500000000 duration 7 ns",
         "desc=local_timer;vector=236;start=1500000000;duration=7"},
        {"irq_noise", "start=1500000000 duration=7 desc=eth0 vector=3",
         "desc=eth0;vector=3;start=1500000000;duration=7"},
        {"sched_blocked_reason", "pid=4 iowait=1 caller=f+0x18/0x24 [ufs] delay=9",
         "pid=4;iowait=1;caller=f+0x18/0x24 [ufs];delay=9"},
        {"sched_blocked_reason", "pid=4 caller=f io_wait=1", "pid=4;iowait=1;caller=f"},
        {"sched_pelt_se", "cpu=1 path=(null) comm=a pid=2 b pid=7 load=3 rbl_load=4 util=5",
         "cpu=1;path=(null);comm=a pid=2 b;pid=7;load=3;rbl_load=4;util=5"},
        {"cpu_frequency_limits", "min_freq=1 max_freq=2 cpu_id=3", "min=1;max=2;cpu_id=3"},
        {"sync_wait", "begin name=gpu fence state=0", "begin=begin;name=gpu fence;state=0"},
        {"sched_switch", "task a:5 [120] ==> b:6 [98]",
         "prev_comm=a;prev_pid=5;prev_prio=120;next_comm=b;next_pid=6;next_prio=98"},
        {"sched_process_exit", "task a b:5 [120]", "comm=a b;pid=5;prio=120"},
        {"sched_process_fork", "parent a:5  child a:6", "comm=a;pid=5;child_comm=a;child_pid=6"},
        {"sched_stat_sleep", "task: a:5 sleep: 44 [ns]", "comm=a;pid=5;delay=44"},
        {"sched_stat_runtime", "task: a:5 runtime: 4 [ns], vruntime: 9 [ns]",
         "comm=a;pid=5;runtime=4;vruntime=9"},
        {"console", "init (1): drop_caches: 3", "msg=init (1): drop_caches: 3"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *event = formatted("%s: %s", cases[i].event, cases[i].payload);
        tt_trace *trace = load_text(event_line("1.000000", 0, event));
        const char *found = fields_text(table_of(trace, cases[i].event), 0);
        if (strcmp(found, cases[i].fields) != 0)
            fail_msg("\"%s\" gives \"%s\"", event, found);
        tt_trace_free(trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_gives_the_same_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
