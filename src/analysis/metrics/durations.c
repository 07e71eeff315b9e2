/* The metrics of a set of durations, be they waits or slices. */
#include "analysis/metrics/probes.h"

#include <math.h>

static void add_durations(tt_sheet *sheet, tt_metric_id count, tt_str key,
                          const tt_durations *durations)
{
    const tt_statistics *statistics = &durations->statistics;
    const bool has_total = tt_catalog[count + 1].form == TT_FORM_SUM;
    const tt_estimate estimates[] = {has_total ? durations->total : durations->mean, durations->p50,
                                     durations->p99, durations->max};
    tt_sheet_add(sheet, count, key, (tt_estimate){(double)statistics->count, 0});
    for (unsigned i = 0; i < sizeof estimates / sizeof *estimates; i++) {
        tt_reading *reading = tt_sheet_add(sheet, count + 1 + i, key, estimates[i]);
        if (!reading)
            return;
        reading->worst_at_ns = statistics->max_at_ns;
        if (statistics->count < tt_catalog[reading->id].least_samples ||
            (key.len && durations->brief))
            reading->noise = INFINITY;
    }
}

tt_status tt_add_samples(tt_sheet *sheet, tt_metric_id count, tt_samples *samples,
                         const tt_map *names, tt_ruler ruler, tt_error *err)
{
    const tt_status status = tt_samples_sort(samples, err);
    if (status != TT_OK || !samples->count)
        return status;
    const tt_durations all = tt_estimate_durations(tt_samples_all(samples), ruler, 0);
    add_durations(sheet, count, tt_str_of(""), &all);

    /* What held one task up may hold up any, while a slice's length is its own affair. */
    const double outlier_ns = tt_catalog[count].key == TT_KEY_TASK ? all.max.value : 0;
    for (size_t i = 0; i < samples->group_count; i++) {
        const tt_sorted own = tt_samples_of(samples, i);
        if (!own.count)
            continue;
        const tt_durations durations = tt_estimate_durations(own, ruler, outlier_ns);
        add_durations(sheet, count, tt_map_key(names, i), &durations);
    }
    return TT_OK;
}
