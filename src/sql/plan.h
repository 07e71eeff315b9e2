/* Choosing how to read a table, from the constraints and order that SQLite asks for. */
#ifndef TT_SQL_PLAN_H
#define TT_SQL_PLAN_H

#include "sql/index.h"

/* One end of a range on the index's order column. */
typedef enum {
    TT_BOUND_NONE,
    TT_BOUND_INCLUDED,
    TT_BOUND_EXCLUDED,
} tt_sql_bound;

/* A scan's arguments are a value for each key, unless groups are ordered, then the bounds. */
typedef struct {
    tt_sql_index_spec index;
    unsigned null_keys; /* a bit for each key that is compared with IS, and so may match null */
    tt_sql_bound lower;
    tt_sql_bound upper;
    bool descending;
    bool needs_index; /* false if the table's own order serves */
} tt_sql_plan;

/* What planning has learned of a column. Start from zeroes. */
typedef struct {
    double match_chance;
    bool order_known;
    bool sorted;
} tt_sql_column_facts;

/* Fills in info's outputs, except idxNum. facts has an entry for each column. */
tt_sql_plan tt_sql_choose_plan(const tt_sql_schema *schema, tt_sql_column_facts *facts,
                               sqlite3_index_info *info);

#endif
