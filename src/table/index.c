/*
 * Two passes over the timeline, each in parallel over stretches of it. The first finishes the
 * rows and counts them by table; the second lists each row in its table.
 */
#include "base/error.h"
#include "base/workers.h"
#include "table/finish.h"
#include "table/time.h"

enum {
    MIN_STRETCH_ROWS = 16384,
};

/* One table's rows in one stretch. */
typedef struct {
    const tt_row **next;   /* where the second pass lists the next one */
    const tt_row *discard; /* next stays here, with a stride of 0, if the table lists nothing */
    size_t stride;
    uint32_t events;
    uint32_t in_window;
    uint32_t unsplit;
    uint32_t mismatches;
} tally;

typedef struct {
    tt_segment *begin;
    tt_segment *end;
    uint32_t first_index;
    tally *tallies;
    uint16_t *listings; /* for each row, the id of the table that lists it */
} stretch;

typedef struct {
    tt_trace *trace;
    stretch *stretches;
    size_t count;
} indexer;

/* Sets the row's steps so that its Time is above previous, and returns that Time. */
static double step_row(tt_row *row, int64_t origin_ns, double previous)
{
    const double seconds = tt_seconds_of(row->ts_ns - origin_ns);
    row->steps = 0;
    if (seconds > previous)
        return seconds;
    row->steps = tt_steps_above(seconds, previous);
    return tt_step_seconds(seconds, row->steps);
}

static void finish_rows(const tt_trace *trace, tt_segment *segment, uint32_t index, double *time)
{
    const int64_t origin_ns = trace->time_origin_ns;
    const uint32_t line_base = segment->line_base;
    const bool numbered = trace->binary;
    double previous = *time;
    for (tt_row *row = segment->rows, *end = row + segment->count; row != end; row++) {
        __builtin_prefetch(row->record); /* for count_rows() */
        row->line = numbered ? index++ : row->line + line_base;
        previous = step_row(row, origin_ns, previous);
    }
    segment->line_base = 0;
    *time = previous;
}

static void count_rows(const tt_trace *trace, const tt_segment *segment, tally *tallies,
                       uint16_t *listings)
{
    const int64_t start_ns = trace->window_start_ns;
    const int64_t end_ns = trace->window_end_ns;
    const uint32_t unlisted = tt_trace_find(trace, tt_str_of("_lost"))->id; /* it lists no event */
    for (const tt_row *row = segment->rows, *end = row + segment->count; row != end; row++) {
        const tt_shape *shape = row->record->shape;
        const bool in_window = (row->ts_ns >= start_ns) & (row->ts_ns <= end_ns);
        tally *counts = &tallies[shape->table_id];
        counts->events++;
        counts->in_window += in_window;
        counts->unsplit += in_window & (shape->origin == TT_ORIGIN_UNSPLIT);
        counts->mismatches += shape->mismatch;
        *listings++ = (uint16_t)(in_window ? shape->table_id : unlisted);
    }
}

static void count_stretch(tt_trace *trace, stretch *part)
{
    size_t done = 0;
    double time = -1;
    for (tt_segment *segment = part->begin; segment != part->end; done += segment++->count) {
        tt_store_relieve(&trace->store);
        finish_rows(trace, segment, part->first_index + (uint32_t)done, &time);
        count_rows(trace, segment, part->tallies, part->listings + done);
    }
}

static void list_stretch(tt_trace *trace, const stretch *part)
{
    const uint16_t *listing = part->listings;
    for (const tt_segment *segment = part->begin; segment != part->end; segment++) {
        tt_store_relieve(&trace->store);
        for (const tt_row *row = segment->rows, *end = row + segment->count; row != end; row++) {
            tally *counts = &part->tallies[*listing++];
            *counts->next = row;
            counts->next += counts->stride;
        }
    }
}

/* The first pass began each stretch afresh, but a run of ties may reach into it. */
static void carry_steps(tt_trace *trace, const stretch *part)
{
    const tt_row *last = &part->begin[-1].rows[part->begin[-1].count - 1];
    double time = tt_time_of(last->ts_ns - trace->time_origin_ns, last->steps);
    for (const tt_segment *segment = part->begin; segment != part->end; segment++) {
        tt_store_relieve(&trace->store);
        for (size_t i = 0; i < segment->count; i++) {
            const uint32_t before = segment->rows[i].steps;
            time = step_row(&segment->rows[i], trace->time_origin_ns, time);
            if (segment->rows[i].steps == before)
                return;
        }
    }
}

