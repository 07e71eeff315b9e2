#include "analysis/metrics/probes.h"
#include "analysis/names.h"

#include <math.h>

typedef struct {
    tt_series weighted;
    tt_series known;
    double max;
    int64_t max_at_ns;
    bool seen;
} level_sums;

size_t tt_levels_slot(tt_levels *levels, tt_str key)
{
    const size_t slot = tt_add_name(&levels->keys, key);
    const bool has_room = slot != TT_MAP_NONE && tt_vector_extend(&levels->sums, levels->keys.alloc,
                                                                  sizeof(level_sums), slot + 1);
    return has_room ? slot : TT_MAP_NONE;
}

static void note_peak(level_sums *sums, double value, int64_t at_ns)
{
    if (sums->seen && value <= sums->max)
        return;
    sums->seen = true;
    sums->max = value;
    sums->max_at_ns = at_ns;
}

void tt_levels_add(tt_levels *levels, size_t slot, tt_ruler ruler, tt_interval time, double value)
{
    level_sums *sums = (level_sums *)levels->sums.items + slot;
    if (!(fabs(value) < 1e19)) /* past this, a part could overflow a float */
        return;
    tt_series_add_time(&sums->weighted, ruler, time, value);
    tt_series_add_time(&sums->known, ruler, time, 1);
    note_peak(sums, value, time.start_ns);
}

static void add_key(const tt_probe *probe, const char *key, const level_sums *sums,
                    tt_level_metrics wanted)
{
    /* Only a reading that is the trace's last event holds for no time. */
    const tt_estimate mean = sums->known.total > 0
                                 ? tt_estimate_ratio(&sums->weighted, &sums->known, wanted.scale)
                                 : tt_estimate_constant(sums->max * wanted.scale);
    if (wanted.mean != TT_METRIC_DURATION)
        tt_probe_add(probe, wanted.mean, key, mean);
    if (wanted.max == TT_METRIC_DURATION)
        return;
    /* A peak moves by chance as much as the mean does, so it takes the mean's parts. */
    tt_estimate peak = mean;
    peak.value = sums->max * wanted.scale;
    tt_reading *reading = tt_probe_add(probe, wanted.max, key, peak);
    if (reading)
        reading->worst_at_ns = sums->max_at_ns;
}

void tt_add_levels(const tt_probe *probe, const tt_levels *levels, tt_level_metrics wanted)
{
    level_sums all = {0};
    for (size_t i = 0; i < levels->sums.count; i++) {
        const level_sums *own = (const level_sums *)levels->sums.items + i;
        if (!own->seen)
            continue;
        add_key(probe, tt_metrics_keep(probe->metrics, tt_map_key(&levels->keys, i)), own, wanted);
        tt_series_add_series(&all.weighted, &own->weighted);
        tt_series_add_series(&all.known, &own->known);
        note_peak(&all, own->max, own->max_at_ns);
    }
    if (wanted.has_whole && all.seen)
        add_key(probe, "", &all, wanted);
}

void tt_levels_free(tt_levels *levels)
{
    if (!levels->keys.alloc)
        return;
    tt_vector_free(&levels->sums, levels->keys.alloc);
    tt_map_free(&levels->keys);
}
