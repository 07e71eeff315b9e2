#include "sql/tokens.h"

#include <sqlite3.h>

static bool is_word_char(char c)
{
    return tt_is_name_char(c) || c == '$' || (c & 0x80);
}

static void skip_past(tt_str *sql, const char *end)
{
    const char *found = tt_str_find(*sql, end);
    *sql = tt_str_from(*sql, found ? (size_t)(found - sql->ptr) + strlen(end) : sql->len);
}

static char closing_quote(char c)
{
    if (c == '[')
        return ']';
    return (char)(c == '"' || c == '\'' || c == '`' ? c : 0);
}

/* A doubled quote stands for itself, except in brackets. */
static void skip_quoted(tt_str *sql, char quote)
{
    do {
        *sql = tt_str_from(*sql, 1);
        tt_str_take_until(sql, quote);
    } while (quote != ']' && sql->len && sql->ptr[0] == quote);
}

static void unquote(tt_sql_token *token)
{
    const tt_str text = token->text;
    size_t len = 0;
    for (size_t i = token->quote ? 1 : 0; i < text.len && text.len < sizeof token->name; i++) {
        if (text.ptr[i] == token->quote && ++i == text.len)
            break;
        token->name[len++] = text.ptr[i];
    }
    token->name[len] = '\0';
}

static void skip_space(tt_str *sql)
{
    for (;;) {
        tt_str_take_while(sql, tt_sql_is_space);
        if (tt_str_take(sql, "--"))
            skip_past(sql, "\n");
        else if (tt_str_take(sql, "/*"))
            skip_past(sql, "*/");
        else if (!tt_str_take(sql, "\xef\xbb\xbf")) /* to SQLite, a byte-order mark is a space */
            return;
    }
}

static bool is_number_char(char c)
{
    return is_word_char(c) || c == '.';
}

static void skip_number(tt_str *sql)
{
    const tt_str digits = tt_str_take_while(sql, is_number_char);
    const bool is_hex = digits.len > 1 && (digits.ptr[1] | 0x20) == 'x';
    if (!is_hex && (digits.ptr[digits.len - 1] | 0x20) == 'e' &&
        (tt_str_take(sql, "-") || tt_str_take(sql, "+")))
        tt_str_take_while(sql, tt_is_digit);
}

static void skip_symbol(tt_str *sql)
{
    static const char *const long_ones[] = {"->>", "->", "<=", ">=", "<>",
                                            "<<",  ">>", "==", "!=", "||"};
    for (size_t i = 0; i < sizeof long_ones / sizeof *long_ones; i++)
        if (tt_str_take(sql, long_ones[i]))
            return;
    *sql = tt_str_from(*sql, 1);
}

bool tt_sql_take_token(tt_str *sql, tt_sql_token *token)
{
    skip_space(sql);
    if (sql->len == 0)
        return false;
    const char *start = sql->ptr;
    token->quote = closing_quote(*start);
    if (token->quote) {
        token->kind = TT_SQL_QUOTED;
        skip_quoted(sql, token->quote);
    } else if (tt_is_digit(*start) || (*start == '.' && sql->len > 1 && tt_is_digit(start[1]))) {
        token->kind = TT_SQL_NUMBER;
        skip_number(sql);
    } else if (*start && strchr("?:@$", *start)) {
        token->kind = TT_SQL_PARAMETER;
        *sql = tt_str_from(*sql, 1);
        tt_str_take_while(sql, *start == '?' ? tt_is_digit : is_word_char);
    } else if (tt_str_take_while(sql, is_word_char).len) {
        token->kind = TT_SQL_WORD;
    } else {
        token->kind = TT_SQL_SYMBOL;
        skip_symbol(sql);
    }
    token->text = tt_str_span(start, sql->ptr);
    token->name[0] = '\0';
    if (tt_sql_is_name(token))
        unquote(token);
    return true;
}

bool tt_sql_is_keyword(const tt_sql_token *token)
{
    return token->kind == TT_SQL_WORD &&
           sqlite3_keyword_check(token->text.ptr, (int)token->text.len);
}

bool tt_sql_is_any(const tt_sql_token *token, const char *choices)
{
    for (tt_str rest = tt_str_of(choices); rest.len;) {
        const tt_str choice = tt_str_take_until(&rest, ' ');
        if (choice.len == token->text.len &&
            sqlite3_strnicmp(choice.ptr, token->text.ptr, (int)choice.len) == 0)
            return true;
    }
    return false;
}

bool tt_sql_take(tt_str *sql, const char *choices)
{
    tt_str rest = *sql;
    tt_sql_token token;
    if (!tt_sql_take_token(&rest, &token) || !tt_sql_is_any(&token, choices))
        return false;
    *sql = rest;
    return true;
}

void tt_sql_skip_group(tt_str *sql)
{
    tt_sql_token token;
    for (size_t depth = 1; depth && tt_sql_take_token(sql, &token);)
        depth = depth + tt_sql_is_any(&token, "(") - tt_sql_is_any(&token, ")");
}
