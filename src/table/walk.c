/*
 * The timeline says which table each event is in, and each table is in time order. So a walk takes
 * a chunk of the timeline, reads as many rows from each table as it has there, and deals them out.
 */
#include "table/walk.h"

#include "table/read.h"

typedef struct {
    tt_walk_source source;
    const tt_bound_column *bound;
    size_t count;
    size_t first_row; /* of the table, in this chunk of the timeline */
    uint32_t rows;    /* there */
    const int64_t *ts_ns;
    const int64_t *cpus;
} walked_table;

typedef struct {
    tt_walk walk;
    const tt_trace *trace;
    size_t next_chunk;
    tt_store store;
    tt_arena arena;
    tt_buffer cells;
    size_t met_count;
    walked_table *met[TT_CHUNK_ROWS]; /* those with rows in this chunk */
    tt_step steps[TT_CHUNK_ROWS];
    walked_table *by_id[];
} walker;

tt_status tt_walk_new(const tt_trace *trace, tt_walk **walk, tt_error *err)
{
    const size_t index_size = trace->tables.count * sizeof(walked_table *);
    walker *made = tt_alloc(trace->alloc, sizeof *made + index_size);
    *walk = (tt_walk *)made;
    if (!made)
        return tt_fail_memory(err);
    memset(made, 0, offsetof(walker, met));
    memset((void *)made->by_id, 0, index_size);
    made->trace = trace;
    made->cells.alloc = trace->alloc;
    tt_store_init(&made->store, trace->alloc);
    made->arena.store = &made->store;
    return TT_OK;
}

void tt_walk_free(tt_walk *walk)
{
    walker *self = (walker *)walk;
    if (!self)
        return;
    tt_buffer_free(&self->cells);
    tt_store_free(&self->store);
    tt_free(self->trace->alloc, self);
}

tt_status tt_walk_add(tt_walk *walk, const tt_table *table, const tt_binding *bindings,
                      size_t count, const void *tag, tt_error *err)
{
    walker *self = (walker *)walk;
    if (!table || !table->holds_events || !table->event_count)
        return TT_OK;
    walked_table *added = tt_arena_take(&self->arena, sizeof *added);
    tt_array *arrays = tt_arena_take(&self->arena, count * sizeof *arrays);
    tt_bound_column *bound = tt_arena_take(&self->arena, count * sizeof *bound);
    if (!added || !arrays || !bound)
        return tt_fail_memory(err);
    size_t row_size = 2 * sizeof(int64_t); /* its time and CPU */
    for (size_t i = 0; i < count; i++) {
        bound[i] = tt_bind(table, bindings[i]);
        row_size += tt_cell_size(bindings[i].as);
    }
    *added = (walked_table){{table, tag, arrays}, bound, count};
    self->by_id[table->id] = added;
    return tt_buffer_reserve(&self->cells, TT_CHUNK_ROWS * row_size) ? TT_OK : tt_fail_memory(err);
}

tt_status tt_walk_add_rest(tt_walk *walk, const tt_binding *bindings, size_t count, const void *tag,
                           tt_error *err)
{
    const walker *self = (const walker *)walk;
    const tt_vector *tables = &self->trace->tables;
    tt_status status = TT_OK;
    for (size_t i = 0; i < tables->count && status == TT_OK; i++)
        if (!self->by_id[i])
            status = tt_walk_add(walk, ((tt_table **)tables->items)[i], bindings, count, tag, err);
    return status;
}

/* Gives each event of a walked table a step, with its source and row. Returns how many. */
static size_t deal_steps(walker *self, const tt_chunk *timeline)
{
    for (size_t i = 0; i < self->met_count; i++) {
        self->met[i]->first_row += self->met[i]->rows;
        self->met[i]->rows = 0;
    }
    int64_t ids[TT_CHUNK_ROWS];
    walked_table *tables[TT_CHUNK_ROWS];
    size_t count = 0;
    tt_chunk_read_numbers(timeline, 0, 0, timeline->rows, ids);
    for (size_t i = 0; i < timeline->rows; i++) {
        tables[count] = self->by_id[ids[i]];
        count += tables[count] != NULL;
    }
    size_t met_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!tables[i]->rows)
            self->met[met_count++] = tables[i];
        self->steps[i].source = &tables[i]->source;
        self->steps[i].row = tables[i]->rows++;
    }
    self->met_count = met_count;
    return count;
}

