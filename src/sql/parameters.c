#include "sql/parameters.h"

#include "base/error.h"
#include "sql/cells.h"

static const tt_value *find_named(const tt_sql_parameters *parameters, const char *name)
{
    for (size_t i = 0; i < parameters->count; i++)
        if (parameters->given[i].name && strcmp(parameters->given[i].name, name) == 0)
            return &parameters->given[i].value;
    return NULL;
}

static const tt_value *find_unnamed(const tt_sql_parameters *parameters, size_t number)
{
    for (size_t i = 0; i < parameters->count; i++)
        if (!parameters->given[i].name && number-- == 0)
            return &parameters->given[i].value;
    return NULL;
}

/* Each kind becomes what a cell of that kind is in SQL. */
static int bind(sqlite3_stmt *statement, int place, tt_value value)
{
    double real = 0;
    if (value.kind == TT_UINT && value.u > INT64_MAX) {
        tt_number_text scratch;
        size_t len = 0;
        const char *digits = tt_value_text(value, &scratch, &len);
        return sqlite3_bind_text(statement, place, digits, (int)len, SQLITE_TRANSIENT);
    }
    if (value.kind == TT_UINT || value.kind == TT_HEX)
        value = tt_int(value.i);
    else if (value.kind == TT_DECIMAL && tt_value_real(value, &real))
        value = tt_real(real);
    return tt_sql_bind(statement, place, value);
}

static bool is_valid(tt_value value)
{
    return value.kind <= TT_TEXT && (!tt_value_has_text(value) || value.text || !value.len);
}

tt_status tt_sql_bind_parameters(tt_sql_parameters *parameters, sqlite3_stmt *statement,
                                 tt_error *err)
{
    for (int place = 1; place <= sqlite3_bind_parameter_count(statement); place++) {
        const char *name = sqlite3_bind_parameter_name(statement, place);
        const tt_value *value = name && name[0] != '?'
                                    ? find_named(parameters, name + 1)
                                    : find_unnamed(parameters, parameters->unnamed_used++);
        if (!value || !is_valid(*value))
            return tt_fail(err, TT_ERR_ARGUMENT, "no value was given for the parameter %s",
                           name ? name : "?");
        const int code = bind(statement, place, *value);
        if (code == SQLITE_TOOBIG)
            return tt_fail(err, TT_ERR_LIMIT, "a parameter is too long for SQLite");
        if (code != SQLITE_OK)
            return tt_fail_memory(err);
    }
    return TT_OK;
}

tt_status tt_sql_check_all_bound(const tt_sql_parameters *parameters, tt_error *err)
{
    if (find_unnamed(parameters, parameters->unnamed_used))
        return tt_fail(err, TT_ERR_ARGUMENT, "too many values were given: the query takes %zu",
                       parameters->unnamed_used);
    return TT_OK;
}
