/* Class files: reading them, and writing them for a trace. */
#include "support/support.h"

#include <string.h>
#include <tracetab/classes.h>

static const char sample_path[] = "testdata/written/version1.classes";

/* events has one a line. */
static blob trace_of(const char *events)
{
    blob text = {0};
    char *lines = formatted("%s", events);
    for (const char *event; (event = strsep(&lines, "\n"));)
        append(&text, "%s", event_line("1.000000", 0, event));
    return text;
}

static tt_status load_with(const char *classes, blob text, const tt_options *options,
                           tt_trace **trace, tt_error *err)
{
    tt_parser *parser = NULL;
    tt_status status = tt_parser_new(options, &parser, err);
    if (status == TT_OK)
        status = tt_parser_load_classes(parser, classes, err);
    if (status == TT_OK)
        status = tt_parser_feed(parser, text.data, text.len, err);
    if (status == TT_OK)
        status = tt_parser_finish(parser, trace, err);
    tt_parser_free(parser);
    return status;
}

static tt_trace *loaded_with(const char *classes, blob text)
{
    tt_error err;
    tt_trace *trace = NULL;
    assert_ok(load_with(classes, text, NULL, &trace, &err), &err);
    return trace;
}

static blob sample_trace(void)
{
    return trace_of("pump_rate: p1 rate=050 #ff\n"
                    "print: pump_rate: p2\tstalled after 1.50s {{3 4}}\n"
                    "valve: valve 7 is open\n"
                    "valve: valve 8 is shut by the night shift\n"
                    "valve: id=9 state=stuck\n"
                    "print: plain: n=1");
}

static void assert_reads_as_sample(const char *path)
{
    tt_trace *trace = loaded_with(path, sample_trace());
    assert_string_equal(fields_text(table_of(trace, "pump"), 0), "hz=50;tag=p1;serial=0xff");
    assert_string_equal(fields_text(table_of(trace, "pump"), 1),
                        "tag=p2;seconds=1.50;loads0=3;loads1=4");
    assert_string_equal(table_csv(table_of(trace, "valve"), "id,state,who"),
                        "7,open,\n8,shut,the night shift\n9,stuck,\n");
    assert_string_equal(fields_text(table_of(trace, "plain"), 0), "n=1");
    tt_trace_free(trace);
}

static void version_1_is_read_however_it_was_saved(void **state)
{
    static const char *const line_ends[] = {"\r\n", "\r", " \t\n\n"};
    (void)state;
    assert_reads_as_sample(sample_path);
    for (size_t i = 0; i < sizeof line_ends / sizeof *line_ends; i++) {
        blob saved = {0};
        char *lines = read_file(sample_path).data;
        for (const char *line; (line = strsep(&lines, "\n")) && lines;)
            append(&saved, "%s%s", saved.len ? line_ends[i] : "\xef\xbb\xbf", line);
        write_file("saved", saved.data, saved.len);
        assert_reads_as_sample("saved");
    }
}

