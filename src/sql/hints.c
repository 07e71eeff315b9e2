#include "sql/hints.h"

#include "base/number.h"
#include "sql/tokens.h"

#include <stdio.h>

enum {
    MAX_SUMS = (TT_SQL_LAST_HINT + 1 - TT_SQL_FIRST_SUM) / 2,
    MAX_DEPTH = 8,    /* of parentheses in a comparison that gets hints */
    MAX_OPERANDS = 4, /* of its min() or max() */
};

static const char hint_prefix[] = "__hint_";

/* Each take_* steps over what it names. One that gives false may have moved sql anywhere. */

/* `dur_ns` or `s."dur_ns"` */
static bool take_column(tt_str *sql)
{
    tt_sql_token token;
    bool is_qualified = false;
    do {
        if (!tt_sql_take_token(sql, &token) || !tt_sql_is_name(&token) || token.quote == '\'' ||
            (!is_qualified && tt_sql_is_keyword(&token)))
            return false;
        is_qualified = true;
    } while (tt_sql_take(sql, "."));
    return true;
}

static bool take_arithmetic(tt_str *sql, unsigned depth);

static bool take_factor(tt_str *sql, unsigned depth)
{
    tt_sql_take(sql, "-");
    if (tt_sql_take(sql, "("))
        return take_arithmetic(sql, depth + 1) && tt_sql_take(sql, ")");
    tt_str rest = *sql;
    if (tt_sql_take(&rest, "min max coalesce ifnull abs trace_start trace_end") &&
        tt_sql_take(&rest, "(")) {
        *sql = rest;
        while (!tt_sql_take(sql, ")")) {
            if (!take_arithmetic(sql, depth + 1))
                return false;
            tt_sql_take(sql, ",");
        }
        return true;
    }
    rest = *sql;
    tt_sql_token token;
    if (tt_sql_take_token(&rest, &token) && token.kind == TT_SQL_NUMBER) {
        *sql = rest;
        return true;
    }
    return take_column(sql);
}

/* Only what gives the same value when it is written twice: no random(), and no `?`. */
static bool take_arithmetic(tt_str *sql, unsigned depth)
{
    do {
        if (depth > MAX_DEPTH || !take_factor(sql, depth))
            return false;
    } while (tt_sql_take(sql, "+ - * /"));
    return true;
}

/* Sets *text to what take_arithmetic() steps over. */
static bool take_operand(tt_str *sql, tt_str *text)
{
    const char *start = sql->ptr;
    const bool found = take_arithmetic(sql, 0);
    *text = tt_str_span(start, sql->ptr);
    return found;
}

static bool is_spent(tt_str sql)
{
    tt_sql_token token;
    return !tt_sql_take_token(&sql, &token);
}

static bool is_column(tt_str operand)
{
    return take_column(&operand) && is_spent(operand);
}

/* `a + b`, `(a + b)` or `a + b - 1`, none of which is above a + b. */
static bool split_sum(tt_str operand, tt_str columns[2])
{
    const bool is_enclosed = tt_sql_take(&operand, "(");
    for (size_t i = 0; i < 2; i++) {
        const char *start = operand.ptr;
        if (!take_column(&operand))
            return false;
        columns[i] = tt_str_span(start, operand.ptr);
        if (i == 0 && !tt_sql_take(&operand, "+"))
            return false;
    }
    tt_sql_token token;
    int64_t less = 0;
    if (tt_sql_take(&operand, "-") &&
        !(tt_sql_take_token(&operand, &token) && tt_take_int(&token.text, &less) &&
          token.text.len == 0 && less <= INT32_MAX))
        return false;
    return (!is_enclosed || tt_sql_take(&operand, ")")) && is_spent(operand);
}

/* The arguments if the operand is one call of this function; gives how many, or 0. */
static size_t split_call(tt_str operand, const char *function, tt_str parts[MAX_OPERANDS])
{
    tt_str rest = operand;
    size_t count = 0;
    if (tt_sql_take(&rest, function) && tt_sql_take(&rest, "("))
        while (count < MAX_OPERANDS && take_operand(&rest, &parts[count++]) &&
               tt_sql_take(&rest, ","))
            continue;
    return tt_sql_take(&rest, ")") && is_spent(rest) ? count : 0;
}

static void add_hint(tt_buffer *out, unsigned op, tt_str column, tt_str value)
{
    tt_buffer_printf(out, " AND %s%u(%.*s, %.*s)", hint_prefix, op, (int)column.len, column.ptr,
                     (int)value.len, value.ptr);
}

/* Adds what follows from low <= high. In max(a, b) <= min(c, d), each pair is such a bound. */
static void add_bounds(tt_sql_hints *hints, tt_str low, tt_str high)
{
    tt_str lows[MAX_OPERANDS];
    tt_str highs[MAX_OPERANDS];
    size_t low_count = split_call(low, "max", lows);
    size_t high_count = split_call(high, "min", highs);
    /* Opposite a bare column, a call's result may be converted, and then bounds no argument. */
    const bool is_hidden = low_count > 1 && high_count > 1;
    if (!is_hidden) {
        lows[0] = low;
        highs[0] = high;
        low_count = high_count = 1;
    }
    for (size_t i = 0; i < low_count * high_count; i++) {
        low = lows[i / high_count];
        high = highs[i % high_count];
        tt_str terms[2];
        if (split_sum(high, terms) && hints->sum_count < MAX_SUMS) {
            const unsigned op = TT_SQL_FIRST_SUM + 2 * hints->sum_count++;
            add_hint(&hints->sql, op, terms[0], low);
            add_hint(&hints->sql, op + 1, terms[1], tt_str_of("0"));
        }
        if (is_hidden && is_column(high))
            add_hint(&hints->sql, TT_SQL_AT_LEAST, high, low);
        if (is_hidden && is_column(low))
            add_hint(&hints->sql, TT_SQL_AT_MOST, low, high);
    }
}

