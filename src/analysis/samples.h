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

enum {
    TT_SAMPLES_PER_BLOCK = 2048
};

/* Samples in full blocks, which spill past the memory budget, and then the rest in `open`. */
typedef struct {
    tt_spill *spill;
    tt_store store;
    tt_vector blocks; /* tt_sealed */
    size_t sealed;    /* how many samples they hold */
    tt_sample *open;
    size_t open_count;
    size_t open_capacity;
    tt_error failure;
} tt_sample_list;

/* Part of a list. Once sorted it is shortest first, and among equals as they were added. */
typedef struct {
    const tt_sample_list *list;
    size_t first;
    size_t count;
} tt_sorted;

typedef struct {
    tt_trace *trace;
    bool fits;               /* in memory, so that its lists have no blocks */
    tt_sample_list lists[2]; /* one with all in order, and the other by group */
    size_t all;              /* which is which */
    size_t count;
    size_t *group_ends;
    size_t group_count;
} tt_samples;

/* Whether or not this succeeds, end with tt_samples_free(), which also takes zeroed samples. */
tt_status tt_samples_start(tt_samples *samples, const tt_trace *trace, size_t capacity,
                           tt_error *err);
void tt_samples_free(tt_samples *samples);

/* A failure shows in tt_samples_sort(). */
void tt_samples_add(tt_samples *samples, tt_sample sample);

/* Call once, after the last is added and before tt_samples_of(). */
tt_status tt_samples_sort(tt_samples *samples, tt_error *err);

tt_sorted tt_samples_all(tt_samples *samples);

/* group is below samples->group_count. It may be empty. */
tt_sorted tt_samples_of(tt_samples *samples, size_t group);

static inline const tt_sample *tt_sorted_at(tt_sorted sorted, size_t index)
{
    const tt_sample_list *list = sorted.list;
    const size_t at = sorted.first + index;
    if (at >= list->sealed)
        return &list->open[at - list->sealed];
    const tt_sealed *block = (const tt_sealed *)list->blocks.items + at / TT_SAMPLES_PER_BLOCK;
    return (const tt_sample *)tt_spill_open(list->spill, block) + at % TT_SAMPLES_PER_BLOCK;
}

/* The nearest rank, from 1, of a percentile of count samples. */
static inline size_t tt_percentile_rank(size_t count, unsigned percent)
{
    return (count * percent + 99) / 100;
}

tt_statistics tt_summarize(tt_sorted sorted);

/* The same without the mean and deviation, which take a pass over all the samples. */
tt_statistics tt_order_statistics(tt_sorted sorted);

#endif
