/* The store gives back what it was given, from memory and from the temporary file. */
#include "support/support.h"
#include "table/batch.h"
#include "table/builder.h"
#include "table/log.h"
#include "table/read.h"
#include "table/run.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    COLUMNS = 8
};

static tt_trace *empty_trace(size_t budget)
{
    const tt_options options = {.size = sizeof options, .memory_budget = budget, .temp_dir = "."};
    tt_trace *trace = NULL;
    assert_ok(tt_trace_new(&options, &trace, NULL), NULL);
    return trace;
}

/* Each column is for another encoding. The same row always gives the same cell. */
static tt_value cell_for(size_t row, size_t column)
{
    static const char *const words[] = {"",   "a", "kworker/0:1", "kworker/1:1", "kwOrker/0:1",
                                        "\0x"};
    static const int64_t edges[] = {INT64_MIN + 1, INT64_MAX, -1, 0, 127, 128, -129, 65535};
    uint64_t seed = row * COLUMNS + column;
    const uint64_t pick = random_below(&seed, UINT32_MAX);
    const tt_value word =
        tt_text((tt_str){words[pick % 6], pick % 6 == 5 ? 2 : strlen(words[pick % 6])});
    const tt_value hex = {
        .u = pick << 32, .len = (uint32_t)(pick % 17), .kind = TT_HEX, .upper_case = pick & 1};
    const tt_value any[] = {word, hex, tt_null(), tt_real(0.5 * (double)pick), tt_uint(~pick)};
    const tt_value cells[COLUMNS] = {
        tt_int(7),
        tt_int((int64_t)(pick >> row / 1024 * 8 % 32) - 100), /* a new width on each page */
        tt_int(edges[pick % 8]),
        pick % 3 ? tt_int((int64_t)row) : tt_null(),
        word,
        pick % 2 ? word : tt_null(),
        any[pick % 5],
        tt_null(),
    };
    return cells[column];
}

static void assert_same_cell(tt_value got, tt_value want)
{
    assert_int_equal(got.kind, want.kind);
    assert_int_equal(got.len, want.len);
    assert_int_equal(got.upper_case, want.upper_case);
    if (tt_value_has_text(want))
        assert_memory_equal(got.text, want.text, want.len);
    else
        assert_int_equal(got.u, want.u);
}

/* Adds the rows in a scattered order, keyed by their place. 7919 is a prime. */
static const tt_table *build_table(tt_trace *trace, size_t rows)
{
    tt_column_spec specs[COLUMNS];
    for (size_t column = 0; column < COLUMNS; column++)
        specs[column] = (tt_column_spec){formatted("c%zu", column), TT_TYPE_TEXT};
    tt_builder builder;
    assert_ok(tt_builder_start(&builder, trace, "cells", specs, COLUMNS, NULL), NULL);
    for (size_t i = 0; i < rows; i++) {
        const size_t row = i < rows / 2 ? i : rows / 2 + i * 7919 % (rows - rows / 2);
        tt_value cells[COLUMNS];
        for (size_t column = 0; column < COLUMNS; column++)
            cells[column] = cell_for(row, column);
        assert_ok(tt_builder_add_keyed(&builder, (int64_t)row - 50, cells, NULL), NULL);
    }
    const tt_table *table = NULL;
    assert_ok(tt_builder_finish(&builder, &table, NULL), NULL);
    return table;
}

static void assert_column(const tt_table *table, size_t column)
{
    const char *name = tt_table_column_name(table, column);
    const tt_binding bindings[] = {{name, TT_AS_VALUE}, {name, TT_AS_INT}, {"absent", TT_AS_INT}};
    tt_batch_reader *reader = NULL;
    assert_ok(tt_batch_reader_new(table, bindings, 3, &reader, NULL), NULL);
    size_t row = 0;
    for (const tt_batch *batch; (batch = tt_batch_next(reader));) {
        for (size_t i = 0; i < batch->rows; i++, row++) {
            const tt_value want = cell_for(row, column);
            assert_same_cell(batch->columns[0].values[i], want);
            assert_same_cell(tt_table_cell(table, row, column), want);
            assert_int_equal(batch->columns[1].ints[i], tt_int_or_unknown(want));
            assert_int_equal(batch->columns[2].ints[i], TT_UNKNOWN);
        }
    }
    assert_int_equal(row, tt_table_rows(table));
    tt_batch_reader_free(reader);
}

