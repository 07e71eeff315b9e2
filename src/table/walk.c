#include "base/error.h"
#include "table/trace.h"

/* next_rows holds, for each table that is walked, its next row plus one. */
static tt_status walk_marked(const tt_trace *trace, size_t *next_rows, tt_row_callback callback,
                             void *user, tt_error *err)
{
    tt_row_cursor cursor = {.trace = trace};
    for (const tt_row *row = tt_row_cursor_next(&cursor); row; row = tt_row_cursor_next(&cursor)) {
        size_t *next = &next_rows[row->record->shape->table_id];
        if (!*next || !tt_trace_in_window(trace, row->ts_ns))
            continue;
        if (!callback(user, tt_row_table(row), (*next)++ - 1))
            return tt_fail(err, TT_STOPPED, "the walk was stopped");
    }
    return TT_OK;
}

tt_status tt_trace_walk(const tt_trace *trace, const tt_table *const *tables, size_t count,
                        tt_row_callback callback, void *user, tt_error *err)
{
    for (size_t i = 0; tables && i < count; i++)
        if (!tables[i]->holds_events || tables[i]->trace != trace)
            return tt_fail(err, TT_ERR_ARGUMENT, "%s is not an event table of this trace",
                           tables[i]->name);
    if (!tables) {
        tables = trace->listed.items;
        count = trace->listed.count;
    }

    size_t *next_rows = tt_alloc_zeroed(trace->alloc, trace->tables.count, sizeof *next_rows);
    if (!next_rows)
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        next_rows[tables[i]->id] = tables[i]->holds_events;
    const tt_status status = walk_marked(trace, next_rows, callback, user, err);
    tt_free(trace->alloc, next_rows);
    return status;
}
