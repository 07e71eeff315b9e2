#include "sql/index.h"

#include "base/number.h"
#include "sql/tokens.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLE_ROWS = 128
};

typedef struct {
    uint32_t sample; /* one of its rows */
    uint32_t first;  /* its first position */
    uint32_t count;
} group;

struct tt_sql_index {
    const tt_sql_schema *schema;
    const tt_allocator *alloc;
    tt_sql_index_spec spec;
    size_t row_count;
    tt_map keys;
    tt_buffer key;    /* the one being looked up */
    tt_vector groups; /* numbered as in keys */
    uint32_t *rows;   /* by position */
    tt_value *orders; /* the order column, by position */
    /* A binary tree in which node n has the later end of 2n and 2n + 1. Rows are its leaves. */
    double *ends;
    size_t first_leaf;
};

/* What SQLite makes of text that it compares with a number: " +007" equals 7. */
static tt_value as_number(tt_value value)
{
    tt_str text = tt_value_str(value);
    tt_str_take_while(&text, tt_sql_is_space);
    if (text.len == 0 || tt_is_letter(text.ptr[0]))
        return value;
    while (tt_sql_is_space(text.ptr[text.len - 1]))
        text.len--;
    tt_str_take(&text, "+");

    tt_str rest = text;
    int64_t integer = 0;
    if (tt_take_int(&rest, &integer) && rest.len == 0)
        return tt_int(integer);
    double real = 0;
    const bool is_word = text.len == 0 || tt_is_letter(text.ptr[text.len - 1]);
    return !is_word && tt_parse_real(text, &real) ? tt_real(real) : value;
}

bool tt_sql_can_find(const tt_sql_schema *schema, int column, tt_value value)
{
    /* Beside text, SQLite may print a real with 15 digits, so that 0.1 + 0.2 equals '0.3'. */
    return value.kind != TT_REAL || tt_sql_is_numeric(schema, column) ||
           (fabs(value.real) < 1e15 && value.real == floor(value.real));
}

/*
 * Values that may compare equal get the same bytes, so 2.0 becomes 2. In a join so does '2': a
 * virtual table is not told whether the comparison converts text. GROUP BY converts nothing.
 */
static void add_to_key(tt_sql_index *index, tt_value value)
{
    if (value.kind == TT_TEXT && !index->spec.ordered_groups)
        value = as_number(value);
    const bool in_range = value.kind == TT_REAL && value.real >= -0x1p63 && value.real < 0x1p63;
    if (in_range && value.real == (double)(int64_t)value.real)
        value = tt_int((int64_t)value.real);

    tt_buffer_add_char(&index->key, (char)value.kind);
    if (value.kind == TT_TEXT) {
        tt_buffer_add(&index->key, tt_bytes_of(&value.len, sizeof value.len));
        tt_buffer_add(&index->key, tt_value_str(value));
    } else if (value.kind != TT_NULL) {
        tt_buffer_add(&index->key, tt_bytes_of(&value.u, sizeof value.u));
    }
}

static bool count_groups(tt_sql_index *index, uint32_t *group_of)
{
    tt_sql_reader readers[TT_SQL_MAX_KEYS] = {0};
    for (size_t row = 0; row < index->row_count; row++) {
        index->key.len = 0;
        for (unsigned i = 0; i < index->spec.key_count; i++) {
            tt_number_text scratch;
            add_to_key(index,
                       tt_sql_read(&readers[i], index->schema, row, index->spec.keys[i], &scratch));
        }
        const size_t number =
            index->key.failed ? TT_MAP_NONE : tt_map_add(&index->keys, tt_buffer_str(&index->key));
        if (number == TT_MAP_NONE || (number == index->groups.count &&
                                      !tt_vector_push(&index->groups, index->alloc, sizeof(group))))
            return false;
        group *found = (group *)index->groups.items + number;
        found->sample = (uint32_t)row;
        found->count++;
        group_of[row] = (uint32_t)number;
    }
    return true;
}

static int compare_groups(const void *a, const void *b, void *context)
{
    const tt_sql_index *index = context;
    const group *groups = index->groups.items;
    for (unsigned i = 0; i < index->spec.key_count; i++) {
        const int column = index->spec.keys[i];
        tt_number_text scratch[2];
        const int order = tt_sql_compare(
            tt_sql_cell(index->schema, groups[*(const uint32_t *)a].sample, column, &scratch[0]),
            tt_sql_cell(index->schema, groups[*(const uint32_t *)b].sample, column, &scratch[1]));
        if (order)
            return (order < 0) == (index->spec.descending_keys >> i & 1) ? 1 : -1;
    }
    return 0;
}

