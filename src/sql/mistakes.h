/* Saying what is wrong with a query, and where. */
#ifndef TT_SQL_MISTAKES_H
#define TT_SQL_MISTAKES_H

#include "sql/vtab.h"

/*
 * Explains the last failure of db, and sets *offset if its place in sql is known. start is where
 * the statement that was being prepared starts, or SIZE_MAX after any other call.
 */
tt_status tt_sql_explain(sqlite3 *db, tt_sql_session *session, const char *sql, size_t start,
                         size_t *offset, tt_error *err);

/* Puts the line and column of offset before the message. */
tt_status tt_sql_fail_at(const char *sql, size_t offset, tt_status status, tt_error *err);

#endif
