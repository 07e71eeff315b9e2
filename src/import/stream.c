#include "import/stream.h"

#include "table/walk.h"

enum {
    REPLAYED_ROWS = 1024 /* at a time */
};

/* The earliest event may be yet to come, so the first stands in for it. */
static void find_origin(tt_stream *stream, const tt_row *rows, size_t count)
{
    for (size_t i = 0; i < count && !stream->has_origin; i++) {
        stream->has_origin = !tt_is_clock_marker(rows[i].ts_ns, rows[i].record);
        if (stream->has_origin)
            tt_trace_set_origin(stream->counts.trace, rows[i].ts_ns);
    }
}

/* Moves the rows that pass to the front, and returns how many they are. */
static size_t filter_rows(const tt_stream *stream, tt_row *rows, size_t count, uint32_t line_base)
{
    const tt_trace *trace = stream->counts.trace;
    if (!stream->has_origin &&
        (trace->options.window.has_start || trace->options.abs_window.start_ns > 0))
        return 0; /* they are all clock markers, which lie before the window */
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        rows[kept] = rows[i];
        rows[kept].line += line_base;
        kept += rows[i].record->shape->origin != TT_ORIGIN_SKIPPED &&
                tt_trace_in_window(trace, rows[i].ts_ns);
    }
    return kept;
}

static tt_status start_once(tt_stream *stream, const tt_row *first, tt_error *err)
{
    const bool starts = !stream->has_started && stream->start;
    stream->has_started = true;
    return starts ? stream->start(stream, first, err) : TT_OK;
}

tt_status tt_stream_block(tt_stream *stream, tt_worker_pool *pool, tt_recorder *recorder,
                          tt_error *err)
{
    tt_block *block = &recorder->block;
    tt_row *rows = (void *)recorder->rows.data;
    if (!tt_pool_await_ticket(pool, &stream->counted, block->number))
        return TT_STOPPED; /* another worker failed, and has the reason */
    find_origin(stream, rows, block->rows.count);
    tt_line_counts_add(&stream->counts, block);
    const tt_stream_rows passed = {rows,
                                   filter_rows(stream, rows, block->rows.count, block->rows.tag),
                                   recorder->trace->time_origin_ns,
                                   pool,
                                   block->number,
                                   &recorder->stream_state};
    tt_status status = passed.count ? start_once(stream, rows, err) : TT_OK;
    if (status != TT_OK)
        return status;
    tt_pool_next_ticket(pool, &stream->counted);
    status = stream->take(stream, &passed, err);
    return status == TT_OK ? tt_recorder_recycle(recorder, err) : status;
}

/* A binary trace was loaded whole, and its events are made into rows again. */
typedef struct {
    tt_stream *stream;
    tt_walk *walk;
    tt_store store;
    void *worker_state;
    tt_row rows[REPLAYED_ROWS];
} replay;

static tt_status read_rows(replay *self, size_t *count, tt_error *err)
{
    const tt_trace *trace = self->stream->counts.trace;
    tt_store_rewind(&self->store);
    tt_arena arena = {.store = &self->store};
    *count = 0;
    for (const tt_step *step; *count < REPLAYED_ROWS && (step = tt_walk_next(self->walk));) {
        const tt_table *table = step->source->table;
        if (!table->skipped && tt_trace_in_window(trace, step->ts_ns) &&
            !tt_table_event(table, tt_step_table_row(step), &arena, &self->rows[(*count)++]))
            return tt_fail_memory(err);
    }
    return TT_OK;
}

static tt_status replay_rows(tt_worker_pool *pool, void *job, tt_error *err)
{
    replay *self = job;
    tt_stream_rows next = {
        self->rows, REPLAYED_ROWS,      self->stream->counts.trace->time_origin_ns, pool,
        0,          &self->worker_state};
    tt_status status = tt_walk_add_rest(self->walk, NULL, 0, NULL, err);
    for (; status == TT_OK && next.count == REPLAYED_ROWS; next.ticket++) {
        status = read_rows(self, &next.count, err);
        if (status == TT_OK && next.count)
            status = start_once(self->stream, self->rows, err);
        if (status == TT_OK)
            status = self->stream->take(self->stream, &next, err);
    }
    return status;
}

tt_status tt_stream_end(tt_stream *stream, tt_error *err)
{
    const tt_trace *trace = stream->counts.trace;
    replay self = {stream};
    tt_store_init(&self.store, trace->alloc);
    tt_status status = trace->binary ? tt_walk_new(trace, &self.walk, err) : TT_OK;
    if (self.walk)
        status = tt_run_workers(1, replay_rows, &self, err);
    tt_walk_free(self.walk);
    tt_store_free(&self.store);
    return status == TT_OK ? start_once(stream, NULL, err) : status;
}
