/* How a table looks to SQLite: the names and types of its columns. */
#ifndef TT_SQL_SCHEMA_H
#define TT_SQL_SCHEMA_H

#include "table/trace.h"
#include "table/value.h"

#include <sqlite3.h>

/* SQLite has no unsigned integers, so TT_TYPE_UINT takes one of two forms. */
typedef enum {
    TT_SQL_INTEGER,
    TT_SQL_HEX,  /* the same 64 bits, signed, as SQLite reads a hex literal */
    TT_SQL_WIDE, /* decimal; what is above INT64_MAX is text, which keeps every digit */
    TT_SQL_REAL,
    TT_SQL_TEXT,
    TT_SQL_UNTYPED, /* integers and reals as they are, from a view or temporary table */
} tt_sql_type;

/* Column numbers that are no column of the table. */
enum {
    TT_SQL_ROWID = -1, /* as SQLite numbers it */
    TT_SQL_NO_COLUMN = -2,
};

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

/* Whether every cell is a number or null. */
static inline bool tt_sql_is_numeric(const tt_sql_schema *schema, int column)
{
    return column == TT_SQL_ROWID ||
           (schema->types[column] != TT_SQL_TEXT && schema->types[column] != TT_SQL_WIDE);
}

/* Whether SQLite reads '7' as 7 when it compares it with the column. */
static inline bool tt_sql_converts_text(const tt_sql_schema *schema, int column)
{
    return column == TT_SQL_ROWID ||
           (tt_sql_is_numeric(schema, column) && schema->types[column] != TT_SQL_UNTYPED);
}

#endif
