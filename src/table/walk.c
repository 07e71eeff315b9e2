#include "table/walk.h"

#include "base/error.h"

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

typedef struct {
    size_t column;
    tt_read_as as;
    int64_t number;
    tt_value value;
} bound_cell;

typedef struct {
    tt_walk_source source;
    size_t count;
    bound_cell *cells;
} walked_table;

typedef struct {
    tt_walk walk;
    tt_row_cursor cursor;
    tt_store store;
    tt_arena arena;
    tt_step step;
    walked_table tables[];
} walker;

tt_status tt_walk_new(const tt_trace *trace, tt_walk **walk, tt_error *err)
{
    walker *made =
        tt_alloc_zeroed(trace->alloc, 1, sizeof *made + trace->tables.count * sizeof(walked_table));
    *walk = (tt_walk *)made;
    if (!made)
        return tt_fail_memory(err);
    made->cursor.trace = trace;
    tt_store_init(&made->store, trace->alloc);
    made->arena.store = &made->store;
    return TT_OK;
}

void tt_walk_free(tt_walk *walk)
{
    walker *self = (walker *)walk;
    if (!self)
        return;
    tt_store_free(&self->store);
    tt_free(self->cursor.trace->alloc, self);
}

tt_status tt_walk_add(tt_walk *walk, const tt_table *table, const tt_binding *bindings,
                      size_t count, const void *tag, tt_error *err)
{
    walker *self = (walker *)walk;
    if (!table || !table->holds_events)
        return TT_OK;
    tt_array *arrays = tt_arena_take(&self->arena, count * sizeof *arrays);
    bound_cell *cells = tt_arena_take(&self->arena, count * sizeof *cells);
    if (!arrays || !cells)
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        cells[i] = (bound_cell){tt_table_column(table, bindings[i].column), bindings[i].as};
        arrays[i] = bindings[i].as == TT_AS_INT ? (tt_array){.ints = &cells[i].number}
                                                : (tt_array){.values = &cells[i].value};
    }
    self->tables[table->id] = (walked_table){{table, tag, arrays}, count, cells};
    return TT_OK;
}

tt_status tt_walk_add_rest(tt_walk *walk, const tt_binding *bindings, size_t count, const void *tag,
                           tt_error *err)
{
    const walker *self = (const walker *)walk;
    const tt_vector *tables = &self->cursor.trace->tables;
    tt_status status = TT_OK;
    for (size_t i = 0; i < tables->count && status == TT_OK; i++)
        if (!self->tables[i].source.table)
            status = tt_walk_add(walk, ((tt_table **)tables->items)[i], bindings, count, tag, err);
    return status;
}

bool tt_walk_refill(tt_walk *walk)
{
    walker *self = (walker *)walk;
    for (const tt_row *row; (row = tt_row_cursor_next(&self->cursor));) {
        const walked_table *walked = &self->tables[row->record->shape->table_id];
        const tt_table *table = walked->source.table;
        if (!table)
            continue;
        for (bound_cell *cell = walked->cells; cell != walked->cells + walked->count; cell++) {
            cell->value =
                cell->column == TT_NO_COLUMN
                    ? tt_null()
                    : tt_row_cell(row, &table->columns[cell->column], table->trace->time_origin_ns);
            cell->number = tt_int_or_unknown(cell->value);
        }
        self->step = (tt_step){row->ts_ns, &walked->source, tt_row_cpu(row), 0};
        *walk = (tt_walk){&self->step, &self->step + 1};
        return true;
    }
    return false;
}
