#include "report/span.h"

#include "table/walk.h"

enum {
    MAX_STRAYS = 8, /* at either end */
    KEPT = MAX_STRAYS + 1,
    LEAST_EVENTS = 100,
    FAR = 10, /* times the length of the rest */
};

/* times runs inwards from one end. */
static size_t count_strays(const int64_t *times, int64_t rest_ns)
{
    for (size_t count = MAX_STRAYS; count > 0; count--) {
        const int64_t step_ns = times[count] - times[count - 1];
        if ((step_ns < 0 ? -step_ns : step_ns) / FAR > rest_ns)
            return count;
    }
    return 0;
}

static tt_interval find_span(const tt_trace *trace, tt_walk *walk, size_t *strays)
{
    int64_t first[KEPT] = {0};
    int64_t latest[KEPT] = {0}; /* a ring */
    size_t count = 0;
    for (const tt_step *row = NULL; (row = tt_walk_next(walk));) {
        if (!tt_trace_in_window(trace, row->ts_ns))
            continue;
        if (count < KEPT)
            first[count] = row->ts_ns;
        latest[count++ % KEPT] = row->ts_ns;
    }
    tt_interval span = tt_trace_span(trace);
    *strays = 0;
    if (count < LEAST_EVENTS)
        return span;

    int64_t last[KEPT];
    for (size_t i = 0; i < KEPT; i++)
        last[i] = latest[(count - 1 - i) % KEPT];
    const int64_t rest_ns = last[MAX_STRAYS] - first[MAX_STRAYS];
    const size_t early = count_strays(first, rest_ns);
    const size_t late = count_strays(last, rest_ns);
    span.start_ns = early ? first[early] : span.start_ns;
    span.end_ns = late ? last[late] : span.end_ns;
    *strays = early + late;
    return span;
}

tt_status tt_drawn_span(const tt_trace *trace, tt_interval *span, size_t *strays, tt_error *err)
{
    tt_walk *walk = NULL;
    tt_status status = tt_walk_new(trace, &walk, err);
    if (status == TT_OK)
        status = tt_walk_add_rest(walk, NULL, 0, NULL, err);
    if (status == TT_OK)
        *span = find_span(trace, walk, strays);
    tt_walk_free(walk);
    return status;
}
