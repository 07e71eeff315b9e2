/* The metrics of slices. */
#include "analysis/metrics/probes.h"
#include "analysis/names.h"
#include "base/error.h"
#include "table/batch.h"

enum {
    LEAST_VARIANTS = 20
};

/* A slice that never ends has no duration, and is left out. */
static bool collect_slices(const tt_table *slices, tt_samples *samples, tt_map *names)
{
    enum {
        START,
        DURATION,
        NAME,
        COLUMNS
    };
    static const tt_binding bindings[] = {
        {"start_ns", TT_AS_INT}, {"dur_ns", TT_AS_INT}, {"name", TT_AS_VALUE}};
    tt_batch_reader *reader = NULL;
    bool ok = tt_batch_reader_new(slices, bindings, COLUMNS, &reader, NULL) == TT_OK;
    for (const tt_batch *batch; ok && (batch = tt_batch_next(reader));) {
        for (size_t i = 0; ok && i < batch->rows; i++) {
            const int64_t ns = batch->columns[DURATION].ints[i];
            if (ns < 0)
                continue;
            const size_t name = tt_add_name(names, tt_value_str(batch->columns[NAME].values[i]));
            ok = name != TT_MAP_NONE;
            if (ok)
                tt_samples_add(samples,
                               (tt_sample){ns, batch->columns[START].ints[i], (uint32_t)name});
        }
    }
    tt_batch_reader_free(reader);
    return ok;
}

/* Of a name, and of the stem that it shares with those that differ only in a final number. */
typedef struct {
    size_t stem;
    size_t slices;
    uint32_t group;
} name_use;

typedef struct {
    size_t variants;
    size_t slices;
} stem_use;

static tt_str stem_of(tt_str name)
{
    while (name.len && tt_is_digit(name.ptr[name.len - 1]))
        name.len--;
    return name;
}

static bool count_stems(const tt_map *names, name_use *uses, stem_use *stem_uses)
{
    tt_map stems = {.alloc = names->alloc};
    size_t i = 0;
    for (; i < names->count; i++) {
        uses[i].stem = tt_map_add(&stems, stem_of(tt_map_key(names, i)));
        if (uses[i].stem == TT_MAP_NONE)
            break;
        stem_uses[uses[i].stem].variants++;
        stem_uses[uses[i].stem].slices += uses[i].slices;
    }
    tt_map_free(&stems);
    return i == names->count;
}

/* Android numbers each frame's slices. Where there are many such, all rare, they become "doFrame
 * *". */
static bool choose_groups(tt_map *names, name_use *uses, const stem_use *stem_uses)
{
    tt_buffer key = {.alloc = names->alloc};
    const size_t count = names->count;
    size_t group = 0;
    for (size_t i = 0; i < count && group != TT_MAP_NONE; i++) {
        const tt_str name = tt_map_key(names, i);
        const stem_use *stem = &stem_uses[uses[i].stem];
        group = i;
        if (stem_of(name).len < name.len && stem->variants >= LEAST_VARIANTS &&
            stem->slices < stem->variants * tt_catalog[TT_METRIC_SLICE_P50].least_samples) {
            key.len = 0;
            tt_buffer_add(&key, stem_of(name));
            tt_buffer_add_char(&key, '*');
            group = key.failed ? TT_MAP_NONE : tt_map_add(names, tt_buffer_str(&key));
        }
        uses[i].group = (uint32_t)group;
    }
    tt_buffer_free(&key);
    return group != TT_MAP_NONE;
}

static bool fold_numbered_names(tt_samples *samples, tt_map *names)
{
    name_use *uses = tt_alloc_zeroed(names->alloc, names->count, sizeof *uses);
    stem_use *stem_uses = tt_alloc_zeroed(names->alloc, names->count, sizeof *stem_uses);
    const tt_sorted all = tt_samples_all(samples);
    for (size_t i = 0; uses && i < all.count; i++)
        uses[tt_sorted_at(all, i)->group].slices++;
    const bool chosen = uses && stem_uses && count_stems(names, uses, stem_uses) &&
                        choose_groups(names, uses, stem_uses);
    for (size_t i = 0; chosen && i < all.count; i++)
        samples->items[i].group = uses[tt_sorted_at(all, i)->group].group;
    samples->group_count = names->count;
    tt_free(names->alloc, uses);
    tt_free(names->alloc, stem_uses);
    return chosen;
}

tt_status tt_probe_slices(tt_trace *trace, tt_sheet *sheet, tt_error *err)
{
    const tt_table *slices = NULL;
    tt_status status = tt_trace_table(trace, "slice", &slices, err);
    if (status != TT_OK || !slices->row_count)
        return status;
    tt_samples samples;
    tt_map names = {.alloc = trace->alloc};
    status = tt_samples_start(&samples, trace, slices->row_count, err);
    if (status == TT_OK &&
        !(collect_slices(slices, &samples, &names) && fold_numbered_names(&samples, &names)))
        status = tt_fail_memory(err);
    if (status == TT_OK)
        status = tt_add_samples(sheet, TT_METRIC_SLICE_COUNT, &samples, &names,
                                tt_ruler_over(tt_trace_span(trace)), err);
    tt_samples_free(&samples);
    tt_map_free(&names);
    return status;
}
