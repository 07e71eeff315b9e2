#include "base/error.h"
#include "table/finish.h"
#include "table/merger.h"

enum {
    MERGED_SEGMENT_ROWS = 4096
};

static tt_status refill_timeline(tt_trace *trace, tt_merger *merger, size_t rows, tt_error *err)
{
    trace->timeline.count = 0;
    while (rows) {
        tt_segment *merged = tt_vector_push(&trace->timeline, trace->alloc, sizeof *merged);
        if (!merged)
            return tt_fail_memory(err);
        merged->count = rows < MERGED_SEGMENT_ROWS ? rows : MERGED_SEGMENT_ROWS;
        merged->rows = tt_store_take(&trace->store, merged->count * sizeof(tt_row));
        if (!merged->rows)
            return tt_store_failure(&trace->store, err);
        for (size_t i = 0; i < merged->count; i++) {
            const tt_row *row = tt_merger_next(merger);
            if (!row)
                return tt_fail_memory(err);
            merged->rows[i] = *row;
            merged->rows[i].line += merger->tag;
        }
        rows -= merged->count;
    }
    return TT_OK;
}

tt_status tt_sort_timeline(tt_trace *trace, tt_error *err)
{
    tt_merger merger = {.store = &trace->store, .item_size = sizeof(tt_row)};
    const tt_segment *segments = trace->timeline.items;
    size_t rows = 0;
    for (size_t i = 0; i < trace->timeline.count; rows += segments[i++].count)
        tt_merger_add(&merger, (tt_span){segments[i].rows, (uint32_t)segments[i].count,
                                         segments[i].line_base, segments[i].min_ns});
    const tt_status status = refill_timeline(trace, &merger, rows, err);
    tt_merger_free(&merger);
    return status;
}
