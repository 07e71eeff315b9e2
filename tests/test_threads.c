/* Threads, processes and their states. */
#include "analysis/model/play.h"
#include "support/script.h"

#include <string.h>

static void a_row_is_one_life_of_an_id(void **state)
{
    static const table_case cases[] = {
        {"three events of one birth",
         "1 0 task_newtask: pid=5 comm=app clone_flags=1200011 oom_score_adj=0;"
         "2 0 sched_process_fork: comm=app pid=7 child_comm=app child_pid=5;"
         "3 0 sched_wakeup_new: comm=app pid=5 prio=120 target_cpu=000; 4 0 run 7 5;"
         "5 0 @t5-5 sched_process_exit: comm=t5 pid=5 prio=120; 6 0 @t5-5 die 5 7;"
         "9 0 sched_process_free: comm=t5 pid=5 prio=120",
         "5,5,t5,1,6\n7,,t7,,\n"},
        {"an id that runs again after its death", "1 0 @t5-5 die 5 0; 4 0 @<idle>-0 run 0 5",
         "5,,t5,,1\n5,,t5,,\n"},
        {"a birth after an exit that was not seen",
         "1 0 @old-5 tick: n=1; 4 0 sched_wakeup_new: comm=new pid=5 prio=120 target_cpu=000",
         "5,,old,,\n5,,new,4,\n7,,app,,\n"},
        {"a parked thread, which an old trace-cmd prints as dead",
         "1 0 @t5-5 sched_switch: t5:5 [120] x ==> t0:0 [120]; 4 0 @<idle>-0 run 0 5", "5,,t5,,\n"},
        {"a window",
         "1 0 @t5-5 die 5 6; 4 0 @t6-6 die 6 0; 8 0 @<idle>-0 sched_wakeup_new: comm=new pid=9 "
         "prio=120 target_cpu=000",
         "6,,t6,,4\n",
         {2, 6}},
    };
    (void)state;
    check_cases("thread", "tid,pid,name,start_ns,end_ns", cases, sizeof cases / sizeof *cases);
}

static void the_last_name_from_any_source_stays(void **state)
{
    static const table_case cases[] = {
        {"only a wakeup has it",
         "1 0 @<...>-5 tick: n=1; 2 0 @<idle>-0 wake 5; 3 0 @<...>-5 tick: n=1", "5,t5\n"},
        {"none has it", "1 0 @<...>-5 tick: n=1", "5,\n"},
        {"a header", "1 0 @<idle>-0 run 0 5; 2 0 @ls-5 tick: n=1", "5,ls\n"},
        {"a header that forgets", "1 0 @ls-5 tick: n=1; 2 0 @<...>-5 tick: n=1", "5,ls\n"},
        {"a header that lags",
         "1 0 @sh-5 task_rename: oldcomm=sh newcomm=ls oom_score_adj=0; 2 0 @sh-5 tick: n=1",
         "5,ls\n"},
        {"a header that is cut short",
         "1 0 @<idle>-0 sched_wakeup: comm=RenderThread pid=5 prio=120 target_cpu=000; 2 0 "
         "@RenderTh-5 tick: n=1",
         "5,RenderThread\n"},
    };
    (void)state;
    check_cases("thread", "tid,name", cases, sizeof cases / sizeof *cases);
}

static const char family[] =
    "1 0 @sh-30 tracing_mark_write: B|30|run;"
    "2 0 @sh-30 task_newtask: pid=5 comm=sh clone_flags=1200011 oom_score_adj=0;"
    "3 0 @game-5 task_newtask: pid=6 comm=game clone_flags=3d0f00 oom_score_adj=0;"
    "4 0 @t6-6 tracing_mark_write: B|1|a pid from inside a container;"
    "5 0 @pool-41 task_newtask: pid=42 comm=pool clone_flags=3d0f00 oom_score_adj=0;"
    "6 0 @pool-42 tracing_mark_write: B|40|draw; 6 0 @hal-50 tracing_mark_write: C|40|queued|1;"
    "7 0 @game-5 sched_process_exit: comm=game pid=5 prio=120;"
    "8 0 @t6-6 sched_process_exit: comm=t6 pid=6 prio=120";

