/*
 * Which rows of a table a query can never read. Each scan that SQLite considers comes with some
 * tests such as `comm = 'audio'`, and a row that fails a test of every scan need not be kept.
 */
#ifndef TT_SQL_FILTER_H
#define TT_SQL_FILTER_H

#include "sql/cells.h"

/* Start from zeroes, which keep no row. */
typedef struct {
    tt_vector tests;
} tt_sql_filter;

/* Also keeps what this scan may read; with NULL, every row. False when out of memory. */
bool tt_sql_filter_add_scan(tt_sql_filter *filter, sqlite3_index_info *info, tt_arena *arena);

/* cells are numbered as the scans' columns were. */
bool tt_sql_filter_keeps(const tt_sql_filter *filter, const tt_value *cells);

void tt_sql_filter_free(tt_sql_filter *filter, const tt_allocator *alloc);

#endif
