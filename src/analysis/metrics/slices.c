/* The metrics of slices. */
#include "analysis/metrics/probes.h"
#include "analysis/names.h"
#include "analysis/tracks/assemble.h"
#include "base/error.h"

#include <math.h>

enum {
    LEAST_VARIANTS = 20,
    NO_GROUP = -1,
    RECENT_NAMES = 256,
};

/* A name, or a pool of the names that differ only in a final number, such as "doFrame *". */
typedef struct {
    size_t slices;
    size_t variants; /* of a pool */
    int64_t pool;    /* of a name, or NO_GROUP */
    bool is_hidden;
    size_t estimate; /* in all->estimates, or 0 if it has none */
} group;

static bool is_chosen(const tt_slice_sums *all, int64_t track, int64_t start_ns)
{
    if (!all->probe->trace->options.process)
        return true;
    if ((uint64_t)track >= all->owners.count)
        return false;
    const tt_track_facts *owner = (const tt_track_facts *)all->owners.items + track;
    return tt_model_is_chosen(all->probe->model, owner->pid, owner->tid, start_ns);
}

static group *add_group(tt_slice_sums *all, tt_str name, size_t *number)
{
    *number = tt_add_name(&all->names, name);
    if (*number == TT_MAP_NONE ||
        !tt_vector_extend(&all->groups, all->names.alloc, sizeof(group), *number + 1))
        return NULL;
    return (group *)all->groups.items + *number;
}

/* A name's number by its address, which slices of one name often share. */
typedef struct {
    tt_str name;
    size_t number;
} recent_name;

static tt_status add_slice(tt_slice_sums *all, const tt_slice *slice, recent_name *recent,
                           tt_error *err)
{
    const tt_str name = tt_value_str(slice->name);
    recent += (uintptr_t)name.ptr % RECENT_NAMES;
    if (recent->name.ptr != name.ptr || recent->name.len != name.len ||
        all->probe->trace->options.no_caches) {
        recent->name = name;
        if (!add_group(all, name, &recent->number))
            return tt_fail_memory(err);
    }
    ((group *)all->groups.items)[recent->number].slices++;
    tt_samples_add(&all->samples,
                   (tt_sample){slice->dur_ns, slice->start_ns, (uint32_t)recent->number});
    return TT_OK;
}

/* These are the rows of `slice`. One that never ends has no duration, and is left out. */
static tt_status collect(tt_slice_sums *all, tt_tracks *tracks, tt_error *err)
{
    recent_name recent[RECENT_NAMES] = {0};
    tt_status status = TT_OK;
    tt_merger slices = tt_log_read(&tracks->slices);
    for (const tt_slice *slice; status == TT_OK && (slice = tt_merger_next(&slices));)
        if (slice->dur_ns >= 0 && tt_trace_in_window(all->probe->trace, slice->start_ns) &&
            is_chosen(all, slice->track_id, slice->start_ns))
            status = add_slice(all, slice, recent, err);
    if (status == TT_OK && slices.failed)
        status = tt_fail_memory(err);
    tt_merger_free(&slices);
    return status;
}

/* Gives each numbered name its pool, which comes after all the names in all->names. */
static bool make_pools(tt_slice_sums *all, size_t names)
{
    tt_buffer key = {.alloc = all->names.alloc};
    bool ok = true;
    for (size_t i = 0; i < names && ok; i++) {
        const tt_str name = tt_map_key(&all->names, i);
        tt_str stem = name;
        while (stem.len && tt_is_digit(stem.ptr[stem.len - 1]))
            stem.len--;
        key.len = 0;
        tt_buffer_add(&key, stem);
        tt_buffer_add_char(&key, '*');
        size_t number = 0;
        const bool numbered = stem.len < name.len;
        group *pool = numbered && !key.failed ? add_group(all, tt_buffer_str(&key), &number) : NULL;
        ok = pool || (!numbered && !key.failed);
        if (!ok)
            break;
        group *own = (group *)all->groups.items + i;
        /* A slice that is really called "layer *" keeps that key to itself. */
        own->pool = pool && number >= names ? (int64_t)number : NO_GROUP;
        if (pool && own->pool != NO_GROUP) {
            pool->variants++;
            pool->slices += own->slices;
        }
    }
    tt_buffer_free(&key);
    return ok;
}

/* Android numbers each frame's slices. Where there are many such, all rare, only the pool shows. */
static size_t hide_groups(tt_slice_sums *all, size_t names)
{
    group *groups = all->groups.items;
    size_t pooled = 0;
    for (size_t i = 0; i < names; i++) {
        if (groups[i].pool == NO_GROUP)
            continue;
        const group *pool = &groups[groups[i].pool];
        groups[i].is_hidden =
            pool->variants >= LEAST_VARIANTS &&
            pool->slices < pool->variants * tt_catalog[TT_METRIC_SLICE_P50].least_samples;
        if (groups[i].is_hidden ||
            tt_str_ends(tt_map_key(&all->names, (size_t)groups[i].pool), " *"))
            pooled += groups[i].slices;
        else
            groups[i].pool = NO_GROUP;
    }
    return pooled;
}

