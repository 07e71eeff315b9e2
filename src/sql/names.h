/*
 * Tying the names in a query to the trace. SQL ignores case and traces do not, so where a field
 * `time` stands beside `Time`, SQLite knows it as time_2 and the query is respelled to match.
 */
#ifndef TT_SQL_NAMES_H
#define TT_SQL_NAMES_H

#include "sql/vtab.h"

/* Start from {.sql.alloc = alloc}. */
typedef struct {
    tt_buffer sql;     /* for SQLite, with a terminator */
    tt_vector renames; /* a name in the trace, and SQLite's for it */
    tt_vector shifts;  /* where the text grew */
} tt_sql_names;

/* Offers SQLite each table that sql may name, and respells sql. */
tt_status tt_sql_bind_names(tt_sql_names *names, sqlite3 *db, tt_sql_session *session,
                            const char *sql, tt_error *err);

/* The trace's name for one of SQLite's. */
const char *tt_sql_trace_name(const tt_sql_names *names, const char *sql_name);

/* Where an offset in the respelled text was before. */
size_t tt_sql_first_offset(const tt_sql_names *names, size_t offset);

void tt_sql_names_free(tt_sql_names *names);

#endif