static void place_rows(tt_sql_index *index, const uint32_t *group_of)
{
    group *groups = index->groups.items;
    uint32_t *sequence = index->rows; /* free until the rows are placed */
    for (size_t i = 0; i < index->groups.count; i++)
        sequence[i] = (uint32_t)i;
    if (index->spec.ordered_groups)
        qsort_r(sequence, index->groups.count, sizeof *sequence, compare_groups, index);

    uint32_t end = 0;
    for (size_t i = 0; i < index->groups.count; i++) {
        end += groups[sequence[i]].count;
        groups[sequence[i]].first = end;
    }
    for (uint32_t row = end; row-- > 0;)
        index->rows[--groups[group_of[row]].first] = row;
}

static void invert_rows(const tt_sql_index *index, uint32_t *position_of)
{
    for (size_t position = 0; position < index->row_count; position++)
        position_of[index->rows[position]] = (uint32_t)position;
}

/* While they are sorted, numbers carry their row in len, which they have no other use for. */
static int compare_orders(const void *a, const void *b)
{
    const tt_value *first = a;
    const tt_value *second = b;
    const int order = tt_sql_compare(*first, *second);
    return order ? order : (first->len > second->len) - (first->len < second->len);
}

static bool sort_groups(tt_sql_index *index, uint32_t *position_of)
{
    index->orders = tt_alloc(index->alloc, index->row_count * sizeof *index->orders);
    if (!index->orders)
        return false;
    invert_rows(index, position_of);
    tt_sql_reader reader = {0};
    for (size_t row = 0; row < index->row_count; row++) {
        tt_value *order = &index->orders[position_of[row]];
        *order = tt_sql_read(&reader, index->schema, row, index->spec.order, NULL);
        order->len = (uint32_t)row;
    }

    const group *groups = index->groups.items;
    for (size_t i = 0; i < index->groups.count; i++) {
        tt_value *orders = index->orders + groups[i].first;
        size_t sorted = 1;
        while (sorted < groups[i].count && tt_sql_compare(orders[sorted - 1], orders[sorted]) <= 0)
            sorted++;
        if (sorted < groups[i].count)
            qsort(orders, groups[i].count, sizeof *orders, compare_orders);
    }
    for (size_t position = 0; position < index->row_count; position++)
        index->rows[position] = index->orders[position].len;
    return true;
}

/* SQLite's sum, rounded to a double. Rounding keeps order, so no row that ends late is lost. */
static double end_of(tt_value start, tt_value length)
{
    int64_t sum = 0;
    if (start.kind == TT_INT && length.kind == TT_INT &&
        !__builtin_add_overflow(start.i, length.i, &sum))
        return (double)sum;
    double terms[2];
    const bool is_known = tt_value_real(start, &terms[0]) && tt_value_real(length, &terms[1]);
    return is_known && !isnan(terms[0] + terms[1]) ? terms[0] + terms[1] : -INFINITY;
}

static bool find_ends(tt_sql_index *index, uint32_t *position_of)
{
    index->first_leaf = 1;
    while (index->first_leaf < index->row_count)
        index->first_leaf *= 2;
    double *ends = index->ends = tt_alloc(index->alloc, 2 * index->first_leaf * sizeof *ends);
    if (!ends)
        return false;
    invert_rows(index, position_of);
    const int *columns = index->spec.end;
    tt_sql_reader readers[2] = {0};
    for (size_t row = 0; row < index->row_count; row++)
        ends[index->first_leaf + position_of[row]] =
            end_of(tt_sql_read(&readers[0], index->schema, row, columns[0], NULL),
                   columns[1] == TT_SQL_NO_COLUMN
                       ? tt_int(0)
                       : tt_sql_read(&readers[1], index->schema, row, columns[1], NULL));
    for (size_t unused = index->row_count; unused < index->first_leaf; unused++)
        ends[index->first_leaf + unused] = -INFINITY;
    for (size_t node = index->first_leaf; --node > 0;)
        ends[node] = ends[2 * node] > ends[2 * node + 1] ? ends[2 * node] : ends[2 * node + 1];
    return true;
}

