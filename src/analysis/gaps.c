#include "analysis/gaps.h"

#include "base/error.h"
#include "table/walk.h"
#include "tracks/tracks.h"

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

static bool add_gap(const tt_trace *trace, tt_vector *gaps, uint32_t cpu, tt_interval time)
{
    tt_gap *gap = tt_vector_push(gaps, trace->alloc, sizeof *gap);
    if (gap)
        *gap = (tt_gap){time, cpu};
    return gap != NULL;
}

/*
 * A row of `_lost` says where its gap ends, and perhaps where it starts. One with no CPU is an
 * overrun, which may concern them all. But Perfetto's importer names each CPU that is concerned.
 */
static tt_status read_losses(const tt_trace *trace, const tt_table *lost, tt_vector *gaps,
                             bool *overrun, tt_error *err)
{
    enum {
        CPU,
        END,
        SINCE,
        BUFFER,
        COLUMNS
    };
    static const tt_binding bindings[COLUMNS] = {
        {"cpu", TT_AS_INT}, {"ts_ns", TT_AS_INT}, {"since_ns", TT_AS_INT}, {"buffer", TT_AS_VALUE}};
    tt_batch_reader *reader = NULL;
    tt_status status = tt_batch_reader_new(lost, bindings, COLUMNS, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));) {
        const tt_array *columns = batch->columns;
        for (size_t i = 0; i < batch->rows && status == TT_OK; i++) {
            const int64_t cpu = columns[CPU].ints[i];
            const int64_t end_ns = columns[END].ints[i];
            const tt_interval time = {columns[SINCE].ints[i],
                                      end_ns == TT_UNKNOWN ? INT64_MAX : end_ns};
            if (cpu < 0)
                *overrun |= !tt_str_is(tt_value_str(columns[BUFFER].values[i]), TT_PERFETTO_BUFFER);
            else if (cpu < TT_MAX_CPUS && !add_gap(trace, gaps, (uint32_t)cpu, time))
                status = tt_fail_memory(err);
        }
    }
    tt_batch_reader_free(reader);
    return status;
}

/* Finds where each gap starts, and after an overrun adds one before each CPU's first event. */
static bool find_starts(const tt_trace *trace, tt_walk *walk, tt_vector *gaps, bool overrun,
                        int64_t *last_ns)
{
    for (size_t cpu = 0; cpu < TT_MAX_CPUS; cpu++)
        last_ns[cpu] = NO_EVENT;
    const size_t told = gaps->count;
    for (size_t next = 0; next < told || overrun;) {
        const tt_step *step = tt_walk_next(walk);
        tt_gap *list = gaps->items;
        for (; next < told && (!step || list[next].time.end_ns <= step->ts_ns); next++)
            if (list[next].time.start_ns == TT_UNKNOWN)
                list[next].time.start_ns = last_ns[list[next].cpu];
        if (!step)
            break;
        if (overrun && last_ns[step->cpu] == NO_EVENT &&
            !add_gap(trace, gaps, step->cpu, (tt_interval){NO_EVENT, step->ts_ns}))
            return false;
        last_ns[step->cpu] = step->ts_ns;
    }
    return true;
}

tt_status tt_find_gaps(const tt_trace *trace, const tt_table *lost, tt_vector *gaps, tt_error *err)
{
    if (!lost || !lost->row_count)
        return TT_OK;
    bool overrun = false;
    tt_walk *walk = NULL;
    int64_t *last_ns = tt_alloc(trace->alloc, TT_MAX_CPUS * sizeof *last_ns);
    tt_status status =
        last_ns ? read_losses(trace, lost, gaps, &overrun, err) : tt_fail_memory(err);
    if (status == TT_OK)
        status = tt_walk_new(trace, &walk, err);
    if (status == TT_OK)
        status = tt_walk_add_rest(walk, NULL, 0, NULL, err);
    tt_vector_sort(gaps, sizeof(tt_gap), by_end);
    if (status == TT_OK && last_ns && !find_starts(trace, walk, gaps, overrun, last_ns))
        status = tt_fail_memory(err);
    tt_walk_free(walk);
    tt_free(trace->alloc, last_ns);
    tt_vector_sort(gaps, sizeof(tt_gap), by_start);
    return status;
}
