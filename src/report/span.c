#include "report/span.h"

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

tt_interval tt_drawn_span(const tt_trace *trace, size_t *strays)
{
    int64_t first[KEPT] = {0};
    int64_t latest[KEPT] = {0}; /* a ring */
    size_t count = 0;
    tt_row_cursor cursor = {.trace = trace};
    for (const tt_row *row = NULL; (row = tt_row_cursor_next(&cursor));) {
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
