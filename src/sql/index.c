#include "sql/index.h"

#include "base/hash.h"
#include "base/number.h"

#include <stdlib.h>

enum {
    SAMPLE_ROWS = 128
};

typedef struct tt_sql_group {
    uint32_t hash;
    uint32_t sample; /* one of its rows */
    uint32_t first;  /* in the index's rows */
    uint32_t count;
} group;

typedef struct {
    tt_value values[TT_SQL_MAX_KEYS];
    tt_number_text scratch[TT_SQL_MAX_KEYS];
} key;

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* What SQLite makes of text that it compares with a number: " +007" equals 7. */
static tt_value as_number(tt_value value)
{
    tt_str text = tt_value_str(value);
    tt_str_take_while(&text, is_space);
    while (text.len && is_space(text.ptr[text.len - 1]))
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

/* Values that compare equal must hash alike, so 2.0 becomes 2. */
static tt_value canonical(tt_value value, bool numeric)
{
    if (numeric && value.kind == TT_TEXT)
        value = as_number(value);
    const bool fits = value.kind == TT_REAL && value.real >= -0x1p63 && value.real < 0x1p63;
    return fits && value.real == (double)(int64_t)value.real ? tt_int((int64_t)value.real) : value;
}

static uint64_t hash_value(tt_value value, uint64_t seed)
{
    if (value.kind == TT_NULL)
        return seed + 1;
    return tt_hash(value.kind == TT_TEXT ? tt_value_str(value) : tt_bytes_of(&value.u, 8), seed);
}

static uint32_t hash_key(const tt_sql_index *index, const key *wanted)
{
    uint64_t hash = (uintptr_t)index; /* so that no trace can be made to collide */
    for (unsigned i = 0; i < index->spec.key_count; i++)
        hash = hash_value(wanted->values[i], hash);
    return (uint32_t)hash;
}

static void read_key(const tt_sql_index *index, size_t row, key *out)
{
    for (unsigned i = 0; i < index->spec.key_count; i++) {
        const size_t column = (size_t)index->spec.keys[i];
        out->values[i] = canonical(tt_sql_cell(index->schema, row, column, &out->scratch[i]),
                                   index->spec.numeric_keys >> i & 1);
    }
}

static int compare_key_to_row(const tt_sql_index *index, const key *wanted, size_t row)
{
    key found;
    read_key(index, row, &found);
    int order = 0;
    for (unsigned i = 0; !order && i < index->spec.key_count; i++)
        order = tt_sql_compare(wanted->values[i], found.values[i]);
    return order;
}

/* The slot that has the key's group, or the empty one where it belongs. */
static uint32_t *find_slot(const tt_sql_index *index, const key *wanted, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        uint32_t *slot = &index->slots[at & (index->slot_count - 1)];
        if (!*slot)
            return slot;
        const group *found = &index->groups[*slot - 1];
        if (found->hash == hash && compare_key_to_row(index, wanted, found->sample) == 0)
            return slot;
    }
}

static void count_groups(tt_sql_index *index, tt_store *store, uint32_t *group_of)
{
    for (size_t row = 0; row < index->schema->table->row_count; row++) {
        if (row % TT_ROWS_PER_RELIEF == 0)
            tt_store_relieve(store);
        key found;
        read_key(index, row, &found);
        const uint32_t hash = hash_key(index, &found);
        uint32_t *slot = find_slot(index, &found, hash);
        if (!*slot) {
            index->groups[index->group_count++] = (group){.hash = hash, .sample = (uint32_t)row};
            *slot = (uint32_t)index->group_count;
        }
        group_of[row] = *slot - 1;
        index->groups[*slot - 1].count++;
    }
}

static int compare_groups(const void *a, const void *b, void *context)
{
    const tt_sql_index *index = context;
    key first;
    read_key(index, index->groups[*(const uint32_t *)a].sample, &first);
    return compare_key_to_row(index, &first, index->groups[*(const uint32_t *)b].sample);
}

static void place_rows(tt_sql_index *index, const uint32_t *group_of)
{
    uint32_t *sequence = index->rows; /* free until the rows are placed */
    for (size_t i = 0; i < index->group_count; i++)
        sequence[i] = (uint32_t)i;
    if (index->spec.ordered_groups)
        qsort_r(sequence, index->group_count, sizeof *sequence, compare_groups, index);

    uint32_t end = 0;
    for (size_t i = 0; i < index->group_count; i++) {
        group *next = &index->groups[sequence[i]];
        end += next->count;
        next->first = end;
    }
    for (uint32_t row = end; row-- > 0;)
        index->rows[--index->groups[group_of[row]].first] = row;
}

