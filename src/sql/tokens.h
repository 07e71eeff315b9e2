/* Finding the names in SQL text, which SQLite cannot do before their tables exist. */
#ifndef TT_SQL_TOKENS_H
#define TT_SQL_TOKENS_H

#include "base/str.h"

/* A word, or quoted text. SQLite takes a 'string' for a name where only a name can stand. */
typedef struct {
    tt_str text;     /* as written */
    char quote;      /* the closing one, or 0 */
    char name[1024]; /* without its quotes; empty if it is too long to be a table's */
} tt_sql_token;

/* Takes the next token off sql, passing over comments, numbers and punctuation. */
bool tt_sql_take_token(tt_str *sql, tt_sql_token *token);

#endif