static void every_cell_comes_back(void **state)
{
    static const size_t row_counts[] = {0, 1, 1024, 2049, 10000};
    (void)state;
    for (size_t i = 0; i < 2 * sizeof row_counts / sizeof *row_counts; i++) {
        tt_trace *trace = empty_trace(i % 2);
        const tt_table *table = build_table(trace, row_counts[i / 2]);
        assert_int_equal(tt_table_rows(table), row_counts[i / 2]);
        assert_int_equal(trace->spill.file >= 0, i % 2 && i / 2);
        for (size_t column = 0; column < COLUMNS; column++)
            assert_column(table, column);
        tt_trace_free(trace);
    }
}

static void a_log_is_read_in_stable_order(void **state)
{
    typedef struct {
        int64_t key;
        size_t index;
    } item;
    (void)state;
    uint64_t seed = 1;
    for (size_t count = 0; count < 40000; count = 3 * count + 1) {
        tt_trace *trace = empty_trace(count % 2);
        tt_log log = tt_log_of(trace, sizeof(item));
        for (size_t i = 0; i < count; i++) {
            const int64_t key = (int64_t)(i % 15000 / 8 + random_below(&seed, 3)) * 1000003 - 99;
            item *added = tt_log_add(&log, key);
            assert_non_null(added);
            added->index = i;
        }
        tt_merger merger = tt_log_read(&log);
        item last = {INT64_MIN};
        size_t seen = 0;
        for (const item *next; (next = tt_merger_next(&merger)); last = *next, seen++)
            assert_true(last.key < next->key ||
                        (last.key == next->key && last.index < next->index));
        assert_int_equal(seen, count);
        tt_merger_free(&merger);
        tt_log_free(&log);
        tt_trace_free(trace);
    }
}

static void a_child_that_spills_leaves_its_parent_whole(void **state)
{
    (void)state;
    tt_trace *trace = empty_trace(1);
    const tt_table *before = build_table(trace, 3000);
    int parent_is_done[2];
    assert_int_equal(pipe(parent_is_done), 0);
    const pid_t child = fork();
    if (child == 0) {
        char byte = 0;
        const bool woke = read(parent_is_done[0], &byte, 1) == 1;
        const tt_table *own = build_table(trace, 700);
        _exit(!(woke && tt_table_cell(own, 699, 2).i == cell_for(699, 2).i &&
                tt_table_cell(before, 2999, 2).i == cell_for(2999, 2).i));
    }
    const tt_table *after = build_table(trace, 5000);
    int status = -1;
    assert_int_equal(write(parent_is_done[1], "", 1), 1);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    for (size_t column = 0; column < COLUMNS; column++) {
        assert_column(before, column);
        assert_column(after, column);
    }
    tt_trace_free(trace);
}

static void text_outlasts_the_eviction_of_its_page(void **state)
{
    (void)state;
    tt_trace *trace = empty_trace(1);
    const tt_value first = tt_table_cell(build_table(trace, 9), 1, 4);
    const unsigned epoch = trace->spill.epoch;
    for (int i = 0; i < 600; i++)
        tt_table_cell(build_table(trace, 1), 0, 0);
    assert_true(trace->spill.epoch > epoch);
    assert_same_cell(first, cell_for(1, 4));
    tt_trace_free(trace);
}

static void assert_gathered(const tt_table *table, const int64_t *keys, const size_t *rows,
                            size_t count)
{
    static tt_gather gather;
    static tt_value cells[TT_READ_ROWS];
    static tt_value distinct[TT_READ_ROWS];
    uint16_t indexes[TT_READ_ROWS];
    int64_t ints[TT_READ_ROWS];
    int64_t bits[TT_READ_ROWS];
    bool valid[TT_READ_ROWS];
    tt_gather_start(&gather, table->data.records, keys, count);
    for (size_t column = 0; column < COLUMNS; column++) {
        const tt_column *read = &table->columns[column];
        tt_gather_cells(&gather, read, cells);
        tt_gather_ints(&gather, read, ints);
        tt_gather_bits(&gather, read, bits, valid);
        const size_t distinct_count = tt_gather_indexed(&gather, read, indexes, distinct);
        for (size_t i = 0; i < count; i++) {
            const tt_value want = cell_for(rows[i], column);
            const bool is_integer =
                want.kind == TT_INT || want.kind == TT_UINT || want.kind == TT_HEX;
            assert_same_cell(cells[i], want);
            assert_in_range(indexes[i], 0, distinct_count - 1);
            assert_same_cell(distinct[indexes[i]], want);
            assert_int_equal(ints[i], tt_int_or_unknown(want));
            assert_int_equal(valid[i], is_integer);
            assert_int_equal(bits[i], is_integer ? want.u : 0);
        }
    }
}

