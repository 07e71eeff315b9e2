#include "support/support.h"

#include <string.h>
#include <tracetab/stream.h>

static bool note_event(void *user, const tt_event *event)
{
    blob *seen = user;
    append(seen, "%s", tt_event_name(event));
    for (size_t i = 8; i < tt_event_columns(event); i++)
        append(seen, " %s", tt_event_column_name(event, i));
    append(seen, "@%d;", (int)tt_event_find(event, "__line").i);
    return strcmp(tt_event_name(event), "stop") != 0;
}

static tt_status feed_text(tt_parser *parser, const char *text)
{
    tt_status status = TT_OK;
    for (; *text && status == TT_OK; text++)
        status = tt_parser_feed(parser, text, 1, NULL);
    return status;
}

static void an_event_comes_as_soon_as_it_is_whole(void **state)
{
    (void)state;
    tt_parser *parser = NULL;
    blob seen = {0};
    assert_ok(tt_parser_new(NULL, &parser, NULL), NULL);
    assert_ok(tt_parser_stream(parser, note_event, &seen, NULL), NULL);
    assert_ok(feed_text(parser, "# tracer: nop\na-1 [000] 2.0: ev: a=1 b=2"), NULL);
    assert_int_equal(seen.len, 0);
    assert_ok(feed_text(parser, "\n"), NULL);
    assert_string_equal(seen.data, "ev a b@0;");
    assert_ok(
        feed_text(parser, "a-1 [000] 1.0: <stack trace>\n => f\n => g\na-1 [000] 3.0: ev: c=1\n"),
        NULL);
    assert_string_equal(seen.data, "ev a b@0;kernel_stack stack@1;ev c@4;");
    assert_int_equal(feed_text(parser, "a-1 [000] 4.0: stop: d=1\n"), TT_STOPPED);
    tt_parser_free(parser);
}

static void json_types_each_cell_alone(void **state)
{
    (void)state;
    write_text("in", "   a\"\xff-7 (  5) [001] d..2 2.000001: ev: v=1 h=0x10 r=1.50\n"
                     "CPU:1 [LOST 3 EVENTS]\n"
                     "      b-8 [000] 2.000001: ev: v=one\n");
    const command_result result = run("tracetab stream in");
    assert_string_equal(
        result.out,
        "{\"__event\":\"ev\",\"Time\":2.000001,\"__comm\":\"a\\\"\xef\xbf\xbd\",\"__pid\":7,\"__"
        "cpu\":1,\"__line\":0,"
        "\"__ts_ns\":2000001000,\"__tgid\":5,\"__flags\":\"d..2\",\"v\":1,\"h\":16,\"r\":1.50}\n"
        "{\"__event\":\"ev\",\"Time\":2.000001,\"__comm\":\"b\",\"__pid\":8,\"__cpu\":0,\"__line\":"
        "2,"
        "\"__ts_ns\":2000001000,\"__tgid\":null,\"__flags\":null,\"v\":\"one\"}\n");
    assert_contains(result.err, "lost 3 events");
    assert_int_equal(run("tracetab stream in --strict").status, 2);
}

static void csv_keeps_fields_that_come_after_its_header(void **state)
{
    (void)state;
    write_text("in",
               "a-1 [000] 2.0: ev: v=1\na-1 [000] 2.5: other: v=2\na-1 [000] 1.0: ev: v=3 w=4\n");
    assert_string_equal(run("tracetab stream in -e ev | cut -d, -f5,9-").out,
                        "__line,v,__instance,__other\n0,1,,\n2,3,,\"{\"\"w\"\":4}\"\n");
    assert_string_equal(run("tracetab stream in -e ev -c v,Time --normalize-time").out,
                        "v,Time\n1,0.000000\n3,-1.000000\n");
    assert_string_equal(run("tracetab stream in -e cpu_idle -c state").out, "state\n");
    assert_contains(run("tracetab stream in -e other --json").out, "\"v\":2}");
    assert_contains(run("tracetab stream in -c v").err, "exactly one event");
}

static void a_long_stream_equals_the_table(void **state)
{
    (void)state;
    blob text = {0};
    for (unsigned i = 0; i < 100000; i++) /* enough for its memory to be reused several times */
        append(&text, "t%u-1 [000] %u: ev: name=new%u\n", i % 9, i, i % 2 ? i : 0);
    write_file("in", text.data, text.len);
    const char *table = run("tracetab csv in -c __comm,__line,name").out;
    assert_true(strcmp(run("tracetab stream in -j 3 -e ev -c __comm,__line,name").out, table) == 0);
    assert_true(strcmp(run("cat in | tracetab stream - -e ev -c __comm,__line,name").out, table) ==
                0);
}

static void a_binary_trace_streams_in_time_order(void **state)
{
    (void)state;
    const char *arguments =
        "testdata/captured/instances.dat -e sched_waking -c __line,__ts_ns,comm,__instance";
    const command_result streamed = run("tracetab stream %s", arguments);
    assert_contains(streamed.out, "wakeups");
    assert_string_equal(streamed.out, run("tracetab csv %s", arguments).out);
}

/* Sends SIGINT once the command has read a line and a half from a pipe that stays open. */
static command_result interrupt(const char *command)
{
    return run(
        "rm -f fifo; mkfifo fifo; env --default-signal=INT tracetab %s < fifo & exec 3> fifo\n"
        "printf 'a-1 [000] 1.0: ev: v=12\\na-1 [000] 2.0: ev: v=3' >&3\n"
        "while read -t 0 < fifo; do sleep 0.01; done\n"
        "kill -INT $!; wait $!",
        command);
}

static void ctrl_c_keeps_what_was_read(void **state)
{
    static const char *const commands[] = {"stream - -e ev -c v", "csv - -e ev -c v"};
    (void)state;
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        const command_result result = interrupt(commands[i]);
        assert_string_equal(result.out, "v\n12\n");
        assert_contains(result.err, "interrupted");
        assert_int_equal(result.status, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_comes_as_soon_as_it_is_whole),
        cmocka_unit_test(json_types_each_cell_alone),
        cmocka_unit_test(csv_keeps_fields_that_come_after_its_header),
        cmocka_unit_test(a_long_stream_equals_the_table),
        cmocka_unit_test(a_binary_trace_streams_in_time_order),
        cmocka_unit_test(ctrl_c_keeps_what_was_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
