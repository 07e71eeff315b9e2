/* Rows gathered by equal keys and sorted within each group, for joins and GROUP BY. */
#ifndef TT_SQL_INDEX_H
#define TT_SQL_INDEX_H

#include "sql/schema.h"

enum {
    TT_SQL_MAX_KEYS = 8,
    TT_SQL_NO_COLUMN = -1,
};

/* What an index is over. It has no padding, so that two compare as bytes. */
typedef struct {
    int keys[TT_SQL_MAX_KEYS]; /* columns */
    unsigned key_count;
    unsigned numeric_keys;   /* a bit for each key whose text is read as a number if it is one */
    int order;               /* the column that sorts each group, or TT_SQL_NO_COLUMN */
    unsigned ordered_groups; /* 1 to have the groups in order of their keys */
} tt_sql_index_spec;

/* Some rows: those numbered rows[first] to rows[end - 1], or first to end - 1 if rows is NULL. */
typedef struct {
    const uint32_t *rows;
    size_t first;
    size_t end;
} tt_sql_span;

static inline size_t tt_sql_span_row(const tt_sql_span *span, size_t position)
{
    return span->rows ? span->rows[position] : position;
}

typedef struct tt_sql_index {
    struct tt_sql_index *next; /* for its owner's list */
    const tt_sql_schema *schema;
    tt_sql_index_spec spec;
    uint32_t *rows;
    struct tt_sql_group *groups;
    size_t group_count;
    uint32_t *slots; /* a hash table of group numbers, from 1 */
    size_t slot_count;
} tt_sql_index;

/* All of its memory is the arena's. After NULL, return tt_arena_failure(). */
tt_sql_index *tt_sql_index_new(const tt_sql_schema *schema, const tt_sql_index_spec *spec,
                               tt_arena *arena);

/* The rows that have these values for the keys. Here a null equals a null. */
tt_sql_span tt_sql_index_find(const tt_sql_index *index, const tt_value *values);

/* In a span sorted by column, the first position not below value, or with past, above it. */
size_t tt_sql_span_search(const tt_sql_span *span, const tt_sql_schema *schema, size_t column,
                          tt_value value, bool past);

bool tt_sql_span_is_sorted(const tt_sql_span *span, const tt_sql_schema *schema, size_t column);

/* From a sample, the chance that two rows have the same value in a column. */
double tt_sql_match_chance(const tt_sql_schema *schema, size_t column);

#endif
