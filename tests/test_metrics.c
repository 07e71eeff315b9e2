/* The metrics of a trace, and baselines made of them. */
#include "support/board.h"
#include "support/proto.h"
#include "support/script.h"

#include <math.h>
#include <string.h>
#include <tracetab/metrics.h>

static const char everything[] =
    "0 0 run 0 5; 0 1 run 9 0; 0 0 cpu_frequency: state=1000 cpu_id=0;"
    "0 1 cpu_idle: state=2 cpu_id=1;"
    "0 0 thermal_temperature: thermal_zone=cls0 id=0 temp_prev=0 temp=40000;"
    "10 0 softirq_entry: vec=1 [action=TIMER]; 12 0 irq_handler_entry: irq=3 name=timer;"
    "15 0 irq_handler_exit: irq=3 ret=handled; 20 0 softirq_exit: vec=1 [action=TIMER];"
    "21 0 tracing_mark_write: B|7|draw; 24 0 tracing_mark_write: E|7;"
    "25 0 cpu_frequency: state=2000 cpu_id=0;"
    "26 0 tracing_mark_write: B|7|draw; 35 0 tracing_mark_write: E|7;"
    "40 0 run 5 0; 50 1 cpu_idle: state=4294967295 cpu_id=1; 50 1 wake 5; 56 1 run 0 5;"
    "75 0 thermal_temperature: thermal_zone=cls0 id=0 temp_prev=0 temp=61000;"
    "76 1 run 5 0; 80 1 cpu_idle: state=0 cpu_id=1; 100 0 tracing_mark_write: B|7|unfinished";

static tt_metrics *measure_and_free(tt_trace *trace)
{
    tt_metrics *metrics = NULL;
    tt_error err;
    assert_ok(tt_metrics_measure(trace, &metrics, &err), &err);
    tt_trace_free(trace);
    return metrics;
}

static char *csv_of(tt_metrics *metrics)
{
    const tt_table *table = NULL;
    tt_error err;
    assert_ok(tt_metrics_table(metrics, &table, &err), &err);
    char *csv = table_csv(table, NULL);
    tt_metrics_free(metrics);
    return csv;
}

typedef struct {
    const char *name;
    const char *key;
    double value; /* NaN if it is absent */
} expectation;

static void assert_values(tt_trace *trace, const expectation *cases, size_t count)
{
    tt_metrics *metrics = measure_and_free(trace);
    for (size_t i = 0; i < count; i++) {
        tt_metric metric = {.value = NAN};
        const tt_status status =
            tt_metrics_find(metrics, cases[i].name, cases[i].key, &metric, NULL);
        if (isnan(cases[i].value) ? status != TT_ERR_NOT_FOUND : metric.value != cases[i].value)
            fail_msg("%s[%s] is %g", cases[i].name, cases[i].key, metric.value);
    }
    tt_metrics_free(metrics);
}

static void each_metric_has_its_value(void **state)
{
    static const expectation cases[] = {
        {"trace.duration", "", 100},
        {"sched_latency.count", "", 1},
        {"sched_latency.mean", "t5", 6},
        {"task.run_time", "t5", 60},
        {"task.run_time", "t0", NAN},
        {"task.switches", "t5", 2},
        {"task.migrations", "", 1},
        {"cpu.busy", "0", 40},
        {"cpu.busy", "", 30},
        {"cpu.frequency", "0", 1750},
        {"cpu.frequency", "1", NAN},
        {"cpu.idle", "1", 70},
        {"cpu.idle1", "1", 50},
        {"cpu.idle2", "1", 50},
        {"cpu.idle3", "1", 0},
        {"irq.time", "0", 3},
        {"irq.time", "1", 0},
        {"softirq.time", "", 7},
        {"temperature.mean", "cls0", 45.25},
        {"temperature.max", "cls0", 61},
        {"slice.count", "draw", 2},
        {"slice.total", "draw", 12},
        {"slice.p50", "draw", 3},
        {"slice.p99", "draw", 9},
        {"slice.max", "unfinished", NAN},
        {"event.count", "sched_switch", 5},
        {"event.count", "thermal_temperature", 2},
        {"event.count", "", 22},
    };
    (void)state;
    assert_values(load_script(everything, NULL), cases, sizeof cases / sizeof *cases);
}

static void a_window_clips_and_state_carries_in(void **state)
{
    static const expectation cases[] = {
        {"trace.duration", "", 40},  {"task.run_time", "t5", 24},
        {"task.switches", "t5", 1},  {"cpu.frequency", "0", 2000},
        {"cpu.idle", "1", 50},       {"irq.time", "", 0},
        {"temperature.max", "", 40}, {"event.count", "sched_switch", 2},
    };
    (void)state;
    const tt_options options = windowed(30, 70);
    assert_values(load_script(everything, &options), cases, sizeof cases / sizeof *cases);
}

