#include "sql/outline.h"

#include "sql/schema.h"

/* What follows the name in `WITH name(a, b) AS NOT MATERIALIZED (`. */
static bool defines_a_name(tt_str rest)
{
    if (tt_sql_take(&rest, "("))
        tt_sql_skip_group(&rest);
    if (!tt_sql_take(&rest, "as"))
        return false;
    tt_sql_take(&rest, "not");
    tt_sql_take(&rest, "materialized");
    return tt_sql_take(&rest, "(");
}

bool tt_sql_list_defined(const char *sql, tt_map *defined)
{
    tt_sql_token token;
    for (tt_str rest = tt_str_of(sql); tt_sql_take_token(&rest, &token);) {
        const bool creates = tt_sql_is_any(&token, "view table");
        if (!creates && !tt_sql_is_any(&token, "with recursive ,"))
            continue;
        tt_str after = rest;
        while (creates && tt_sql_take(&after, "if not exists temp main ."))
            continue;
        if (!tt_sql_take_token(&after, &token) || !(creates || defines_a_name(after)))
            continue;
        tt_sql_fold(token.name);
        if (tt_map_add(defined, tt_str_of(token.name)) == TT_MAP_NONE)
            return false;
    }
    return true;
}

static bool add_table(tt_sql_token token, const tt_map *defined, tt_map *tables)
{
    const tt_sql_token exact = token;
    tt_sql_fold(token.name);
    return !token.name[0] || tt_map_find(defined, tt_str_of(token.name)) != TT_MAP_NONE ||
           tt_map_add(tables, tt_str_of(exact.name)) != TT_MAP_NONE;
}

bool tt_sql_finder_next(tt_sql_table_finder *finder, tt_sql_token *token)
{
    if (!tt_sql_take_token(&finder->rest, token))
        return false;
    const bool was_expected = finder->expects_table;
    tt_str after = finder->rest;
    const bool is_call = tt_sql_take(&after, "(");
    finder->expects_table = finder->is_table = false;
    if (tt_sql_is_any(token, "(")) {
        finder->in_from = finder->in_from << 1 | was_expected;
        finder->expects_table = was_expected;
    } else if (tt_sql_is_any(token, ")")) {
        finder->in_from >>= 1;
    } else if (tt_sql_is_any(token, "from join")) {
        finder->in_from |= 1;
        finder->expects_table = true;
    } else if (tt_sql_is_any(token, "select values with where group order limit window ;")) {
        finder->in_from &= ~(uint64_t)1;
    } else if (tt_sql_is_any(token, "distinct")) {
        tt_sql_take(&finder->rest, "from"); /* a IS DISTINCT FROM b */
    } else if (tt_sql_is_any(token, ",")) {
        finder->expects_table = finder->in_from & 1;
    } else if (tt_sql_is_any(token, "in")) {
        finder->expects_table = !is_call;
    } else if (tt_sql_is_any(token, "table_info pragma_table_info") ||
               (was_expected && tt_sql_take(&finder->rest, "."))) {
        finder->expects_table = true;
    } else {
        finder->is_table = was_expected && !is_call;
    }
    return true;
}

bool tt_sql_list_tables(const char *sql, tt_map *tables)
{
    tt_map defined = {.alloc = tables->alloc};
    bool ok = tt_sql_list_defined(sql, &defined);
    tt_sql_token token;
    for (tt_sql_table_finder finder = {.rest = tt_str_of(sql)};
         ok && tt_sql_finder_next(&finder, &token);)
        ok = !finder.is_table || add_table(token, &defined, tables);
    tt_map_free(&defined);
    return ok;
}

bool tt_sql_has_word(tt_str sql, const char *words)
{
    tt_sql_token token;
    while (tt_sql_take_token(&sql, &token)) {
        token.text = tt_str_of(token.name);
        if (token.quote != '\'' && tt_sql_is_any(&token, words))
            return true;
    }
    return false;
}

bool tt_sql_reads_any_column(const char *sql)
{
    tt_sql_token token;
    for (tt_str rest = tt_str_of(sql); tt_sql_take_token(&rest, &token);)
        if (tt_sql_is_any(&token, "natural table_info pragma_table_info") ||
            (tt_sql_is_any(&token, "select distinct all , .") && tt_sql_take(&rest, "*")))
            return true;
    return false;
}

bool tt_sql_has_row_in(const char *sql)
{
    uint64_t is_call = 0; /* a bit for each open parenthesis */
    bool follows_name = false;
    tt_sql_token token;
    for (tt_str rest = tt_str_of(sql); tt_sql_take_token(&rest, &token);) {
        if (tt_sql_is_any(&token, "(")) {
            is_call = is_call << 1 | follows_name;
        } else if (tt_sql_is_any(&token, ")")) {
            if (!(is_call & 1) && tt_sql_take(&rest, "in"))
                return true;
            is_call >>= 1;
        }
        follows_name = token.kind == TT_SQL_WORD && !tt_sql_is_keyword(&token);
    }
    return false;
}
