/* Running SQL text on the tables of one tt_trace. */
#ifndef TT_SQL_QUERY_H
#define TT_SQL_QUERY_H

#include "base/error.h"
#include "sql/functions.h"
#include "sql/vtab.h"

#include <tracetab/query.h>

typedef struct {
    tt_trace *trace;
    const char *sql;
    const tt_query_options *options; /* may be NULL */
    tt_sql_sources sources;
    tt_sql_observer observer;
} tt_sql_request;

/* As tt_query_run(). If result is NULL, the last statement is only planned, with nothing bound. */
tt_status tt_sql_run(const tt_sql_request *request, const tt_table **result, size_t *mistake,
                     tt_error *err);

/* Clears the out-pointers of a public call, and refuses the NULLs that it may not be given. */
static inline tt_status tt_sql_begin_call(bool has_inputs, const tt_table **result, size_t *mistake,
                                          tt_error *err)
{
    if (result)
        *result = NULL;
    if (mistake)
        *mistake = SIZE_MAX;
    if (has_inputs && result)
        return TT_OK;
    (void)tt_fail(err, TT_ERR_ARGUMENT, "a query needs a trace, SQL and a place for its result");
    return TT_ERR_ARGUMENT;
}

#endif
