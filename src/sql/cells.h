/* Cells as SQLite sees them: TT_NULL, TT_INT, TT_REAL or TT_TEXT. */
#ifndef TT_SQL_CELLS_H
#define TT_SQL_CELLS_H

#include "sql/schema.h"

enum {
    TT_SQL_BATCH_ROWS = 128,
    TT_SQL_DECIMAL_CELL = 'D', /* SQLite's subtype for a value straight from a decimal column */
};

/* One cell, of a column or of TT_SQL_ROWID. A number in a text column is printed into scratch. */
tt_value tt_sql_cell(const tt_sql_schema *schema, size_t row, int column, tt_number_text *scratch);

/* Reads one column, a batch at a time while rows are asked for in order. Start from zeroes. */
typedef struct {
    size_t first; /* the row of cells[0] */
    size_t count;
    tt_value cells[TT_SQL_BATCH_ROWS];
} tt_sql_reader;

/* The slow steps of tt_sql_read(). */
void tt_sql_reader_fill(tt_sql_reader *reader, const tt_table *table, size_t row, size_t column);
tt_value tt_sql_convert(tt_value cell, tt_sql_type type, tt_number_text *scratch);

/* As tt_sql_cell(). A reader serves one column for all its life. */
static inline tt_value tt_sql_read(tt_sql_reader *reader, const tt_sql_schema *schema, size_t row,
                                   int column, tt_number_text *scratch)
{
    if (column == TT_SQL_ROWID)
        return tt_sql_cell(schema, row, column, scratch);
    if (row - reader->first >= reader->count)
        tt_sql_reader_fill(reader, schema->table, row, (size_t)column);
    const tt_value *cell = &reader->cells[row - reader->first];
    const tt_sql_type type = schema->types[column];
    if (cell->kind == TT_NULL || cell->kind == TT_TEXT ||
        (cell->kind == TT_INT && type == TT_SQL_INTEGER))
        return *cell;
    return tt_sql_convert(*cell, type, scratch);
}

/* A blob becomes text. The text is SQLite's, and is NULL if memory ran out. */
tt_value tt_sql_value(sqlite3_value *value);

/* Makes the cell the result of a function or of a column's read. Text is copied. */
void tt_sql_give(sqlite3_context *context, tt_value cell);

/* Text is not copied, and must last until the statement has run. Gives SQLite's result code. */
int tt_sql_bind(sqlite3_stmt *statement, int place, tt_value cell);

/* Orders cells as SQLite does: null, then numbers, then text. */
int tt_sql_compare(tt_value a, tt_value b);

#endif
