/* Signals, built in and from class files, and clusters. */
#include "analysis/model/model.h"
#include "support/script.h"

#include <string.h>
#include <tracetab/classes.h>

static const char columns[] = "start_ns,dur_ns,name,key,value,clipped";

static void each_kernel_s_events_give_the_same_signals(void **state)
{
    static const char of_cpu[] = "1,0,cpu_util,2,30,1\n1,0,cpu_load,2,40,1\n";
    static const char of_task[] = "1,0,task_util,5,30,1\n1,0,task_load,5,40,1\n";
    static const table_case cases[] = {
        {"mainline", "1 0 sched_pelt_cfs: cpu=2 path=/ load=40 runnable=1 util=30", of_cpu},
        {"LISA's module", "1 0 lisa__sched_pelt_cfs: cpu=2 path=(null) load=40 util=30", of_cpu},
        {"Android 4.14", "1 0 sched_load_cfs_rq: cpu=2 path=/ load=40 util=30", of_cpu},
        {"Android 4.4", "1 0 sched_load_avg_cpu: cpu=2 load_avg=40 util_avg=30", of_cpu},
        {"early EAS", "1 0 sched_load_avg_cpu: cpu=2 load=40 utilization=30", of_cpu},
        {"a control group", "1 0 sched_pelt_cfs: cpu=2 path=/top-app load=40 util=30", ""},
        {"a task", "1 0 sched_pelt_se: cpu=2 path=(null) comm=t5 pid=5 load=40 util=30", of_task},
        {"an old task", "1 0 sched_load_avg_task: comm=t5 pid=5 cpu=2 load_avg=40 util_avg=30",
         of_task},
        {"a group's entity", "1 0 sched_load_se: cpu=2 path=/a comm=(null) pid=-1 load=4 util=3",
         ""},
        {"capacity", "1 0 cpu_capacity: state=462 cpu_id=3", "1,0,cpu_capacity,3,462,1\n"},
        {"a zone", "1 0 thermal_temperature: thermal_zone=cls0 id=0 temp_prev=0 temp=51000",
         "1,0,temperature,cls0,51000,1\n"},
    };
    (void)state;
    check_cases("signal", columns, cases, sizeof cases / sizeof *cases);
}

static void a_value_holds_until_it_changes(void **state)
{
    static const char changes[] =
        "1 0 sched_overutilized: overutilized=1; 3 0 sched_overutilized: overutilized=1;"
        "6 0 sched_overutilized: overutilized=0; 9 0 tick: n=1";
    static const table_case cases[] = {
        {"a repeat", changes, "1,5,overutilized,,1,0\n6,3,overutilized,,0,1\n"},
        {"a window with no event", changes, "4,1,overutilized,,1,1\n", {4, 5}},
        {"a gap", "1 0 sched_overutilized: overutilized=1; 3 0 tick: n=1; 0 0 lost; 9 0 tick: n=1",
         "1,2,overutilized,,1,1\n"},
        {"a task that exits",
         "1 0 sched_load_se: cpu=0 path=(null) comm=t5 pid=5 load=4; 3 0 die 5 0; 9 0 tick: n=1",
         "1,2,task_load,5,4,0\n"},
        {"idle before a first exit, and with no event", "1 0 tick: n=1; 4 2 idle -1; 9 0 tick: n=1",
         "1,3,cpu_idle,2,,1\n1,8,cpu_idle,1,,1\n4,5,cpu_idle,2,-1,1\n"},
    };
    (void)state;
    check_cases("signal", columns, cases, sizeof cases / sizeof *cases);
}

static void active_time_is_time_awake(void **state)
{
    static const char steps[] =
        "1 0 khz 500; 2 0 idle 1; 5 0 idle -1; 7 0 khz 900; 8 0 idle 0; 20 0 tick: n=1";
    static const table_case cases[] = {
        {"the whole trace", steps, "500,6,3\n900,13,1\n"},
        {"a window", steps, "500,1,1\n900,3,1\n", {6, 10}},
        {"no cpu_idle", "1 0 khz 500; 3 0 tick: n=1", "500,2,\n"},
    };
    (void)state;
    check_cases("cpu_frequency_residency", "frequency,time_ns,active_ns", cases,
                sizeof cases / sizeof *cases);
}

static void clusters_are_given_or_inferred(void **state)
{
    static const struct {
        const char *what;
        const char *given;
        const char *steps;
        const char *keys;
    } cases[] = {
        {"given", "5,3,4,0 1,2 1-2", "1 0 khz 500", "0,3-5 1-2 "},
        {"by frequency, with two changes at once", NULL,
         "1 0 khz 500; 2 1 khz 900; 3 3 khz 500; 4 2 khz 900; 5 4 khz 700", "0,3 1-2 4 "},
        {"alike at first", NULL,
         "1 0 khz 500; 1 1 khz 500; 1 2 khz 500; 1 3 khz 500; 20000000 2 khz 900;"
         "20000001 3 khz 900; 40000000 0 tick: n=1",
         "0-1 2-3 "},
        {"a change that the trace's start cuts", NULL,
         "1 1 khz 500; 20000000 0 khz 900; 20000001 1 khz 900; 40000000 0 tick: n=1", "0-1 "},
        {"the same frequency at other times", NULL,
         "1 0 tick: n=1; 20000000 0 khz 900; 40000000 1 khz 900; 60000000 0 tick: n=1", ""},
        {"by capacity", NULL,
         "1 0 cpu_capacity: state=462 cpu_id=0; 2 0 cpu_capacity: state=455 cpu_id=1;"
         "3 0 cpu_capacity: state=1024 cpu_id=2",
         "0-1 2 "},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const tt_options options = {sizeof options, .clusters = cases[i].given};
        tt_trace *trace = load_script(cases[i].steps, &options);
        const tt_model *model = NULL;
        tt_error err;
        assert_ok(tt_trace_model(trace, &model, &err), &err);
        const char *keys = "";
        for (size_t j = 0; j < model->cluster_count; j++)
            keys = formatted("%s%s ", keys, model->clusters[j].key.ptr);
        if (strcmp(keys, cases[i].keys) != 0)
            fail_msg("%s: %s", cases[i].what, keys);
        tt_trace_free(trace);
    }
}

