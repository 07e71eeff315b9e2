/* Time, order, types, windows, and the ways to read a table. */
#include "support/support.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double time_at(const tt_table *table, size_t row)
{
    double time = 0;
    assert_true(tt_value_real(tt_table_cell(table, row, 0), &time));
    return time;
}

static void ties_step_by_one_double_across_tables(void **state)
{
    (void)state;
    blob text = {0};
    for (int i = 0; i < 4; i++)
        append(&text, "%s", event_line("5000.000001", 0, i % 2 ? "b: n=1" : "a: n=1"));
    tt_trace *trace = load_text(text.data);
    double want = 5000.000001;
    for (size_t i = 0; i < 4; i++, want = nextafter(want, INFINITY))
        assert_true(time_at(table_of(trace, i % 2 ? "b" : "a"), i / 2) == want);
    assert_string_equal(table_csv(table_of(trace, "a"), "Time"),
                        "5000.000001\n5000.000001000002\n");
    tt_trace_free(trace);

    const tt_options options = {.size = sizeof options, .normalize_time = true};
    trace = load_bytes(text.data, text.len, &options);
    assert_true(time_at(table_of(trace, "a"), 0) == 0);
    assert_true(time_at(table_of(trace, "b"), 0) == nextafter(1, 2) - 1);
    assert_string_equal(cell_text(table_of(trace, "b"), 0, "__ts_ns"), "5000000001000");
    tt_trace_free(trace);
}

typedef struct {
    size_t rows;
    double time;
    int64_t ts_ns;
    int64_t line;
} order_check;

static bool check_order(void *user, const tt_table *table, size_t row)
{
    order_check *last = user;
    const order_check next = {last->rows + 1, time_at(table, row), tt_table_cell(table, row, 5).i,
                              tt_table_cell(table, row, 4).i};
    assert_true(next.time > last->time);
    assert_true(next.ts_ns > last->ts_ns || (next.ts_ns == last->ts_ns && next.line > last->line));
    assert_int_equal(tt_table_cell(table, row, 8).i, next.line);
    *last = next;
    return true;
}

static void any_disorder_is_sorted_and_time_rises(void **state)
{
    enum {
        ROWS = 40000
    };
    /* A spread of 1 is one long tie; past 2^53 ns, neighbours share a double. */
    static const struct {
        int64_t start_ns;
        int64_t step_ns;
        uint64_t spread_ns;
    } cases[] = {{0, 0, 1},
                 {999999000, 0, 2000},
                 {1, 10, 50},
                 {ROWS, -1, 1},
                 {1798910017000000000, 100, 300}};
    (void)state;
    uint64_t seed = 5;
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        blob text = {0};
        for (int i = 0; i < ROWS; i++)
            append(&text, "a-1 [000] %" PRId64 ": %c: n=%d\n",
                   cases[c].start_ns + i * cases[c].step_ns +
                       (int64_t)random_below(&seed, cases[c].spread_ns),
                   (char)('a' + random_below(&seed, 3)), i);
        const tt_options options = {.size = sizeof options, .threads = 3, .block_size = 20000};
        tt_trace *trace = load_bytes(text.data, text.len, &options);
        order_check last = {0, -1, -1, -1};
        assert_ok(tt_trace_walk(trace, NULL, 0, check_order, &last, NULL), NULL);
        assert_int_equal(last.rows, ROWS);

        const tt_table *table = table_of(trace, "a");
        char *printed = table_csv(table, "Time");
        for (size_t row = 0; row < tt_table_rows(table); row++)
            assert_true(strtod(printed, &printed) == time_at(table, row));
        tt_trace_free(trace);
    }
}

