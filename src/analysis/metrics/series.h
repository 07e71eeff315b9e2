/*
 * A trace is cut into equal parts, and each metric is also worked out for each part. How much the
 * parts differ tells how much chance moves the metric.
 */
#ifndef TT_ANALYSIS_METRICS_SERIES_H
#define TT_ANALYSIS_METRICS_SERIES_H

#include "analysis/model/events.h"

enum {
    TT_PARTS = 8
};

/* How a span of time is cut. */
typedef struct {
    int64_t start_ns;
    int64_t part_ns;
} tt_ruler;

/* An exact total, and roughly how much of it is in each part. Start from zeroes. */
typedef struct {
    double total;
    float parts[TT_PARTS];
} tt_series;

/* A value, and what it would be if the whole trace were like each of its parts. */
typedef struct {
    double value;
    float parts[TT_PARTS];
} tt_estimate;

static inline tt_ruler tt_ruler_over(tt_interval span)
{
    return (tt_ruler){span.start_ns, tt_interval_length(span) / TT_PARTS + 1};
}

/* A time outside the span counts for the nearest part. */
static inline size_t tt_part_at(tt_ruler ruler, int64_t ns)
{
    const int64_t part = ns > ruler.start_ns ? (ns - ruler.start_ns) / ruler.part_ns : 0;
    return part < TT_PARTS ? (size_t)part : TT_PARTS - 1;
}

static inline void tt_series_add(tt_series *series, size_t part, double amount)
{
    series->total += amount;
    series->parts[part] += (float)amount;
}

/* Adds weight for each nanosecond of time. */
void tt_series_add_time(tt_series *series, tt_ruler ruler, tt_interval time, double weight);

void tt_series_add_series(tt_series *series, const tt_series *more);

/* The same in every part. */
tt_estimate tt_estimate_constant(double value);

tt_estimate tt_estimate_sum(const tt_series *series);

/* Of scale * sum / base; NaN if base is empty. */
tt_estimate tt_estimate_ratio(const tt_series *sum, const tt_series *base, double scale);

#endif
