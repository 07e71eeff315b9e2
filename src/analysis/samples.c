#include "analysis/samples.h"

#include "base/error.h"

#include <math.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 1U << DIGIT_BITS,
};

tt_status tt_samples_start(tt_samples *samples, const tt_trace *trace, size_t capacity,
                           tt_error *err)
{
    *samples = (tt_samples){trace->alloc, tt_alloc(trace->alloc, capacity * sizeof(tt_sample))};
    return samples->items ? TT_OK : tt_fail_memory(err);
}

void tt_samples_free(tt_samples *samples)
{
    if (!samples->alloc)
        return;
    tt_free(samples->alloc, samples->items);
    tt_free(samples->alloc, samples->grouped);
    tt_free(samples->alloc, samples->group_ends);
}

tt_sorted tt_samples_all(tt_samples *samples)
{
    return (tt_sorted){samples->items, samples->count};
}

tt_sorted tt_samples_of(tt_samples *samples, size_t group)
{
    const size_t start = group ? samples->group_ends[group - 1] : 0;
    return (tt_sorted){samples->grouped + start, samples->group_ends[group] - start};
}

enum {
    BY_GROUP = 64 /* in place of a shift */
};

static size_t bin_of(const tt_sample *sample, unsigned shift)
{
    return shift == BY_GROUP ? sample->group : ((uint64_t)sample->ns >> shift) % DIGITS;
}

/* A stable counting sort from items into grouped. It leaves where each bin ends in ends. */
static void distribute(tt_samples *samples, unsigned shift, size_t *ends, size_t bins)
{
    const tt_sorted from = tt_samples_all(samples);
    memset(ends, 0, bins * sizeof *ends);
    for (size_t i = 0; i < from.count; i++)
        ends[bin_of(tt_sorted_at(from, i), shift)]++;
    for (size_t bin = 0, start = 0; bin < bins; bin++) {
        const size_t count = ends[bin];
        ends[bin] = start;
        start += count;
    }
    for (size_t i = 0; i < from.count; i++) {
        const tt_sample *sample = tt_sorted_at(from, i);
        samples->grouped[ends[bin_of(sample, shift)]++] = *sample;
    }
}

tt_status tt_samples_sort(tt_samples *samples, tt_error *err)
{
    samples->grouped = tt_alloc(samples->alloc, samples->count * sizeof(tt_sample));
    samples->group_ends = tt_alloc(samples->alloc, samples->group_count * sizeof(size_t));
    if (!samples->grouped || !samples->group_ends)
        return tt_fail_memory(err);

    uint64_t bits = 0;
    for (size_t i = 0; i < samples->count; i++)
        bits |= (uint64_t)tt_sorted_at(tt_samples_all(samples), i)->ns;
    size_t ends[DIGITS];
    for (unsigned shift = 0; shift < 64 && bits >> shift; shift += DIGIT_BITS) {
        distribute(samples, shift, ends, DIGITS);
        tt_sample *sorted = samples->grouped;
        samples->grouped = samples->items;
        samples->items = sorted;
    }
    distribute(samples, BY_GROUP, samples->group_ends, samples->group_count);
    return TT_OK;
}

tt_statistics tt_summarize(tt_sorted sorted)
{
    if (!sorted.count)
        return (tt_statistics){0};
    tt_statistics result = {
        .count = sorted.count,
        .min_ns = sorted.items[0].ns,
        .p50_ns = sorted.items[tt_percentile_rank(sorted.count, 50) - 1].ns,
        .p99_ns = sorted.items[tt_percentile_rank(sorted.count, 99) - 1].ns,
        .max_ns = sorted.items[sorted.count - 1].ns,
        .max_at_ns = INT64_MAX,
    };
    /* Counting from the median keeps the squares small enough to subtract. */
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < sorted.count; i++) {
        const tt_sample *sample = tt_sorted_at(sorted, i);
        const double offset = (double)(sample->ns - result.p50_ns);
        sum += offset;
        squares += offset * offset;
        if (sample->ns == result.max_ns && sample->at_ns < result.max_at_ns)
            result.max_at_ns = sample->at_ns;
    }
    const double count = (double)sorted.count;
    result.mean_ns = (double)result.p50_ns + sum / count;
    if (sorted.count > 1)
        result.stddev_ns = sqrt(fmax(0, squares - sum * sum / count) / (count - 1));
    return result;
}
