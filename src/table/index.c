/*
 * Two passes over the timeline, each in parallel over stretches of it. The first finishes the
 * rows and counts them by table; the second lists each row in its table.
 */
#include "base/error.h"
#include "base/workers.h"
#include "table/finish.h"
#include "table/time.h"

enum {
    MIN_STRETCH_ROWS = 16384
};

/* One table's rows in one stretch. */
typedef struct {
    const tt_row **next; /* where the second pass lists the next one */
    uint32_t events;
    uint32_t in_window;
    uint32_t unsplit;
    uint32_t misfits;
} tally;

typedef struct {
    tt_segment *begin;
    tt_segment *end;
    uint32_t first_index;
    uint32_t sched_cpus;
    tally *tallies;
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

static void count_stretch(tt_trace *trace, stretch *part)
{
    const tt_table *switches = tt_trace_find(trace, tt_str_of("sched_switch"));
    tally *const tallies = part->tallies;
    uint32_t index = part->first_index;
    uint32_t sched_cpus = 0;
    double time = -1;
    for (tt_segment *segment = part->begin; segment != part->end; segment++) {
        tt_store_relieve(&trace->store);
        for (tt_row *row = segment->rows, *end = row + segment->count; row != end; row++) {
            row->line = trace->binary ? index++ : row->line + segment->line_base;
            time = step_row(row, trace->time_origin_ns, time);

            const tt_shape *shape = row->record->shape;
            const bool in_window = tt_trace_in_window(trace, row->ts_ns);
            tally *counts = &tallies[shape->table_id];
            counts->events++;
            counts->in_window += in_window;
            counts->unsplit += in_window & (shape->origin == TT_ORIGIN_UNSPLIT);
            counts->misfits += shape->misfit;
            const uint32_t cpus = (tt_row_cpu(row) + 1) * (shape->table == switches);
            sched_cpus = cpus > sched_cpus ? cpus : sched_cpus;
        }
        segment->line_base = 0;
    }
    part->sched_cpus = sched_cpus;
}

static void list_stretch(tt_trace *trace, const stretch *part)
{
    for (const tt_segment *segment = part->begin; segment != part->end; segment++) {
        tt_store_relieve(&trace->store);
        for (const tt_row *row = segment->rows, *end = row + segment->count; row != end; row++) {
            tally *counts = &part->tallies[row->record->shape->table_id];
            if (counts->next && tt_trace_in_window(trace, row->ts_ns))
                *counts->next++ = row;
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

static tt_status count_stretches(tt_crew *crew, void *job, tt_error *err)
{
    const indexer *x = job;
    (void)err;
    for (size_t i = 0; tt_crew_next_task(crew, x->count, &i);)
        count_stretch(x->trace, &x->stretches[i]);
    return TT_OK;
}

static tt_status list_stretches(tt_crew *crew, void *job, tt_error *err)
{
    const indexer *x = job;
    (void)err;
    for (size_t i = 0; tt_crew_next_task(crew, x->count, &i);)
        list_stretch(x->trace, &x->stretches[i]);
    return TT_OK;
}

static tt_status size_table(const indexer *x, tt_table *table, tt_error *err)
{
    for (size_t i = 0; i < x->count; i++) {
        const tally *counts = &x->stretches[i].tallies[table->id];
        table->event_count += counts->events;
        table->row_count += counts->in_window;
        table->unsplit_count += counts->unsplit;
        table->misfit_count += counts->misfits;
    }
    if (table->skipped || !table->row_count)
        return TT_OK;

    table->rows = tt_store_take(table->store, table->row_count * sizeof(const tt_row *));
    if (!table->rows)
        return tt_store_failure(table->store, err);
    const tt_row **next = table->rows;
    for (size_t i = 0; i < x->count; i++) {
        tally *counts = &x->stretches[i].tallies[table->id];
        counts->next = next;
        next += counts->in_window;
    }
    return TT_OK;
}

/* Makes up to wanted stretches of about equal size. */
static void divide_timeline(indexer *x, size_t wanted, tally *tallies)
{
    const tt_trace *trace = x->trace;
    tt_segment *segments = trace->timeline.items;
    const size_t share = trace->summary.events / wanted + MIN_STRETCH_ROWS;
    size_t rows = 0;
    for (size_t i = 0; i < trace->timeline.count; rows += segments[i++].count) {
        if (rows >= x->count * share) {
            x->stretches[x->count] = (stretch){&segments[i], NULL, (uint32_t)rows, 0,
                                               tallies + x->count * trace->tables.count};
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
    for (size_t i = 0; i < x->count; i++) {
        if (i)
            carry_steps(trace, &x->stretches[i]);
        if (x->stretches[i].sched_cpus > trace->summary.sched_cpus)
            trace->summary.sched_cpus = x->stretches[i].sched_cpus;
    }
    tt_table *const *tables = trace->tables.items;
    for (size_t t = 0; t < trace->tables.count && status == TT_OK; t++)
        if (tables[t]->holds_events)
            status = size_table(x, tables[t], err);
    return status == TT_OK ? tt_run_workers(threads, list_stretches, x, err) : status;
}

tt_status tt_index_timeline(tt_trace *trace, tt_error *err)
{
    const size_t wanted = 4 * (size_t)trace->options.threads;
    indexer x = {trace, tt_alloc_zeroed(trace->alloc, wanted, sizeof(stretch)), 0};
    tally *tallies = tt_alloc_zeroed(trace->alloc, wanted * trace->tables.count, sizeof *tallies);
    tt_status status = TT_OK;
    if (x.stretches && tallies) {
        divide_timeline(&x, wanted, tallies);
        status = run_passes(&x, err);
    } else {
        status = tt_fail_memory(err);
    }
    tt_free(trace->alloc, tallies);
    tt_free(trace->alloc, x.stretches);
    return status;
}
