/* Which table an event goes to, what the built-in classes make of it, and selecting tables. */
#include "support/support.h"

#include <string.h>
#include <tracetab/classes.h>

#define SWITCHED                                                                                   \
    "prev_comm=a:1 b;prev_pid=5;prev_prio=120;prev_state=S;next_comm=c;next_pid=6;next_prio=98"

static void each_event_finds_its_table_and_fields(void **state)
{
    static const struct {
        const char *event;
        const char *table;
        const char *fields;
    } cases[] = {
        {"sched_switch: prev_comm=a:1 b prev_pid=5 prev_prio=120 prev_state=S ==> next_comm=c "
         "next_pid=6 next_prio=98",
         "sched_switch", SWITCHED},
        {"sched_switch:    a:1 b:5 [120] S ==> c:6 [98]", "sched_switch", SWITCHED},
        {"sched_switch: task a:1 b:5 [120] (S) ==> c:6 [98]", "sched_switch", SWITCHED},
        {"sched_wakeup: comm=x pid=1 pid=5 prio=-1 target_cpu=010", "sched_wakeup",
         "comm=x pid=1;pid=5;prio=-1;target_cpu=10"},
        {"sched_wakeup: comm= pid=5 prio=1 success=1 target_cpu=001 state=W|m", "sched_wakeup",
         "comm=;pid=5;prio=1;success=1;target_cpu=1;state=W|m"},
        {"sched_wakeup: comm=007 target_cpu=002 pid=5", "sched_wakeup",
         "comm=007;pid=5;target_cpu=2"},
        {"sched_wakeup: b:6 [98] success=1 CPU:010", "sched_wakeup",
         "comm=b;pid=6;prio=98;success=1;target_cpu=10"},
        {"sched_waking: comm=ARRAY[61, 62, 00, 7a] pid=5 prio=1 target_cpu=1", "sched_waking",
         "comm=ab;pid=5;prio=1;target_cpu=1"},
        {"sched_process_fork: parent_comm=a parent_pid=1 child_comm=b child_pid=2",
         "sched_process_fork", "comm=a;pid=1;child_comm=b;child_pid=2"},
        {"task_newtask: pid=1 comm=a clone_flags=1200000 oom_score_adj=0", "task_newtask",
         "pid=1;comm=a;clone_flags=0x1200000;oom_score_adj=0"},
        {"cpu_idle: state=4294967295 cpu_id=2", "cpu_idle", "state=-1;cpu_id=2"},
        {"cpu_idle: state=0xffffffff (-1) cpu_id=0x2 (2)", "cpu_idle", "state=-1;cpu_id=2"},
        {"cpu_frequency: cpu_id=2 state=533000", "cpu_frequency", "frequency=533000;cpu=2"},
        {"sched_cpu_capacity: cpu=2 capacity=512 rt_capacity=900", "cpu_capacity",
         "capacity=512;cpu=2;rt_capacity=900"},
        {"clock_set_rate: gpu_clk state=200 cpu_id=7", "clock_set_rate",
         "clk_name=gpu_clk;rate=200;cpu_id=7"},
        {"ext4_sync_file_enter: dev 8,13 ino 5 parent 4 datasync 0 ", "ext4_sync_file_enter",
         "dev=8,13;inode=5;parent=4;datasync=0"},
        {"thermal_power_cpu_get_power: cpus=00000000,0000003c freq=533000 load={{0x2,0x9}} "
         "dynamic_power=1 static_power=0",
         "cpu_in_power",
         "cpus=00000000,0000003c;freq=533000;load0=2;load1=9;dynamic_power=1;static_power=0"},
        {"thermal_power_cpu_get_power: [FAILED TO PARSE] cpumask=ARRAY[3c, 00, 00, 00, 00, 00, 00, "
         "00] freq=0x82208 "
         "load=ARRAY[02, 00, 00, 00, 09, 00, 00, 00] load_len=2 dynamic_power=1 static_power=0",
         "cpu_in_power",
         "cpus=00000000,0000003c;freq=533000;load0=2;load1=9;dynamic_power=1;static_power=0"},

        {"tracing_mark_write: B|7|draw|x|y", "tracing_mark_write",
         "event=B;pid=7;func=draw;data=x|y"},
        {"tracing_mark_write: E", "tracing_mark_write", "event=E"},
        {"tracing_mark_write: Begin now", "tracing_mark_write", "string=Begin now"},
        {"tracing_mark_write: my_event: a=1", "tracing_mark_write", "string=my_event: a=1"},
        {"tracing_mark_write: saw sched_switch: a=1", "tracing_mark_write",
         "string=saw sched_switch: a=1"},
        {"tracing_mark_write: console: up", "tracing_mark_write", "string=console: up"},
        {"tracing_mark_write: function: f", "tracing_mark_write", "string=function: f"},
        {"tracing_mark_write+0x8/0x10 <ffff0000>: E|7", "tracing_mark_write", "event=E;pid=7"},
        {"tracing_mark_write.llvm.42: E|7", "tracing_mark_write", "event=E;pid=7"},
        {"print:   tracing_mark_write: 0xffff8s: C|7|depth|3", "tracing_mark_write",
         "event=C;pid=7;func=depth;data=3"},
        {"print:   ip=tracing_mark_write buf=E|7", "tracing_mark_write", "event=E;pid=7"},
        {"print: tracing_mark_write: cpu_frequency: state=1 cpu_id=2", "cpu_frequency",
         "frequency=1;cpu=2"},
        {"0: B|7|draw", "print", "event=B;pid=7;func=draw"},
        {"0xc0441000: hello", "print", "string=hello"},
        {"bprint: caller: text", "bprint", "string=caller: text"},
        {"my_init [my_module]: a=1 a=2 Time=3", "my_init", "a=1;a_2=2;Time_2=3"},
        {"device_pm_callback_end:  usb1, err=-16", "device_pm_callback_end",
         "device=usb1;error=-16"},
        {"counter: a=1", "counter_event", "a=1"},

        {"sys_read(fd: b, count: 1000)", "sys_enter_read", "fd=0xb;count=0x1000"},
        {"sys_enter_read: fd: 0x0000000b, count: 0x00001000", "sys_enter_read",
         "fd=0xb;count=0x1000"},
        {"sys_enter_read: __syscall_nr=0 fd=11 count=0x1000", "sys_enter_read",
         "fd=0xb;count=0x1000"},
        {"sys_getpid()", "sys_enter_getpid", ""},
        {"sys_read -> 0x10", "sys_exit_read", "ret=0x10"},
        {"sys_enter: NR 0 (3, 7ffc10, 10, 0, 0, 0)", "sys_enter",
         "nr=0;arg0=0x3;arg1=0x7ffc10;arg2=0x10;arg3=0x0;arg4=0x0;arg5=0x0"},
        {"sys_exit: NR 0 = -11", "sys_exit", "nr=0;ret=-11"},
        {"sys_read <-ksys_read", "function", "ip=sys_read;parent_ip=ksys_read"},
        {"function:   vfs_read <-- ksys_read", "function", "ip=vfs_read;parent_ip=ksys_read"},
        {"funcgraph_entry:   + 51.236 us  |    vfs_read();", "funcgraph_entry",
         "func=vfs_read;depth=1;duration_ns=51236"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *trace = load_text(event_line("1.000000", 0, cases[i].event));
        assert_int_equal(tt_trace_table_count(trace), 1);
        assert_string_equal(tt_table_name(tt_trace_table_at(trace, 0)), cases[i].table);
        assert_string_equal(fields_text(tt_trace_table_at(trace, 0), 0), cases[i].fields);
        tt_trace_free(trace);
    }
}

static tt_parser *new_parser(void)
{
    tt_parser *parser = NULL;
    assert_ok(tt_parser_new(NULL, &parser, NULL), NULL);
    return parser;
}

/* Frees the parser. */
static tt_status parse_sample(tt_parser *parser, tt_trace **trace, tt_error *err)
{
    static const char *const events[] = {
        "sched_contrib_scale_f: cpu=1 freq_scale_factor=2 cpu_scale_factor=3",
        "tracing_mark_write: pump: rate 5 for left hand",
        "thermal_temperature: thermal_zone=cls0 id=0 temp_prev=1 temp=2",
        "cpu_idle: state=1 cpu_id=0",
    };
    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        const char *line = event_line("1.000000", 0, events[i]);
        assert_ok(tt_parser_feed(parser, line, strlen(line), err), err);
    }
    const tt_status status = tt_parser_finish(parser, trace, err);
    tt_parser_free(parser);
    return status;
}

