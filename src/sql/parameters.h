/* Binding a caller's values to the statements of one query. */
#ifndef TT_SQL_PARAMETERS_H
#define TT_SQL_PARAMETERS_H

#include <sqlite3.h>
#include <tracetab/query.h>

typedef struct {
    const tt_query_parameter *given;
    size_t count;
    size_t unnamed_used; /* by earlier statements: `?` goes on counting in the next */
} tt_sql_parameters;

/* Gives each of the statement's parameters its value. One with none is an error, not a null. */
tt_status tt_sql_bind_parameters(tt_sql_parameters *parameters, sqlite3_stmt *statement,
                                 tt_error *err);

/* After the last statement, an error if a value with no name was left over. */
tt_status tt_sql_check_all_bound(const tt_sql_parameters *parameters, tt_error *err);

#endif