static void errors_give_line_and_column(void **state)
{
    static const struct {
        const char *text; /* after a right first line, if it starts with a newline */
        const char *message;
    } cases[] = {
        {"", "bad:1:1: a class file starts with the line \"tracetab classes 1\""},
        {"# note\n class a", "bad:2:2: a class file starts"},
        {"tracetab classes 2", "bad:1:18: this release reads class files of version 1"},
        {"\nlayout a={a}", "bad:2:1: expected \"class NAME\""},
        {"\nclass", "bad:2:6: expected a name"},
        {"\nclass a b", "bad:2:9: expected nothing after a name"},
        {"\nclass a\n  layuot x", "bad:3:3: expected class, word, scope"},
        {"\nclass a\nscope power", "bad:3:7: expected the scope"},
        {"\nclass a\nword b\nword c", "bad:4:1: a class has only one \"word\""},
        {"\nclass a\nlayout", "bad:3:7: expected a layout"},
        {"\nclass a\nlayout \\ta={a:itn}", "bad:3:15: no field type \"itn\""},
        {"\nclass a\nlayout a={a", "bad:3:12: expected }"},
        {"\nclass a\nlayout a\\q", "bad:3:9: bad escape"},
        {"\nclass a\nlayout a\\x00", "bad:3:9: bad escape"},
        {"\nclass a\npattern (?<n>a", "bad:3:15: bad pattern: missing closing parenthesis"},
        {"\nclass a\npattern a+", "bad:3:9: the pattern has no named group"},
        {"\nclass a\ncolumns x y x", "bad:3:13: this column is listed already"},
        {"\nclass a\ncolumns x __pid", "bad:3:11: expected the name of a field's column"},
        {"\nclass a\n\nclass a\nclass b", "bad:4:7: \"a\" belongs to the class a already"},
        {"\nvalue a", "bad:2:1: expected \"signal NAME\""},
        {"\nsignal a\nlayout a={a}", "bad:3:1: expected \"class NAME\""},
        {"\nsignal a\nvalue v\nclass b", "bad:2:8: this signal needs a line \"event NAME\""},
        {"\nsignal a\nevent e", "bad:2:8: this signal needs a line \"value FIELD\""},
        {"\nsignal a\nkey k\ncpu c", "bad:4:1: a signal has only one \"key\", \"cpu\""},
        {"\nsignal a\nwhere x=1", "bad:3:10: expected =, !=, <"},
        {"\nsignal a\nwhere x =", "bad:3:10: expected a value"},
        {"\nsignal a\nwhere x < y", "bad:3:11: expected one number"},
        {"\nsignal a\nvalu v", "bad:3:1: expected signal, event, value"},
        {"\nclass a\n word sched_switch", "bad:3:7: \"sched_switch\" belongs to"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *text = cases[i].text;
        write_text("bad", formatted("%s%s", *text == '\n' ? "tracetab classes 1" : "", text));
        tt_error err;
        tt_trace *trace = NULL;
        assert_int_equal(load_with("bad", sample_trace(), NULL, &trace, &err), TT_ERR_FORMAT);
        assert_contains(err.message, cases[i].message);
    }
}

static void a_runaway_pattern_gives_way_to_inference(void **state)
{
    (void)state;
    write_text("slow", "tracetab classes 1\nclass ev\npattern ^k=(?<run>(a+)+)$");
    tt_trace *trace =
        loaded_with("slow", trace_of("ev: k=aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab\n"
                                     "ev: k=aa"));
    assert_contains(fields_text(table_of(trace, "ev"), 0), "k=aaaaa");
    assert_string_equal(fields_text(table_of(trace, "ev"), 1), "run=aa");
    tt_trace_free(trace);
}

/* Returns the class file, having checked that it changes no table. */
static char *learned_from(blob text)
{
    tt_error err;
    tt_trace *inferred = load_bytes(text.data, text.len, NULL);
    const int fd = capture_fd();
    assert_ok(tt_write_classes(inferred, fd, &err), &err);
    const blob classes = captured(fd);
    write_file("learned", classes.data, classes.len);
    tt_trace *pinned = loaded_with("learned", text);
    assert_string_equal(trace_csv(pinned), trace_csv(inferred));
    tt_trace_free(inferred);
    tt_trace_free(pinned);
    return classes.data;
}

static void learned_layouts_read_well(void **state)
{
    static const struct {
        const char *events;
        const char *lines;
    } cases[] = {
        {"ev: n=1 p=0xff t=1.5 m=007 comm=a",
         "layout n={n:int} p={p:hex} t={t:decimal} m={m:word} comm={comm}\n"},
        {"ev: n=1 n=0x01\nev: n=x y n=2", "layout n={n:auto} n={n_2:word}\n"},
        {"ev: load={1 2}\nev: load={3}", "layout load={load:array}\n"},
        {"ev: ino 1 flags  len 2 mode\nev: ino 1 flags A len 2 mode B",
         "layout ino {ino:int} flags {flags} len {len:int} mode {mode}\n"},
        {"ev: pid=0xa1 (161) lat=1.5ms", "layout pid={pid:int} lat={lat:decimal}{lat_unit:word}\n"},
        {"ev: comm=a\nev: comm=a pid=1",
         "layout comm={comm} pid={pid:int}\n    layout comm={comm}\n"},
        {"ev: a=1 c=3\nev: a=1 b=2 c=3", "    columns a c b\n"},
        {"ev: a=1\tb=\x1b[0m", "layout a={a:int}\\tb={b:word}\n"},
        {"ev: just some words", "class ev\n    # just some words\n    # No layouts"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *classes = learned_from(trace_of(cases[i].events));
        assert_contains(classes, cases[i].lines);
        assert_null(strchr(classes, '\x1b'));
    }
}

static void learned_layouts_give_the_same_tables(void **state)
{
    (void)state;
    const char *classes = learned_from(read_file("testdata/captured/many-events.txt"));
    assert_contains(classes, "class xfs_agf\n");
    assert_null(strstr(classes, "class block_rq_issue\n"));
    assert_contains(learned_from(read_file("testdata/captured/probes.txt")), "({ip:word}) dfd=");
    learned_from(read_file("testdata/captured/syscalls.txt"));
    learned_from(trace_of("slice: a=1\nodd: Time=1 __pid=2\nempty:"));
}

static tt_status load_and_write(const tt_options *options, void *user)
{
    tt_trace *trace = NULL;
    tt_status status = load_with(sample_path, *(blob *)user, options, &trace, NULL);
    if (status == TT_OK) {
        const int fd = capture_fd();
        status = tt_write_classes(trace, fd, NULL);
        captured(fd);
    }
    tt_trace_free(trace);
    return status;
}

static void memory_may_run_out_anywhere(void **state)
{
    (void)state;
    blob text = sample_trace();
    append(&text, "%s", trace_of("ev: a-b=1 c=3\nev: a-b=1 b=2 c=3").data);
    fail_each_allocation(load_and_write, &text);
}

static bool add_to_blob(void *text, const void *data, size_t len)
{
    append_bytes(text, data, len);
    return true;
}

static void a_sink_gets_the_same_file(void **state)
{
    (void)state;
    tt_trace *trace = load_text(sample_trace().data);
    const int fd = capture_fd();
    blob text = {0};
    assert_int_equal(tt_write_classes(trace, fd, NULL), TT_OK);
    assert_int_equal(tt_write_classes_to(trace, &(tt_sink){add_to_blob, &text}, NULL), TT_OK);
    assert_string_equal(text.data, captured(fd).data);
    assert_int_equal(tt_write_classes_to(trace, NULL, NULL), TT_ERR_ARGUMENT);
    tt_trace_free(trace);
}

static void the_command_lists_classes(void **state)
{
    (void)state;
    const command_result listed = run("tracetab classes --classes %s", sample_path);
    assert_int_equal(listed.status, 0);
    assert_contains(listed.out,
                    "\npump\n    word    pump_rate\n    scope   thermal\n    layout  {tag");
    assert_contains(listed.out, "\nsched_switch\n");
    assert_string_equal(run("tracetab classes -e block_plug").out,
                        "block_plug\n    layout  [{comm:task}]\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_is_read_however_it_was_saved),
        cmocka_unit_test(errors_give_line_and_column),
        cmocka_unit_test(a_runaway_pattern_gives_way_to_inference),
        cmocka_unit_test(learned_layouts_read_well),
        cmocka_unit_test(learned_layouts_give_the_same_tables),
        cmocka_unit_test(memory_may_run_out_anywhere),
        cmocka_unit_test(a_sink_gets_the_same_file),
        cmocka_unit_test(the_command_lists_classes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
