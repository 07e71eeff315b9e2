/* The derived tables of the scheduler and of power. */
#include "support/board.h"
#include "support/script.h"

#include <stdlib.h>
#include <string.h>

static void waits_run_from_wakeup_to_switch(void **state)
{
    static const table_case cases[] = {
        {"one wait", "10 0 wake 5; 14 1 run 0 5", "10,14,4,t5,5,105,1,0\n"},
        {"the last wakeup counts",
         "10 0 sched_waking: comm=old pid=5 prio=1 target_cpu=000; 12 0 wake 5; 14 0 run 0 5",
         "12,14,2,t5,5,105,0,0\n"},
        {"a new task keeps the wakeup's name",
         "10 0 sched_wakeup_new: comm=sh pid=5 prio=1 target_cpu=000; 14 0 run 0 5",
         "10,14,4,sh,5,105,0,0\n"},
        {"a preemption is no wait", "1 0 wake 5; 2 0 run 0 5; 3 0 run 5 6; 9 0 run 6 5",
         "1,2,1,t5,5,105,0,0\n"},
        {"a task on a CPU", "1 0 run 0 5; 2 1 wake 5; 3 0 preempt 5 6; 9 0 run 6 5",
         "2,9,7,t5,5,105,0,1\n"},
        {"a task that is woken as it goes to sleep",
         "1 0 run 0 5; 2 1 waking 5; 3 0 run 5 6; 9 0 run 6 5", "2,9,7,t5,5,105,0,0\n"},
        {"or its real wakeup was lost",
         "1 0 run 0 5; 2 1 waking 5; 3 0 run 5 6; 0 1 lost; 8 1 tick: n=1; 9 0 run 6 5", ""},
        {"an unfinished wait is no row", "1 0 run 0 6; 2 0 wake 5; 9 0 tick: n=1", ""},
        {"a task on a CPU before the first switch", "2 1 wake 5; 3 0 preempt 5 6; 9 0 run 6 5",
         "2,9,7,t5,5,105,0,1\n"},
        {"a gap on the CPU that runs it", "1 1 wake 5; 0 0 lost; 9 0 run 6 5", ""},
        {"a gap on the CPU it was queued on", "1 1 wake 5; 0 1 lost; 5 1 run 7 0; 9 0 run 6 5", ""},
        {"a gap that never ends", "1 1 wake 5; 0 1 lost; 9 0 run 6 5", ""},
        {"a gap on a CPU it passed through",
         "1 0 wake 5; 2 0 sched_migrate_task: comm=t5 pid=5 prio=1 orig_cpu=0 dest_cpu=1; 0 1 lost;"
         "4 1 sched_migrate_task: comm=t5 pid=5 prio=1 orig_cpu=1 dest_cpu=0; 9 0 run 6 5",
         ""},
        {"a gap elsewhere", "1 0 wake 5; 0 1 lost; 5 1 run 7 0; 9 0 run 6 5",
         "1,9,8,t5,5,105,0,0\n"},
        {"a gap that ends at the wakeup", "1 0 run 0 6; 0 0 lost; 5 0 wake 5; 9 0 run 6 5",
         "5,9,4,t5,5,105,0,0\n"},
        {"a wait is in the window that it ends in",
         "1 0 wake 5; 2 0 wake 6; 3 0 run 0 5; 6 0 run 5 6; 7 0 wake 7; 9 0 run 6 7",
         "2,6,4,t6,6,106,0,0\n",
         {4, 8}},
    };
    (void)state;
    check_cases("sched_latency", "start_ns,end_ns,latency_ns,name,tid,prio,cpu,was_running", cases,
                sizeof cases / sizeof *cases);
}

