/* The SQL functions that SQLite lacks. Each tt_sql_add_* gives SQLite's result code. */
#ifndef TT_SQL_FUNCTIONS_H
#define TT_SQL_FUNCTIONS_H

#include "table/trace.h"

#include <sqlite3.h>

/* Where a trace starts and ends, within its window. */
typedef struct {
    int64_t start_ns;
    int64_t end_ns;
} tt_sql_extent;

tt_sql_extent tt_sql_extent_of(const tt_trace *trace);

/* The traces that a query is over. */
typedef struct {
    const tt_map *names;          /* as in __trace; NULL for a single trace with no such column */
    const tt_sql_extent *extents; /* numbered as in names */
} tt_sql_sources;

/* trace_start(), trace_end(), has_cpu() and regexp(). sources must outlive db. */
int tt_sql_add_functions(sqlite3 *db, const tt_sql_sources *sources);

/* percentile(), median() and stddev(). */
int tt_sql_add_statistics(sqlite3 *db, const tt_allocator *alloc);

#endif