static void names_become_keys_that_survive_a_file(void **state)
{
    static const expectation cases[] = {
        {"task.run_time", "(unnamed)", 1},
        {"task.run_time", "caf\xef\xbf\xbd", 6},
    };
    static const char *const names[] = {"", "caf\xc3", "caf\xc4", "end"};
    (void)state;
    blob steps = {0};
    for (unsigned i = 0; i < 4; i++)
        append(&steps,
               "%u 0 sched_switch: prev_comm=%s prev_pid=%u prev_prio=1 prev_state=S ==> "
               "next_comm=%s next_pid=%u next_prio=1;",
               1U << i, i ? names[i - 1] : "swapper", i, names[i], i + 1);
    assert_values(load_script(steps.data, NULL), cases, sizeof cases / sizeof *cases);
}

static void slices_that_are_numbered_share_a_key(void **state)
{
    static const expectation cases[] = {
        {"slice.count", "doFrame *", 30},
        {"slice.max", "doFrame *", 29},
        {"slice.count", "doFrame 3", NAN},
        {"slice.count", "layer1", 15},
    };
    (void)state;
    blob steps = {0};
    for (int i = 0; i < 30; i++)
        append(&steps,
               "%d00 0 print: B|7|doFrame %d; %d00 0 print: B|7|layer%d; %d00 0 print: E|7;"
               "%d%02d 0 print: E|7;",
               i, i, i, i % 2, i, i, i);
    assert_values(load_script(steps.data, NULL), cases, sizeof cases / sizeof *cases);
}

static void a_few_numbered_slices_have_a_pool_too(void **state)
{
    static const char steps[] =
        "0 0 print: B|7|doFrame 1; 3 0 print: E|7; 4 0 print: B|7|doFrame 2;"
        "9 0 print: E|7";
    static const expectation cases[] = {
        {"slice.total", "doFrame *", 8}, {"slice.total", "doFrame 2", 5}, {"slice.total", "", 8}};
    (void)state;
    assert_values(load_script(steps, NULL), cases, sizeof cases / sizeof *cases);
}

static void waits_count_preemption_and_the_unfinished(void **state)
{
    static const char steps[] =
        "0 0 run 0 5; 10 0 wake 6; 14 0 sched_switch: prev_comm=t5 prev_pid=5 prev_prio=1 "
        "prev_state=R+ ==> next_comm=t6 next_pid=6 next_prio=1; 34 0 run 6 5; 40 0 wake 6;"
        "100 0 tick: n=1";
    static const expectation cases[] = {
        {"preemption.count", "t5", 1},  {"preemption.total", "", 20},
        {"preemption.max", "t6", 0},    {"task.contention", "t5", 20},
        {"task.contention", "t6", 64},  {"sched_latency.count", "t6", 1},
        {"sched_latency.p99", "t6", 4}, {"sched_latency.max", "t6", 60},
    };
    (void)state;
    assert_values(load_script(steps, NULL), cases, sizeof cases / sizeof *cases);
}

static void signals_and_counters_are_weighted_by_time(void **state)
{
    static const char steps[] =
        "0 0 run 0 5; 0 1 run 9 0; 0 0 cpu_idle: state=4294967295 cpu_id=0; 0 1 cpu_idle: state=0 "
        "cpu_id=1;"
        "0 0 sched_load_cfs_rq: cpu=0 path=/ load=10 util=100; 0 0 print: C|5|queue|2;"
        "0 0 sched_load_se: cpu=0 path=(null) comm=t5 pid=5 load=1 util=300;"
        "20 0 sched_overutilized: overutilized=1; 50 0 sched_overutilized: overutilized=0;"
        "75 0 sched_load_cfs_rq: cpu=0 path=/ load=10 util=500; 75 0 print: C|5|queue|10;"
        "80 0 run 5 0; 80 0 cpu_idle: state=0 cpu_id=0; 100 0 tick: n=1";
    static const expectation cases[] = {
        {"cpu.util", "0", 200},          {"task.util", "t5", 300},
        {"sched.overutilized", "", 30},  {"cpu.busy", "0-1", 40},
        {"cpu.awake", "0-1", 40},        {"cluster.awake", "0-1", 80},
        {"counter.mean", "queue t5", 4}, {"counter.max", "queue t5", 10},
    };
    (void)state;
    assert_values(load_script(steps, &(tt_options){sizeof(tt_options), .clusters = "0,1"}), cases,
                  sizeof cases / sizeof *cases);
}