static void pids_come_from_forks_and_markers(void **state)
{
    static const table_case threads = {"threads", family, "5,5\n6,5\n30,30\n41,40\n42,40\n50,\n"};
    static const table_case processes = {"processes", family, "5,game,30,2,8\n30,sh,,,\n40,,,,\n"};
    (void)state;
    check_cases("thread", "tid,pid", &threads, 1);
    check_cases("process", "pid,name,parent_pid,start_ns,end_ns", &processes, 1);
}

static void a_process_is_chosen_by_name_or_pid(void **state)
{
    static const char *const cases[][2] = {
        {"game", "5 6 "},
        {"40", "41 42 "},
        {"hal", "50 "},
        {"gane", "no process \"gane\"; did you mean \"game\""},
        {"6", "t6-6 is not a process, but a thread of the process 5 \"game\""},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *trace =
            load_script(family, &(tt_options){sizeof(tt_options), .process = cases[i][0]});
        const tt_model *model = NULL;
        tt_error err;
        assert_ok(tt_trace_model(trace, &model, &err), &err);
        blob chosen = {0};
        for (int tid = 1; tid <= 50; tid++)
            if (tt_model_is_chosen(model, TT_UNKNOWN, tid, 9))
                append(&chosen, "%d ", tid);
        if (tt_model_expect_process(model, &err) == TT_OK)
            assert_string_equal(chosen.data, cases[i][1]);
        else
            assert_contains(err.message, cases[i][1]);
        tt_trace_free(trace);
    }
}

static void states_say_who_woke_and_why_it_blocked(void **state)
{
    static const table_case cases[] = {
        {"the reason comes after sched_waking",
         "1 0 run 0 5; 2 0 block 5 0; 4 0 @io-9 waking 5;"
         "5 0 sched_blocked_reason: pid=5 iowait=1 caller=wait_on_page+0x10/0x80;"
         "6 0 @<idle>-0 wake 5; 7 0 run 0 5; 8 0 block 5 0; 9 0 tick: n=1",
         "1,1,running,0,,,,0\n2,2,blocked,,,1,wait_on_page,0\n4,3,runnable,0,9,,,0\n"
         "7,1,running,0,,,,0\n8,1,blocked,,,,,1\n"},
        {"woken as it goes to sleep", "1 0 run 0 5; 2 0 waking 5; 3 0 run 5 0; 6 0 run 0 5",
         "1,2,running,0,,,,0\n3,3,runnable,0,7,,,0\n6,0,running,0,,,,1\n"},
        {"woken, and then asleep for good", "1 0 run 0 5; 2 0 wake 5; 3 0 run 5 0; 6 0 tick: n=1",
         "1,2,running,0,,,,0\n3,3,sleeping,,,,,1\n"},
        {"woken, asleep, and woken again",
         "1 0 run 0 5; 2 0 wake 5; 3 0 run 5 0; 5 0 @io-9 wake 5; 6 0 tick: n=1",
         "1,2,running,0,,,,0\n3,2,sleeping,,,,,0\n5,1,runnable,0,9,,,1\n"},
        {"from a fork to an exit",
         "1 0 sched_process_fork: comm=app pid=7 child_comm=t5 child_pid=5; 2 0 wake 5;"
         "3 0 run 0 5; 4 0 die 5 0; 9 0 tick: n=1",
         "1,1,sleeping,,,,,0\n2,1,runnable,0,7,,,0\n3,1,running,0,,,,0\n"},
        {"an idle kernel thread before Linux 4.14",
         "1 0 run 0 5; 2 0 sched_switch: t5:5 [120] D|N ==> t0:0 [120]; 3 0 tick: n=1",
         "1,1,running,0,,,,0\n2,1,sleeping,,,,,1\n"},
        {"a switch-out that another CPU's clock puts late",
         "1 0 run 0 5; 4 1 run 0 5; 5 0 preempt 5 0; 9 1 run 5 0",
         "1,3,running,0,,,,1\n4,5,running,1,,,,0\n9,0,sleeping,,,,,1\n"},
        {"a missing switch-in makes no wait", "1 0 run 0 0; 2 0 wake 5; 8 0 run 5 0; 9 0 tick: n=1",
         "8,1,sleeping,,,,,1\n"},
    };
    (void)state;
    check_cases("thread_state",
                "start_ns,dur_ns,state,cpu,waker_tid,io_wait,blocked_function,clipped", cases,
                sizeof cases / sizeof *cases);
}

