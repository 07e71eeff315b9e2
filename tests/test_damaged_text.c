/* Text that is damaged, joined, interrupted, or timed by a clock that counts ticks. */
#include "support/support.h"

#include <string.h>

static const size_t block_sizes[] = {0, 1, 150, 5000};

static tt_trace *load_in_blocks(blob text, size_t block_size)
{
    const tt_options options = {.size = sizeof options, .threads = 3, .block_size = block_size};
    return load_bytes(text.data, text.len, &options);
}

static void append_run(blob *text, char byte, size_t len)
{
    append_bytes(text, memset(formatted("%*s", (int)len, ""), byte, len), len);
}

static void nul_runs_and_long_lines_lose_only_themselves(void **state)
{
    (void)state;
    blob text = {0};
    append(&text, "%s   app-7 [000] 1.5: ev: k", event_line("1.000000", 0, "ev: k=1"));
    append_run(&text, '\0', 3 << 20);
    append(&text, "%s", event_line("2.000000", 0, "ev: k=2"));
    append_run(&text, '\0', 100);
    append(&text, "\napp-7 [000] 2.5: ev: k=");
    append_run(&text, '9', 3 << 20);
    append(&text, "\n%s", event_line("3.000000", 0, "ev: k=3"));
    write_file("in", text.data, text.len);

    for (int from_file = 0; from_file < 2; from_file++) {
        tt_trace *trace = from_file ? load_path("in") : load_in_blocks(text, 5000);
        const tt_table *unparsed = table_of(trace, "_unparsed");
        assert_string_equal(table_csv(table_of(trace, "ev"), "__line,k"), "0,1\n1,2\n4,3\n");
        assert_string_equal(table_csv(unparsed, "line,reason"),
                            "2,a run of NUL bytes\n3,a run of NUL bytes\n"
                            "4,the line is longer than 1 MiB\n");
        assert_string_equal(cell_text(unparsed, 0, "text"), "   app-7 [000] 1.5: ev: k");
        assert_int_equal(strlen(cell_text(unparsed, 2, "text")), 256);
        tt_trace_free(trace);
    }
}

static void an_event_keeps_its_first_mib_of_lines(void **state)
{
    (void)state;
    blob text = {0};
    append(&text, "%s", event_line("1.000000", 0, "<stack trace>"));
    for (int i = 0; i < 1100; i++)
        append(&text, " => %01019d\n", i);
    tt_trace *trace = load_in_blocks(text, 0);
    assert_int_equal(tt_trace_summary(trace)->events, 1);
    assert_int_equal(tt_trace_summary(trace)->unparsed, 1100 - 1023);
    tt_trace_free(trace);
}

static void endless_input_that_is_no_trace_is_refused(void **state)
{
    (void)state;
    tt_trace *trace = NULL;
    tt_error err;
    assert_int_equal(tt_load("/dev/zero", NULL, &trace, &err), TT_ERR_FORMAT);
    assert_contains(err.message, "not a trace");
    write_file("image", "\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 16);
    assert_int_equal(tt_load("image", NULL, &trace, &err), TT_ERR_FORMAT);
    assert_contains(err.message, "binary data");
}

static blob recording(unsigned cpu, unsigned first_second)
{
    blob text = {0};
    append(&text, "# tracer: nop\n#\n");
    for (unsigned i = 0; i < 5; i++)
        append(&text, "%s", event_line(formatted("%u.000000", first_second + i), cpu, "ev: k=1"));
    return text;
}

static void time_may_not_start_again_under_a_second_header(void **state)
{
    static const struct {
        unsigned cpu;
        unsigned first_second;
        bool unreliable;
    } seconds[] = {{1, 10, true}, {1, 14, true}, {1, 15, false}, {2, 10, false}};
    (void)state;
    for (size_t i = 0; i < sizeof seconds / sizeof *seconds; i++) {
        blob text = recording(1, 10);
        append(&text, "%s", recording(0, 3).data);
        append(&text, "%s", recording(seconds[i].cpu, seconds[i].first_second).data);
        for (size_t k = 0; k < sizeof block_sizes / sizeof *block_sizes; k++) {
            tt_trace *trace = load_in_blocks(text, block_sizes[k]);
            const char *why = tt_trace_summary(trace)->unreliable;
            assert_int_equal(why != NULL, seconds[i].unreliable);
            assert_contains(why ? why : "CPU 1's time", "CPU 1's time");
            tt_trace_free(trace);
        }
    }
}

static void a_clock_marker_at_0_is_neither_the_start_nor_a_restart(void **state)
{
    (void)state;
    blob text = recording(0, 10);
    append(&text, "# tracer: nop\n%s",
           event_line("0.000000", 0, "tracing_mark_write: trace_event_clock_sync: parent_ts=0"));
    tt_trace *trace = load_in_blocks(text, 150);
    assert_null(tt_trace_summary(trace)->unreliable);
    assert_int_equal(tt_trace_summary(trace)->start_ns, 10000000000);
    tt_trace_free(trace);
}

static void ticks_need_a_rate(void **state)
{
    static const char text[] = "app-7 [000] 9000000000000000001: ev: k=1\n"
                               "app-7 [000] 9000000000000000004: ev: k=1\n";
    (void)state;
    tt_trace *trace = load_text(text);
    assert_true(tt_trace_summary(trace)->counts_ticks);
    assert_int_equal(tt_trace_summary(trace)->start_ns, 9000000000000000001);
    tt_trace_free(trace);

    const tt_options options = {.size = sizeof options, .clock_hz = 3e9};
    trace = load_bytes(text, strlen(text), &options);
    assert_false(tt_trace_summary(trace)->counts_ticks);
    assert_string_equal(table_csv(table_of(trace, "ev"), "__ts_ns"),
                        "3000000000000000000\n3000000000000000001\n");
    tt_trace_free(trace);

    const char *in_seconds = event_line("1.500000", 0, "ev: k=1");
    trace = load_bytes(in_seconds, strlen(in_seconds), &options);
    assert_int_equal(tt_trace_summary(trace)->start_ns, 1500000000);
    tt_trace_free(trace);
}

static void an_interrupt_ends_fed_input_where_it_is(void **state)
{
    (void)state;
    const blob text = recording(0, 10);
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    tt_error err;
    assert_ok(tt_parser_new(NULL, &parser, &err), &err);
    assert_ok(tt_parser_feed(parser, text.data, text.len - 1, &err), &err);
    tt_parser_interrupt(parser);
    assert_ok(tt_parser_feed(parser, text.data, text.len, &err), &err);
    assert_ok(tt_parser_finish(parser, &trace, &err), &err);
    assert_int_equal(tt_trace_summary(trace)->events, 4);
    assert_string_equal(tt_trace_summary(trace)->damage, "reading was interrupted");
    tt_trace_free(trace);
    tt_parser_free(parser);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nul_runs_and_long_lines_lose_only_themselves),
        cmocka_unit_test(an_event_keeps_its_first_mib_of_lines),
        cmocka_unit_test(endless_input_that_is_no_trace_is_refused),
        cmocka_unit_test(time_may_not_start_again_under_a_second_header),
        cmocka_unit_test(a_clock_marker_at_0_is_neither_the_start_nor_a_restart),
        cmocka_unit_test(ticks_need_a_rate),
        cmocka_unit_test(an_interrupt_ends_fed_input_where_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
