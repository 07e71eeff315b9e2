/* Telling a parser which tables a query may read. */
#include "api/parser.h"
#include "base/error.h"
#include "sql/outline.h"
#include "sql/schema.h"
#include "sql/tokens.h"

#include <tracetab/query.h>

tt_status tt_query_need(tt_parser *parser, const char *sql, tt_error *err)
{
    if (!parser || !sql)
        return tt_fail_null(err, __func__);
    tt_map tables = {.alloc = parser->alloc};
    tt_status status = tt_sql_list_tables(sql, &tables) ? TT_OK : tt_fail_memory(err);
    tt_sql_token token;
    for (tt_str rest = tt_str_of(sql); status == TT_OK && tt_sql_take_token(&rest, &token);) {
        /* Only a table's name may take events out of markers: `select slack` must leave them. */
        if (tt_map_find(&tables, tt_str_of(token.name)) != TT_MAP_NONE)
            status = tt_parser_need_event(parser, token.name, err);
        if (status == TT_OK)
            status = tt_parser_need(parser, token.name, err);
        tt_sql_fold(token.name);
        if (status == TT_OK)
            status = tt_parser_need(parser, token.name, err);
    }
    tt_map_free(&tables);
    return status;
}
