#include "table/table.h"

#include "base/error.h"
#include "base/suggest.h"
#include "table/trace.h"

const tt_column tt_common_columns[TT_COMMON_COLUMNS + 1] = {
    {"Time", TT_TYPE_REAL, TT_SOURCE_TIME, 0},
    {"__comm", TT_TYPE_TEXT, TT_SOURCE_CONTEXT, TT_CONTEXT_COMM},
    {"__pid", TT_TYPE_INT, TT_SOURCE_CONTEXT, TT_CONTEXT_PID},
    {"__cpu", TT_TYPE_INT, TT_SOURCE_CONTEXT, TT_CONTEXT_CPU},
    {"__line", TT_TYPE_INT, TT_SOURCE_LINE, 0},
    {"__ts_ns", TT_TYPE_INT, TT_SOURCE_TS, 0},
    {"__tgid", TT_TYPE_INT, TT_SOURCE_CONTEXT, TT_CONTEXT_TGID},
    {"__flags", TT_TYPE_TEXT, TT_SOURCE_CONTEXT, TT_CONTEXT_FLAGS},
    {"__instance", TT_TYPE_TEXT, TT_SOURCE_CONTEXT, TT_CONTEXT_INSTANCE},
};

bool tt_is_common_column(tt_str name)
{
    for (size_t i = 0; i <= TT_COMMON_COLUMNS; i++)
        if (tt_str_is(name, tt_common_columns[i].name))
            return true;
    return false;
}

/* One touch of a parked row may make a whole huge page of the file resident. */
static bool share_a_page(const tt_row *a, const tt_row *b)
{
    return ((uintptr_t)a ^ (uintptr_t)b) < TT_HUGE_PAGE;
}

size_t tt_table_relieve(const tt_table *table, size_t row, size_t most)
{
    if (!tt_store_is_parked(table->store))
        return most;
    const tt_row *const *rows = &table->rows[row];
    if (row == 0 || !share_a_page(rows[-1], rows[0]))
        tt_store_relieve(table->store);
    size_t count = 1;
    while (count < most && share_a_page(rows[0], rows[count]))
        count++;
    return count;
}

size_t tt_table_field(const tt_table *table, const char *name)
{
    for (size_t i = 0; table && i < table->column_count; i++) {
        const tt_column *column = &table->columns[i];
        if (column->source == TT_SOURCE_FIELD && strcmp(column->name, name) == 0)
            return column->index;
    }
    return TT_NO_FIELD;
}

const char *tt_table_name(const tt_table *table)
{
    return table->name;
}

size_t tt_table_rows(const tt_table *table)
{
    return table->row_count;
}

size_t tt_table_columns(const tt_table *table)
{
    return table->column_count;
}

size_t tt_table_unsplit_rows(const tt_table *table)
{
    return table->unsplit_count;
}

const char *tt_table_column_name(const tt_table *table, size_t column)
{
    return table->columns[column].name;
}

tt_type tt_table_column_type(const tt_table *table, size_t column)
{
    return table->columns[column].type;
}

tt_status tt_table_find_column(const tt_table *table, const char *name, size_t *column,
                               tt_error *err)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, name) == 0) {
            *column = i;
            return TT_OK;
        }
    }
    tt_suggester near = {.wanted = tt_str_of(name)};
    for (size_t i = 0; i < table->column_count; i++)
        tt_suggester_offer(&near, table->columns[i].name);
    return tt_fail(err, TT_ERR_NOT_FOUND, "no column \"%s\" in %s%s", name, table->name,
                   tt_suggestion(&near));
}

tt_value tt_table_cell(const tt_table *table, size_t row, size_t column)
{
    return tt_row_cell(tt_table_row(table, row), &table->columns[column],
                       table->trace->time_origin_ns);
}

size_t tt_table_read(const tt_table *table, size_t column, size_t first, tt_value *cells,
                     size_t capacity)
{
    const size_t left = first < table->row_count ? table->row_count - first : 0;
    const size_t count = left < capacity ? left : capacity;
    const tt_column source = table->columns[column];
    const int64_t origin_ns = table->trace->time_origin_ns;
    for (size_t i = 0; i < count; i++)
        cells[i] = tt_row_cell(tt_table_row(table, first + i), &source, origin_ns);
    return count;
}

size_t tt_table_column(const tt_table *table, const char *name)
{
    size_t column = 0;
    while (column < table->column_count && strcmp(table->columns[column].name, name) != 0)
        column++;
    return column < table->column_count ? column : TT_NO_COLUMN;
}

const tt_record *tt_table_record(const tt_table *table, size_t row, tt_record_room *room)
{
    (void)room;
    return tt_table_row(table, row)->record;
}

size_t tt_table_read_ints(const tt_table *table, size_t column, size_t first, int64_t *numbers,
                          bool *valid, size_t capacity)
{
    const size_t left = first < table->row_count ? table->row_count - first : 0;
    const size_t count = left < capacity ? left : capacity;
    for (size_t i = 0; i < count; i++) {
        const tt_value cell = tt_table_cell(table, first + i, column);
        const bool is_integer = cell.kind >= TT_INT && cell.kind <= TT_HEX;
        numbers[i] = is_integer ? cell.i : 0;
        if (valid)
            valid[i] = is_integer;
    }
    return count;
}
