/*
 * Whether a computed column of numbers, such as `start_ns + dur_ns AS end_ns`, may become a column
 * with no type. The two differ in one way: beside a text column, SQLite compares a computed 7 as
 * '7', and a stored 7 as a number. So it may if the SQL can be seen never to compare it with text.
 */
#ifndef TT_SQL_AFFINITY_H
#define TT_SQL_AFFINITY_H

#include "sql/vtab.h"

/* sql is all the statements, whose tables the session has opened. False when out of memory. */
bool tt_sql_check_computed(const tt_sql_session *session, tt_str sql, const char *column,
                           bool *never_meets_text);

#endif
