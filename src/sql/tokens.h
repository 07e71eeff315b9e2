/* Splitting SQL text into tokens, to find its names before SQLite can: their tables come first. */
#ifndef TT_SQL_TOKENS_H
#define TT_SQL_TOKENS_H

#include "base/str.h"

typedef enum {
    TT_SQL_WORD,
    TT_SQL_QUOTED,    /* SQLite takes even a 'string' for a name where only a name can stand */
    TT_SQL_NUMBER,    /* 1.5e-3 */
    TT_SQL_PARAMETER, /* ?, ?2 or :name */
    TT_SQL_SYMBOL,    /* ( or <= */
} tt_sql_token_kind;

typedef struct {
    tt_str text; /* as written */
    tt_sql_token_kind kind;
    char quote;      /* the closing one, or 0 */
    char name[1024]; /* without its quotes; empty if it is no name, or too long to be a table's */
} tt_sql_token;

static inline bool tt_sql_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Takes the next token off sql, passing over spaces and comments. */
bool tt_sql_take_token(tt_str *sql, tt_sql_token *token);

static inline bool tt_sql_is_name(const tt_sql_token *token)
{
    return token->kind == TT_SQL_WORD || token->kind == TT_SQL_QUOTED;
}

bool tt_sql_is_keyword(const tt_sql_token *token);

/* Whether the token is one of some words or symbols between spaces, in any case. */
bool tt_sql_is_any(const tt_sql_token *token, const char *choices);

/* Takes the next token only if it is one of them. */
bool tt_sql_take(tt_str *sql, const char *choices);

/* After a "(", steps past the ")" that closes it. */
void tt_sql_skip_group(tt_str *sql);

#endif