static tt_status fill_pools(tt_slice_sums *all, tt_error *err)
{
    const size_t names = all->groups.count;
    if (!all->groups.items)
        return TT_OK;
    if (!make_pools(all, names))
        return tt_fail_memory(err);
    const tt_status status =
        tt_samples_start(&all->pooled, all->probe->trace, hide_groups(all, names), err);
    const tt_sorted samples = tt_samples_all(&all->samples);
    for (size_t i = 0; i < samples.count && status == TT_OK; i++) {
        tt_sample sample = *tt_sorted_at(samples, i);
        const int64_t pool = ((const group *)all->groups.items)[sample.group].pool;
        sample.group = (uint32_t)pool;
        if (pool != NO_GROUP)
            tt_samples_add(&all->pooled, sample);
    }
    return status == TT_OK ? tt_samples_sort(&all->pooled, err) : status;
}

static bool add_estimate(tt_slice_sums *all, tt_sorted sorted)
{
    tt_durations *added = tt_vector_push(&all->estimates, all->names.alloc, sizeof *added);
    if (added)
        *added = tt_estimate_durations(sorted, all->probe->ruler);
    return added != NULL;
}

static bool estimate_groups(tt_slice_sums *all)
{
    bool ok = add_estimate(all, tt_samples_all(&all->samples));
    for (size_t i = 0; i < all->groups.count && ok; i++) {
        group *own = (group *)all->groups.items + i;
        if (own->is_hidden)
            continue;
        own->estimate = all->estimates.count;
        ok = add_estimate(all, tt_samples_or_none(own->variants ? &all->pooled : &all->samples, i));
    }
    return ok;
}

static void add_slice_metrics(const tt_probe *probe, tt_str name, tt_durations all)
{
    const uint64_t count = all.statistics.count;
    if (!count)
        return;
    const char *key = tt_metrics_keep(probe->metrics, name);
    const tt_worst worst = {all.statistics.max_ns, all.statistics.max_at_ns};
    const double stall_ns =
        TT_STALLS * fmax(probe->stall_ns, (double)(worst.ns - all.statistics.p50_ns));
    tt_probe_add(probe, TT_METRIC_SLICE_COUNT, key, all.count);
    tt_add_duration(probe, TT_METRIC_SLICE_TOTAL, key, all.total, count, stall_ns, worst);
    tt_add_duration(probe, TT_METRIC_SLICE_P50, key, all.p50, count, stall_ns, worst);
    tt_add_duration(probe, TT_METRIC_SLICE_P99, key, all.p99, count, stall_ns, worst);
    tt_add_duration(probe, TT_METRIC_SLICE_MAX, key, tt_estimate_constant((double)worst.ns), count,
                    stall_ns, worst);
}

void tt_add_slices(tt_slice_sums *all)
{
    if (!all->probe)
        return;
    const tt_durations *estimates = all->estimates.items;
    add_slice_metrics(all->probe, tt_str_of(""), estimates[0]);
    for (size_t i = 0; i < all->groups.count; i++) {
        const group *own = (const group *)all->groups.items + i;
        if (own->estimate)
            add_slice_metrics(all->probe, tt_map_key(&all->names, i), estimates[own->estimate]);
    }
}

tt_status tt_collect_slices(tt_slice_sums *all, const tt_probe *probe, tt_error *err)
{
    tt_tracks *tracks = NULL;
    tt_status status = tt_assemble_tracks(probe->trace, &tracks, err);
    if (status != TT_OK || !tt_log_count(&tracks->slices))
        return status;
    *all = (tt_slice_sums){probe, .names.alloc = probe->trace->alloc};
    status = tt_samples_start(&all->samples, probe->trace, tt_log_count(&tracks->slices), err);
    if (status == TT_OK && probe->trace->options.process)
        status = tt_read_track_facts(probe, &all->owners, err);
    if (status == TT_OK)
        status = collect(all, tracks, err);
    if (status == TT_OK)
        status = fill_pools(all, err);
    if (status == TT_OK)
        status = tt_samples_sort(&all->samples, err);
    return status == TT_OK && !estimate_groups(all) ? tt_fail_memory(err) : status;
}

void tt_slices_free(tt_slice_sums *all)
{
    if (!all->probe)
        return;
    tt_samples_free(&all->samples);
    tt_samples_free(&all->pooled);
    tt_vector_free(&all->owners, all->names.alloc);
    tt_vector_free(&all->groups, all->names.alloc);
    tt_vector_free(&all->estimates, all->names.alloc);
    tt_map_free(&all->names);
}
