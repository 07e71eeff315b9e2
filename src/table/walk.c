/*
 * The timeline says which table each event is in, and each table is in time order. So a walk takes
 * the next row of the table that the timeline names, and reads each table some rows ahead.
 */
#include "table/walk.h"

#include "table/read.h"

enum {
    /* Tables share this many rows by their size, so that all stay in the CPU's cache. */
    ROWS_AHEAD = 4096,
    LEAST_ROWS_AHEAD = 32,
    MOST_ROWS_AHEAD = 512,
};

typedef struct {
    tt_walk_source source;
    const tt_bound_column *bound;
    size_t count;
    size_t capacity; /* of rows ahead */
} walked_table;

typedef struct {
    tt_walk walk;
    const tt_trace *trace;
    size_t next_chunk;
    bool has_tables;
    tt_store store;
    tt_arena arena;
    tt_walk_source *coming[TT_CHUNK_ROWS];
    tt_walk_source *by_id[];
} walker;

tt_status tt_walk_new(const tt_trace *trace, tt_walk **walk, tt_error *err)
{
    const size_t index_size = trace->tables.count * sizeof(tt_walk_source *);
    walker *made = tt_alloc(trace->alloc, sizeof *made + index_size);
    *walk = (tt_walk *)made;
    if (!made)
        return tt_fail_memory(err);
    memset(made, 0, offsetof(walker, coming));
    memset((void *)made->by_id, 0, index_size);
    made->trace = trace;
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
    tt_free(self->trace->alloc, self);
}

static size_t rows_ahead(const tt_table *table)
{
    const size_t events = table->trace->root->timeline.count * TT_CHUNK_ROWS;
    const size_t share = LEAST_ROWS_AHEAD + ROWS_AHEAD * table->event_count / events;
    const size_t rows = share < MOST_ROWS_AHEAD ? share : MOST_ROWS_AHEAD;
    return rows < table->event_count ? rows : table->event_count;
}

tt_status tt_walk_add(tt_walk *walk, const tt_table *table, const tt_binding *bindings,
                      size_t count, const void *tag, tt_error *err)
{
    walker *self = (walker *)walk;
    if (!table || !table->holds_events || !table->event_count)
        return TT_OK;
    size_t row_size = 2 * sizeof(int64_t); /* its time and CPU */
    for (size_t i = 0; i < count; i++)
        row_size += tt_cell_size(bindings[i].as);
    const size_t capacity = rows_ahead(table);
    walked_table *added = tt_arena_take(&self->arena, sizeof *added);
    tt_array *arrays = tt_arena_take(&self->arena, count * sizeof *arrays);
    tt_bound_column *bound = tt_arena_take(&self->arena, count * sizeof *bound);
    int64_t *room = tt_arena_take(&self->arena, capacity * row_size);
    if (!added || !arrays || !bound || !room)
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        bound[i] = tt_bind(table, bindings[i]);
    *added = (walked_table){{table, tag, arrays, room, room + capacity}, bound, count, capacity};
    self->by_id[table->id] = &added->source;
    self->has_tables = true;
    return TT_OK;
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

void tt_walk_read_ahead(tt_walk_source *source)
{
    const walked_table *walked = (const walked_table *)source;
    const tt_table *table = source->table;
    source->first_row += source->rows;
    const size_t left = table->event_count - source->first_row;
    source->rows = (uint32_t)(left < walked->capacity ? left : walked->capacity);
    source->next_row = 0;
    tt_read_row_part(table, TT_ROW_TS, source->first_row, source->rows, source->ts_ns);
    tt_read_row_part(table, TT_ROW_CPU, source->first_row, source->rows, source->cpus);

    tt_stripe stripe;
    tt_stripe_start(&stripe, table, source->first_row, source->rows);
    char *room = (char *)(source->cpus + walked->capacity);
    for (size_t i = 0; i < walked->count; i++)
        room = tt_stripe_read_bound(&stripe, walked->bound[i], room, &source->columns[i]);
}

/* Lists the sources of those events of a chunk of the timeline that are walked. */
static size_t list_sources(walker *self, const tt_chunk *timeline)
{
    int64_t ids[TT_CHUNK_ROWS];
    tt_chunk_read_numbers(timeline, 0, 0, timeline->rows, ids);
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t i = 0, rows = timeline->rows; i < rows; i++) {
        tt_walk_source *source = self->by_id[ids[i]];
        self->coming[count] = source;
        count += source != NULL;
    }
    return count;
}

bool tt_walk_refill(tt_walk *walk)
{
    walker *self = (walker *)walk;
    tt_trace *root = self->trace->root;
    const tt_sealed *timeline = root->timeline.items;
    size_t count = 0;
    while (!count && self->has_tables && self->next_chunk < root->timeline.count)
        count = list_sources(self, tt_spill_open(&root->spill, &timeline[self->next_chunk++]));
    walk->next = self->coming;
    walk->end = self->coming + count;
    return count > 0;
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
