/* A statement's rows as a table, on a trace of its own so that it can be freed alone. */
#ifndef TT_SQL_RESULT_H
#define TT_SQL_RESULT_H

#include "sql/names.h"
#include "table/builder.h"

/* Start from zeroes, and end with tt_sql_result_free(). */
typedef struct {
    tt_trace *holder;
    tt_builder builder;
    struct tt_sql_result_column *columns;
    tt_value *cells; /* of one row */
    size_t count;
} tt_sql_result;

/* An empty trace with the options that are about memory and threads, and no window. */
tt_status tt_sql_new_holder(const tt_options *like, tt_trace **holder, tt_error *err);

/* Takes the columns from the statement. */
tt_status tt_sql_result_start(tt_sql_result *result, tt_sql_session *session,
                              const tt_sql_names *names, sqlite3_stmt *statement, tt_error *err);

/* Adds the row that the statement is at. */
tt_status tt_sql_result_add(tt_sql_result *result, sqlite3_stmt *statement, tt_error *err);

/* Hands the table over, for tt_query_free(). */
tt_status tt_sql_result_finish(tt_sql_result *result, const tt_table **table, tt_error *err);

void tt_sql_result_free(tt_sql_result *result);

/* Makes a finished table one that is freed with the trace. Thread-safe. */
void tt_sql_result_attach(const tt_table *table, tt_trace *trace);

#endif
