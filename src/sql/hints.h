/*
 * Showing a virtual table the bounds that SQLite would keep from it. SQLite passes on only
 * `column OP value`, and so not the second half of
 *
 *     s.start_ns <= t AND s.start_ns + s.dur_ns > t
 *
 * But it does pass on `function(column, value)`. So that comparison is rewritten as
 *
 *     (s.start_ns + s.dur_ns > t AND __hint_152(s.start_ns, t) AND __hint_153(s.dur_ns, 0))
 *
 * A hint is always true, and so changes no answer. Its number is the constraint's op. A table is
 * offered a hint only where the comparison beside it must hold too, even through a view.
 */
#ifndef TT_SQL_HINTS_H
#define TT_SQL_HINTS_H

#include "base/buffer.h"

#include <sqlite3.h>

enum {
    TT_SQL_AT_LEAST = SQLITE_INDEX_CONSTRAINT_FUNCTION, /* column >= value */
    TT_SQL_AT_MOST,
    /* From here on in pairs: the first hint's column plus the second's is >= the first's value. */
    TT_SQL_FIRST_SUM,
    TT_SQL_LAST_HINT = 255,
};

/* Whether op is the first of a pair. */
static inline bool tt_sql_is_sum_hint(int op)
{
    return op >= TT_SQL_FIRST_SUM && (op - TT_SQL_FIRST_SUM) % 2 == 0;
}

/* Start from {.sql.alloc = alloc}. */
typedef struct {
    tt_buffer sql;      /* the last statement, with its hints */
    unsigned sum_count; /* in all statements, since a view keeps its hints */
} tt_sql_hints;

/* Fills hints->sql from one valid statement. False when out of memory. */
bool tt_sql_add_hints(tt_sql_hints *hints, tt_str statement);

/* Adds hints to a statement, makes their functions and prepares it. Gives SQLite's result code. */
int tt_sql_prepare_hinted(tt_sql_hints *hints, sqlite3 *db, tt_str statement,
                          sqlite3_stmt **prepared);

/* Steps over a whole <, <=, >, >= or BETWEEN on plain arithmetic, if that is what starts sql. */
bool tt_sql_take_range(tt_str *sql);

/* Whether a condition has <, <=, >, >= or BETWEEN with columns on both sides. */
bool tt_sql_has_range_join(tt_str statement);

/* A module's xFindFunction. */
int tt_sql_find_hint(sqlite3_vtab *table, int argc, const char *name,
                     void (**function)(sqlite3_context *, int, sqlite3_value **), void **user);

#endif
