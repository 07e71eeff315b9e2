/* A stretch of a trace's time. */
#ifndef TT_ANALYSIS_INTERVAL_H
#define TT_ANALYSIS_INTERVAL_H

#include <stdint.h>

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
} tt_interval;

static inline int64_t tt_interval_length(tt_interval interval)
{
    return interval.end_ns - interval.start_ns;
}

/* The moment of the interval that is nearest to ts_ns. */
static inline int64_t tt_interval_clamp(tt_interval interval, int64_t ts_ns)
{
    if (ts_ns < interval.start_ns)
        return interval.start_ns;
    return ts_ns < interval.end_ns ? ts_ns : interval.end_ns;
}

/* How long both last at once. */
static inline int64_t tt_interval_overlap(tt_interval a, tt_interval b)
{
    return tt_interval_clamp(a, b.end_ns) - tt_interval_clamp(a, b.start_ns);
}

static inline int tt_compare_ints(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

#endif
