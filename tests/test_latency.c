/* Latency statistics, and the command that prints them. */
#include "support/board.h"
#include "support/script.h"

#include <math.h>
#include <stdlib.h>
#include <tracetab/latency.h>

/* t5 waits 1, 3 and 20 µs and t6 waits 4 µs; t6 is also woken as it runs. */
static const char four_waits[] =
    "1000 0 wake 5; 2000 0 run 0 5; 3000 0 run 5 0; 4000 0 wake 5; 7000 0 run 0 5;"
    "8000 0 run 5 0; 9000 1 run 0 7; 10000 1 wake 5; 11000 1 wake 6; 15000 1 run 7 6;"
    "16000 1 wake 6; 30000 1 preempt 6 5; 31000 1 run 5 6";

static tt_latency *measure(tt_trace *trace, tt_latency_options options)
{
    tt_latency *latency = NULL;
    tt_error err;
    assert_ok(tt_latency_measure(trace, &options, &latency, &err), &err);
    return latency;
}

static void statistics_are_by_nearest_rank(void **state)
{
    (void)state;
    tt_trace *trace = load_script(four_waits, NULL);
    tt_latency *latency = measure(trace, (tt_latency_options){0});
    const tt_statistics *all = &latency->overall;
    assert_int_equal(all->count, 4);
    assert_int_equal(latency->already_running, 1);
    assert_int_equal(all->min_ns, 1000);
    assert_int_equal(all->p50_ns, 3000);
    assert_int_equal(all->p99_ns, 20000);
    assert_int_equal(all->max_at_ns, 10000);
    assert_int_equal(lround(all->mean_ns), 7000);
    assert_int_equal(lround(all->stddev_ns), 8756);

    assert_int_equal(latency->task_count, 2);
    assert_memory_equal(latency->tasks[0].key.text, "t5", 2);
    assert_int_equal(latency->tasks[0].statistics.count, 3);
    assert_int_equal(latency->priority_count, 2);
    assert_int_equal(latency->priorities[1].key.i, 106);
    assert_int_equal(latency->priorities[1].statistics.max_ns, 4000);

    static const tt_latency_bucket buckets[] = {
        {1000, 2000, 1}, {2000, 5000, 2}, {5000, 10000, 0}, {10000, 20000, 0}, {20000, 50000, 1}};
    assert_int_equal(latency->bucket_count, 5);
    assert_memory_equal(latency->histogram, buckets, sizeof buckets);
    tt_latency_free(latency);
    tt_trace_free(trace);
}

static void the_longest_waits_say_what_ran(void **state)
{
    (void)state;
    tt_trace *trace = load_script(four_waits, NULL);
    tt_latency *latency = measure(trace, (tt_latency_options){.worst = 2});
    assert_int_equal(latency->worst_count, 2);
    const tt_long_wait *worst = latency->worst;
    assert_int_equal(worst->start_ns, 10000);
    assert_int_equal(worst->cpu, 1);
    assert_int_equal(worst->occupant_count, 2);
    assert_int_equal(worst->occupants[0].tid, 6);
    assert_int_equal(worst->occupants[0].time_ns, 15000);
    assert_int_equal(worst->occupants[1].tid, 7);
    assert_int_equal(worst->occupants[1].time_ns, 5000);
    assert_int_equal(worst[1].tid, 6);
    tt_latency_free(latency);
    tt_trace_free(trace);
}

static void preemptions_and_unfinished_waits_are_listed(void **state)
{
    (void)state;
    tt_trace *trace = load_script("0 0 run 0 5; 1 0 preempt 5 6; 8 1 move 5 1; 9 1 run 0 5;"
                                  "10 0 wake 8; 14 1 preempt 5 9; 20 0 tick: n=1",
                                  NULL);
    tt_latency *latency = measure(trace, (tt_latency_options){0});
    assert_int_equal(latency->overall.count, 0);
    assert_int_equal(latency->preemption.count, 2);
    assert_int_equal(latency->preempted_tasks[0].statistics.max_ns, 8);
    assert_int_equal(latency->worst_preemption_count, 1);
    assert_int_equal(latency->worst_preemptions->occupants[0].tid, 6);
    assert_int_equal(latency->worst_preemptions->occupants[0].time_ns, 7);
    assert_int_equal(latency->unfinished, 2);
    assert_int_equal(latency->worst_unfinished[0].tid, 8);
    assert_false(latency->worst_unfinished[0].preempted);
    assert_true(latency->worst_unfinished[1].preempted);
    tt_latency_free(latency);
    tt_trace_free(trace);
}

static void a_crowd_in_the_way_is_counted(void **state)
{
    enum {
        CROWD = 30
    };
    (void)state;
    blob steps = {0};
    append(&steps, "0 0 wake 99;");
    for (int tid = 1; tid <= CROWD; tid++)
        append(&steps, "%d 0 run %d %d;", tid * tid, tid - 1, tid < CROWD ? tid : 99);
    tt_trace *trace = load_script(steps.data, NULL);
    tt_latency *latency = measure(trace, (tt_latency_options){0});
    assert_int_equal(latency->worst->occupant_count, 8);
    assert_int_equal(latency->worst->more_occupants, CROWD - 8);
    assert_int_equal(latency->worst->occupants[7].tid, CROWD - 8);
    tt_latency_free(latency);
    assert_int_equal(tt_latency_measure(NULL, NULL, &latency, NULL), TT_ERR_ARGUMENT);
    assert_null(latency);
    tt_trace_free(trace);
}