static void a_cluster_is_as_idle_as_its_shallowest_cpu(void **state)
{
    (void)state;
    write_text(
        "idle.txt",
        scripted("1 0 idle 2; 3 1 idle -1; 5 1 idle 1; 7 1 idle -1; 8 0 idle -1; 9 0 tick: n=1"));
    assert_string_equal(
        run("tracetab csv idle.txt --cluster 0,1 -e signal | grep cluster_ | sort -t, -k3,3 -k1,1n")
            .out,
        "1,2,cluster_awake,0-1,0,0\n3,2,cluster_awake,0-1,1,0\n5,2,cluster_awake,0-1,0,0\n"
        "7,1,cluster_awake,0-1,1,0\n8,1,cluster_awake,0-1,2,1\n"
        "1,2,cluster_idle,0-1,,0\n3,2,cluster_idle,0-1,-1,0\n5,2,cluster_idle,0-1,1,0\n"
        "7,2,cluster_idle,0-1,-1,1\n");
    const command_result bad = run("tracetab csv idle.txt --cluster 3-1 -e signal");
    assert_int_equal(bad.status, 2);
    assert_contains(bad.err, "3-1");
}

static const char users_events[] = "1 0 clock_set_rate: ddr_clk state=400 cpu_id=0;"
                                   "2 0 clock_set_rate: gpu_clk state=300 cpu_id=0;"
                                   "3 0 tracing_mark_write: rtapp_stats: period=16 slack=-2.5;"
                                   "4 0 tracing_mark_write: rtapp_stats: period=16 slack=7;"
                                   "5 1 walt_update: demand=77; 9 0 tick: n=1";

static tt_status load_users_signals(const tt_options *options, void *select_first)
{
    const char *text = scripted(users_events);
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    tt_status status = tt_parser_new(options, &parser, NULL);
    if (status == TT_OK && select_first)
        status = tt_parser_select(parser, "signal", NULL);
    if (status == TT_OK)
        status = tt_parser_load_classes(parser, "testdata/written/signals.classes", NULL);
    if (status == TT_OK && !select_first)
        status = tt_parser_select(parser, "signal", NULL);
    if (status == TT_OK)
        status = tt_parser_feed(parser, text, strlen(text), NULL);
    if (status == TT_OK)
        status = tt_parser_finish(parser, &trace, NULL);
    tt_parser_free(parser);
    if (status == TT_OK && !options)
        assert_string_equal(table_csv(table_of(trace, "signal"), columns),
                            "1,8,ddr_rate,ddr_clk,400,1\n3,6,slack,,-2.5,1\n5,4,cpu_util,1,77,1\n");
    tt_trace_free(trace);
    return status;
}

static void users_add_signals_in_any_order(void **state)
{
    assert_int_equal(load_users_signals(NULL, NULL), TT_OK);
    assert_int_equal(load_users_signals(NULL, state), TT_OK);
    fail_each_allocation(load_users_signals, NULL);
}

static void a_signal_with_no_value_is_named(void **state)
{
    (void)state;
    write_text("trace.txt",
               scripted("1 0 thermal_temperature: thermal_zone=cls0 id=0 temp_prev=4 temp=5"));
    write_text("own.classes", "tracetab classes 1\nsignal before\nevent thermal_temperature\n"
                              "value temp_prev\nsignal typo\nevent thermal\nvalue tmep\n");
    const command_result result = run("tracetab csv trace.txt --classes own.classes -e signal");
    assert_contains(result.out, ",before,,4,");
    assert_contains(result.err, "the signal typo got no value from the field tmep of thermal");
}

static void a_class_keeps_a_name_that_a_table_took_later(void **state)
{
    static const char *const names[] = {"signal", "thread", "process", "thread_state",
                                        "function_call"};
    (void)state;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        write_text("old.classes",
                   formatted("tracetab classes 1\nclass %s\nlayout no {n:int}\n", names[i]));
        write_text("trace.txt", scripted(formatted("1 0 tracing_mark_write: %s: no 12", names[i])));
        assert_string_equal(
            run("tracetab csv trace.txt --classes old.classes -e %s | cut -d, -f9", names[i]).out,
            "n\n12\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kernel_s_events_give_the_same_signals),
        cmocka_unit_test(a_value_holds_until_it_changes),
        cmocka_unit_test(active_time_is_time_awake),
        cmocka_unit_test(clusters_are_given_or_inferred),
        cmocka_unit_test(a_cluster_is_as_idle_as_its_shallowest_cpu),
        cmocka_unit_test(users_add_signals_in_any_order),
        cmocka_unit_test(a_signal_with_no_value_is_named),
        cmocka_unit_test(a_class_keeps_a_name_that_a_table_took_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
