#include "sql/outline.h"

#include "sql/schema.h"
#include "sql/tokens.h"

/* A bit for each open parenthesis, the innermost lowest. Those past the 64th are forgotten. */
typedef uint64_t nesting;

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

/* In lower case. */
static bool list_defined_names(const char *sql, tt_map *defined)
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

bool tt_sql_list_tables(const char *sql, tt_map *tables)
{
    tt_map defined = {.alloc = tables->alloc};
    bool ok = list_defined_names(sql, &defined);
    nesting in_from = 0;
    bool expects_table = false;
    tt_sql_token token;
    for (tt_str rest = tt_str_of(sql); ok && tt_sql_take_token(&rest, &token);) {
        const bool was_expected = expects_table;
        expects_table = false;
        tt_str after = rest;
        if (tt_sql_is_any(&token, "(")) {
            in_from = in_from << 1 | was_expected;
            expects_table = was_expected;
        } else if (tt_sql_is_any(&token, ")")) {
            in_from >>= 1;
        } else if (tt_sql_is_any(&token, "from join")) {
            in_from |= 1;
            expects_table = true;
        } else if (tt_sql_is_any(&token, "select values with where group order limit window ;")) {
            in_from &= ~(nesting)1;
        } else if (tt_sql_is_any(&token, "distinct")) {
            tt_sql_take(&rest, "from"); /* a IS DISTINCT FROM b */
        } else if (tt_sql_is_any(&token, ",")) {
            expects_table = in_from & 1;
        } else if (tt_sql_is_any(&token, "in")) {
            expects_table = !tt_sql_take(&after, "(");
        } else if (tt_sql_is_any(&token, "table_info pragma_table_info")) {
            expects_table = true;
        } else if (was_expected && tt_sql_take(&rest, ".")) {
            expects_table = true;
        } else if (was_expected && !tt_sql_take(&after, "(")) {
            ok = add_table(token, &defined, tables);
        }
    }
    tt_map_free(&defined);
    return ok;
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
    nesting is_call = 0;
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