static char *table_names(const tt_trace *trace)
{
    blob names = {0};
    for (size_t i = 0; i < tt_trace_table_count(trace); i++)
        append(&names, "%s ", tt_table_name(tt_trace_table_at(trace, i)));
    return names.data;
}

static void selection_takes_a_name_or_a_word_but_lookup_only_a_name(void **state)
{
    (void)state;
    tt_error err;
    tt_parser *parser = new_parser();
    assert_ok(tt_parser_select(parser, "sched_contrib_scale_f:", &err), &err);
    assert_ok(tt_parser_select(parser, "sched_contrib_scale_factor", &err), &err);
    assert_ok(tt_parser_select(parser, "sched_switch", &err), &err);
    assert_ok(tt_parser_select(parser, "pump", &err), &err);
    tt_trace *trace = NULL;
    assert_ok(parse_sample(parser, &trace, &err), &err);

    assert_string_equal(table_names(trace), "pump sched_contrib_scale_factor sched_switch ");
    assert_int_equal(tt_table_rows(table_of(trace, "sched_switch")), 0);
    assert_int_equal(tt_trace_summary(trace)->events, 4);
    const tt_table *table = NULL;
    assert_int_equal(tt_trace_table(trace, "sched_contrib_scale_f", &table, &err),
                     TT_ERR_NOT_FOUND);
    assert_string_equal(err.message, "no table \"sched_contrib_scale_f\": that is the unique word "
                                     "of \"sched_contrib_scale_factor\"");
    assert_int_equal(tt_trace_table(trace, "cpu_idle", &table, &err), TT_ERR_NOT_FOUND);
    assert_contains(err.message, "not selected");
    tt_trace_free(trace);
}