static void frames_count_by_process(void **state)
{
    static const char lines[] = "8:10 10:1 76{4{1:1 2:70 4:5 9:64}}\n8:40 10:1 76{5{1:1}}\n"
                                "8:50 10:1 76{4{1:2 2:71 4:5 9:1}}\n8:55 10:1 76{5{1:2}}\n"
                                "8:60 10:1 76{4{1:3 2:72 4:6 9:1}}\n8:67 10:1 76{5{1:3}}";
    static const expectation cases[] = {
        {"frame.count", "", 3}, {"frame.missed", "5", 50}, {"frame.missed", "6", 0},
        {"frame.p99", "5", 30}, {"frame.p99", "6", 7},
    };
    (void)state;
    assert_values(load_packets(lines), cases, sizeof cases / sizeof *cases);
}

static void one_process_counts_alone(void **state)
{
    static const char text[] =
        "a-5 [000] 1.0: print: B|5|draw\nb-6 [001] 1.0: print: B|6|draw\n"
        "a-5 [000] 2.0: print: E|5\nb-6 [001] 4.0: print: E|6\n"
        "a-5 [000] 5.0: sched_switch: prev_comm=a prev_pid=5 prev_prio=1 prev_state=S ==> "
        "next_comm=b next_pid=6 next_prio=1\nb-6 [000] 7.0: tick: n=1\n";
    static const expectation cases[] = {
        {"slice.total", "draw", 1e9},
        {"task.run_time", "", 4e9},
        {"task.run_time", "b", NAN},
        {"cpu.busy", "0", 100},
    };
    (void)state;
    const tt_options options = {sizeof options, .process = "5"};
    assert_values(load_bytes(text, strlen(text), &options), cases, sizeof cases / sizeof *cases);
}

static void sums_equal_those_in_sql(void **state)
{
    static const char *const pairs[][2] = {
        {"task.run_time", "sum(dur_ns) from sched_slice where tid > 0"},
        {"preemption.total", "sum(dur_ns) from thread_state where state = 'preempted'"},
        {"preemption.count", "count(*) from thread_state where state = 'preempted'"},
        {"sched_latency.count", "count(*) from sched_latency where not was_running"},
    };
    (void)state;
    if (!TT_WITH_SQL)
        skip();
    blob rules = {0};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        append(&rules, "metric sum%zu = select %s and name = 'watchdog'\n", i, pairs[i][1]);
    write_text("rules", rules.data);
    run("tracetab metrics testdata/captured/board/good-1b.txt.xz --window 0.5:2.5 --rules rules > "
        "all.csv");
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        const char *value = run("grep ^%s,watchdog, all.csv | cut -d, -f3", pairs[i][0]).out;
        assert_true(value[0] > '0');
        assert_string_equal(value, run("grep ^sum%zu, all.csv | cut -d, -f3", i).out);
    }
}

static void a_clock_sync_at_zero_is_not_the_start(void **state)
{
    static const expectation cases[] = {{"trace.duration", "", 30}, {"event.count", "", 3}};
    (void)state;
    assert_values(load_script("900 0 run 0 5; 930 0 run 5 0;"
                              "0 0 tracing_mark_write: trace_event_clock_sync: parent_ts=0.0",
                              NULL),
                  cases, sizeof cases / sizeof *cases);
}

static void absent_metrics_name_their_events(void **state)
{
    (void)state;
    tt_metrics *metrics = measure_and_free(load_script("1 0 run 0 5; 2 0 wake 6", NULL));
    assert_contains(tt_metrics_lacking(metrics), "cpu_frequency, cpu_idle, ");
    tt_metric metric;
    tt_error err;
    assert_int_equal(tt_metrics_find(metrics, "cpu.idle", "", &metric, &err), TT_ERR_NOT_FOUND);
    assert_contains(err.message, "enable cpu_idle");
    assert_int_equal(tt_metrics_find(metrics, "sched_latency.p50", "", &metric, &err),
                     TT_ERR_NOT_FOUND);
    assert_contains(err.message, "sched_latency.count is 0");
    tt_metrics_free(metrics);
}

static void every_event_that_lacks_a_field_is_counted(void **state)
{
    (void)state;
    write_text("lacking.txt", "a-1 [000] 1.0: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 "
                              "prev_state=S ==> next_comm=b next_pid=2 next_prio=120\n"
                              "b-2 [000] 1.1: sched_wakeup: comm=a\n"
                              "b-2 [000] 1.2: cpu_idle: state=1 cpu_id=0\n"
                              "b-2 [000] 1.3: cpu_idle: state=1\n"
                              "b-2 [000] 1.4: cpu_idle: cpu_id=0\n"
                              "b-2 [000] 1.5: sched_load_se: cpu=0 load=1 util=1\n");
    tt_trace *trace = load_path("lacking.txt");
    tt_metrics *metrics = NULL;
    assert_ok(tt_metrics_measure(trace, &metrics, NULL), NULL);
    uint64_t count = 0;
    for (size_t i = 0; i < tt_trace_note_count(trace); i++)
        if (strstr(tt_trace_note(trace, i).what, "lack of a field"))
            count += tt_trace_note(trace, i).count;
    assert_int_equal(count, 4); /* the last once, though it is read for two signals */
    tt_metrics_free(metrics);
    tt_trace_free(trace);
}

