/* What can be told of SQL text from its tokens alone, before any table exists. */
#ifndef TT_SQL_OUTLINE_H
#define TT_SQL_OUTLINE_H

#include "base/map.h"
#include "sql/tokens.h"

/* Goes through tokens, and knows where a table may stand. Start from {.rest = sql}. */
typedef struct {
    tt_str rest;
    uint64_t in_from;   /* a bit for each open parenthesis, the innermost lowest */
    bool expects_table; /* the next token */
    bool is_table;      /* the token just given */
} tt_sql_table_finder;

bool tt_sql_finder_next(tt_sql_table_finder *finder, tt_sql_token *token);

/* Adds in lower case each name given to a view, a table or in a WITH. False when out of memory. */
bool tt_sql_list_defined(const char *sql, tt_map *defined);

/* Whether the text has one of some words, which stand between spaces, quoted or not. */
bool tt_sql_has_word(tt_str sql, const char *words);

/* Adds the other names that stand where a table does. False when out of memory. */
bool tt_sql_list_tables(const char *sql, tt_map *tables);

/* Whether the text may read columns that it does not name, as `select *` does. */
bool tt_sql_reads_any_column(const char *sql);

/* Whether it has a row on the left of an IN, as in `(a, b) IN (...)`. */
bool tt_sql_has_row_in(const char *sql);

#endif