static void slices_reach_the_edges_and_say_so(void **state)
{
    static const table_case cases[] = {
        {"in order of start", "1 0 run 0 5; 2 1 run 0 6; 4 1 run 6 0; 9 0 run 5 0",
         "1,1,1,0,t0,120,R,1\n1,8,0,5,t5,105,S,0\n2,2,1,6,t6,106,S,0\n4,5,1,0,t0,100,,1\n9,0,0,0,"
         "t0,100,,1\n"},
        {"a gap", "1 0 run 0 5; 2 0 tick: n=1; 0 0 lost; 4 0 tick: n=1; 5 0 run 5 6; 7 0 run 6 0",
         "1,1,0,5,t5,105,,1\n4,1,0,5,t5,120,S,1\n5,2,0,6,t6,106,S,0\n7,0,0,0,t0,100,,1\n"},
        {"a missing switch", "1 0 run 0 5; 5 0 run 7 6", "1,0,0,5,t5,105,,1\n5,0,0,6,t6,106,,1\n"},
        {"a CPU with no event slept, and one with no switch ran its events' thread",
         "1 2 run 0 5; 5 1 @hog-9 tick: n=1",
         "1,4,0,0,swapper,,,1\n1,4,1,9,hog,,,1\n1,4,2,5,t5,105,,1\n"},
        {"a first switch from a thread that was elsewhere", "1 0 run 0 5; 2 0 run 5 6; 4 1 run 5 7",
         "1,1,0,5,t5,105,S,0\n2,2,0,6,t6,106,,1\n4,0,1,7,t7,107,,1\n"},
        {"sched_switch is turned on late and off early",
         "1 0 @a-1 tick: n=1; 2 0 @b-2 tick: n=1; 3 0 @a-1 tick: n=1; 4 0 @b-2 tick: n=1;"
         "5 0 @a-1 run 1 5; 7 0 @t5-5 tick: n=1; 9 1 @<idle>-0 run 0 6;"
         "11 0 @a-1 tick: n=1; 12 0 @b-2 tick: n=1; 13 0 @a-1 tick: n=1; 14 0 @b-2 tick: n=1",
         "1,8,1,0,t0,120,R,1\n5,2,0,5,t5,105,,1\n9,0,1,6,t6,106,,1\n"},
        {"a thread has its last name throughout",
         "1 0 run 0 5; 2 0 @t5-5 task_rename: pid=5 oldcomm=t5 newcomm=ls oom_score_adj=0",
         "1,1,0,5,ls,105,,1\n"},
        {"clipped to the window",
         "1 0 run 0 5; 5 0 run 5 6; 9 0 run 6 0",
         "3,2,0,5,t5,105,S,1\n5,2,0,6,t6,106,,1\n",
         {3, 7}},
        {"a raw state",
         "1 0 run 0 5; 3 0 sched_switch: prev_comm=t5 prev_pid=5 prev_prio=1 prev_state=256 "
         "next_comm=t6 next_pid=6 next_prio=1",
         "1,2,0,5,t5,105,R+,0\n3,0,0,6,t6,1,,1\n"},
    };
    (void)state;
    check_cases("sched_slice", "start_ns,dur_ns,cpu,tid,name,prio,end_state,clipped", cases,
                sizeof cases / sizeof *cases);
}

static void frequencies_hold_until_they_change(void **state)
{
    static const char changes[] = "1 0 cpu_frequency: state=900 cpu_id=0;"
                                  "3 0 cpu_frequency: state=500 cpu_id=0; 10 0 tick: n=1";
    static const table_case cases[] = {
        {"to the trace's end", changes, "0,500,7\n0,900,2\n"},
        {"carried into the window", changes, "0,500,2\n0,900,1\n", {2, 5}},
        {"devlib",
         "1 0 tracing_mark_write: 0xffffff8008123450s: cpu_frequency_devlib:    state=900 cpu_id=4;"
         "2 0 print: 0xffffff8008123450s: cpu_frequency_devlib:    state=500 cpu_id=1;"
         "6 0 cpu_frequency: state=700 cpu_id=4; 10 0 tick: n=1",
         "1,500,8\n4,700,4\n4,900,5\n"},
        {"unknown from a gap until the next change",
         "1 0 cpu_frequency: state=900 cpu_id=0; 1 1 cpu_frequency: state=800 cpu_id=1;"
         "3 0 tick: n=1; 0 0 lost; 5 0 tick: n=1; 7 0 cpu_frequency: state=900 cpu_id=0;"
         "10 0 tick: n=1",
         "0,900,5\n1,800,9\n"},
        {"a gap on the CPU that logs it",
         "1 0 cpu_frequency: state=900 cpu_id=1; 3 0 tick: n=1; 0 0 lost; 9 0 tick: n=1",
         "1,900,2\n"},
    };
    (void)state;
    check_cases("cpu_frequency_residency", "cpu,frequency,time_ns", cases,
                sizeof cases / sizeof *cases);
}