/* `low < high`, `high >= low` or `low BETWEEN x AND high`, with no operator after it. */
static bool take_comparison(tt_str *sql, tt_str *low, tt_str *high)
{
    if (!take_operand(sql, low))
        return false;
    if (tt_sql_take(sql, "> >=")) {
        *high = *low;
        high = low;
    } else if (tt_sql_take(sql, "between")) {
        if (!take_arithmetic(sql, 0) || !tt_sql_take(sql, "and"))
            return false;
    } else if (!tt_sql_take(sql, "< <=")) {
        return false;
    }
    if (!take_operand(sql, high))
        return false;
    tt_str rest = *sql;
    return is_spent(rest) ||
           tt_sql_take(&rest, ") , ; and or where group order limit window union except "
                              "intersect join left right full inner cross natural");
}

/* If a comparison that needs hints starts rest, copies the text up to its end and adds them. */
static void rewrite_comparison(tt_sql_hints *hints, tt_str *rest, const char **copied)
{
    tt_str after = *rest;
    tt_str low;
    tt_str high;
    if (!take_comparison(&after, &low, &high))
        return;
    tt_buffer *out = &hints->sql;
    tt_buffer_add(out, tt_str_span(*copied, rest->ptr));
    *copied = rest->ptr;
    const size_t without = out->len;
    tt_buffer_add_text(out, " (");
    tt_buffer_add(out, tt_str_span(rest->ptr, after.ptr));
    const size_t bare = out->len;
    add_bounds(hints, low, high);
    if (out->len == bare) {
        out->len = without;
        return;
    }
    tt_buffer_add_text(out, ") ");
    *rest = after;
    *copied = after.ptr;
}

bool tt_sql_add_hints(tt_sql_hints *hints, tt_str statement)
{
    hints->sql.len = 0;
    const char *copied = statement.ptr;
    /* The AND of a BETWEEN starts no condition. A bit for each open parenthesis, innermost last. */
    uint64_t in_between = 0;
    unsigned depth = 0;
    tt_sql_token token;
    for (tt_str rest = statement; depth < 64 && tt_sql_take_token(&rest, &token);) {
        bool starts_condition = tt_sql_is_any(&token, "where on or (");
        if (tt_sql_is_any(&token, "( case")) {
            in_between <<= 1;
            depth++;
        } else if (depth && tt_sql_is_any(&token, ") end")) {
            in_between >>= 1;
            depth--;
        } else if (tt_sql_is_any(&token, "between")) {
            if (in_between & 1)
                break;
            in_between |= 1;
        } else if (tt_sql_is_any(&token, "and")) {
            starts_condition = !(in_between & 1);
            in_between &= ~(uint64_t)1;
        }
        if (starts_condition)
            rewrite_comparison(hints, &rest, &copied);
    }
    tt_buffer_add(&hints->sql, tt_str_span(copied, tt_str_end(statement)));
    return tt_buffer_terminate(&hints->sql) != NULL;
}

bool tt_sql_take_range(tt_str *sql)
{
    tt_str low;
    tt_str high;
    return take_comparison(sql, &low, &high);
}

static bool has_name(tt_str operand)
{
    tt_sql_token token;
    while (tt_sql_take_token(&operand, &token))
        if (tt_sql_is_name(&token) && !tt_sql_take(&operand, "("))
            return true;
    return false;
}

bool tt_sql_has_range_join(tt_str statement)
{
    tt_sql_token token;
    while (tt_sql_take_token(&statement, &token)) {
        tt_str rest = statement;
        tt_str low;
        tt_str high;
        if (tt_sql_is_any(&token, "where on and or (") && take_comparison(&rest, &low, &high) &&
            has_name(low) && has_name(high))
            return true;
    }
    return false;
}

static void give_true(sqlite3_context *context, int argc, sqlite3_value **arguments)
{
    (void)argc, (void)arguments;
    sqlite3_result_int(context, 1);
}

int tt_sql_prepare_hinted(tt_sql_hints *hints, sqlite3 *db, tt_str statement,
                          sqlite3_stmt **prepared)
{
    int code = tt_sql_add_hints(hints, statement) ? SQLITE_OK : SQLITE_NOMEM;
    const unsigned end = TT_SQL_FIRST_SUM + 2 * hints->sum_count;
    for (unsigned op = TT_SQL_AT_LEAST; code == SQLITE_OK && op < end; op++) {
        char name[sizeof hint_prefix + 10];
        (void)snprintf(name, sizeof name, "%s%u", hint_prefix, op);
        code = sqlite3_create_function(db, name, 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                       give_true, NULL, NULL);
    }
    return code == SQLITE_OK ? sqlite3_prepare_v2(db, hints->sql.data, -1, prepared, NULL) : code;
}

int tt_sql_find_hint(sqlite3_vtab *table, int argc, const char *name,
                     void (**function)(sqlite3_context *, int, sqlite3_value **), void **user)
{
    (void)table, (void)argc;
    tt_str rest = tt_str_of(name);
    uint64_t op = 0;
    if (!tt_str_take(&rest, hint_prefix) || !tt_take_uint(&rest, &op))
        return 0;
    *function = give_true;
    *user = NULL;
    return (int)op;
}