static void selecting_what_nothing_has_suggests_a_name(void **state)
{
    (void)state;
    tt_error err;
    tt_parser *parser = new_parser();
    assert_ok(tt_parser_select(parser, "cpu_idel", &err), &err);
    tt_trace *trace = NULL;
    assert_int_equal(parse_sample(parser, &trace, &err), TT_ERR_NOT_FOUND);
    assert_contains(err.message, "did you mean \"cpu_idle\"");
}

static void a_scope_selects_its_group_and_the_common_one(void **state)
{
    (void)state;
    tt_error err;
    tt_parser *parser = new_parser();
    assert_ok(tt_parser_select_scope(parser, TT_SCOPE_THERMAL, &err), &err);
    tt_trace *trace = NULL;
    assert_ok(parse_sample(parser, &trace, &err), &err);
    assert_string_equal(table_names(trace), "cpu_idle thermal tracing_mark_write ");
    tt_trace_free(trace);
}

static void a_class_belongs_to_its_parser_alone(void **state)
{
    static const char *const layouts[] = {"rate {hz:int} for {side}"};
    (void)state;
    tt_error err;
    tt_parser *parser = new_parser();
    tt_class_spec spec = {sizeof spec, "pumps", "pump:", TT_SCOPE_NONE, layouts, 1};
    assert_ok(tt_parser_add_class(parser, &spec, &err), &err);
    spec.name = "other";
    assert_int_equal(tt_parser_add_class(parser, &spec, &err), TT_ERR_ARGUMENT);
    assert_string_equal(err.message, "\"pump\" belongs to the class pumps already");
    spec = (tt_class_spec){sizeof spec, "thermal_temperature"};
    assert_int_equal(tt_parser_add_class(parser, &spec, &err), TT_ERR_ARGUMENT);

    tt_trace *trace = NULL;
    assert_ok(parse_sample(parser, &trace, &err), &err);
    assert_string_equal(fields_text(table_of(trace, "pumps"), 0), "hz=5;side=left hand");
    tt_trace_free(trace);
    assert_ok(parse_sample(new_parser(), &trace, &err), &err);
    assert_string_equal(table_names(trace),
                        "cpu_idle sched_contrib_scale_factor thermal tracing_mark_write ");
    tt_trace_free(trace);
}

static void a_class_of_your_own_replaces_one_for_another_subsystem(void **state)
{
    static const char *const layouts[] = {"{all}"};
    (void)state;
    tt_parser *parser = new_parser();
    const size_t count = tt_parser_class_count(parser);
    const tt_class_spec spec = {sizeof spec,   "requests", "block_rq_issue",
                                TT_SCOPE_NONE, layouts,    1};
    assert_ok(tt_parser_add_class(parser, &spec, NULL), NULL);
    assert_int_equal(tt_parser_class_count(parser), count);
    assert_int_equal(tt_parser_add_class(parser, &spec, NULL), TT_ERR_ARGUMENT);

    const char *line = event_line("0.500000", 0, "block_rq_issue: 254,0 R 512 () 2 + 1 [dd]");
    assert_ok(tt_parser_feed(parser, line, strlen(line), NULL), NULL);
    tt_trace *trace = NULL;
    assert_ok(parse_sample(parser, &trace, NULL), NULL);
    assert_string_equal(fields_text(table_of(trace, "requests"), 0),
                        "all=254,0 R 512 () 2 + 1 [dd]");
    tt_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_event_finds_its_table_and_fields),
        cmocka_unit_test(selection_takes_a_name_or_a_word_but_lookup_only_a_name),
        cmocka_unit_test(selecting_what_nothing_has_suggests_a_name),
        cmocka_unit_test(a_scope_selects_its_group_and_the_common_one),
        cmocka_unit_test(a_class_belongs_to_its_parser_alone),
        cmocka_unit_test(a_class_of_your_own_replaces_one_for_another_subsystem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
