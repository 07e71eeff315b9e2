/* Where a trace starts, and windows: by time, by markers, and on a trace that is loaded. */
#include "support/support.h"

#include <string.h>

static const char markers[] = "a-1 [000] 10.0: tick: n=0\n"
                              "a-1 [000] 11.0: tracing_mark_write: TRACE_MARKER_START\n"
                              "a-1 [000] 12.0: tick: n=1\n"
                              "a-1 [000] 13.0: print: tracing_mark_write: TRACE_MARKER_STOP\n"
                              "a-1 [000] 14.0: tracing_mark_write: TRACE_MARKER_START\n"
                              "a-1 [000] 15.0: tick: n=2\n"
                              "a-1 [000] 16.0: tracing_mark_write: B|1|TRACE_MARKER_STOP\n"
                              "a-1 [000] 17.0: tick: n=3\n";

static void each_window_keeps_its_rows_or_says_why_not(void **state)
{
    static const struct {
        const char *options;
        const char *rows; /* NULL for a refusal */
        const char *cause;
    } cases[] = {
        {"--start-marker _START --stop-marker _STOP", "n\n1\n2\n"},
        {"--start-marker _START", "n\n1\n2\n3\n"},
        {"--stop-marker 'B|1|TRACE'", "n\n0\n1\n2\n"},
        {"--start-marker _START --stop-marker _STOP --window 4:", "n\n2\n"},
        {"--start-marker MARKER --stop-marker MARKER", "n\n1\n2\n"},
        {"--window 0.1:0.2", "n\n"},
        {"--window 7:9", "n\n3\n"},
        {"--start-marker BEGIN", NULL, "no marker holds \"BEGIN\""},
        {"--start-marker 'B|1' --stop-marker _START", NULL, "after the start"},
        {"--window 7.1:9", NULL, "outside the trace, which lasts 7.000000 s"},
        {"--abs-window 0:9", NULL, "10.000000 to 17.000000"},
        {"--window 0:1 --abs-window 15:16", NULL, "no time in common"},
    };
    (void)state;
    write_text("in", markers);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const command_result result = run("tracetab csv in -e tick -c n %s", cases[i].options);
        assert_string_equal(result.out, cases[i].rows ? cases[i].rows : "");
        assert_int_equal(result.status, cases[i].rows ? 0 : 2);
        assert_contains(result.err, cases[i].rows ? "" : cases[i].cause);
    }
    assert_contains(run("tracetab stream in --start-marker _START").err, "cannot be streamed");
}

static void a_clock_marker_at_zero_is_not_the_start(void **state)
{
    static const char *const spellings[] = {
        "0: ", "tracing_mark_write: ", "print: tracing_mark_write: "};
    static const char ticks[] = "a-1 [000] 5000.0: tick: n=1\na-1 [000] 5002.0: tick: n=2\n";
    (void)state;
    for (size_t i = 0; i < 2 * sizeof spellings / sizeof *spellings; i++) {
        const char *sync = formatted("dummy-0 [000] 0.0: %strace_event_clock_sync: parent_ts=0.0\n",
                                     spellings[i / 2]);
        write_text("in", formatted("%s%s%s%s", i % 2 ? ticks : "", sync, sync, i % 2 ? "" : ticks));
        const char *options = "in -e tick -c Time,n --window 0:1 --normalize-time";
        assert_string_equal(run("tracetab csv %s", options).out, "Time,n\n0.000000,1\n");
        assert_string_equal(run("tracetab stream %s", options).out, "Time,n\n0.000000,1\n");
        assert_contains(run("tracetab info in --json").out, "\"start_ns\": 5000000000000");
    }
    assert_string_equal(run("tracetab csv in -e tracing_mark_write -c Time --normalize-time").out,
                        "Time\n-5000.000000\n-4999.999999999999\n");

    tt_trace *trace = load_text(formatted("a-1 [000] 0.0: tracing_mark_write: B|1|a\n%s", ticks));
    assert_int_equal(tt_trace_summary(trace)->start_ns, 0);
    tt_trace_free(trace);
}

static char *derived_csv(tt_trace *trace)
{
    blob all = {0};
    append(&all, "%s", trace_csv(trace));
    for (size_t i = 0; tt_derived_table_name(i); i++)
        append(&all, "%s", table_csv(table_of(trace, tt_derived_table_name(i)), NULL));
    return all.data;
}

static void a_window_on_a_loaded_trace_equals_a_load_with_it(void **state)
{
    static const char *const paths[] = {"testdata/captured/same-default.txt",
                                        "testdata/generated/phone.pftrace"};
    (void)state;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const blob bytes = read_file(paths[i]);
        tt_trace *whole = load_bytes(bytes.data, bytes.len, NULL);
        const char *before = derived_csv(whole);
        const int64_t length_ns =
            tt_trace_summary(whole)->end_ns - tt_trace_summary(whole)->start_ns;
        const tt_window from = {.has_start = true, .start_ns = length_ns / 4};
        const tt_window until = {.has_end = true, .end_ns = length_ns / 2};
        const tt_options options = {.size = sizeof options,
                                    .window = {true, true, from.start_ns, until.end_ns}};
        tt_trace *loaded = load_bytes(bytes.data, bytes.len, &options);

        tt_trace *later = NULL;
        tt_trace *part = NULL;
        assert_ok(tt_trace_window(whole, &from, NULL, &later, NULL), NULL);
        assert_ok(tt_trace_window(later, &until, NULL, &part, NULL), NULL);
        assert_string_equal(derived_csv(whole), before);
        tt_trace_free(whole);
        tt_trace_free(later);
        assert_string_equal(derived_csv(part), derived_csv(loaded));
        assert_true(strlen(derived_csv(part)) < strlen(before));

        assert_int_equal(
            tt_trace_window(part, NULL, &(tt_window){.has_end = true, .end_ns = -1}, &later, NULL),
            TT_ERR_ARGUMENT);
        assert_null(later);
        tt_trace_free(part);
        tt_trace_free(loaded);
    }
}

static tt_status take_window(const tt_options *options, void *user)
{
    tt_options own = *options;
    own.start_marker = user;
    tt_trace *trace = NULL;
    tt_trace *part = NULL;
    tt_parser *parser = NULL;
    tt_status status = tt_parser_new(&own, &parser, NULL);
    if (status == TT_OK)
        status = tt_parser_feed(parser, markers, strlen(markers), NULL);
    if (status == TT_OK)
        status = tt_parser_finish(parser, &trace, NULL);
    if (status == TT_OK)
        status = tt_trace_window(trace, &(tt_window){.has_end = true, .end_ns = 5000000000}, NULL,
                                 &part, NULL);
    tt_parser_free(parser);
    tt_trace_free(trace);
    tt_trace_free(part);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(take_window, formatted("_START"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_window_keeps_its_rows_or_says_why_not),
        cmocka_unit_test(a_clock_marker_at_zero_is_not_the_start),
        cmocka_unit_test(a_window_on_a_loaded_trace_equals_a_load_with_it),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
