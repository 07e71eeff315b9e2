/* Bad input, limits, and running out of memory or disk. */
#include "support/support.h"

#include <fcntl.h>
#include <string.h>
#include <tracetab/classes.h>
#include <tracetab/stream.h>
#include <unistd.h>

static void expect_refusal(const char *path, const tt_options *options, tt_status status,
                           const char *cause)
{
    tt_error err;
    tt_trace *trace = NULL;
    if (tt_load(path, options, &trace, &err) != status)
        fail_msg("not refused as \"%s\"", cause);
    assert_contains(err.message, path);
    assert_contains(err.message, cause);
}

static void what_is_no_trace_is_refused_with_the_cause(void **state)
{
    static const struct {
        const char *command;
        tt_status status;
        const char *cause;
    } cases[] = {
        {"true", TT_ERR_IO, "No such file"},
        {"mkdir in", TT_ERR_IO, "Is a directory"},
        {"touch in", TT_ERR_FORMAT, "is empty"},
        {"printf '\\n# only a comment\\n' > in", TT_ERR_FORMAT, "not a trace"},
        {"printf 'name,\\033age\\nann,3\\n' > in", TT_ERR_FORMAT, "\"name,\\x1bage\""},
        {"tr '\\n' '\\r' < testdata/captured/same-default.txt > in", TT_ERR_FORMAT, "CR alone"},
        {"head -c 5000000 /dev/zero > in", TT_ERR_FORMAT, "not a trace"},
        {"cp testdata/captured/option-raw.txt in", TT_ERR_FORMAT, "write noraw"},
        {"cp testdata/captured/option-nocontext-info.txt in", TT_ERR_FORMAT, "write context-info"},
        {"printf 'a-1 [000] 1.0: ev: a=1\\nB|1|draw\\nC|1|depth|2\\n' > in", TT_ERR_FORMAT,
         "write noprintk-msg-only"},
        {"seq -f 'a-1 [000] 1.0: ev%g: k=1' 16385 > in", TT_ERR_LIMIT, "16384 kinds"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(run("rm -rf in; %s", cases[i].command).status, 0);
        expect_refusal("in", NULL, cases[i].status, cases[i].cause);
    }
}

static void a_stream_names_the_cause_too(void **state)
{
    (void)state;
    assert_contains(
        run("tr '\\n' '\\r' < testdata/captured/same-default.txt | tracetab stream -").err,
        "CR alone");
    assert_contains(run("echo 'sh 815 [001] 20.000400: prev_pid=815' | tracetab stream -").err,
                    "-F +event");
    assert_contains(run("printf 'a\\0b\\n' | tracetab stream -").err, "binary data");
}

static void a_header_with_no_events_is_a_trace(void **state)
{
    (void)state;
    tt_trace *trace =
        load_text("# tracer: nop\n#\n# entries-in-buffer/entries-written: 0/0   #P:8\n");
    assert_int_equal(tt_trace_table_count(trace), 0);
    assert_int_equal(tt_trace_summary(trace)->cpus, 8);
    tt_trace_free(trace);
}

static void shrink_file(void *user, uint64_t done, uint64_t total)
{
    (void)done;
    assert_int_equal(truncate(user, (off_t)total / 2), 0);
}

static void a_file_that_shrinks_is_an_error(void **state)
{
    (void)state;
    char path[] = "shrinking";
    run("seq -f 'a-1 [000] %%g: ev: k=1' 50000 > %s", path);
    const tt_options options = {
        .size = sizeof options, .threads = 1, .progress = shrink_file, .progress_user = path};
    expect_refusal(path, &options, TT_ERR_IO, "shrank");
}

static void a_temporary_disk_that_fails_is_named(void **state)
{
    (void)state;
    const char *path = "testdata/captured/same-default.txt";
    const tt_options options = {.size = sizeof options, .memory_budget = 1, .temp_dir = "absent"};
    expect_refusal(path, &options, TT_ERR_IO, "temporary file in absent");
    const command_result result = run("ulimit -f 4; TMPDIR=. tracetab info %s --memory 1K", path);
    assert_int_equal(result.status, 2);
    assert_contains(result.err, "cannot grow the temporary file in .");
}

static const char varied_trace[] =
    "# tracer: nop\n"
    "a-1 [000] 2.0: sched_wakeup: comm=ARRAY[61, 00] pid=5 prio=1 target_cpu=001 state=W\n"
    "noise, \"quoted\"\n"
    "CPU:0 [LOST 3 EVENTS]\n"
    "b\xff-2 [000] 1.0: <stack trace>\n => f\n"
    " 1)   0.410 us    |  f();\n"
    "a-1 [000] 2.0: pump: rate 5\n"
    "a-1 [000] 2.0: ev: a=1 a=2 load={1 2}";

static tt_status convert_to_folder(const tt_options *options, void *user)
{
    static const char *const layouts[] = {"rate {hz:int}"};
    const tt_class_spec spec = {sizeof spec, "pump", .layouts = layouts, .layout_count = 1};
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    tt_status status = tt_parser_new(options, &parser, NULL);
    if (status == TT_OK)
        status = tt_parser_add_class(parser, &spec, NULL);
    if (status == TT_OK && user)
        status = tt_parser_select(parser, user, NULL);
    if (status == TT_OK)
        status = tt_parser_read_path(parser, "varied", NULL);
    if (status == TT_OK)
        status = tt_parser_finish(parser, &trace, NULL);
    tt_parser_free(parser);
    if (status == TT_OK)
        status = tt_write_csv_folder(trace, NULL, "out", NULL);
    tt_trace_free(trace);
    return status;
}

static tt_status feed_stream(const tt_options *options, void *user)
{
    const int fd = open("/dev/null", O_WRONLY);
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    tt_status status = tt_parser_new(options, &parser, NULL);
    if (status == TT_OK && user)
        status = tt_parser_select(parser, user, NULL);
    if (status == TT_OK)
        status = user ? tt_parser_stream_csv(parser, NULL, fd, NULL)
                      : tt_parser_stream_json(parser, fd, NULL);
    if (status == TT_OK)
        status = tt_parser_feed(parser, varied_trace, strlen(varied_trace), NULL);
    if (status == TT_OK)
        status = tt_parser_finish(parser, &trace, NULL);
    tt_parser_free(parser);
    tt_trace_free(trace);
    close(fd);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    char selected[] = "ev";
    write_text("varied", varied_trace);
    assert_ok(convert_to_folder(NULL, NULL), NULL); /* so that there is a manifest to read */
    fail_each_allocation(convert_to_folder, NULL);
    fail_each_allocation(convert_to_folder, selected);
    assert_string_equal(run("ls -A out | grep part").out, "");
    fail_each_allocation(feed_stream, NULL);
    fail_each_allocation(feed_stream, selected);
}

static void a_parser_may_be_dropped_while_it_is_fed(void **state)
{
    (void)state;
    tt_parser *parser = NULL;
    assert_ok(tt_parser_new(NULL, &parser, NULL), NULL);
    assert_ok(tt_parser_feed(parser, varied_trace, 40, NULL), NULL);
    assert_int_equal(tt_parser_select(parser, "ev", NULL), TT_ERR_ARGUMENT);
    tt_parser_free(parser);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_no_trace_is_refused_with_the_cause),
        cmocka_unit_test(a_stream_names_the_cause_too),
        cmocka_unit_test(a_header_with_no_events_is_a_trace),
        cmocka_unit_test(a_file_that_shrinks_is_an_error),
        cmocka_unit_test(a_temporary_disk_that_fails_is_named),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_parser_may_be_dropped_while_it_is_fed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
