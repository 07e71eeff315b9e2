/* Durations in groups, sorted so that any percentile can be read off. */
#ifndef TT_ANALYSIS_SAMPLES_H
#define TT_ANALYSIS_SAMPLES_H

#include "table/trace.h"

#include <tracetab/latency.h>

typedef struct {
    int64_t ns; /* not negative */
    int64_t at_ns;
    uint32_t group;
} tt_sample;

/* Shortest first, and among equals as they were added. */
typedef struct {
    const tt_sample *items;
    size_t count;
} tt_sorted;

typedef struct {
    const tt_allocator *alloc;
    tt_sample *items;
    tt_sample *grouped;
    size_t count;
    size_t *group_ends;
    size_t group_count;
} tt_samples;

/* Whether or not this succeeds, end with tt_samples_free(), which also takes zeroed samples. */
tt_status tt_samples_start(tt_samples *samples, const tt_trace *trace, size_t capacity,
                           tt_error *err);
void tt_samples_free(tt_samples *samples);

static inline void tt_samples_add(tt_samples *samples, tt_sample sample)
{
    samples->items[samples->count++] = sample;
    if (sample.group >= samples->group_count)
        samples->group_count = (size_t)sample.group + 1;
}

/* Call once, after the last is added and before the two below. */
tt_status tt_samples_sort(tt_samples *samples, tt_error *err);

tt_sorted tt_samples_all(tt_samples *samples);

/* group is below samples->group_count. It may be empty. */
tt_sorted tt_samples_of(tt_samples *samples, size_t group);

static inline const tt_sample *tt_sorted_at(tt_sorted sorted, size_t index)
{
    return &sorted.items[index];
}

/* The nearest rank, from 1, of a percentile of count samples. */
static inline size_t tt_percentile_rank(size_t count, unsigned percent)
{
    return (count * percent + 99) / 100;
}

tt_statistics tt_summarize(tt_sorted sorted);

#endif
