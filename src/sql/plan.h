/* Choosing how to read a table, from the constraints and order that SQLite asks for. */
#ifndef TT_SQL_PLAN_H
#define TT_SQL_PLAN_H

#include "sql/index.h"

/* One end of a range. */
typedef struct {
    int argument; /* which of the scan's arguments gives it, from 1; 0 if the end is open */
    bool excluded;
    bool converts_text; /* '7' means 7 */
} tt_sql_bound;

/* A scan's first arguments are a value for each key, unless groups are ordered. */
typedef struct {
    tt_sql_index_spec index;
    unsigned null_keys; /* a bit for each key that is compared with IS, and so may match null */
    tt_sql_bound lower; /* of the order column */
    tt_sql_bound upper;
    tt_sql_bound earliest_end; /* of the index's end columns */
    bool descending;
    bool needs_index; /* false if the table's own order serves */
} tt_sql_plan;

/* What planning has learned of a column. Start from zeroes. */
typedef struct {
    double match_chance;
    bool order_known;
    bool sorted;
} tt_sql_column_facts;

/* What a plan may use. */
typedef enum {
    TT_SQL_ANY_INDEX,
    TT_SQL_NO_TEXT_KEYS,
    TT_SQL_NO_INDEX,
} tt_sql_freedom;

/* Fills in info's outputs, except idxNum. facts has an entry for each column. */
tt_sql_plan tt_sql_choose_plan(const tt_sql_schema *schema, tt_sql_column_facts *facts,
                               tt_sql_freedom freedom, sqlite3_index_info *info);

/* Whether a constraint is `column = value` or `column IS value`, on bytes and not from an IN. */
bool tt_sql_is_plain_equality(sqlite3_index_info *info, int constraint);

#endif