tt_sql_index *tt_sql_index_new(const tt_sql_schema *schema, const tt_sql_index_spec *spec,
                               const tt_allocator *alloc)
{
    tt_sql_index *index = tt_alloc(alloc, sizeof *index);
    if (!index)
        return NULL;
    const size_t rows = schema->table->row_count;
    *index = (tt_sql_index){schema, alloc, *spec, rows, .keys.alloc = alloc, .key.alloc = alloc};
    index->rows = tt_alloc(alloc, rows * sizeof *index->rows);
    uint32_t *by_row = tt_alloc(alloc, rows * sizeof *by_row); /* each step's working memory */
    bool ok = index->rows && by_row && count_groups(index, by_row);
    if (ok && index->groups.items)
        place_rows(index, by_row);
    ok = ok && (spec->order == TT_SQL_NO_COLUMN || sort_groups(index, by_row));
    ok = ok && (spec->end[0] == TT_SQL_NO_COLUMN || find_ends(index, by_row));
    tt_free(alloc, by_row);
    if (ok)
        return index;
    tt_sql_index_free(index);
    return NULL;
}

void tt_sql_index_free(tt_sql_index *index)
{
    if (!index)
        return;
    tt_map_free(&index->keys);
    tt_buffer_free(&index->key);
    tt_vector_free(&index->groups, index->alloc);
    tt_free(index->alloc, index->rows);
    tt_free(index->alloc, index->orders);
    tt_free(index->alloc, index->ends);
    tt_free(index->alloc, index);
}

const tt_sql_index_spec *tt_sql_index_spec_of(const tt_sql_index *index)
{
    return &index->spec;
}

bool tt_sql_index_find(tt_sql_index *index, const tt_value *values, tt_sql_span *span)
{
    *span = (tt_sql_span){.index = index};
    index->key.len = 0;
    for (unsigned i = 0; i < index->spec.key_count; i++)
        add_to_key(index, values[i]);
    const size_t number = tt_map_find(&index->keys, tt_buffer_str(&index->key));
    if (number != TT_MAP_NONE) {
        const group *found = (const group *)index->groups.items + number;
        span->first = found->first;
        span->end = span->first + found->count;
    }
    return !index->key.failed;
}

size_t tt_sql_span_row(const tt_sql_span *span, size_t position)
{
    return span->index ? span->index->rows[position] : position;
}

size_t tt_sql_span_search(const tt_sql_span *span, const tt_sql_schema *schema, int column,
                          tt_value value, bool past)
{
    size_t low = span->first;
    size_t high = span->end;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const tt_value cell =
            span->index ? span->index->orders[middle] : tt_sql_cell(schema, middle, column, NULL);
        const int order = tt_sql_compare(cell, value);
        if (order < 0 || (past && order == 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void tt_sql_span_skip_ended(tt_sql_span *span, double time)
{
    if (span->first >= span->end)
        return;
    const double *ends = span->index->ends;
    const size_t first_leaf = span->index->first_leaf;
    /* Go right, by ever larger subtrees, until one has such a row; then down to its first. */
    size_t node = first_leaf + span->first;
    while (ends[node] < time) {
        node++;
        node >>= __builtin_ctzll(node);
        if (node == 1) {
            span->first = span->end;
            return;
        }
    }
    while (node < first_leaf)
        node = 2 * node + (ends[2 * node] < time);
    span->first = node - first_leaf;
}

bool tt_sql_is_sorted(const tt_sql_schema *schema, int column)
{
    if (column == TT_SQL_ROWID || schema->table->columns[column].source == TT_SOURCE_TS)
        return true;
    tt_sql_reader reader = {0};
    tt_value last = tt_null();
    for (size_t row = 0; row < schema->table->row_count; row++) {
        const tt_value cell = tt_sql_read(&reader, schema, row, column, NULL);
        if (tt_sql_compare(last, cell) > 0)
            return false;
        last = cell;
    }
    return true;
}

double tt_sql_match_chance(const tt_sql_schema *schema, int column)
{
    const size_t rows = schema->table->row_count;
    const size_t count = rows < SAMPLE_ROWS ? rows : SAMPLE_ROWS;
    tt_value cells[SAMPLE_ROWS];
    tt_number_text scratch[SAMPLE_ROWS];
    size_t pairs = 0;
    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        cells[i] = tt_sql_cell(schema, i * rows / count, column, &scratch[i]);
        for (size_t j = 0; j < i; j++, pairs++)
            matches += tt_sql_compare(cells[j], cells[i]) == 0;
    }
    return matches ? (double)matches / (double)pairs : 1 / ((double)rows + 1);
}
