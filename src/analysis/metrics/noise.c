#include "analysis/metrics/noise.h"

#include <math.h>

/* Four standard deviations of the difference between two captures, since there are many metrics. */
static const double deviations = 4 * M_SQRT2;

/* A wait behind another task's time slice, which a capture may or may not happen to hold. */
static const double stall_ns = 10e6;

enum {
    BRIEF_PARTS = TT_PARTS / 4
};

void tt_series_add_time(tt_series *series, tt_ruler ruler, tt_interval time, double weight)
{
    size_t part = tt_part_at(ruler, time.start_ns);
    int64_t left_ns = tt_interval_length(time);
    int64_t room_ns =
        ruler.part_ns - (time.start_ns - ruler.start_ns - (int64_t)part * ruler.part_ns);
    for (; left_ns > room_ns && part + 1 < TT_PARTS; part++) {
        series->parts[part] += (double)room_ns * weight;
        left_ns -= room_ns;
        room_ns = ruler.part_ns;
    }
    series->parts[part] += (double)left_ns * weight;
}

void tt_ratio_add_time(tt_ratio *ratio, tt_ruler ruler, tt_interval time, double level)
{
    tt_series_add_time(&ratio->sum, ruler, time, level);
    tt_series_add_time(&ratio->base, ruler, time, 1);
}

void tt_series_add_series(tt_series *series, const tt_series *more)
{
    for (size_t i = 0; i < TT_PARTS; i++)
        series->parts[i] += more->parts[i];
}

bool tt_series_is_brief(const tt_series *series)
{
    size_t used = 0;
    for (size_t i = 0; i < TT_PARTS; i++)
        used += series->parts[i] != 0;
    return used < BRIEF_PARTS;
}

double tt_series_total(const tt_series *series)
{
    double total = 0;
    for (size_t i = 0; i < TT_PARTS; i++)
        total += series->parts[i];
    return total;
}

tt_estimate tt_estimate_sum(const tt_series *series)
{
    double squared_steps = 0;
    for (size_t i = 1; i < TT_PARTS; i++) {
        const double step = series->parts[i] - series->parts[i - 1];
        squared_steps += step * step;
    }
    /* Half the mean squared step estimates a part's variance, and the sum has TT_PARTS of those. */
    const double variance = squared_steps / (TT_PARTS - 1) / 2 * TT_PARTS;
    return (tt_estimate){tt_series_total(series), deviations * sqrt(variance)};
}

tt_estimate tt_estimate_ratio(const tt_series *sum, const tt_series *base)
{
    const double whole = tt_series_total(base);
    if (whole == 0)
        return (tt_estimate){NAN, 0};
    const double ratio = tt_series_total(sum) / whole;
    tt_series excess;
    for (size_t i = 0; i < TT_PARTS; i++)
        excess.parts[i] = sum->parts[i] - ratio * base->parts[i];
    return (tt_estimate){ratio, tt_estimate_sum(&excess).noise / whole};
}

/* From 0 if the longest is no longer than the median, to 1 if it is twice as long or more. */
static double unsteadiness(const tt_statistics *statistics)
{
    return fmin(((double)statistics->max_ns + 1) / ((double)statistics->p50_ns + 1) - 1, 1);
}

/* A percentile may move to a higher rank, and past the last one towards the longest's limit. */
static tt_estimate estimate_percentile(tt_sorted sorted, unsigned percent, const tt_series *above,
                                       const tt_series *all, tt_estimate longest)
{
    const double count = (double)sorted.count;
    const double share = percent / 100.0;
    const size_t rank = tt_percentile_rank(sorted.count, percent);
    const double value = (double)sorted.items[rank - 1].ns;

    /* The number of samples above a limit is a count, so its square root has a steady variance. */
    const double noise = fmax(deviations * sqrt(count * share * (1 - share)),
                              tt_estimate_ratio(above, all).noise * count);
    const double root = sqrt(count * (1 - share));
    const double step = noise / (2 * root);
    if (step >= root)
        return (tt_estimate){value, longest.value + longest.noise * (1 - root / step) / 2 - value};
    const size_t still_above = (size_t)pow(root - step, 2);
    return (tt_estimate){value, (double)sorted.items[sorted.count - 1 - still_above].ns - value};
}

tt_durations tt_estimate_durations(tt_sorted sorted, tt_ruler ruler, double outlier_ns)
{
    tt_durations result = {.statistics = tt_summarize(sorted)};
    const tt_statistics *statistics = &result.statistics;
    tt_series all = {0};
    tt_series time = {0};
    tt_series above_p50 = {0};
    tt_series above_p99 = {0};
    for (size_t i = 0; i < sorted.count; i++) {
        const tt_sample *sample = tt_sorted_at(sorted, i);
        const size_t part = tt_part_at(ruler, sample->at_ns);
        all.parts[part]++;
        time.parts[part] += (double)sample->ns;
        above_p50.parts[part] += sample->ns > statistics->p50_ns;
        above_p99.parts[part] += sample->ns > statistics->p99_ns;
    }
    result.brief = tt_series_is_brief(&all);
    const double max = (double)statistics->max_ns;
    result.max = (tt_estimate){max, unsteadiness(statistics) * (4 * max + stall_ns)};
    result.p50 = estimate_percentile(sorted, 50, &above_p50, &all, result.max);
    result.p99 = estimate_percentile(sorted, 99, &above_p99, &all, result.max);

    const double outliers_ns = 2 * fmax(fmax(outlier_ns, max), unsteadiness(statistics) * stall_ns);
    result.total = tt_estimate_sum(&time);
    result.total.noise = hypot(result.total.noise, outliers_ns);
    result.mean = tt_estimate_ratio(&time, &all);
    result.mean.noise = hypot(result.mean.noise, outliers_ns / (double)sorted.count);
    return result;
}
