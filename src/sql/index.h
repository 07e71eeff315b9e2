/*
 * Rows gathered by equal keys and sorted within each group, for joins and GROUP BY. A search may
 * give too many rows, since SQLite tests each again, but never too few.
 */
#ifndef TT_SQL_INDEX_H
#define TT_SQL_INDEX_H

#include "sql/cells.h"

enum {
    TT_SQL_MAX_KEYS = 8
};

/* What an index is over. It has no padding, so that two compare as bytes. */
typedef struct {
    int keys[TT_SQL_MAX_KEYS]; /* columns */
    unsigned key_count;
    unsigned ordered_groups;  /* 1 to have the groups in order of their keys, for GROUP BY */
    unsigned descending_keys; /* a bit for each key that is then in descending order */
    int order;                /* the numeric column that sorts each group, or TT_SQL_NO_COLUMN */
    /* A row ends at the sum of these numeric columns. The second or both may be NO_COLUMN. */
    int end[2];
} tt_sql_index_spec;

typedef struct tt_sql_index tt_sql_index;

/* Positions first to end - 1 of an index. With no index, they are the table's row numbers. */
typedef struct {
    const tt_sql_index *index;
    size_t first;
    size_t end;
} tt_sql_span;

/* NULL when out of memory. */
tt_sql_index *tt_sql_index_new(const tt_sql_schema *schema, const tt_sql_index_spec *spec,
                               const tt_allocator *alloc);

/* NULL is allowed. */
void tt_sql_index_free(tt_sql_index *index);

const tt_sql_index_spec *tt_sql_index_spec_of(const tt_sql_index *index);

/* Whether a search of this column for this value finds all that SQLite would call equal. */
bool tt_sql_can_find(const tt_sql_schema *schema, int column, tt_value value);

/* The rows with these values for the keys, where a null equals a null. False when out of memory. */
bool tt_sql_index_find(tt_sql_index *index, const tt_value *values, tt_sql_span *span);

size_t tt_sql_span_row(const tt_sql_span *span, size_t position);

/* In a span sorted by column, the first position not below value, or with past, above it. */
size_t tt_sql_span_search(const tt_sql_span *span, const tt_sql_schema *schema, int column,
                          tt_value value, bool past);

/* Moves span->first on to the next row that ends at or after a time. */
void tt_sql_span_skip_ended(tt_sql_span *span, double time);

/* Whether the table's own order sorts a numeric column. */
bool tt_sql_is_sorted(const tt_sql_schema *schema, int column);

/* From a sample, the chance that two rows have the same value in a column. */
double tt_sql_match_chance(const tt_sql_schema *schema, int column);

#endif
