/* A table of the trace as one of SQLite's virtual tables. */
#ifndef TT_SQL_VTAB_H
#define TT_SQL_VTAB_H

#include "sql/plan.h"

/* Told of each way in which SQLite thinks of scanning a table. False when out of memory. */
typedef struct {
    bool (*see)(void *user, const tt_table *table, sqlite3_index_info *info);
    void *user;
} tt_sql_observer;

/* What the virtual tables of one query share. */
typedef struct {
    tt_trace *trace;
    tt_sql_freedom freedom;
    tt_sql_observer observer; /* may be zeroes */
    tt_arena arena;           /* lasts as long as the query */
    tt_vector schemas;        /* const tt_sql_schema *, of the tables that SQLite has opened */
    tt_error failure;         /* why a call from SQLite failed */
} tt_sql_session;

/* Lets SQL read the table `name` as sql_name. It is looked up, or built, only if it is read. */
tt_status tt_sql_offer_table(sqlite3 *db, tt_sql_session *session, const char *name,
                             const char *sql_name, tt_error *err);

/* The same for a table that is not the trace's, which must outlive db. */
tt_status tt_sql_offer_rows(sqlite3 *db, tt_sql_session *session, const tt_sql_schema *schema,
                            const char *sql_name, tt_error *err);

#endif
