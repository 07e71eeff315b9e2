/* testdata/cases: small inputs in the shape of faults that trace parsers are known to have. */
#include "support/support.h"

#include <glob.h>
#include <json-c/json.h>
#include <libgen.h>
#include <string.h>

static const char *string_in(const json_object *object, const char *key)
{
    return json_object_get_string(json_object_object_get(object, key));
}

static void check_cell(tt_trace *trace, const json_object *cell, const char *input)
{
    const tt_table *table = table_of(trace, string_in(cell, "table"));
    const char *column = string_in(cell, "column");
    const char *want = string_in(cell, "value");
    size_t index = 0;
    if (!*want && tt_table_find_column(table, column, &index, NULL) != TT_OK)
        return;
    const char *got =
        cell_text(table, json_object_get_uint64(json_object_object_get(cell, "row")), column);
    if (strcmp(got, *want ? want : "NULL") != 0)
        fail_msg("%s: %s is \"%s\", not \"%s\"", input, column, got, want);
}

static void check_case(const char *input)
{
    json_object *expected =
        json_object_from_file(formatted("%s/expected.json", dirname(formatted("%s", input))));
    tt_trace *trace = load_path(input);
    json_object *rows = json_object_object_get(expected, "rows");
    const struct json_object_iterator end = json_object_iter_end(rows);
    for (struct json_object_iterator at = json_object_iter_begin(rows);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
        if (tt_table_rows(table_of(trace, json_object_iter_peek_name(&at))) !=
            json_object_get_uint64(json_object_iter_peek_value(&at)))
            fail_msg("%s: wrong row count of %s", input, json_object_iter_peek_name(&at));
    const json_object *cells = json_object_object_get(expected, "cells");
    for (size_t i = 0; i < json_object_array_length(cells); i++)
        check_cell(trace, json_object_array_get_idx(cells, i), input);
    tt_trace_free(trace);
    json_object_put(expected);
}

static void every_case_gives_its_cells(void **state)
{
    (void)state;
    glob_t found;
    assert_int_equal(glob("testdata/cases/*/input.*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_case(found.gl_pathv[i]);
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_gives_its_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
