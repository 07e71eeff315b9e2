#include "kernel/token.h"

static bool is_space(char c)
{
    return tt_is_blank(c) || c == '\n' || c == '\r';
}

static size_t quoted_len(tt_str source)
{
    size_t len = 1;
    while (len < source.len && source.ptr[len] != source.ptr[0])
        len += source.ptr[len] == '\\' ? 2 : 1;
    return len < source.len ? len + 1 : source.len;
}

static size_t operator_len(tt_str source)
{
    static const char pairs[][3] = {"->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    for (size_t i = 0; source.len > 1 && i < sizeof pairs / sizeof *pairs; i++)
        if (source.ptr[0] == pairs[i][0] && source.ptr[1] == pairs[i][1])
            return 2;
    return 1;
}

tt_str tt_take_token(tt_str *source)
{
    tt_str_take_while(source, is_space);
    if (!source->len || tt_is_name_char(source->ptr[0]))
        return tt_str_take_while(source, tt_is_name_char);
    const bool quoted = source->ptr[0] == '"' || source->ptr[0] == '\'';
    const tt_str token = {source->ptr, quoted ? quoted_len(*source) : operator_len(*source)};
    *source = tt_str_from(*source, token.len);
    return token;
}

bool tt_take_this_token(tt_str *source, const char *token)
{
    tt_str rest = *source;
    tt_str_take_while(&rest, is_space);
    if (!rest.len || rest.ptr[0] != token[0] || !tt_str_is(tt_take_token(&rest), token))
        return false;
    *source = rest;
    return true;
}

tt_str tt_take_argument(tt_str *source)
{
    size_t len = 0;
    for (size_t depth = 0; len < source->len;) {
        const char c = source->ptr[len];
        const bool closes = c == ')' || c == '}' || c == ']';
        if (depth == 0 && (closes || c == ','))
            break;
        depth += c == '(' || c == '{' || c == '[';
        depth -= closes;
        len += c == '"' || c == '\'' ? quoted_len(tt_str_from(*source, len)) : 1;
    }
    const tt_str argument = {source->ptr, len};
    *source = tt_str_from(*source, len);
    return argument;
}
