/*
 * A trace is nearly always a few long runs that are in order, such as one for each CPU, so the
 * runs are merged. A segment's runs join the merge only when it reaches their earliest time.
 */
#include "base/error.h"
#include "table/finish.h"

enum {
    MERGED_SEGMENT_ROWS = 4096
};

typedef struct {
    tt_segment segment;
    uint32_t first_index; /* of its first row, in input order */
} waiting_segment;

typedef struct {
    int64_t ts_ns; /* of next */
    uint32_t first_index;
    uint32_t line_base;
    const tt_row *next;
    const tt_row *end;
} run;

typedef struct {
    tt_trace *trace;
    const waiting_segment *waiting;
    const waiting_segment *waiting_end;
    tt_vector heap; /* run, the earliest first */
} merger;

static bool comes_before(const run *a, const run *b)
{
    return (a->ts_ns < b->ts_ns) | ((a->ts_ns == b->ts_ns) & (a->first_index < b->first_index));
}

static bool add_run(merger *m, run added)
{
    if (!tt_vector_push(&m->heap, m->trace->alloc, sizeof added))
        return false;
    run *heap = m->heap.items;
    size_t at = m->heap.count - 1;
    for (; at && comes_before(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
    return true;
}

static void replace_earliest(run *heap, size_t count, run moved)
{
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &moved))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = moved;
}

static bool admit_segment(merger *m, const waiting_segment *waiting)
{
    const tt_segment *segment = &waiting->segment;
    const tt_row *rows = segment->rows;
    tt_store_relieve(&m->trace->store);
    for (size_t start = 0, end = 1; start < segment->count; start = end++) {
        while (end < segment->count && rows[end].ts_ns >= rows[end - 1].ts_ns)
            end++;
        if (!add_run(m, (run){rows[start].ts_ns, waiting->first_index + (uint32_t)start,
                              segment->line_base, rows + start, rows + end}))
            return false;
    }
    return true;
}

static bool fill_segment(merger *m, tt_segment *merged)
{
    for (size_t i = 0; i < merged->count; i++) {
        while (m->waiting != m->waiting_end &&
               (!m->heap.count || m->waiting->segment.min_ns <= ((run *)m->heap.items)->ts_ns))
            if (!admit_segment(m, m->waiting++))
                return false;
        if (m->heap.count > 256 && i % 256 == 0)
            tt_store_relieve(&m->trace->store); /* each run may be on a page of its own */

        run *heap = m->heap.items;
        run earliest = heap[0]; /* NOLINT(clang-analyzer-core.NullDereference): rows are left */
        merged->rows[i] = *earliest.next++;
        merged->rows[i].line += earliest.line_base;
        if (earliest.next != earliest.end)
            earliest.ts_ns = earliest.next->ts_ns;
        else
            earliest = heap[--m->heap.count];
        replace_earliest(heap, m->heap.count, earliest);
    }
    return true;
}

static tt_status merge(merger *m, size_t rows, tt_error *err)
{
    tt_trace *trace = m->trace;
    trace->timeline.count = 0;
    while (rows) {
        tt_segment *merged = tt_vector_push(&trace->timeline, trace->alloc, sizeof *merged);
        if (!merged)
            return tt_fail_memory(err);
        merged->count = rows < MERGED_SEGMENT_ROWS ? rows : MERGED_SEGMENT_ROWS;
        merged->rows = tt_store_take(&trace->store, merged->count * sizeof(tt_row));
        if (!merged->rows)
            return tt_store_failure(&trace->store, err);
        if (!fill_segment(m, merged))
            return tt_fail_memory(err);
        rows -= merged->count;
    }
    return TT_OK;
}

static int compare_starts(const void *left, const void *right)
{
    const int64_t a = ((const waiting_segment *)left)->segment.min_ns;
    const int64_t b = ((const waiting_segment *)right)->segment.min_ns;
    return (a > b) - (a < b);
}

tt_status tt_sort_timeline(tt_trace *trace, tt_error *err)
{
    tt_vector queue = {0};
    if (!tt_vector_extend(&queue, trace->alloc, sizeof(waiting_segment), trace->timeline.count))
        return tt_fail_memory(err);
    waiting_segment *waiting = queue.items;
    const tt_segment *segments = trace->timeline.items;
    size_t rows = 0;
    for (size_t i = 0; i < queue.count; rows += segments[i++].count)
        waiting[i] = (waiting_segment){segments[i], (uint32_t)rows};
    tt_vector_sort(&queue, sizeof *waiting, compare_starts);

    merger m = {trace, waiting, waiting + queue.count, {0}};
    const tt_status status = merge(&m, rows, err);
    tt_vector_free(&m.heap, trace->alloc);
    tt_vector_free(&queue, trace->alloc);
    return status;
}
