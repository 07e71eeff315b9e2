#ifndef TT_SQL_PERCENTILE_H
#define TT_SQL_PERCENTILE_H

#include <sqlite3.h>
#include <tracetab/base.h>

/* Adds the aggregate percentile(value, percent), by nearest rank. Gives SQLite's result code. */
int tt_sql_add_percentile(sqlite3 *db, const tt_allocator *alloc);

#endif
