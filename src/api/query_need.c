/* Telling a parser which tables a query may read. */
#include "base/error.h"
#include "sql/schema.h"
#include "sql/tokens.h"

#include <tracetab/query.h>

tt_status tt_query_need(tt_parser *parser, const char *sql, tt_error *err)
{
    if (!parser || !sql)
        return tt_fail(err, TT_ERR_ARGUMENT, "tt_query_need() needs a parser and SQL");
    tt_status status = TT_OK;
    tt_sql_token token;
    for (tt_str rest = tt_str_of(sql); status == TT_OK && tt_sql_take_token(&rest, &token);) {
        status = tt_parser_need(parser, token.name, err);
        tt_sql_fold(token.name);
        if (status == TT_OK)
            status = tt_parser_need(parser, token.name, err);
    }
    return status;
}