static void idle_states_include_awake(void **state)
{
    static const table_case cases[] = {
        {"each state",
         "2 0 cpu_idle: state=0 cpu_id=0; 4 0 cpu_idle: state=4294967295 cpu_id=0;"
         "5 0 cpu_idle: state=1 cpu_id=0; 9 0 cpu_idle: state=4294967295 cpu_id=0; 10 0 tick: n=1",
         "0,-1,2\n0,0,2\n0,1,4\n"},
        {"a gap",
         "2 0 cpu_idle: state=1 cpu_id=0; 0 0 lost; 8 0 cpu_idle: state=4294967295 cpu_id=0;"
         "10 0 tick: n=1",
         "0,-1,2\n"},
    };
    (void)state;
    check_cases("cpu_idle_residency", "cpu,state,time_ns", cases, sizeof cases / sizeof *cases);
}

static void an_overrun_hides_each_cpu_until_its_first_event(void **state)
{
    (void)state;
    tt_trace *trace =
        load_text(formatted("# tracer: nop\n# entries-in-buffer/entries-written: 4/90   #P:2\n%s",
                            scripted("1 1 wake 5; 5 0 run 6 5; 6 1 wake 6; 8 0 run 5 6")));
    assert_string_equal(table_csv(table_of(trace, "sched_latency"), "tid,latency_ns"), "6,2\n");
    assert_contains(tt_trace_note(trace, tt_trace_note_count(trace) - 1).what, "waits left out");
    tt_trace_free(trace);
}

static void a_trace_without_the_events_is_told_which(void **state)
{
    static const char *const cases[][2] = {
        {"sched_latency", "enable sched_switch and sched_wakeup"},
        {"sched_slice", "enable sched_switch"},
        {"thread_state", "enable sched_switch and sched_wakeup"},
        {"process", "record-tgid"},
        {"signal", "enable cpu_frequency"},
        {"cpu_frequency_residency", "enable cpu_frequency"},
        {"cpu_idle_residency", "enable cpu_idle"},
    };
    (void)state;
    tt_trace *trace = load_script("1 0 tick: n=1", NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(tt_table_rows(table_of(trace, cases[i][0])), 0);
        assert_contains(tt_trace_note(trace, i).what, cases[i][1]);
    }
    tt_trace_free(trace);
}

static void every_form_gives_the_same_tables(void **state)
{
    static const char *const forms[] = {"same-report.txt", "same-report-raw.txt",
                                        "same-latency-verbose.txt"};
    (void)state;
    tt_trace *text = load_path("testdata/captured/same-default.txt");
    assert_true(tt_table_rows(table_of(text, "sched_latency")) > 10);
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        tt_trace *other = load_path(formatted("testdata/captured/%s", forms[i]));
        const char *const columns = "name,tid,prio,cpu";
        assert_string_equal(table_csv(table_of(other, "sched_latency"), columns),
                            table_csv(table_of(text, "sched_latency"), columns));
        assert_string_equal(table_csv(table_of(other, "sched_slice"), columns),
                            table_csv(table_of(text, "sched_slice"), columns));
        tt_trace_free(other);
    }
    tt_trace_free(text);
}

enum {
    BOARD_CPUS = 8
};

static int64_t int_cell(const tt_table *table, size_t row, const char *name)
{
    size_t column = 0;
    assert_int_equal(tt_table_find_column(table, name, &column, NULL), TT_OK);
    const tt_value cell = tt_table_cell(table, row, column);
    assert_int_equal(cell.kind, TT_INT);
    return cell.i;
}

static void assert_slices_tile(const tt_table *slices, int64_t start_ns, int64_t end_ns)
{
    int64_t reached[BOARD_CPUS] = {0};
    for (size_t row = 0; row < tt_table_rows(slices); row++) {
        int64_t *own = &reached[int_cell(slices, row, "cpu")];
        assert_int_equal(int_cell(slices, row, "start_ns"), *own ? *own : start_ns);
        *own = int_cell(slices, row, "start_ns") + int_cell(slices, row, "dur_ns");
    }
    for (size_t cpu = 0; cpu < BOARD_CPUS; cpu++)
        assert_int_equal(reached[cpu], end_ns);
}

static void assert_residency_covers(const tt_table *residency, int64_t span_ns)
{
    int64_t sums[BOARD_CPUS] = {0};
    for (size_t row = 0; row < tt_table_rows(residency); row++)
        sums[int_cell(residency, row, "cpu")] += int_cell(residency, row, "time_ns");
    for (size_t cpu = 0; cpu < BOARD_CPUS; cpu++)
        assert_int_equal(sums[cpu], span_ns);
}