static void threads_and_spilling_change_nothing(void **state)
{
    (void)state;
    const tt_options plain = {sizeof plain, .threads = 1};
    const tt_options strained = {sizeof strained, .threads = 4, .memory_budget = 1, .no_caches = 1};
    assert_string_equal(csv_of(measure_and_free(load_board(3, 5000, FAULT_NONE, &plain))),
                        csv_of(measure_and_free(load_board(3, 5000, FAULT_NONE, &strained))));
}

/* t5 waits the same every millisecond, and another task is woken once. */
static tt_metrics *steady(int wait_us, int other_task)
{
    blob steps = {0};
    for (int ms = 0; ms < 320; ms++)
        append(&steps, "%d000000 0 wake 5; %d%03d000 0 run 0 5; %d500000 0 run 5 0;", ms, ms,
               wait_us, ms);
    append(&steps, "319600000 0 wake %d; 319700000 0 run 0 %d", other_task, other_task);
    return measure_and_free(load_script(steps.data, NULL));
}

static void a_baseline_allows_for_the_spread(void **state)
{
    (void)state;
    const char *alone = csv_of(steady(100, 6));
    assert_contains(alone, "\nsched_latency.p50,t5,100000,ns,\n");
    assert_contains(alone, "\nsched_latency.p50,t6,100000,ns,any\n");

    tt_metrics *captures[] = {steady(95, 6), steady(100, 6), steady(105, 7)};
    tt_metrics *combined = NULL;
    tt_error err;
    assert_ok(tt_metrics_combine((const tt_metrics *const *)captures, 3, &combined, &err), &err);
    const char *together = csv_of(combined);
    assert_contains(together, "\nsched_latency.p50,t5,100000,ns,28%\n");
    assert_contains(together, "\ntask.switches,t7,0,count,any\n");
    for (size_t i = 0; i < 3; i++)
        tt_metrics_free(captures[i]);
}

static void quantities_read_well(void **state)
{
    static const struct {
        double value;
        tt_unit unit;
        const char *text;
    } cases[] = {
        {0, TT_UNIT_NS, "0 ns"},
        {999700, TT_UNIT_NS, "1 ms"},
        {1234567, TT_UNIT_NS, "1.23 ms"},
        {4e12, TT_UNIT_NS, "4000 s"},
        {1844000, TT_UNIT_KHZ, "1.84 GHz"},
        {12.34, TT_UNIT_PERCENT, "12.3%"},
        {-5.5, TT_UNIT_CELSIUS, "-5.5 C"},
        {123456, TT_UNIT_COUNT, "123456"},
    };
    (void)state;
    tt_number_text scratch;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(tt_quantity_text(cases[i].value, cases[i].unit, &scratch),
                            cases[i].text);
}

static tt_status make_baseline(const tt_options *options, void *path)
{
    tt_trace *trace = NULL;
    tt_metrics *metrics = NULL;
    tt_metrics *combined = NULL;
    const tt_table *table = NULL;
    tt_status status = tt_load(path, options, &trace, NULL);
    if (status == TT_OK)
        status = tt_metrics_measure(trace, &metrics, NULL);
    if (status == TT_OK)
        status = tt_metrics_combine((const tt_metrics *[]){metrics, metrics}, 2, &combined, NULL);
    if (status == TT_OK)
        status = tt_metrics_table(combined, &table, NULL);
    tt_metrics_free(combined);
    tt_metrics_free(metrics);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    write_text("trace.txt", scripted(everything));
    fail_each_allocation(make_baseline, formatted("trace.txt"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_metric_has_its_value),
        cmocka_unit_test(a_window_clips_and_state_carries_in),
        cmocka_unit_test(names_become_keys_that_survive_a_file),
        cmocka_unit_test(slices_that_are_numbered_share_a_key),
        cmocka_unit_test(a_few_numbered_slices_have_a_pool_too),
        cmocka_unit_test(waits_count_preemption_and_the_unfinished),
        cmocka_unit_test(signals_and_counters_are_weighted_by_time),
        cmocka_unit_test(frames_count_by_process),
        cmocka_unit_test(one_process_counts_alone),
        cmocka_unit_test(sums_equal_those_in_sql),
        cmocka_unit_test(a_clock_sync_at_zero_is_not_the_start),
        cmocka_unit_test(absent_metrics_name_their_events),
        cmocka_unit_test(every_event_that_lacks_a_field_is_counted),
        cmocka_unit_test(threads_and_spilling_change_nothing),
        cmocka_unit_test(a_baseline_allows_for_the_spread),
        cmocka_unit_test(quantities_read_well),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