static char *read_rows(walked_table *walked, char *room)
{
    const tt_table *table = walked->source.table;
    int64_t *ts_ns = (void *)room;
    int64_t *cpus = ts_ns + walked->rows;
    tt_read_row_part(table, TT_ROW_TS, walked->first_row, walked->rows, ts_ns);
    tt_read_row_part(table, TT_ROW_CPU, walked->first_row, walked->rows, cpus);
    walked->ts_ns = ts_ns;
    walked->cpus = cpus;
    room = (char *)(cpus + walked->rows);

    tt_stripe stripe;
    tt_stripe_start(&stripe, table, walked->first_row, walked->rows);
    tt_array *arrays = (tt_array *)walked->source.columns;
    for (size_t i = 0; i < walked->count; i++)
        room = tt_stripe_read_bound(&stripe, walked->bound[i], room, &arrays[i]);
    return room;
}

bool tt_walk_refill(tt_walk *walk)
{
    walker *self = (walker *)walk;
    tt_trace *root = self->trace->root;
    const tt_sealed *timeline = root->timeline.items;
    size_t count = 0;
    while (!count && self->cells.data && self->next_chunk < root->timeline.count)
        count = deal_steps(self, tt_spill_open(&root->spill, &timeline[self->next_chunk++]));
    if (!count)
        return false;

    char *room = self->cells.data;
    for (size_t i = 0; i < self->met_count; i++)
        room = read_rows(self->met[i], room);
    for (tt_step *step = self->steps; step != self->steps + count; step++) {
        const walked_table *walked = (const walked_table *)step->source;
        step->ts_ns = walked->ts_ns[step->row];
        step->cpu = (uint32_t)walked->cpus[step->row];
    }
    *walk = (tt_walk){self->steps, self->steps + count};
    return true;
}

size_t tt_step_table_row(const tt_step *step)
{
    return ((const walked_table *)step->source)->first_row + step->row;
}

static tt_status call_back(const tt_trace *trace, tt_walk *walk, tt_row_callback callback,
                           void *user, tt_error *err)
{
    for (const tt_step *step; (step = tt_walk_next(walk)) && step->ts_ns <= trace->window_end_ns;) {
        const tt_table *table = step->source->table;
        if (step->ts_ns >= trace->window_start_ns &&
            !callback(user, table, tt_step_table_row(step) - table->first_row))
            return tt_fail(err, TT_STOPPED, "the walk was stopped");
    }
    return TT_OK;
}

tt_status tt_trace_walk(const tt_trace *trace, const tt_table *const *tables, size_t count,
                        tt_row_callback callback, void *user, tt_error *err)
{
    if (!trace || !callback)
        return tt_fail_null(err, __func__);
    for (size_t i = 0; tables && i < count; i++)
        if (!tables[i] || !tables[i]->holds_events || tables[i]->trace != trace)
            return tt_fail(err, TT_ERR_ARGUMENT, "%s is not an event table of this trace",
                           tables[i] ? tables[i]->name : "NULL");
    if (!tables) {
        tables = trace->listed.items;
        count = trace->listed.count;
    }
    tt_walk *walk = NULL;
    tt_status status = tt_walk_new(trace, &walk, err);
    for (size_t i = 0; i < count && status == TT_OK; i++)
        status = tt_walk_add(walk, tables[i], NULL, 0, NULL, err);
    if (status == TT_OK)
        status = call_back(trace, walk, callback, user, err);
    tt_walk_free(walk);
    return status;
}
