#include "analysis/metrics/series.h"

#include <math.h>

void tt_series_add_time(tt_series *series, tt_ruler ruler, tt_interval time, double weight)
{
    size_t part = tt_part_at(ruler, time.start_ns);
    int64_t left_ns = tt_interval_length(time);
    int64_t room_ns =
        ruler.part_ns - (time.start_ns - ruler.start_ns - (int64_t)part * ruler.part_ns);
    for (; left_ns > room_ns && part + 1 < TT_PARTS; part++) {
        tt_series_add(series, part, (double)room_ns * weight);
        left_ns -= room_ns;
        room_ns = ruler.part_ns;
    }
    tt_series_add(series, part, (double)left_ns * weight);
}

void tt_series_add_series(tt_series *series, const tt_series *more)
{
    series->total += more->total;
    for (size_t i = 0; i < TT_PARTS; i++)
        series->parts[i] += more->parts[i];
}

tt_estimate tt_estimate_constant(double value)
{
    tt_estimate estimate = {value};
    for (size_t i = 0; i < TT_PARTS; i++)
        estimate.parts[i] = (float)value;
    return estimate;
}

tt_estimate tt_estimate_sum(const tt_series *series)
{
    tt_estimate estimate = {series->total};
    for (size_t i = 0; i < TT_PARTS; i++)
        estimate.parts[i] = series->parts[i] * TT_PARTS;
    return estimate;
}

tt_estimate tt_estimate_ratio(const tt_series *sum, const tt_series *base, double scale)
{
    tt_estimate estimate =
        tt_estimate_constant(base->total > 0 ? scale * sum->total / base->total : NAN);
    for (size_t i = 0; i < TT_PARTS; i++)
        if (base->parts[i] > 0)
            estimate.parts[i] = (float)scale * sum->parts[i] / base->parts[i];
    return estimate;
}
