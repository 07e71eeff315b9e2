/* The library, as a C tool that is written in haste would use it. */
#include "support/support.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <tracetab/tracetab.h>

static const char events[] = "a-1 [000] 1.0: pump: rate=5 mask=0xffffffffffffffff level=1.5\n"
                             "b-2 [001] 2.0: pump: rate=-7 side=left\n"
                             "a-1 [000] 3.0: pump: rate=off\n";

static tt_trace *load_events(void)
{
    tt_trace *trace = NULL;
    assert_ok(tt_load_memory(events, strlen(events), NULL, &trace, NULL), NULL);
    return trace;
}

static size_t column_of(const tt_table *table, const char *name)
{
    size_t column = 0;
    assert_ok(tt_table_find_column(table, name, &column, NULL), NULL);
    return column;
}

static void columns_are_read_into_arrays(void **state)
{
    (void)state;
    tt_trace *trace = load_events();
    const tt_table *table = table_of(trace, "pump");
    int64_t numbers[4];
    bool valid[4];
    assert_int_equal(tt_table_read_ints(table, column_of(table, "rate"), 0, numbers, valid, 4), 3);
    assert_memory_equal(numbers, ((const int64_t[]){5, -7, 0}), 3 * sizeof *numbers);
    assert_memory_equal(valid, ((const bool[]){true, true, false}), 3);
    assert_int_equal(tt_table_read_ints(table, column_of(table, "mask"), 0, numbers, NULL, 1), 1);
    assert_int_equal(numbers[0], UINT64_MAX);
    assert_int_equal(tt_table_read_ints(table, column_of(table, "__pid"), 1, numbers, NULL, 4), 2);
    assert_memory_equal(numbers, ((const int64_t[]){2, 1}), 2 * sizeof *numbers);
    assert_int_equal(tt_table_read_ints(table, 0, 9, numbers, NULL, 4), 0);

    double reals[3];
    assert_int_equal(tt_table_read_reals(table, column_of(table, "level"), 0, reals, 3), 3);
    assert_true(reals[0] == 1.5 && isnan(reals[1]));
    assert_int_equal(tt_table_read_reals(table, column_of(table, "Time"), 2, reals, 3), 1);
    assert_true(reals[0] == 3);

    assert_int_equal(tt_table_named_cell(table, 1, "rate").i, -7);
    assert_int_equal(tt_table_named_cell(table, 1, "absent").kind, TT_NULL);
    tt_trace_free(trace);
}

static bool collect(void *user, const void *data, size_t len)
{
    if (user)
        append_bytes(user, data, len);
    return user != NULL;
}

static void writers_take_a_callback(void **state)
{
    static const char *const columns[] = {"side"};
    (void)state;
    const tt_csv_options options = {.size = sizeof options, .columns = columns, .column_count = 1};
    blob text = {0};
    const tt_sink sink = {collect, &text};
    tt_trace *trace = load_events();
    assert_ok(tt_write_csv_to(table_of(trace, "pump"), &options, &sink, NULL), NULL);
    assert_string_equal(text.data, "side\n\"\"\nleft\n\"\"\n"); /* and no line is blank */
    assert_int_equal(
        tt_write_csv_to(table_of(trace, "pump"), NULL, &(tt_sink){collect, NULL}, NULL),
        TT_STOPPED);
    tt_trace_free(trace);

    tt_parser *parser = NULL;
    text.len = 0;
    assert_ok(tt_parser_new(NULL, &parser, NULL), NULL);
    assert_ok(tt_parser_stream_csv_to(parser, NULL, &sink, NULL), NULL); /* before the selection */
    assert_ok(tt_parser_select(parser, "pump", NULL), NULL);
    assert_ok(tt_parser_feed(parser, events, strlen(events), NULL), NULL);
    assert_ok(tt_parser_finish(parser, &trace, NULL), NULL);
    assert_contains(text.data, ",-7,,,,\"{\"\"side\"\":\"\"left\"\"}\"\n");
    tt_parser_free(parser);
    tt_trace_free(trace);
}

static void a_class_may_come_after_the_selection(void **state)
{
    static const char *const layouts[] = {"rate={hz:int} side={side}"};
    static const tt_class_spec spec = {.size = sizeof spec,
                                       .name = "flow",
                                       .word = "pump",
                                       .scope = TT_SCOPE_THERMAL,
                                       .layouts = layouts,
                                       .layout_count = 1};
    (void)state;
    for (int by_scope = 0; by_scope < 2; by_scope++) {
        tt_parser *parser = NULL;
        tt_trace *trace = NULL;
        assert_ok(tt_parser_new(NULL, &parser, NULL), NULL);
        assert_ok(by_scope ? tt_parser_select_scope(parser, TT_SCOPE_THERMAL, NULL)
                           : tt_parser_select(parser, "pump", NULL),
                  NULL);
        assert_ok(tt_parser_add_class(parser, &spec, NULL), NULL);
        assert_ok(tt_parser_feed(parser, events, strlen(events), NULL), NULL);
        assert_ok(tt_parser_finish(parser, &trace, NULL), NULL);
        assert_int_equal(tt_trace_table_count(trace), 1);
        assert_string_equal(table_csv(tt_trace_table_at(trace, 0), "__pid,hz"),
                            "1,5\n2,-7\n1,off\n");
        tt_parser_free(parser);
        tt_trace_free(trace);
    }
}

