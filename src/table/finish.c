#include "table/finish.h"

#include "base/workers.h"
#include "table/merger.h"
#include "table/read.h"

static tt_status close_recorders(tt_worker_pool *pool, void *job, tt_error *err)
{
    const tt_vector *recorders = job;
    tt_status status = TT_OK;
    for (size_t i = 0; status == TT_OK && tt_pool_next_task(pool, recorders->count, &i);)
        status = tt_recorder_close(((tt_recorder **)recorders->items)[i], err);
    return status;
}

static int compare_blocks(const void *left, const void *right)
{
    const tt_block *a = ((const tt_placed_block *)left)->block;
    const tt_block *b = ((const tt_placed_block *)right)->block;
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : (a > b) - (a < b);
}

static bool gather_recorders(tt_trace *trace, tt_vector *placed)
{
    tt_recorder *const *recorders = trace->recorders.items;
    for (size_t r = 0; r < trace->recorders.count; r++) {
        for (size_t part = 0; part < TT_CONTEXT_COUNT; part++)
            trace->context_traits[part] |= recorders[r]->context_traits[part];
        trace->has_instances = trace->context_traits[TT_CONTEXT_INSTANCE] != 0;
        trace->lacks_cpus |= recorders[r]->lacks_cpus;
        if (recorders[r]->cpus > trace->summary.cpus)
            trace->summary.cpus = recorders[r]->cpus;
        for (size_t b = 0; b < recorders[r]->blocks.count; b++) {
            tt_placed_block *next = tt_vector_push(placed, trace->alloc, sizeof *next);
            if (!next)
                return false;
            next->block = (tt_block *)recorders[r]->blocks.items + b;
        }
    }
    tt_vector_sort(placed, sizeof(tt_placed_block), compare_blocks);
    return true;
}

static tt_status count_lines(tt_trace *trace, tt_placed_block *blocks, size_t count, tt_error *err)
{
    tt_line_counts counts = {.trace = trace};
    for (size_t b = 0; b < count; b++) {
        blocks[b].first_line = counts.lines;
        tt_line_counts_add(&counts, blocks[b].block);
    }
    if (counts.lines > UINT32_MAX || counts.rows > UINT32_MAX)
        return tt_fail(err, TT_ERR_LIMIT, "more than the limit of %u lines or events", UINT32_MAX);
    if (trace->binary) {
        trace->summary.lines = trace->summary.events;
        trace->summary.out_of_order = 0; /* each CPU has a buffer of its own */
    }
    return tt_tabulate_diagnostics(&counts, (tt_block_list){blocks, count}, err);
}

/* Starts the trace at its earliest event that is no clock marker. */
static tt_status skip_clock_markers(tt_trace *trace, tt_block_list blocks, tt_error *err)
{
    tt_merger rows = {.spill = &trace->spill, .item_size = sizeof(tt_staged_row)};
    for (size_t b = 0; b < blocks.count; b++)
        tt_merger_add(&rows, &blocks.items[b].block->rows, 0, blocks.items[b].block->rows.count);
    tt_record_room room;
    const tt_staged_row *row = tt_merger_next(&rows);
    while (row && tt_is_clock_marker(row->ts_ns, tt_dictionary_record(&trace->records,
                                                                      tt_staged_record_key(row),
                                                                      (tt_record *)&room)))
        row = tt_merger_next(&rows);
    if (row)
        trace->summary.start_ns = row->ts_ns;
    tt_merger_free(&rows);
    return rows.failed ? tt_fail_memory(err) : TT_OK;
}

/* The highest CPU nearly always switches early on, which ends the search. */
static uint32_t count_sched_cpus(const tt_trace *trace)
{
    const tt_table *switches = tt_trace_find(trace, tt_str_of("sched_switch"));
    const size_t rows = switches ? switches->event_count : 0;
    int64_t cpus[TT_READ_ROWS];
    int64_t highest = -1;
    for (size_t done = 0; done < rows && highest + 1 < trace->summary.cpus; done += TT_READ_ROWS) {
        const size_t count = tt_read_step(rows - done);
        tt_read_row_part(switches, TT_ROW_CPU, done, count, cpus);
        for (size_t i = 0; i < count; i++)
            highest = cpus[i] > highest ? cpus[i] : highest;
    }
    return (uint32_t)(highest + 1);
}

static tt_status make_tables(tt_trace *trace, tt_vector *placed, tt_error *err)
{
    const tt_block_list blocks = {placed->items, placed->count};
    tt_status status = count_lines(trace, placed->items, placed->count, err);
    if (status == TT_OK && !trace->binary && trace->summary.start_ns == 0)
        status = skip_clock_markers(trace, blocks, err);
    if (!trace->streams_rows) /* a stream counted from its first event */
        tt_trace_set_origin(trace, trace->summary.start_ns);
    if (status == TT_OK)
        status = tt_settle_schema(trace, err);
    if (status == TT_OK)
        status = tt_order_rows(trace, blocks, err);
    if (status == TT_OK)
        trace->summary.sched_cpus = count_sched_cpus(trace);
    return status;
}

tt_status tt_trace_finish(tt_trace *trace, tt_error *err)
{
    size_t open = 0;
    for (size_t i = 0; i < trace->recorders.count; i++)
        open += !((tt_recorder **)trace->recorders.items)[i]->is_closed;
    tt_vector placed = {0};
    tt_status status = tt_run_workers(open, close_recorders, &trace->recorders, err);
    if (status == TT_OK)
        status = gather_recorders(trace, &placed) ? make_tables(trace, &placed, err)
                                                  : tt_fail_memory(err);
    tt_vector_free(&placed, trace->alloc);
    tt_store_free(&trace->staging);
    return status;
}
