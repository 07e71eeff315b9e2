/* Saying what is wrong with a query, and where. */
#ifndef TT_SQL_MISTAKES_H
#define TT_SQL_MISTAKES_H

#include "sql/vtab.h"

/* Explains the last failure of db, which ran sql. Sets *offset if the place is known. */
tt_status tt_sql_explain(sqlite3 *db, tt_sql_session *session, const char *sql, size_t *offset,
                         tt_error *err);

/* Puts the line and column of offset before the message. */
tt_status tt_sql_fail_at(const char *sql, size_t offset, tt_status status, tt_error *err);

#endif
