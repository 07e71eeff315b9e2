#include "analysis/gaps.h"

#include "base/error.h"

enum {
    NO_EVENT = -1
};

static int by_end(const void *a, const void *b)
{
    return tt_compare_ints(((const tt_gap *)a)->time.end_ns, ((const tt_gap *)b)->time.end_ns);
}

static int by_start(const void *a, const void *b)
{
    return tt_compare_ints(((const tt_gap *)a)->time.start_ns, ((const tt_gap *)b)->time.start_ns);
}

static bool add_gap(const tt_trace *trace, tt_vector *gaps, uint32_t cpu, int64_t end_ns)
{
    tt_gap *gap = tt_vector_push(gaps, trace->alloc, sizeof *gap);
    if (gap)
        *gap = (tt_gap){{NO_EVENT, end_ns}, cpu};
    return gap != NULL;
}

/* A notice says where its gap ends. One with no CPU is an overrun, which may concern them all. */
static bool read_notices(const tt_trace *trace, const tt_table *lost, tt_vector *gaps,
                         bool *overrun)
{
    const size_t cpu_field = tt_table_field(lost, "cpu");
    const size_t time_field = tt_table_field(lost, "ts_ns");
    for (size_t i = 0; i < lost->row_count; i++) {
        const tt_record *notice = tt_table_row(lost, i)->record;
        uint64_t cpu = 0;
        int64_t end_ns = 0;
        if (!tt_value_int(tt_record_field(notice, time_field), &end_ns))
            end_ns = INT64_MAX;
        if (!tt_value_uint(tt_record_field(notice, cpu_field), &cpu))
            *overrun = true;
        else if (cpu < TT_MAX_CPUS && !add_gap(trace, gaps, (uint32_t)cpu, end_ns))
            return false;
    }
    return true;
}

/* Finds where each gap starts, and after an overrun adds one before each CPU's first event. */
static bool find_starts(const tt_trace *trace, tt_vector *gaps, bool overrun, int64_t *last_ns)
{
    for (size_t cpu = 0; cpu < TT_MAX_CPUS; cpu++)
        last_ns[cpu] = NO_EVENT;
    const size_t noticed = gaps->count;
    size_t next = 0;
    tt_row_cursor cursor = {.trace = trace};
    for (;;) {
        const tt_row *row = tt_row_cursor_next(&cursor);
        tt_gap *list = gaps->items;
        for (; next < noticed && (!row || list[next].time.end_ns <= row->ts_ns); next++)
            list[next].time.start_ns = last_ns[list[next].cpu];
        if (!row)
            return true;
        const uint32_t cpu = tt_row_cpu(row);
        if (overrun && last_ns[cpu] == NO_EVENT && !add_gap(trace, gaps, cpu, row->ts_ns))
            return false;
        last_ns[cpu] = row->ts_ns;
    }
}

tt_status tt_find_gaps(const tt_trace *trace, const tt_table *lost, tt_vector *gaps, tt_error *err)
{
    if (!lost || !lost->row_count)
        return TT_OK;
    bool overrun = false;
    if (!read_notices(trace, lost, gaps, &overrun))
        return tt_fail_memory(err);
    tt_vector_sort(gaps, sizeof(tt_gap), by_end);

    int64_t *last_ns = tt_alloc(trace->alloc, TT_MAX_CPUS * sizeof *last_ns);
    const bool found = last_ns && find_starts(trace, gaps, overrun, last_ns);
    tt_free(trace->alloc, last_ns);
    tt_vector_sort(gaps, sizeof(tt_gap), by_start);
    return found ? TT_OK : tt_fail_memory(err);
}
