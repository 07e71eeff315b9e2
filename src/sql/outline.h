/* What can be told of SQL text from its tokens alone, before any table exists. */
#ifndef TT_SQL_OUTLINE_H
#define TT_SQL_OUTLINE_H

#include "base/map.h"

/*
 * Adds to tables each name that stands where a table does, as after FROM or JOIN, except those
 * that the text itself gives to a view or in a WITH. False when out of memory.
 */
bool tt_sql_list_tables(const char *sql, tt_map *tables);

/* Whether the text may read columns that it does not name, as `select *` does. */
bool tt_sql_reads_any_column(const char *sql);

/* Whether it has a row on the left of an IN, as in `(a, b) IN (...)`. */
bool tt_sql_has_row_in(const char *sql);

#endif
