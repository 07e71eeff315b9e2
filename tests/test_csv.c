#include "support/support.h"

#include <csv.h>
#include <json-c/json.h>
#include <string.h>

static char *marker_as_csv(const char *text, bool verbatim)
{
    static const char *const columns[] = {"func"};
    const tt_csv_options options = {sizeof options, verbatim, columns, 1};
    tt_trace *trace = load_text(event_line("1.000000", 0, formatted("print: C|1|%s|5", text)));
    const int fd = capture_fd();
    assert_ok(tt_write_csv(table_of(trace, "print"), &options, fd, NULL), NULL);
    tt_trace_free(trace);
    return captured(fd).data + strlen("func\n");
}

static void text_is_safe_to_open_anywhere(void **state)
{
    static const struct {
        const char *text;
        const char *safe;
        const char *verbatim;
    } cases[] = {
        {"plain", "plain", "plain"},
        {"", "\"\"", "\"\""},
        {"a,\"b\"", "\"a,\"\"b\"\"\"", "\"a,\"\"b\"\"\""},
        {"pad ", "\"pad \"", "\"pad \""},
        {"=1+1", "'=1+1", "=1+1"},
        {"@SUM(A1,B1)", "\"'@SUM(A1,B1)\"", "\"@SUM(A1,B1)\""},
        {"-2+3", "'-2+3", "-2+3"},
        {"--3", "'--3", "--3"},
        {"+x", "'+x", "+x"},
        {"-3", "-3", "-3"},
        {"-1.5", "-1.5", "-1.5"},
        {"-", "-", "-"},
        {"cut\xe6\x97", "cut\xef\xbf\xbd", "cut\xe6\x97"},
        {"caf\xc3\xa9", "caf\xc3\xa9", "caf\xc3\xa9"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_string_equal(marker_as_csv(cases[i].text, false), formatted("%s\n", cases[i].safe));
        assert_string_equal(marker_as_csv(cases[i].text, true),
                            formatted("%s\n", cases[i].verbatim));
    }
}

static void a_special_byte_is_found_wherever_it_stands(void **state)
{
    (void)state;
    for (int before = 1; before < 50; before++) {
        const char *start = formatted("%.*s", before, formatted("x%049d", 0));
        assert_string_equal(marker_as_csv(formatted("%s,", start), false),
                            formatted("\"%s,\"\n", start));
        assert_string_equal(marker_as_csv(formatted("%s\"y", start), false),
                            formatted("\"%s\"\"y\"\n", start));
        assert_string_equal(marker_as_csv(formatted("%s\xff", start), false),
                            formatted("%s\uFFFD\n", start));
    }
}

typedef struct {
    const tt_table *table;
    size_t cells;
} read_back;

static void compare_cell(void *text, size_t len, void *user)
{
    read_back *back = user;
    const size_t width = tt_table_columns(back->table);
    const size_t row = back->cells / width;
    const size_t column = back->cells++ % width;
    if (row == 0 || column == 0)
        return; /* the header, and Time, which has tests of its own */
    tt_number_text scratch;
    size_t want_len = 0;
    const char *want =
        tt_value_text(tt_table_cell(back->table, row - 1, column), &scratch, &want_len);
    assert_int_equal(text == NULL, want == NULL);
    assert_int_equal(len, want_len);
    assert_memory_equal(text, want, len);
}

static void libcsv_reads_back_the_table(void **state)
{
    static const char alphabet[] = "ab ,\"'=-\t\r\xff\xc3|0";
    (void)state;
    uint64_t seed = 7;
    blob text = {0};
    for (int i = 0; i < 20000; i++) {
        append(&text, "app-7 [000] %d: print: %s", i, random_below(&seed, 2) ? "B|7|" : "");
        for (uint64_t left = random_below(&seed, i % 100 ? 8 : 300); left; left--)
            append_bytes(&text, &alphabet[random_below(&seed, sizeof alphabet - 1)], 1);
        append(&text, "\n");
    }
    const tt_options options = {.size = sizeof options, .threads = 3};
    tt_trace *trace = load_bytes(text.data, text.len, &options);
    read_back back = {table_of(trace, "print"), 0};
    const char *csv = table_csv(back.table, NULL);

    struct csv_parser parser;
    assert_int_equal(csv_init(&parser, CSV_STRICT | CSV_EMPTY_IS_NULL), 0);
    assert_int_equal(csv_parse(&parser, csv, strlen(csv), compare_cell, NULL, &back), strlen(csv));
    assert_int_equal(back.cells, 20001 * tt_table_columns(back.table));
    csv_free(&parser);
    tt_trace_free(trace);
}

/* Converts events with these names into the folder "out". */
static void convert(const char *names, const char *options)
{
    const command_result result = run("for e in %s; do echo \"a-1 [000] 1.0: $e: n=1 h=0x1 r=1.5 "
                                      "t=x\"; done | tracetab csv - -o out %s",
                                      names, options);
    assert_int_equal(result.status, 0);
    assert_int_equal(result.status, 0);
}

static char *listed_paths(void)
{
    blob paths = {0};
    json_object *manifest = json_object_from_file("out/datapackage.json");
    const json_object *resources = json_object_object_get(manifest, "resources");
    for (size_t i = 0; i < json_object_array_length(resources); i++)
        append(&paths, "%s ",
               json_object_get_string(
                   json_object_object_get(json_object_array_get_idx(resources, i), "path")));
    json_object_put(manifest);
    return paths.data;
}

static char *folder_entries(void)
{
    return run("LC_ALL=C ls -A out | tr '\\n' ' '").out;
}

static void a_rerun_removes_only_what_it_listed(void **state)
{
    (void)state;
    run("rm -rf out");
    convert("a b", "");
    write_text("out/mine.csv", "kept\n");
    convert("a c", "");
    assert_string_equal(folder_entries(), "a.csv c.csv datapackage.json mine.csv ");
    convert("a b d", "-e b -e a");
    assert_string_equal(folder_entries(), "a.csv b.csv c.csv datapackage.json mine.csv ");
    assert_string_equal(listed_paths(), "c.csv a.csv b.csv ");

    const char *manifest = read_file("out/datapackage.json").data;
    assert_contains(manifest, "{\"name\": \"n\", \"type\": \"integer\"}");
    assert_contains(manifest, "{\"name\": \"r\", \"type\": \"number\"}");
    assert_contains(manifest, "{\"name\": \"h\", \"type\": \"string\", \"description\"");
}

static void a_manifest_cannot_remove_other_files(void **state)
{
    (void)state;
    run("rm -rf out; mkdir out; touch beside.csv out/theirs.csv");
    write_text("out/datapackage.json",
               "{\"resources\": [{\"title\": \"theirs\", \"path\": \"theirs.csv\"}]}");
    convert("a", "");
    assert_string_equal(folder_entries(),
                        "a.csv datapackage.json datapackage.json.~1~ theirs.csv ");
    write_text(
        "out/datapackage.json",
        "{\"tracetab\": \"0\", \"resources\": [{\"title\": \"x\", \"path\": \"../beside.csv\"}]}");
    convert("a", "");
    assert_int_equal(run("test -e beside.csv").status, 0);
}

static void names_stay_in_the_folder_and_apart(void **state)
{
    (void)state;
    run("rm -rf out");
    convert("../up .hidden -rf Foo foo Bar $(printf 'x%.0s' {1..300})", "");
    assert_string_equal(
        run("LC_ALL=C ls -A out | cut -c1-10 | tr '\\n' ' '").out,
        "Bar.csv Foo-2.csv _._up.csv _hidden.cs _rf.csv datapackag foo.csv xxxxxxxxxx ");
    convert("bar Foo", "-e bar -e Foo");
    assert_contains(listed_paths(), "Foo-2.csv bar-2.csv");
}

static void a_full_disk_leaves_the_old_files(void **state)
{
    (void)state;
    run("rm -rf out");
    convert("sched_switch", "");
    const char *before = read_file("out/sched_switch.csv").data;
    const command_result result =
        run("ulimit -f 4; tracetab csv testdata/captured/same-default.txt -o out");
    assert_int_equal(result.status, 2);
    assert_contains(result.err, "cannot write");
    assert_string_equal(folder_entries(), "datapackage.json sched_switch.csv ");
    assert_string_equal(read_file("out/sched_switch.csv").data, before);
    assert_int_equal(
        run("ulimit -f 4; tracetab csv testdata/captured/same-default.txt -o new/out/").status, 2);
    assert_string_equal(run("ls -A new").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_safe_to_open_anywhere),
        cmocka_unit_test(a_special_byte_is_found_wherever_it_stands),
        cmocka_unit_test(libcsv_reads_back_the_table),
        cmocka_unit_test(a_rerun_removes_only_what_it_listed),
        cmocka_unit_test(a_manifest_cannot_remove_other_files),
        cmocka_unit_test(names_stay_in_the_folder_and_apart),
        cmocka_unit_test(a_full_disk_leaves_the_old_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
