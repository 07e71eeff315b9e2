/* How a table looks to SQLite: the names and types of its columns, and its cells. */
#ifndef TT_SQL_SCHEMA_H
#define TT_SQL_SCHEMA_H

#include "table/trace.h"

#include <sqlite3.h>

/* SQLite has no unsigned integers, so TT_TYPE_UINT takes one of two forms. */
typedef enum {
    TT_SQL_INTEGER,
    TT_SQL_HEX,  /* the same 64 bits, signed, as SQLite reads a hex literal */
    TT_SQL_WIDE, /* decimal; what is above INT64_MAX is text, which keeps every digit */
    TT_SQL_REAL,
    TT_SQL_TEXT,
} tt_sql_type;

typedef struct {
    const tt_table *table;
    const char **names; /* for each column */
    tt_sql_type *types;
} tt_sql_schema;

/* The declared type of a TT_SQL_HEX column. */
extern const char tt_sql_hex_type[];

/* Puts a name in lower case, as SQLite does to compare it. */
void tt_sql_fold(char *name);

/* SQL ignores case, so a name that then repeats an earlier one becomes NAME_2, or the next free. */
tt_status tt_sql_distinguish(tt_arena *arena, const char **names, size_t count, tt_error *err);

tt_status tt_sql_schema_init(tt_sql_schema *schema, const tt_table *table, tt_arena *arena,
                             tt_error *err);

/* Appends a name in double quotes. */
void tt_sql_add_name(tt_buffer *sql, const char *name);

/* Appends the CREATE TABLE statement. */
void tt_sql_add_definition(tt_buffer *sql, const tt_sql_schema *schema, const char *name);

/* Gives TT_NULL, TT_INT, TT_REAL or TT_TEXT, whose text may be in scratch. */
tt_value tt_sql_cell(const tt_sql_schema *schema, size_t row, size_t column,
                     tt_number_text *scratch);

/* The same four kinds; a blob becomes text. The text is SQLite's, and is NULL if memory ran out. */
tt_value tt_sql_value(sqlite3_value *value);

/* Orders values of those kinds as SQLite does: null, then numbers, then text. */
int tt_sql_compare(tt_value a, tt_value b);

#endif