static void classes_are_learned_only_from_payloads_that_were_kept(void **state)
{
    (void)state;
    blob text = {0};
    const tt_sink sink = {collect, &text};
    tt_trace *kept = load_events();
    tt_trace *dropped = load_bytes(events, strlen(events),
                                   &(tt_options){.size = sizeof(tt_options), .drops_payloads = 1});
    assert_ok(tt_write_classes_to(kept, &sink, NULL), NULL);
    assert_contains(text.data, "side={side:word}");
    assert_int_equal(tt_write_classes_to(dropped, &sink, NULL), TT_ERR_ARGUMENT);
    assert_string_equal(trace_csv(dropped), trace_csv(kept));
    tt_trace_free(kept);
    tt_trace_free(dropped);
}

static void a_null_gets_a_status_and_clears_the_result(void **state)
{
    (void)state;
    tt_trace *trace = load_events();
    tt_trace *made[] = {trace, trace, trace, trace, trace};
    const tt_table *table = table_of(trace, "pump");
    const tt_table *found = table;
    tt_parser *parser = NULL;
    struct ArrowArrayStream stream;
    assert_ok(tt_parser_new(NULL, &parser, NULL), NULL);
    const tt_status statuses[] = {
        tt_load(NULL, NULL, &made[0], NULL),
        tt_load("in", NULL, NULL, NULL),
        tt_load_memory(NULL, 1, NULL, &made[1], NULL),
        tt_parser_new(NULL, NULL, NULL),
        tt_parser_select(parser, NULL, NULL),
        tt_parser_select_scope(NULL, TT_SCOPE_ALL, NULL),
        tt_parser_need(parser, NULL, NULL),
        tt_parser_read_path(parser, NULL, NULL),
        tt_parser_read_fd(NULL, 0, NULL, NULL),
        tt_parser_stream(parser, NULL, NULL, NULL),
        tt_parser_stream_json_to(parser, NULL, NULL),
        tt_parser_finish(NULL, &made[2], NULL),
        tt_trace_window(NULL, NULL, NULL, &made[3], NULL),
        tt_trace_table(trace, NULL, &found, NULL),
        tt_trace_walk(trace, NULL, 0, NULL, NULL, NULL),
        tt_table_find_column(table, "rate", NULL, NULL),
        tt_write_csv(NULL, NULL, 1, NULL),
        tt_write_csv(table, &(tt_csv_options){.column_count = 1}, 1, NULL),
        tt_table_to_arrow(NULL, &stream, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        if (statuses[i] != TT_ERR_ARGUMENT)
            fail_msg("call %zu gave %d", i, statuses[i]);
    assert_int_equal(tt_load("absent", NULL, &made[4], NULL), TT_ERR_IO);
    assert_true(!made[0] && !made[1] && !made[2] && !made[3] && !made[4] && !found);
    tt_parser_free(parser);
    tt_trace_free(trace);
}

static void options_may_come_from_an_older_or_a_newer_header(void **state)
{
    static const struct {
        size_t size;
        size_t unknown_option;
        tt_status status;
    } cases[] = {
        {0, 1, TT_OK}, /* the marker is past the first release's struct, and so is not read */
        {offsetof(tt_options, clock_hz), 1, TT_OK},
        {3, 0, TT_ERR_ARGUMENT},
        {sizeof(tt_options) + sizeof(size_t), 0, TT_ERR_NOT_FOUND},
        {sizeof(tt_options) + sizeof(size_t), 1, TT_ERR_ARGUMENT},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct {
            tt_options known;
            size_t unknown;
        } options = {{.size = cases[i].size, .start_marker = "absent"}, cases[i].unknown_option};
        tt_trace *trace = NULL;
        assert_int_equal(tt_load_memory(events, strlen(events), &options.known, &trace, NULL),
                         cases[i].status);
        tt_trace_free(trace);
    }
}

typedef struct {
    tt_trace *trace;
    size_t rows;
} looker;

static void *count_derived_rows(void *argument)
{
    looker *self = argument;
    tt_trace *part = NULL;
    const tt_table *table = NULL;
    for (size_t i = 0; tt_derived_table_name(i); i++)
        if (tt_trace_table(self->trace, tt_derived_table_name(i), &table, NULL) == TT_OK)
            self->rows += tt_table_rows(table);
    if (tt_trace_window(self->trace, NULL, NULL, &part, NULL) == TT_OK &&
        tt_trace_table(part, "slice", &table, NULL) == TT_OK)
        self->rows += tt_table_rows(table);
    for (size_t i = 0; i < tt_trace_note_count(self->trace); i++)
        self->rows += !tt_trace_note(self->trace, i).what;
    tt_trace_free(part);
    return NULL;
}

static void threads_may_look_tables_up_together(void **state)
{
    (void)state;
    looker alone = {load_path("testdata/captured/same-default.txt")};
    count_derived_rows(&alone);
    assert_true(alone.rows > 100);
    tt_trace *shared = load_path("testdata/captured/same-default.txt");
    looker lookers[4];
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) {
        lookers[i] = (looker){shared};
        assert_int_equal(pthread_create(&threads[i], NULL, count_derived_rows, &lookers[i]), 0);
    }
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(lookers[i].rows, alone.rows);
    }
    tt_trace_free(shared);
    tt_trace_free(alone.trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_are_read_into_arrays),
        cmocka_unit_test(writers_take_a_callback),
        cmocka_unit_test(a_class_may_come_after_the_selection),
        cmocka_unit_test(classes_are_learned_only_from_payloads_that_were_kept),
        cmocka_unit_test(a_null_gets_a_status_and_clears_the_result),
        cmocka_unit_test(options_may_come_from_an_older_or_a_newer_header),
        cmocka_unit_test(threads_may_look_tables_up_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
