#include "sql/affinity.h"

#include "sql/hints.h"
#include "sql/outline.h"

#include <stdio.h>

static bool add_folded(tt_map *names, const char *name)
{
    tt_sql_token folded;
    (void)snprintf(folded.name, sizeof folded.name, "%s", name);
    tt_sql_fold(folded.name);
    return tt_map_add(names, tt_str_of(folded.name)) != TT_MAP_NONE;
}

static bool is_listed(const tt_map *names, tt_sql_token *token)
{
    tt_sql_fold(token->name);
    return token->name[0] && tt_map_find(names, tt_str_of(token->name)) != TT_MAP_NONE;
}

/* The names of text columns, and their aliases, as in `next_comm AS name`. */
static bool list_text_names(const tt_sql_session *session, tt_str sql, tt_map *names)
{
    bool ok = true;
    const tt_sql_schema *const *schemas = (const tt_sql_schema *const *)session->schemas.items;
    for (size_t i = 0; i < session->schemas.count; i++)
        for (size_t column = 0; ok && column < schemas[i]->table->column_count; column++)
            ok = schemas[i]->types[column] != TT_SQL_TEXT ||
                 add_folded(names, schemas[i]->names[column]);

    for (size_t known = 0; ok && known < names->count;) {
        known = names->count;
        tt_sql_token token;
        for (tt_str rest = sql; ok && tt_sql_take_token(&rest, &token);) {
            if (!is_listed(names, &token))
                continue;
            tt_str after = rest;
            if (tt_sql_take(&after, "from where and or on join group order having limit is in not "
                                    "like glob regexp between then else end asc desc left"))
                continue;
            tt_sql_take(&after, "as");
            ok = !tt_sql_take_token(&after, &token) || add_folded(names, token.name);
        }
    }
    return ok;
}

/* Text can also get a name by CAST, a list of columns, a subquery as a value, or parentheses. */
static bool may_hide_text(tt_str sql)
{
    tt_sql_token token;
    for (tt_sql_table_finder finder = {.rest = sql}; tt_sql_finder_next(&finder, &token);) {
        tt_str after = finder.rest;
        const bool starts_item =
            !finder.expects_table && tt_sql_is_any(&token, "select distinct all ,");
        if ((starts_item && tt_sql_take(&after, "(")) ||
            (tt_sql_is_any(&token, ")") && tt_sql_take(&after, "as") &&
             tt_sql_take(&after, "( select with not materialized")))
            return true;
        after = finder.rest;
        /* Such a subquery gives its column without naming it. */
        if (tt_sql_is_any(&token, "in = == != <> < <= > >= is") &&
            (tt_sql_take(&after, "(") ? tt_sql_take(&after, "select with")
                                      : tt_sql_is_any(&token, "in")))
            return true;
    }
    return tt_sql_has_word(sql, "cast natural text varchar char clob");
}

static bool has_text_name(tt_str comparison, const tt_map *text_names)
{
    tt_sql_token token;
    while (tt_sql_take_token(&comparison, &token))
        if (is_listed(text_names, &token))
            return true;
    return false;
}

/* Where a pass over the tokens is. */
typedef struct {
    tt_str rest;
    tt_sql_token before; /* the token before the column, and before its `table.` */
    size_t depth;
    uint64_t in_call; /* a bit for each open parenthesis, set for min(), sum() and the like */
    bool in_create;
} place;

static bool is_harmless_use(const place *at)
{
    tt_str after = at->rest;
    if (tt_sql_is_any(&at->before, "as + - * /") || tt_sql_take(&after, "+ - * /"))
        return true;
    if (tt_sql_take(&after, "is")) {
        tt_sql_take(&after, "not");
        return tt_sql_take(&after, "null");
    }
    if (at->in_call & 1)
        return tt_sql_is_any(&at->before, "( ,") && tt_sql_take(&after, ") ,");
    tt_sql_token next;
    return at->depth == 0 && !at->in_create && tt_sql_is_any(&at->before, "select , by") &&
           (!tt_sql_take_token(&after, &next) || tt_sql_is_any(&next, ", ; from asc desc limit"));
}

static bool has_only_harmless_uses(tt_str sql, const char *column, const tt_map *text_names)
{
    place at = {.rest = sql};
    const char *numeric_until = sql.ptr; /* the end of a comparison that has no text */
    tt_sql_token token;
    while (tt_sql_take_token(&at.rest, &token)) {
        if (tt_sql_is_name(&token) && tt_sql_take(&at.rest, "."))
            continue;
        if (sqlite3_stricmp(token.name, column) == 0 && at.rest.ptr > numeric_until &&
            !is_harmless_use(&at))
            return false;
        tt_str after = at.rest;
        if (tt_sql_is_any(&token, "where on and or (") && tt_sql_take_range(&after) &&
            after.ptr > numeric_until &&
            !has_text_name(tt_str_span(at.rest.ptr, after.ptr), text_names))
            numeric_until = after.ptr;
        if (tt_sql_is_any(&token, "(")) {
            at.depth++;
            at.in_call = at.in_call << 1 |
                         tt_sql_is_any(&at.before, "sum total avg count median stddev percentile "
                                                   "abs min max coalesce ifnull round");
        } else if (tt_sql_is_any(&token, ")")) {
            at.depth--;
            at.in_call >>= 1;
        } else if (tt_sql_is_any(&token, "create ;")) {
            at.in_create = !tt_sql_is_any(&token, ";");
        }
        at.before = token;
    }
    return true;
}

bool tt_sql_check_computed(const tt_sql_session *session, tt_str sql, const char *column,
                           bool *never_meets_text)
{
    tt_map text_names = {.alloc = session->trace->alloc};
    const bool ok = list_text_names(session, sql, &text_names);
    *never_meets_text =
        ok && !may_hide_text(sql) && has_only_harmless_uses(sql, column, &text_names);
    tt_map_free(&text_names);
    return ok;
}
