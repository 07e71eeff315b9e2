/*
 * How far a metric may differ between two captures by chance, as told by one of them. The capture
 * is cut into equal parts, and neighbours are compared: so bursts count as noise, while a steady
 * rhythm, or a workload that moves through phases, hardly does.
 */
#ifndef TT_ANALYSIS_METRICS_NOISE_H
#define TT_ANALYSIS_METRICS_NOISE_H

#include "analysis/samples.h"
#include "analysis/schedule/replay.h"

enum {
    TT_PARTS = 32
};

/* How a span of time is cut. */
typedef struct {
    int64_t start_ns;
    int64_t part_ns;
} tt_ruler;

/* An amount in each part. Start from zeroes. */
typedef struct {
    double parts[TT_PARTS];
} tt_series;

/* A sum over a base, such as busy time over all time. */
typedef struct {
    tt_series sum;
    tt_series base;
} tt_ratio;

/* A value, and by how much chance could make another capture's worse. */
typedef struct {
    double value;
    double noise;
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

/* Adds weight for each nanosecond of time. */
void tt_series_add_time(tt_series *series, tt_ruler ruler, tt_interval time, double weight);

void tt_ratio_add_time(tt_ratio *ratio, tt_ruler ruler, tt_interval time, double level);

void tt_series_add_series(tt_series *series, const tt_series *more);

/* Whether all of it lies in so few parts that they cannot tell its noise. */
bool tt_series_is_brief(const tt_series *series);

double tt_series_total(const tt_series *series);

tt_estimate tt_estimate_sum(const tt_series *series);

/* Of sum over base; NaN if base is empty. */
tt_estimate tt_estimate_ratio(const tt_series *sum, const tt_series *base);

/* All that the metrics tell of some durations. */
typedef struct {
    tt_statistics statistics;
    bool brief;
    tt_estimate total;
    tt_estimate mean;
    tt_estimate p50;
    tt_estimate p99;
    tt_estimate max;
} tt_durations;

/* sorted is not empty. outlier_ns is a duration that may turn up in any capture. */
tt_durations tt_estimate_durations(tt_sorted sorted, tt_ruler ruler, double outlier_ns);

#endif
