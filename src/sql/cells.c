#include "sql/cells.h"

tt_value tt_sql_convert(tt_value cell, tt_sql_type type, tt_number_text *scratch)
{
    if (cell.kind == TT_NULL || cell.kind == TT_TEXT || type == TT_SQL_UNTYPED)
        return cell;
    if (type == TT_SQL_TEXT || (type == TT_SQL_WIDE && cell.u > INT64_MAX)) {
        tt_str text = {0};
        text.ptr = tt_value_text(cell, scratch, &text.len);
        return tt_text(text);
    }
    double real = 0;
    return type == TT_SQL_REAL && tt_value_real(cell, &real) ? tt_real(real) : tt_int(cell.i);
}

tt_value tt_sql_cell(const tt_sql_schema *schema, size_t row, int column, tt_number_text *scratch)
{
    if (column == TT_SQL_ROWID)
        return tt_int((int64_t)row + 1);
    return tt_sql_convert(tt_table_cell(schema->table, row, (size_t)column), schema->types[column],
                          scratch);
}

/* Batches double while rows come in order, so that a jump wastes little reading. */
void tt_sql_reader_fill(tt_sql_reader *reader, const tt_table *table, size_t row, size_t column)
{
    const bool follows = reader->count && row == reader->first + reader->count;
    const size_t doubled = 2 * reader->count;
    reader->first = row;
    reader->count = 1;
    if (follows)
        reader->count = tt_table_read(table, column, row, reader->cells,
                                      doubled < TT_SQL_BATCH_ROWS ? doubled : TT_SQL_BATCH_ROWS);
    else
        reader->cells[0] = tt_table_cell(table, row, column);
}

tt_value tt_sql_value(sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
        return tt_null();
    case SQLITE_INTEGER:
        return tt_int(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return tt_real(sqlite3_value_double(value));
    default: {
        const size_t len = (size_t)sqlite3_value_bytes(value);
        return tt_text((tt_str){len ? sqlite3_value_blob(value) : "", len});
    }
    }
}

void tt_sql_give(sqlite3_context *context, tt_value cell)
{
    if (cell.kind == TT_INT)
        sqlite3_result_int64(context, cell.i);
    else if (cell.kind == TT_REAL)
        sqlite3_result_double(context, cell.real);
    else if (cell.kind == TT_TEXT) /* a copy reuses SQLite's buffer, and has a terminator's room */
        sqlite3_result_text(context, cell.len ? cell.text : "", (int)cell.len, SQLITE_TRANSIENT);
}

int tt_sql_bind(sqlite3_stmt *statement, int place, tt_value cell)
{
    switch (cell.kind) {
    case TT_INT:
        return sqlite3_bind_int64(statement, place, cell.i);
    case TT_REAL:
        return sqlite3_bind_double(statement, place, cell.real);
    case TT_TEXT:
        return sqlite3_bind_text64(statement, place, cell.len ? cell.text : "", cell.len,
                                   SQLITE_STATIC, SQLITE_UTF8);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

static int rank_of(tt_value value)
{
    return (value.kind != TT_NULL) + (value.kind == TT_TEXT);
}

static long double number_of(tt_value value)
{
    return value.kind == TT_INT ? (long double)value.i : (long double)value.real;
}

int tt_sql_compare(tt_value a, tt_value b)
{
    if (a.kind == TT_INT && b.kind == TT_INT)
        return (a.i > b.i) - (a.i < b.i);
    if (rank_of(a) != rank_of(b) || a.kind == TT_NULL)
        return rank_of(a) - rank_of(b);
    if (a.kind != TT_TEXT)
        return (number_of(a) > number_of(b)) - (number_of(a) < number_of(b));
    const int order = a.len && b.len ? memcmp(a.text, b.text, a.len < b.len ? a.len : b.len) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}
