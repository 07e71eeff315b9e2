/* Splitting text by the kernel's format files, and the places that those come from. */
#include "support/dat_writer.h"

#include <string.h>
#include <tracetab/classes.h>

static const char pump_fields[] = "int id:4;u32 hz:4;__data_loc char[] tag:4";
static const char pump_print[] = "\"%d at %x by %s\", REC->id, REC->hz, __get_str(tag)";

static tt_status load_with(const char *formats, const tt_options *options, tt_trace **trace,
                           tt_error *err)
{
    tt_parser *parser = NULL;
    tt_status status = tt_parser_new(options, &parser, err);
    if (status == TT_OK)
        status = tt_parser_load_formats(parser, formats, err);
    if (status == TT_OK)
        status = tt_parser_read_path(parser, "trace.txt", err);
    if (status == TT_OK)
        status = tt_parser_finish(parser, trace, err);
    tt_parser_free(parser);
    return status;
}

static char *split(const char *formats, const char *payload)
{
    write_text("trace.txt", event_line("1.0", 0, formatted("pump: %s", payload)));
    tt_trace *trace = NULL;
    tt_error err;
    assert_ok(load_with(formats, NULL, &trace, &err), &err);
    char *cells = fields_text(table_of(trace, "pump"), 0);
    tt_trace_free(trace);
    return cells;
}

static void print_formats_become_layouts(void **state)
{
    static const char *const cases[][3] = {
        {"\"x %03d y 0x%x\", REC->a, REC->b", "x 007 y 0x10", "a=7;b=0x10"},
        {"\"%s %s\", REC->s, REC->a ? \"on\" : \"off\"", "007 of it off", "s=007 of it;a=off"},
        {"\"%-6s %5d|%-3u|\", REC->s, REC->a, REC->b", "ab        12|5  |", "s=ab;a=12;b=5"},
        {"\"on %d:%d\", REC->dev >> 20, REC->dev & 0xfffff", "on 8:1", "dev=8,1"},
        {"\"len=%d ms=%u\", REC->b - REC->a, to_ms(REC->a)", "len=4 ms=9", "len=4;ms=9"},
        {"\"hi=%u lo=%u\", REC->a >> 8, REC->a & 255", "hi=1 lo=2", "hi=1;lo=2"},
        {"\"%d,%d\", REC->n[0], REC->n[1]", "4,5", "n0=4;n1=5"},
        {"\"n=%s\", __print_array(REC->n, 2, 4)", "n={0x4,0x5}", "n0=4;n1=5"},
        {"\"%x%s\", REC->a, REC->b ? \"(*)\" : \"\"", "ff(*)", "a=0xff;b=(*)"},
        {"\"%s%s %s%d\", REC->s, REC->s, REC->s, REC->a", "ab eth0", "s=ab;s_2=eth;a=0"},
        {"\"mode 0%o\", REC->a", "mode 0644", "a=0644"},
        {"\"at %p\", REC->a", "at 00000000cafe0001", "a=0xcafe0001"},
        {"\"at %p: %d\", REC->a, REC->b", "at (____ptrval____): 1", "a=(____ptrval____);b=1"},
        {"\"{%d%%} %pS\", REC->a, REC->b", "{5%} f+0x1/0x2 [m]", "a=5;b=f+0x1/0x2 [m]"},
        {"\"say \"%s\", %d\", REC->s, REC->a", "say \"hi\", 2", "s=hi;a=2"},
        {"\"say \\\"%s\\\"\", REC->s", "say \"hi\"", "s=hi"},
        {"\"%.*s\", REC->a, REC->s", "text", "s=text"},
        {"\"first %d\nthen %d\n\", REC->a, REC->b", "first 1\nthen 2", "a=1;b=2"},
        {"\"%d %s\", REC->a, ({ int x = REC->b, y; f(x, y); })", "1 two", "a=1;b=two"},
        /* These do not fit, or make no sense, so the payload is inferred. */
        {"\"id %d\", REC->a", "k=1", "k=1"},
        {"\"k=%d %d\", REC->a", "k=1", "k=1"},
        {"\"k=%d", "k=1", "k=1"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_text("format",
                   format_file("pump", 1, 8, "int a:4;u32 b:4;char s[8]:8;dev_t dev:4;int n[2]:8",
                               cases[i][0]));
        const char *cells = split("format", cases[i][1]);
        if (strcmp(cells, cases[i][2]) != 0)
            fail_msg("%s: got %s, want %s", cases[i][0], cells, cases[i][2]);
    }
}

static void make_sources(void)
{
    assert_int_equal(run("mkdir -p 't[1]/events/water/pump' 't[1]/events/air/pump'").status, 0);
    write_text("t[1]/events/water/pump/format", format_file("pump", 1, 8, pump_fields, pump_print));
    write_text("t[1]/events/air/pump/format",
               format_file("pump", 2, 8, "int bar:4", "\"%d bar\", REC->bar"));
    dat_file file = {7, true, 4, "zstd"};
    dat_format(&file, "pump", pump_fields, pump_print);
    const blob bytes = dat_finish(&file);
    write_file("trace.dat", bytes.data, bytes.len);
    const command_result made =
        run("tar cf all.tar t?1? && tar czf all.tgz --format=pax t?1? && gzip -kf trace.dat && "
            "cat t?1?/events/*/*/format > joined && "
            "{ printf '\\357\\273\\277'; sed 's/$/\\r/; s/\\t/  /g' joined; } > saved");
    assert_int_equal(made.status, 0);
}

static void formats_come_from_anywhere(void **state)
{
    static const char *const sources[] = {
        "t[1]",    "t[1]/events", "t[1]/events/water", "t[1]/events/water/pump", "joined", "saved",
        "all.tar", "all.tgz",     "trace.dat",         "trace.dat.gz",
    };
    (void)state;
    make_sources();
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        assert_string_equal(split(sources[i], "3 at 10 by me too"), "id=3;hz=0x10;tag=me too");
    assert_string_equal(split("all.tar", "2 bar"), "bar=2");
}

static void bad_sources_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"missing", "missing: cannot open"},
        {"empty", "empty: no format files"},
        {"notes", "notes: no format files"},
        {"cut.tar", "cut.tar: the tar is cut short"},
        {"cut.dat", "cut.dat: the trace.dat is cut short"},
    };
    (void)state;
    make_sources();
    const command_result made =
        run("mkdir empty; echo hello > notes; head -c 2000 all.tar > cut.tar; "
            "head -c 100 trace.dat > cut.dat");
    assert_int_equal(made.status, 0);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *trace = NULL;
        tt_error err;
        assert_int_not_equal(load_with(cases[i][0], NULL, &trace, &err), TT_OK);
        assert_contains(err.message, cases[i][1]);
    }
}