/* Keys come in runs or scattered, from one page up to more pages than a gather has places. */
static void any_keys_gather_their_cells(void **state)
{
    static const size_t run_lengths[] = {1, 15, 40, TT_READ_ROWS};
    static const size_t page_spans[] = {1, 3, 200, TT_GATHER_PLACES + 20};
    const size_t table_rows = (size_t)(TT_GATHER_PLACES + 30) * TT_PAGE_ENTRIES;
    (void)state;
    tt_trace *trace = empty_trace(0);
    const tt_table *table = build_table(trace, table_rows);
    uint64_t seed = 1;
    for (size_t round = 0; round < 32; round++) {
        const size_t count = round < 16 ? TT_READ_ROWS : 1 + random_below(&seed, TT_READ_ROWS);
        const size_t span = page_spans[round / 4 % 4] * TT_PAGE_ENTRIES;
        size_t rows[TT_READ_ROWS];
        int64_t keys[TT_READ_ROWS];
        for (size_t i = 0; i < count; i++) {
            rows[i] = i % run_lengths[round % 4] ? rows[i - 1] + 1 : random_below(&seed, span);
            keys[i] = tt_row_part_at(table, TT_ROW_RECORD, rows[i]);
        }
        assert_gathered(table, keys, rows, count);
    }
    tt_trace_free(trace);
}

static bool is_text(const void *user, tt_value cell)
{
    return cell.kind == TT_TEXT && tt_str_equal(tt_value_str(cell), tt_str_of(user));
}

static void a_cell_is_found_in_its_own_table_and_column(void **state)
{
    (void)state;
    tt_trace *trace = load_text("a-1 [000] 1.0: pump: side=left name=one\n"
                                "a-1 [000] 2.0: valve: side=up\n"
                                "a-1 [000] 3.0: pump: name=two\n"
                                "a-1 [000] 4.0: pump: name=three side=right\n");
    const tt_table *pump = table_of(trace, "pump");
    assert_true(tt_table_has_cell(pump, "side", is_text, "left"));
    assert_true(tt_table_has_cell(pump, "side", is_text, "right"));
    assert_false(tt_table_has_cell(pump, "side", is_text, "up"));
    assert_false(tt_table_has_cell(pump, "side", is_text, "two"));
    assert_false(tt_table_has_cell(pump, "absent", is_text, "left"));
    tt_trace_free(trace);
}

static void keys_of_any_width_sort_stably(void **state)
{
    typedef struct {
        int64_t key;
        size_t place;
    } item;
    (void)state;
    uint64_t seed = 1;
    for (unsigned round = 0; round < 256; round++) {
        static item items[3000];
        const size_t count = 1 + random_below(&seed, round % 2 ? 3000 : 40);
        const uint64_t base = random_below(&seed, UINT64_MAX);
        for (size_t i = 0; i < count; i++)
            items[i] = (item){(int64_t)(base + (random_below(&seed, UINT64_MAX) >> round / 4)), i};
        item *sorted = malloc(tt_sorting_room(count, sizeof *items));
        assert_non_null(sorted);
        tt_sort_items((const char *)items, count, sizeof *items, (char *)sorted);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(sorted[i].key, items[sorted[i].place].key);
            assert_true(
                i == 0 || sorted[i - 1].key < sorted[i].key ||
                (sorted[i - 1].key == sorted[i].key && sorted[i - 1].place < sorted[i].place));
        }
        free(sorted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cell_comes_back),
        cmocka_unit_test(a_log_is_read_in_stable_order),
        cmocka_unit_test(a_child_that_spills_leaves_its_parent_whole),
        cmocka_unit_test(text_outlasts_the_eviction_of_its_page),
        cmocka_unit_test(any_keys_gather_their_cells),
        cmocka_unit_test(a_cell_is_found_in_its_own_table_and_column),
        cmocka_unit_test(keys_of_any_width_sort_stably),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
