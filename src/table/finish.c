#include "table/finish.h"

#include "base/error.h"

static int compare_blocks(const void *left, const void *right)
{
    const tt_block *a = ((const tt_placed_block *)left)->block;
    const tt_block *b = ((const tt_placed_block *)right)->block;
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : (a > b) - (a < b);
}

static bool gather_blocks(tt_trace *trace, tt_vector *placed)
{
    tt_recorder *const *recorders = trace->recorders.items;
    for (size_t r = 0; r < trace->recorders.count; r++) {
        const tt_block *blocks = recorders[r]->blocks.items;
        tt_segment *segments = recorders[r]->segments.items;
        for (size_t b = 0; b < recorders[r]->blocks.count; b++) {
            tt_placed_block *next = tt_vector_push(placed, trace->alloc, sizeof *next);
            if (!next)
                return false;
            next->block = &blocks[b];
            next->segments = segments ? &segments[blocks[b].first_segment] : NULL;
        }
    }
    tt_vector_sort(placed, sizeof(tt_placed_block), compare_blocks);
    return true;
}

static tt_status join_blocks(tt_trace *trace, tt_placed_block *blocks, size_t count, tt_error *err)
{
    tt_line_counts counts = {.trace = trace};
    for (size_t b = 0; b < count; b++) {
        if (blocks[b].block->diagnostics)
            tt_store_relieve(&trace->store);
        blocks[b].first_line = counts.lines;
        tt_line_counts_add(&counts, blocks[b].block, blocks[b].segments);
        for (size_t s = 0; s < blocks[b].block->segment_count; s++) {
            tt_segment *segment = tt_vector_push(&trace->timeline, trace->alloc, sizeof *segment);
            if (!segment)
                return tt_fail_memory(err);
            *segment = blocks[b].segments[s];
        }
    }
    if (counts.lines > UINT32_MAX || counts.rows > UINT32_MAX)
        return tt_fail(err, TT_ERR_LIMIT, "more than the limit of %u lines or events", UINT32_MAX);
    if (trace->binary)
        trace->summary.lines = trace->summary.events;
    return tt_tabulate_diagnostics(&counts, blocks, count, err);
}

/* Returns the highest CPU that was seen, plus one. */
static uint32_t gather_contexts(tt_trace *trace)
{
    uint32_t cpus = 0;
    tt_recorder *const *recorders = trace->recorders.items;
    for (size_t r = 0; r < trace->recorders.count; r++) {
        trace->has_instances |= recorders[r]->has_instances;
        cpus = recorders[r]->cpus > cpus ? recorders[r]->cpus : cpus;
    }
    if (cpus > trace->summary.cpus)
        trace->summary.cpus = cpus;
    return cpus;
}

/* The highest CPU nearly always switches early on, which ends the search. */
static uint32_t count_sched_cpus(const tt_trace *trace, uint32_t seen_cpus)
{
    const tt_table *switches = tt_trace_find(trace, tt_str_of("sched_switch"));
    uint32_t cpus = 0;
    tt_row_cursor cursor = {.trace = trace};
    const tt_row *row = NULL;
    while (switches && switches->has_shapes && cpus < seen_cpus &&
           (row = tt_row_cursor_next(&cursor)))
        if (tt_row_table(row) == switches && tt_row_cpu(row) >= cpus)
            cpus = tt_row_cpu(row) + 1;
    return cpus;
}

tt_status tt_trace_finish(tt_trace *trace, tt_error *err)
{
    tt_vector blocks = {0};
    tt_status status = gather_blocks(trace, &blocks)
                           ? join_blocks(trace, blocks.items, blocks.count, err)
                           : tt_fail_memory(err);
    tt_vector_free(&blocks, trace->alloc);
    if (status != TT_OK)
        return status;

    const uint32_t seen_cpus = gather_contexts(trace);
    tt_trace_set_origin(trace, trace->summary.start_ns);
    status = tt_settle_schema(trace, err);
    if (status == TT_OK && trace->summary.out_of_order && trace->timeline.count)
        status = tt_sort_timeline(trace, err);
    if (status == TT_OK)
        trace->summary.sched_cpus = count_sched_cpus(trace, seen_cpus);
    if (trace->binary)
        trace->summary.out_of_order = 0; /* each CPU has a buffer of its own */
    return status == TT_OK ? tt_index_timeline(trace, err) : status;
}