static void it_narrows_to_a_task_or_cpu(void **state)
{
    static const struct {
        tt_latency_options options;
        uint64_t count;
    } cases[] = {
        {{.task = "t5"}, 3},
        {{.task = "6"}, 1},
        {{.has_cpu = true, .cpu = 0}, 2},
        {{.task = "t6", .has_cpu = true, .cpu = 0}, 0},
    };
    (void)state;
    tt_trace *trace = load_script(four_waits, NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_latency *latency = measure(trace, cases[i].options);
        assert_int_equal(latency->overall.count, cases[i].count);
        tt_latency_free(latency);
    }
    tt_trace_free(trace);
}

static int by_value(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void percentiles_agree_with_a_plain_sort(void **state)
{
    (void)state;
    const tt_options spilling = {sizeof spilling, .memory_budget = 1};
    tt_trace *trace = load_board(7, 4000, FAULT_STALL, &spilling);
    const tt_table *waits = table_of(trace, "sched_latency");
    int64_t *values = calloc(tt_table_rows(waits), sizeof *values);
    assert_non_null(values);
    size_t count = 0;
    for (size_t row = 0; row < tt_table_rows(waits); row++)
        if (!tt_table_cell(waits, row, 7).i)
            values[count++] = tt_table_cell(waits, row, 2).i;
    qsort(values, count, sizeof *values, by_value);

    tt_latency *latency = measure(trace, (tt_latency_options){0});
    assert_int_equal(latency->overall.count, count);
    assert_int_equal(latency->overall.p50_ns, values[(size_t)ceil(0.5 * (double)count) - 1]);
    assert_int_equal(latency->overall.p99_ns, values[(size_t)ceil(0.99 * (double)count) - 1]);
    for (size_t i = 0; i < latency->worst_count; i++)
        assert_int_equal(latency->worst[i].end_ns - latency->worst[i].start_ns,
                         values[count - 1 - i]);
    tt_latency_free(latency);
    free(values);
    tt_trace_free(trace);
}

static void spilled_samples_give_the_same_statistics(void **state)
{
    static const char path[] = "testdata/captured/board/good-1b.txt.xz";
    (void)state;
    const command_result plain = run("tracetab latency %s --top 0", path);
    assert_contains(plain.out, "audio");
    assert_string_equal(run("tracetab latency %s --top 0 --memory 1M --no-cache", path).out,
                        plain.out);
}

static void the_command_prints_it_or_says_why_not(void **state)
{
    static const struct {
        const char *arguments;
        int status;
        const char *part;
    } cases[] = {
        {"waits.txt", 0, "4 waits, leaving out 1 wakeup of a running task"},
        {"waits.txt", 0, "t6-6 15"},
        {"waits.txt --task t5 --cpu 1", 0, "of t5 on CPU 1: 1 wait\n"},
        {"waits.txt --abs-window :0.000008", 0, ": 2 waits"},
        {"waits.txt --top 1", 0, "and 1 more"},
        {"waits.txt --task t55", 2, "did you mean \"t5\""},
        {"waits.txt --process t6", 0, "latency in the process t6: 1 wait,"},
        {"waits.txt --process t66", 2,
         "record-tgid), and has no thread \"t66\"; did you mean \"t6\""},
        {"waits.txt --abs-window :0.00002", 0, "Unfinished: 1 task still waiting"},
        {"waits.txt --cpu 2", 2, "no CPU 2"},
        {"switches.txt", 2, "no wakeup events: enable sched_switch and sched_wakeup"},
    };
    (void)state;
    write_text("waits.txt", scripted(four_waits));
    write_text("switches.txt", scripted("1 0 run 0 5"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const command_result result = run("tracetab latency %s", cases[i].arguments);
        assert_int_equal(result.status, cases[i].status);
        assert_contains(result.status ? result.err : result.out, cases[i].part);
    }
}

static tt_status load_and_measure(const tt_options *options, void *path)
{
    tt_trace *trace = NULL;
    tt_latency *latency = NULL;
    tt_status status = tt_load(path, options, &trace, NULL);
    if (status == TT_OK)
        status = tt_latency_measure(trace, NULL, &latency, NULL);
    tt_latency_free(latency);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    write_text("waits.txt", scripted(four_waits));
    fail_each_allocation(load_and_measure, formatted("waits.txt"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_are_by_nearest_rank),
        cmocka_unit_test(the_longest_waits_say_what_ran),
        cmocka_unit_test(preemptions_and_unfinished_waits_are_listed),
        cmocka_unit_test(a_crowd_in_the_way_is_counted),
        cmocka_unit_test(it_narrows_to_a_task_or_cpu),
        cmocka_unit_test(percentiles_agree_with_a_plain_sort),
        cmocka_unit_test(spilled_samples_give_the_same_statistics),
        cmocka_unit_test(the_command_prints_it_or_says_why_not),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