static int compare_cells(const tt_sql_schema *schema, size_t column, size_t a, size_t b)
{
    tt_number_text scratch[2];
    return tt_sql_compare(tt_sql_cell(schema, a, column, &scratch[0]),
                          tt_sql_cell(schema, b, column, &scratch[1]));
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const tt_sql_index *index = context;
    const uint32_t first = *(const uint32_t *)a;
    const uint32_t second = *(const uint32_t *)b;
    const int order = compare_cells(index->schema, (size_t)index->spec.order, first, second);
    return order ? order : (first > second) - (first < second);
}

static tt_sql_span span_of(const tt_sql_index *index, const group *members)
{
    return (tt_sql_span){index->rows, members->first, (size_t)members->first + members->count};
}

static void sort_groups(tt_sql_index *index)
{
    for (size_t i = 0; i < index->group_count; i++) {
        const tt_sql_span span = span_of(index, &index->groups[i]);
        if (!tt_sql_span_is_sorted(&span, index->schema, (size_t)index->spec.order))
            qsort_r(index->rows + span.first, span.end - span.first, sizeof *index->rows,
                    compare_rows, index);
    }
}

tt_sql_index *tt_sql_index_new(const tt_sql_schema *schema, const tt_sql_index_spec *spec,
                               tt_arena *arena)
{
    const size_t rows = schema->table->row_count;
    tt_sql_index *index = tt_arena_take(arena, sizeof *index);
    if (!index)
        return NULL;
    *index = (tt_sql_index){.schema = schema, .spec = *spec, .slot_count = 2};
    while (spec->key_count && index->slot_count < rows + rows / 2 + 1)
        index->slot_count *= 2;
    index->slots = tt_arena_zeroed(arena, index->slot_count, sizeof *index->slots);
    index->rows = tt_arena_take(arena, rows * sizeof *index->rows);
    index->groups = tt_arena_take(arena, (spec->key_count ? rows : 1) * sizeof *index->groups);
    uint32_t *group_of = tt_arena_take(arena, rows * sizeof *group_of);
    if (!index->slots || !index->rows || !index->groups || !group_of)
        return NULL;

    count_groups(index, arena->store, group_of);
    place_rows(index, group_of);
    if (spec->order != TT_SQL_NO_COLUMN)
        sort_groups(index);
    return index;
}

tt_sql_span tt_sql_index_find(const tt_sql_index *index, const tt_value *values)
{
    key wanted;
    for (unsigned i = 0; i < index->spec.key_count; i++)
        wanted.values[i] = canonical(values[i], index->spec.numeric_keys >> i & 1);
    const uint32_t number = *find_slot(index, &wanted, hash_key(index, &wanted));
    return number ? span_of(index, &index->groups[number - 1]) : (tt_sql_span){0};
}

size_t tt_sql_span_search(const tt_sql_span *span, const tt_sql_schema *schema, size_t column,
                          tt_value value, bool past)
{
    size_t low = span->first;
    size_t high = span->end;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        tt_number_text scratch;
        const tt_value cell = tt_sql_cell(schema, tt_sql_span_row(span, middle), column, &scratch);
        const int order = tt_sql_compare(cell, value);
        if (order < 0 || (past && order == 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool tt_sql_span_is_sorted(const tt_sql_span *span, const tt_sql_schema *schema, size_t column)
{
    for (size_t i = span->first + 1; i < span->end; i++) {
        const size_t before = tt_sql_span_row(span, i - 1);
        if (compare_cells(schema, column, before, tt_sql_span_row(span, i)) > 0)
            return false;
    }
    return true;
}

double tt_sql_match_chance(const tt_sql_schema *schema, size_t column)
{
    const size_t rows = schema->table->row_count;
    const size_t count = rows < SAMPLE_ROWS ? rows : SAMPLE_ROWS;
    uint64_t hashes[SAMPLE_ROWS];
    size_t pairs = 0;
    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        tt_number_text scratch;
        hashes[i] = hash_value(tt_sql_cell(schema, i * rows / count, column, &scratch), 0);
        for (size_t j = 0; j < i; j++, pairs++)
            matches += hashes[j] == hashes[i];
    }
    return matches ? (double)matches / (double)pairs : 1 / ((double)rows + 1);
}
