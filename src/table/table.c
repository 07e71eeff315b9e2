#include "table/table.h"

#include "base/error.h"
#include "base/suggest.h"
#include "table/read.h"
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

static size_t count_rows(const tt_table *table, bool (*counts)(const tt_shape *shape))
{
    int64_t keys[TT_READ_ROWS];
    size_t found = 0;
    for (size_t done = 0, step = 0; done < table->row_count; done += step) {
        step = tt_read_step(table->row_count - done);
        tt_read_row_part(table, TT_ROW_RECORD, table->first_row + done, step, keys);
        for (size_t i = 0; i < step; i++)
            found += counts(tt_dictionary_page(table->data.records, (uint64_t)keys[i])->shape);
    }
    return found;
}

static bool is_unsplit(const tt_shape *shape)
{
    return shape->origin == TT_ORIGIN_UNSPLIT;
}

static bool is_mismatch(const tt_shape *shape)
{
    return shape->mismatch;
}

size_t tt_table_unsplit_rows(const tt_table *table)
{
    return table->has_unsplit ? count_rows(table, is_unsplit) : 0;
}

size_t tt_table_mismatched_rows(const tt_table *table)
{
    return table->has_mismatches ? count_rows(table, is_mismatch) : 0;
}

/* How many of its events, whatever the window, are at this time or earlier. */
static size_t count_until(const tt_table *table, int64_t until_ns)
{
    size_t low = 0;
    for (size_t high = table->event_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (tt_row_part_at(table, TT_ROW_TS, middle) <= until_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void tt_table_apply_window(tt_table *table)
{
    const tt_trace *trace = table->trace;
    const size_t first =
        trace->window_start_ns > 0 ? count_until(table, trace->window_start_ns - 1) : 0;
    const size_t end = trace->window_end_ns < INT64_MAX ? count_until(table, trace->window_end_ns)
                                                        : table->event_count;
    table->first_row = first;
    table->row_count = end > first ? end - first : 0;
}

const char *tt_table_column_name(const tt_table *table, size_t column)
{
    return table->columns[column].name;
}

tt_type tt_table_column_type(const tt_table *table, size_t column)
{
    return table->columns[column].type;
}

size_t tt_table_column(const tt_table *table, const char *name)
{
    size_t column = 0;
    while (column < table->column_count && strcmp(table->columns[column].name, name) != 0)
        column++;
    return column < table->column_count ? column : TT_NO_COLUMN;
}

tt_status tt_table_find_column(const tt_table *table, const char *name, size_t *column,
                               tt_error *err)
{
    if (!table || !name || !column)
        return tt_fail_null(err, __func__);
    *column = tt_table_column(table, name);
    if (*column != TT_NO_COLUMN)
        return TT_OK;
    tt_suggester near = {.wanted = tt_str_of(name)};
    for (size_t i = 0; i < table->column_count; i++)
        tt_suggester_offer(&near, table->columns[i].name);
    return tt_fail(err, TT_ERR_NOT_FOUND, "no column \"%s\" in %s%s", name, table->name,
                   tt_suggestion(&near));
}

tt_value tt_table_named_cell(const tt_table *table, size_t row, const char *name)
{
    const size_t column = tt_table_column(table, name);
    return column == TT_NO_COLUMN ? tt_null() : tt_table_cell(table, row, column);
}

const tt_record *tt_table_record(const tt_table *table, size_t row, tt_record_room *room)
{
    const int64_t key = tt_row_part_at(table, TT_ROW_RECORD, table->first_row + row);
    return tt_dictionary_record(table->data.records, (uint64_t)key, (tt_record *)room);
}

bool tt_table_event(const tt_table *table, size_t event, tt_arena *arena, tt_row *row)
{
    const uint64_t record_key = (uint64_t)tt_row_part_at(table, TT_ROW_RECORD, event);
    const tt_shape *shape = tt_dictionary_page(table->data.records, record_key)->shape;
    tt_record *record = tt_arena_take(arena, sizeof *record + shape->count * sizeof(tt_value));
    tt_context *context = tt_arena_take(arena, sizeof *context);
    if (!record || !context)
        return false;
    context->key = (uint32_t)tt_row_part_at(table, TT_ROW_CONTEXT, event);
    tt_dictionary_read(table->data.contexts, context->key, context->values);
    *row = (tt_row){tt_row_part_at(table, TT_ROW_TS, event), context,
                    tt_dictionary_record(table->data.records, record_key, record),
                    (uint32_t)tt_row_part_at(table, TT_ROW_LINE, event)};
    return true;
}