static void a_damaged_format_loses_no_value(void **state)
{
    (void)state;
    const char *whole = format_file("pump", 1, 8, "char s[8]:8;int k:4", "\"k=%d\", REC->k");
    for (size_t at = strlen("name: pump\nID: 1\n"); at < strlen(whole); at += 3) {
        char *damaged = formatted("%s", whole);
        damaged[at] = "\0[(;*"[at % 5];
        write_text("format", damaged);
        assert_string_equal(split("format", "k=1"), "k=1");
    }
}

static void a_format_that_prints_an_undeclared_field_is_harmless(void **state)
{
    (void)state;
    write_text("format", "name: ev\nID: 1\nformat:\n\tfield:int "
                         "LOCAL_PR_FMT;\toffset:8;\tsize:4;\n\nprint fmt: \"n=%d\", REC->n\n");
    write_text("trace", event_line("1.000000", 0, "ev: n=5"));
    const command_result result = run("tracetab csv trace --formats format -c n");
    assert_string_equal(result.out, "n\n5\n");
    assert_int_equal(result.status, 0); /* a sanitizer's report of a leak would change it */
}

static void deep_nesting_is_no_danger(void **state)
{
    (void)state;
    static char deep[100000];
    memset(deep, '(', sizeof deep - 1);
    write_text("format", format_file("pump", 1, 8, "int a:4", formatted("\"k=%%d\", %s", deep)));
    assert_string_equal(split("format", "k=1"), "k=1");
}

static tt_status load_and_free(const tt_options *options, void *formats)
{
    tt_trace *trace = NULL;
    const tt_status status = load_with(formats, options, &trace, NULL);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    make_sources();
    write_text("trace.txt", event_line("1.0", 0, "pump: 3 at 10 by me"));
    fail_each_allocation(load_and_free, formatted("all.tar"));
    fail_each_allocation(load_and_free, formatted("t[1]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(print_formats_become_layouts),
        cmocka_unit_test(formats_come_from_anywhere),
        cmocka_unit_test(bad_sources_are_named),
        cmocka_unit_test(a_damaged_format_loses_no_value),
        cmocka_unit_test(a_format_that_prints_an_undeclared_field_is_harmless),
        cmocka_unit_test(deep_nesting_is_no_danger),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