static void slices_and_residencies_fill_any_window(void **state)
{
    (void)state;
    for (uint64_t seed = 1, random = 1; seed <= 20; seed++) {
        const int64_t start_ns = 1200001000000 + (int64_t)random_below(&random, 100000000);
        const int64_t end_ns = start_ns + 1 + (int64_t)random_below(&random, 150000000);
        const tt_options options = windowed(start_ns, end_ns);
        tt_trace *trace = load_board(seed, 300, FAULT_NONE, &options);
        assert_slices_tile(table_of(trace, "sched_slice"), start_ns, end_ns);
        assert_residency_covers(table_of(trace, "cpu_frequency_residency"), end_ns - start_ns);
        assert_residency_covers(table_of(trace, "cpu_idle_residency"), end_ns - start_ns);
        tt_trace_free(trace);
    }
}

/* Cuts a stretch of one CPU's lines out of a capture, and leaves a notice in their place. */
static char *with_gap(blob whole, unsigned cpu, size_t from, size_t to)
{
    blob cut = {0};
    const char *mark = formatted("[%03u]", cpu);
    bool noticed = false;
    for (char *rest = whole.data, *line = NULL; (line = strsep(&rest, "\n")) && line[0];) {
        const size_t offset = (size_t)(line - whole.data);
        if (offset < from || offset > to || !strstr(line, mark))
            append(&cut, "%s\n", line);
        else if (!noticed)
            append(&cut, "CPU:%u [EVENTS DROPPED]\n", cpu);
        noticed |= offset >= from && offset <= to && strstr(line, mark);
    }
    return cut.data;
}

static void assert_measured_rows_are_true(tt_trace *cut, tt_trace *whole, const char *table,
                                          const char *columns)
{
    const char *truth = table_csv(table_of(whole, table), columns);
    char *rows = table_csv(table_of(cut, table), columns);
    for (const char *row = NULL; (row = strsep(&rows, "\n"));)
        if (strncmp(row, "1,", 2) != 0) /* not clipped */
            assert_contains(truth, row);
}

static void no_loss_makes_up_an_interval(void **state)
{
    (void)state;
    for (uint64_t seed = 1, random = 1; seed <= 20; seed++) {
        const blob capture = capture_board(seed, 200, FAULT_NONE);
        tt_trace *whole = load_bytes(capture.data, capture.len, NULL);
        const size_t from = 100 + random_below(&random, capture.len / 2);
        const size_t to = from + random_below(&random, capture.len / 2);
        tt_trace *cut = load_text(with_gap(capture, seed % BOARD_CPUS, from, to));
        assert_measured_rows_are_true(cut, whole, "sched_slice", "clipped,start_ns,dur_ns,cpu,tid");
        assert_measured_rows_are_true(cut, whole, "thread_state",
                                      "clipped,start_ns,dur_ns,tid,state");
        assert_measured_rows_are_true(cut, whole, "sched_latency", "start_ns,end_ns,tid");
        tt_trace_free(cut);
        tt_trace_free(whole);
        free(capture.data);
    }
}

static tt_status build_all(const tt_options *options, void *path)
{
    static const char *const names[] = {"thread",
                                        "process",
                                        "thread_state",
                                        "signal",
                                        "sched_latency",
                                        "sched_slice",
                                        "cpu_frequency_residency",
                                        "cpu_idle_residency"};
    tt_trace *trace = NULL;
    const tt_table *table = NULL;
    tt_status status = tt_load(path, options, &trace, NULL);
    for (size_t i = 0; i < sizeof names / sizeof *names && status == TT_OK; i++)
        status = tt_trace_table(trace, names[i], &table, NULL);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    write_text("trace.txt", scripted("1 0 wake 5; 2 0 run 0 5; 2 0 cpu_idle: state=1 cpu_id=1;"
                                     "3 0 cpu_frequency: state=9 cpu_id=0; 4 0 run 5 0; 0 0 lost;"
                                     "9 0 run 0 5"));
    fail_each_allocation(build_all, formatted("trace.txt"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_run_from_wakeup_to_switch),
        cmocka_unit_test(slices_reach_the_edges_and_say_so),
        cmocka_unit_test(frequencies_hold_until_they_change),
        cmocka_unit_test(idle_states_include_awake),
        cmocka_unit_test(an_overrun_hides_each_cpu_until_its_first_event),
        cmocka_unit_test(a_trace_without_the_events_is_told_which),
        cmocka_unit_test(every_form_gives_the_same_tables),
        cmocka_unit_test(slices_and_residencies_fill_any_window),
        cmocka_unit_test(no_loss_makes_up_an_interval),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
