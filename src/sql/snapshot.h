/*
 * Giving views, subqueries and temporary tables the indexes that a trace's tables have. SQLite
 * indexes its own rows for equality alone, so this would compare every pair of rows:
 *
 *     ... LEFT JOIN (SELECT * FROM sched_slice WHERE tid = 7) s ON s.start_ns <= t AND ...
 *
 * So the subquery is run first, and its rows, a snapshot, take its place as a virtual table.
 */
#ifndef TT_SQL_SNAPSHOT_H
#define TT_SQL_SNAPSHOT_H

#include "sql/hints.h"
#include "sql/names.h"

/* Start from the first four, and zeroes. */
typedef struct {
    sqlite3 *db;
    tt_sql_session *session;
    const tt_sql_names *names;
    tt_sql_hints *hints;
    tt_vector tables; /* const tt_table *, which last as long as the query */
} tt_sql_snapshots;

/* Rewrites one valid statement, leaving each source whose snapshot might answer otherwise. */
tt_status tt_sql_use_snapshots(tt_sql_snapshots *snapshots, tt_buffer *statement, tt_error *err);

/* Call after the database is closed. */
void tt_sql_snapshots_free(tt_sql_snapshots *snapshots);

#endif
