/* Asking SQLite itself, to hold tracetab's answers against. */
#ifndef TT_TESTS_DATABASE_H
#define TT_TESTS_DATABASE_H

#include "support/support.h"

#include <sqlite3.h>

/* The first column of each row, as lines. */
static inline char *lines_from(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
    blob lines = {0};
    append(&lines, "%s", "");
    while (sqlite3_step(statement) == SQLITE_ROW)
        append(&lines, "%s\n", sqlite3_column_text(statement, 0));
    assert_int_equal(sqlite3_finalize(statement), SQLITE_OK);
    return lines.data;
}

#endif
