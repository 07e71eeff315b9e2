#include "analysis/metrics/probes.h"

#include <math.h>

tt_sorted tt_samples_or_none(tt_samples *samples, size_t group)
{
    return group < samples->group_count ? tt_samples_of(samples, group) : (tt_sorted){0};
}

/*
 * The samples of each part are in order too, so a percentile is the one that reaches its rank.
 * One above the median is sooner reached from the end.
 */
static void find_percentile(tt_sorted sorted, tt_ruler ruler, const size_t *counts,
                            unsigned percent, tt_estimate *estimate)
{
    const bool from_end = percent > 50;
    size_t left[TT_PARTS];
    size_t unfound = 0;
    for (size_t part = 0; part < TT_PARTS; part++) {
        const size_t rank = tt_percentile_rank(counts[part], percent);
        left[part] = from_end ? counts[part] + 1 - rank : rank;
        unfound += counts[part] > 0;
    }
    for (size_t i = 0; unfound; i++) {
        const tt_sample *sample = tt_sorted_at(sorted, from_end ? sorted.count - 1 - i : i);
        const size_t part = tt_part_at(ruler, sample->at_ns);
        if (--left[part] == 0) {
            estimate->parts[part] = (float)sample->ns;
            unfound--;
        }
    }
}

tt_durations tt_estimate_durations(tt_sorted sorted, tt_ruler ruler)
{
    tt_durations result = {.statistics = tt_order_statistics(sorted)};
    if (!sorted.count)
        return result;
    size_t counts[TT_PARTS] = {0};
    tt_series all = {(double)sorted.count};
    tt_series time = {0};
    for (size_t i = 0; i < sorted.count; i++) {
        const tt_sample *sample = tt_sorted_at(sorted, i);
        const size_t part = tt_part_at(ruler, sample->at_ns);
        counts[part]++;
        tt_series_add(&time, part, (double)sample->ns);
    }
    for (size_t part = 0; part < TT_PARTS; part++)
        all.parts[part] = (float)counts[part];
    result.count = tt_estimate_sum(&all);
    result.total = tt_estimate_sum(&time);
    result.mean = tt_estimate_ratio(&time, &all, 1);
    result.p50 = tt_estimate_constant((double)result.statistics.p50_ns);
    result.p99 = tt_estimate_constant((double)result.statistics.p99_ns);
    find_percentile(sorted, ruler, counts, 50, &result.p50);
    find_percentile(sorted, ruler, counts, 99, &result.p99);
    return result;
}

static double deciding_samples(tt_metric_id id, double samples)
{
    switch (id) {
    case TT_METRIC_LATENCY_MEAN:
    case TT_METRIC_LATENCY_P50:
    case TT_METRIC_SLICE_P50:
        return samples;
    case TT_METRIC_LATENCY_P99:
    case TT_METRIC_PREEMPTION_P99:
    case TT_METRIC_SLICE_P99:
    case TT_METRIC_FRAME_P99:
        return samples / 100;
    default:
        return 1;
    }
}

void tt_add_duration(const tt_probe *probe, tt_metric_id id, const char *key, tt_estimate estimate,
                     uint64_t samples, double stall_ns, tt_worst worst)
{
    tt_reading *reading = tt_probe_add(probe, id, key, estimate);
    if (!reading)
        return;
    reading->stall = samples < tt_catalog[id].least_samples
                         ? INFINITY
                         : stall_ns / deciding_samples(id, (double)samples);
    if (worst.ns)
        reading->worst_at_ns = worst.at_ns;
    if (worst.blocker)
        reading->in_the_way = tt_metrics_keep(
            probe->metrics, tt_map_key(&probe->model->names, worst.blocker->name_number));
}