static void a_kernel_s_shifted_states_are_allowed_for(void **state)
{
    static const struct {
        const char *printed;
        int next;
        const char *then;
        const char *truth;
    } cases[] = {
        {"S", 6, "run 6 5", "preempted"}, {"D", 6, "wake 5", "sleeping"},
        {"T", 6, "wake 5", "blocked"},    {"R+", 6, "run 6 5", "preempted"},
        {"R+", 6, "wake 5", "sleeping"},  {"R+", 0, "tick: n=1", "sleeping"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        blob steps = {0};
        for (int cpu = 3; cpu >= 0; cpu--)
            append(&steps, "1 %d sched_switch: t0:0 [120] S ==> t:%d [120];", cpu, 5 + 10 * cpu);
        append(&steps, "2 0 sched_switch: t:5 [120] %s ==> t:%d [120]; 9 0 %s", cases[i].printed,
               cases[i].next, cases[i].then);
        tt_trace *trace = load_script(steps.data, NULL);
        assert_contains(table_csv(table_of(trace, "thread_state"), "start_ns,dur_ns,tid,state"),
                        formatted("2,7,5,%s\n", cases[i].truth));
        tt_trace_free(trace);
    }
}

static tt_status add_interrupt(void *text, const tt_interrupt_time *time, tt_error *err)
{
    (void)err;
    append(text, "%s %d-%d on %u, ", time->soft ? "soft" : "hard", (int)time->time.start_ns,
           (int)time->time.end_ns, time->cpu);
    return TT_OK;
}

static void interrupt_time_leaves_out_preemption(void **state)
{
    (void)state;
    tt_trace *trace = load_script(
        "1 0 run 0 5; 2 0 softirq_entry: vec=1 [action=TIMER];"
        "3 0 irq_handler_entry: irq=3 name=eth; 4 0 irq_handler_exit: irq=3 ret=handled;"
        "5 0 preempt 5 6; 20 1 run 0 5; 22 1 softirq_exit: vec=1 [action=TIMER]",
        NULL);
    blob text = {0};
    tt_error err;
    assert_ok(tt_play(trace, &(tt_listener){&text, .interrupt = add_interrupt}, &err), &err);
    assert_string_equal(text.data,
                        "soft 2-3 on 0, hard 3-4 on 0, soft 4-5 on 0, soft 20-22 on 1, ");
    tt_trace_free(trace);
}

/* A selection parses fewer events, which must change no row. */
static void tables_are_the_same_when_selected(void **state)
{
    static const char *const names[] = {"thread", "process", "thread_state", "sched_slice",
                                        "signal"};
    static const char path[] = "testdata/captured/same-default.txt";
    (void)state;
    tt_trace *whole = load_path(path);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(run("tracetab csv %s --verbatim -e %s", path, names[i]).out,
                            table_csv(table_of(whole, names[i]), NULL));
    tt_trace_free(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_is_one_life_of_an_id),
        cmocka_unit_test(the_last_name_from_any_source_stays),
        cmocka_unit_test(pids_come_from_forks_and_markers),
        cmocka_unit_test(a_process_is_chosen_by_name_or_pid),
        cmocka_unit_test(states_say_who_woke_and_why_it_blocked),
        cmocka_unit_test(a_kernel_s_shifted_states_are_allowed_for),
        cmocka_unit_test(interrupt_time_leaves_out_preemption),
        cmocka_unit_test(tables_are_the_same_when_selected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
