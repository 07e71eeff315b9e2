#include "sql/tokens.h"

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

bool tt_sql_take_token(tt_str *sql, tt_sql_token *token)
{
    while (sql->len) {
        const char *start = sql->ptr;
        const char quote = closing_quote(*start);
        if (tt_str_take(sql, "--"))
            skip_past(sql, "\n");
        else if (tt_str_take(sql, "/*"))
            skip_past(sql, "*/");
        else if (quote)
            skip_quoted(sql, quote);
        else if (tt_str_take_while(sql, is_word_char).len == 0)
            *sql = tt_str_from(*sql, 1);

        if (quote || (is_word_char(*start) && !tt_is_digit(*start))) {
            token->text = tt_str_span(start, sql->ptr);
            token->quote = quote;
            unquote(token);
            return true;
        }
    }
    return false;
}