static void windows_leave_time_and_line_alone(void **state)
{
    static const struct {
        tt_window window;
        tt_window abs_window;
        const char *rows;
    } cases[] = {
        {{true, true, 1000000000, 2000000000}, {0}, "1.000000,1\n2.000000,2\n"},
        {{0}, {true, false, 103000000000, 0}, "3.000000,3\n"},
        {{true, true, 0, 2000000000}, {true, true, 102000000000, INT64_MAX}, "2.000000,2\n"},
        {{true, true, 1, 2}, {0}, ""},
    };
    (void)state;
    blob text = {0};
    for (int i = 0; i < 4; i++)
        append(&text, "%s", event_line(formatted("10%d.000000", i), 0, "tick: n=1"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const tt_options options = {.size = sizeof options,
                                    .window = cases[i].window,
                                    .abs_window = cases[i].abs_window,
                                    .normalize_time = true};
        tt_trace *trace = load_bytes(text.data, text.len, &options);
        assert_string_equal(table_csv(table_of(trace, "tick"), "Time,__line"), cases[i].rows);
        assert_int_equal(tt_trace_summary(trace)->events, 4);
        tt_trace_free(trace);
    }
}

static void a_column_takes_the_type_that_holds_all_its_cells(void **state)
{
    static const struct {
        const char *first;
        const char *second;
        tt_type type;
    } cases[] = {
        {"1", "-2", TT_TYPE_INT},
        {"1", "0xff", TT_TYPE_UINT},
        {"-1", "0xff", TT_TYPE_INT},
        {"1", "18446744073709551615", TT_TYPE_UINT},
        {"-1", "18446744073709551615", TT_TYPE_TEXT},
        {"1", "1.50", TT_TYPE_REAL},
        {"1", "five", TT_TYPE_TEXT},
        {"10", "010", TT_TYPE_TEXT},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *trace = load_text(formatted("a-1 [000] 1.0: ev: v=%s\na-1 [000] 2.0: ev: v=%s\n",
                                              cases[i].first, cases[i].second));
        const tt_table *table = table_of(trace, "ev");
        assert_int_equal(tt_table_column_type(table, 8), cases[i].type);
        assert_string_equal(table_csv(table, "v"),
                            formatted("%s\n%s\n", cases[i].first, cases[i].second));
        tt_trace_free(trace);
    }
}

static void columns_come_as_first_seen_and_arrays_stay_together(void **state)
{
    (void)state;
    tt_trace *trace =
        load_text("a-1 [000] 2.0: ev: load={1 2} b=1\na-1 [000] 1.0: ev: a=2 load={3 4 5}\n");
    assert_string_equal(
        table_csv(table_of(trace, "ev"), NULL),
        "Time,__comm,__pid,__cpu,__line,__ts_ns,__tgid,__flags,load0,load1,load2,b,a\n"
        "1.000000,a,1,0,1,1000000000,,,3,4,5,,2\n2.000000,a,1,0,0,2000000000,,,1,2,,1,\n");
    assert_int_equal(tt_trace_summary(trace)->out_of_order, 1);
    tt_trace_free(trace);
}

static void chunks_hold_the_same_cells(void **state)
{
    (void)state;
    tt_trace *trace = load_path("testdata/captured/same-default.txt");
    const tt_table *table = table_of(trace, "sched_switch");
    for (size_t column = 0; column < tt_table_columns(table); column++) {
        tt_value cells[7];
        size_t row = 0;
        for (size_t count = 0; (count = tt_table_read(table, column, row, cells, 7));)
            for (size_t i = 0; i < count; i++, row++)
                assert_int_equal(cells[i].u, tt_table_cell(table, row, column).u);
        assert_int_equal(row, tt_table_rows(table));
    }
    assert_int_equal(tt_trace_summary(trace)->sched_cpus, 4);
    tt_trace_free(trace);
}

static bool note_first_three(void *user, const tt_table *table, size_t row)
{
    blob *seen = user;
    append(seen, "%s ", cell_text(table, row, "__line"));
    return seen->len < strlen("4 5 6 ");
}

static void a_walk_merges_the_given_tables_until_stopped(void **state)
{
    (void)state;
    tt_trace *trace = load_path("testdata/captured/same-default.txt");
    const tt_table *tables[] = {table_of(trace, "cpu_idle"), table_of(trace, "sched_switch"),
                                table_of(trace, "_lost")};
    blob seen = {0};
    assert_int_equal(tt_trace_walk(trace, tables, 2, note_first_three, &seen, NULL), TT_STOPPED);
    assert_string_equal(seen.data, "4 5 6 ");
    assert_int_equal(tt_trace_walk(trace, tables, 3, note_first_three, &seen, NULL),
                     TT_ERR_ARGUMENT);
    tt_trace_free(trace);
}

static void keys_past_the_limit_go_to_string(void **state)
{
    (void)state;
    blob text = {0};
    for (unsigned i = 0; i < 1500; i++)
        append(&text, "a-1 [000] 1.0: dump: reg0=%u reg%u=0x10 z%u=on\n", i, i + 1, i);
    append(&text, "a-1 [000] 1.0: dump: string=kept late=1\n");
    for (unsigned threads = 1; threads <= 2; threads++) {
        const tt_options options = {.size = sizeof options, .threads = threads, .block_size = 4096};
        tt_trace *trace = load_bytes(text.data, text.len, &options);
        const tt_table *table = table_of(trace, "dump");
        assert_int_equal(tt_table_columns(table), 8 + 1024 + 1);
        assert_string_equal(fields_text(table, 510), "reg0=510;reg511=0x10;z510=on");
        assert_string_equal(fields_text(table, 511), "reg0=511;reg512=0x10;string=z511=on");
        assert_string_equal(fields_text(table, 1499), "reg0=1499;string=reg1500=0x10 z1499=on");
        assert_string_equal(fields_text(table, 1500), "string=kept late=1");
        tt_trace_free(trace);
    }
}

/* Here a double's step is 238 ns, so the steps of ties run on through the whole trace. */
static void steps_carry_from_one_worker_to_the_next(void **state)
{
    enum {
        ROWS = 40000
    };
    (void)state;
    blob text = {0};
    for (unsigned i = 0; i < ROWS; i++)
        append(&text, "a-1 [000] 1700000000.%06u: tick: n=1\n", i / 5);
    const tt_options options = {.size = sizeof options, .threads = 2};
    tt_trace *trace = load_bytes(text.data, text.len, &options);
    assert_true(time_at(table_of(trace, "tick"), ROWS - 1) == 1700000000 + (ROWS - 1) * 0x1p-22);
    tt_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_step_by_one_double_across_tables),
        cmocka_unit_test(any_disorder_is_sorted_and_time_rises),
        cmocka_unit_test(windows_leave_time_and_line_alone),
        cmocka_unit_test(a_column_takes_the_type_that_holds_all_its_cells),
        cmocka_unit_test(columns_come_as_first_seen_and_arrays_stay_together),
        cmocka_unit_test(chunks_hold_the_same_cells),
        cmocka_unit_test(a_walk_merges_the_given_tables_until_stopped),
        cmocka_unit_test(keys_past_the_limit_go_to_string),
        cmocka_unit_test(steps_carry_from_one_worker_to_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