static tt_status count_stretches(tt_worker_pool *pool, void *job, tt_error *err)
{
    const indexer *x = job;
    (void)err;
    for (size_t i = 0; tt_pool_next_task(pool, x->count, &i);)
        count_stretch(x->trace, &x->stretches[i]);
    return TT_OK;
}

static tt_status list_stretches(tt_worker_pool *pool, void *job, tt_error *err)
{
    const indexer *x = job;
    (void)err;
    for (size_t i = 0; tt_pool_next_task(pool, x->count, &i);)
        list_stretch(x->trace, &x->stretches[i]);
    return TT_OK;
}

static tt_status size_table(const indexer *x, tt_table *table, tt_error *err)
{
    for (size_t i = 0; i < x->count; i++) {
        tally *counts = &x->stretches[i].tallies[table->id];
        counts->next = &counts->discard;
        table->event_count += counts->events;
        table->row_count += counts->in_window;
        table->unsplit_count += counts->unsplit;
        table->mismatch_count += counts->mismatches;
    }
    if (!table->holds_events || table->skipped || !table->row_count)
        return TT_OK;

    table->rows = tt_store_take(table->store, table->row_count * sizeof(const tt_row *));
    if (!table->rows)
        return tt_store_failure(table->store, err);
    const tt_row **next = table->rows;
    for (size_t i = 0; i < x->count; i++) {
        tally *counts = &x->stretches[i].tallies[table->id];
        counts->next = next;
        counts->stride = 1;
        next += counts->in_window;
    }
    return TT_OK;
}

/* Makes up to wanted stretches of about equal size. */
static void divide_timeline(indexer *x, size_t wanted, tally *tallies, uint16_t *listings)
{
    const tt_trace *trace = x->trace;
    tt_segment *segments = trace->timeline.items;
    const size_t share = trace->summary.events / wanted + MIN_STRETCH_ROWS;
    size_t rows = 0;
    for (size_t i = 0; i < trace->timeline.count; rows += segments[i++].count) {
        if (rows >= x->count * share) {
            stretch *part = &x->stretches[x->count];
            part->begin = &segments[i];
            part->first_index = (uint32_t)rows;
            part->tallies = tallies + x->count * trace->tables.count;
            part->listings = listings + rows;
            x->count++;
        }
        x->stretches[x->count - 1].end = &segments[i + 1];
    }
}

static tt_status run_passes(indexer *x, tt_error *err)
{
    tt_trace *trace = x->trace;
    const size_t threads = trace->options.threads < x->count ? trace->options.threads : x->count;
    tt_status status = tt_run_workers(threads, count_stretches, x, err);
    for (size_t i = 1; i < x->count; i++)
        carry_steps(trace, &x->stretches[i]);
    tt_table *const *tables = trace->tables.items;
    for (size_t t = 0; t < trace->tables.count && status == TT_OK; t++)
        status = size_table(x, tables[t], err);
    return status == TT_OK ? tt_run_workers(threads, list_stretches, x, err) : status;
}

tt_status tt_index_timeline(tt_trace *trace, tt_error *err)
{
    if (!trace->timeline.count)
        return TT_OK;
    if (trace->tables.count > UINT16_MAX)
        return tt_fail_too_many_tables(err);
    uint16_t *listings = tt_store_take(&trace->store, trace->summary.events * sizeof *listings);
    if (!listings)
        return tt_store_failure(&trace->store, err);
    const size_t wanted = 4 * (size_t)trace->options.threads;
    indexer x = {trace, tt_alloc_zeroed(trace->alloc, wanted, sizeof(stretch)), 0};
    tally *tallies = tt_alloc_zeroed(trace->alloc, wanted * trace->tables.count, sizeof *tallies);
    tt_status status = TT_OK;
    if (x.stretches && tallies) {
        divide_timeline(&x, wanted, tallies, listings);
        status = run_passes(&x, err);
    } else {
        status = tt_fail_memory(err);
    }
    tt_free(trace->alloc, tallies);
    tt_free(trace->alloc, x.stretches);
    return status;
}
