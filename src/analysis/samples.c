#include "analysis/samples.h"

#include "base/error.h"
#include "table/log.h"

#include <math.h>

enum {
    BUDGET_SHARE = 8, /* of the trace's, for one set of samples in memory */
};

static tt_status start_list(tt_samples *samples, tt_sample_list *list, size_t capacity,
                            tt_error *err)
{
    *list = (tt_sample_list){&samples->trace->spill,
                             .open_capacity = samples->fits ? capacity : TT_SAMPLES_PER_BLOCK};
    tt_spill_init_store(list->spill, &list->store);
    list->open = tt_store_take(&list->store, list->open_capacity * sizeof *list->open);
    return list->open ? TT_OK : tt_fail_memory(err);
}

static void free_list(tt_sample_list *list)
{
    if (!list->spill)
        return;
    tt_vector_free(&list->blocks, list->spill->alloc);
    tt_store_free(&list->store);
    *list = (tt_sample_list){0};
}

/* After a failure the open block is written over, and `failure` says so. */
static void append(tt_sample_list *list, tt_sample sample)
{
    if (list->open_count == list->open_capacity) {
        const tt_str bytes = {(const char *)list->open, list->open_count * sizeof sample};
        const size_t count = list->sealed / TT_SAMPLES_PER_BLOCK;
        if (!tt_vector_extend(&list->blocks, list->spill->alloc, sizeof(tt_sealed), count + 1))
            tt_fail_memory(&list->failure);
        else if (tt_spill_keep(list->spill, &list->store, bytes,
                               (tt_sealed *)list->blocks.items + count, &list->failure) == TT_OK)
            list->sealed += list->open_count;
        list->open_count = 0;
    }
    list->open[list->open_count++] = sample;
}

static tt_status status_of(const tt_sample_list *list, tt_error *err)
{
    return list->failure.status == TT_OK ? TT_OK : tt_fail_as(err, &list->failure);
}

static tt_sorted whole(const tt_sample_list *list)
{
    return (tt_sorted){list, 0, list->sealed + list->open_count};
}

tt_status tt_samples_start(tt_samples *samples, const tt_trace *trace, size_t capacity,
                           tt_error *err)
{
    const size_t room = trace->options.memory_budget / BUDGET_SHARE /
                        (sizeof(tt_sample) + tt_sorting_room(1, sizeof(tt_sample)));
    *samples = (tt_samples){trace->root, .fits = capacity <= room && capacity <= UINT32_MAX};
    return start_list(samples, &samples->lists[0], capacity, err);
}

void tt_samples_free(tt_samples *samples)
{
    if (!samples->trace)
        return;
    free_list(&samples->lists[0]);
    free_list(&samples->lists[1]);
    tt_free(samples->trace->alloc, samples->group_ends);
}

void tt_samples_add(tt_samples *samples, tt_sample sample)
{
    append(&samples->lists[0], sample);
    samples->count++;
    if (sample.group >= samples->group_count)
        samples->group_count = (size_t)sample.group + 1;
}

tt_sorted tt_samples_all(tt_samples *samples)
{
    return whole(&samples->lists[samples->all]);
}

tt_sorted tt_samples_of(tt_samples *samples, size_t group)
{
    const size_t first = group ? samples->group_ends[group - 1] : 0;
    return (tt_sorted){&samples->lists[!samples->all], first, samples->group_ends[group] - first};
}

/* Sorts them by length into the second list, and from there by group back into the first. */
static tt_status sort_in_memory(tt_samples *samples, tt_error *err)
{
    const size_t count = samples->count;
    const size_t room = tt_sorting_room(count, sizeof(tt_sample)) / sizeof(tt_sample) + 1;
    const tt_status status = start_list(samples, &samples->lists[1], room, err);
    if (status != TT_OK)
        return status;
    tt_sample *by_group = samples->lists[0].open;
    const tt_sample *all = samples->lists[1].open;
    tt_sort_items((const char *)by_group, count, sizeof *all, (char *)samples->lists[1].open);
    samples->lists[1].open_count = count;
    samples->all = 1;

    size_t *ends = samples->group_ends;
    for (size_t i = 0; i < count; i++)
        ends[all[i].group]++;
    for (size_t group = 0, start = 0; group < samples->group_count; group++) {
        const size_t size = ends[group];
        ends[group] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        by_group[ends[all[i].group]++] = all[i];
    return TT_OK;
}

typedef struct {
    int64_t key;
    tt_sample sample;
} keyed_sample;

/* Replaces a list with the first one's samples, in order of length or of group. */
static tt_status sort_through_log(tt_samples *samples, tt_sample_list *to, bool by_group,
                                  tt_error *err)
{
    const tt_sorted from = whole(&samples->lists[0]);
    tt_log log = tt_log_of(samples->trace, sizeof(keyed_sample));
    tt_status status = TT_OK;
    for (size_t i = 0; i < from.count && status == TT_OK; i++) {
        const tt_sample *sample = tt_sorted_at(from, i);
        keyed_sample *item = tt_log_add(&log, by_group ? (int64_t)sample->group : sample->ns);
        if (item)
            item->sample = *sample;
        else
            status = tt_log_failure(&log, err);
    }
    free_list(to);
    if (status == TT_OK)
        status = start_list(samples, to, 0, err);
    tt_merger merger = tt_log_read(&log);
    for (size_t count = 1; count <= from.count && status == TT_OK; count++) {
        const keyed_sample *item = tt_merger_next(&merger);
        if (!item) {
            status = tt_log_failure(&log, err);
            break;
        }
        append(to, item->sample);
        if (by_group)
            samples->group_ends[item->sample.group] = count;
    }
    tt_merger_free(&merger);
    tt_log_free(&log);
    return status == TT_OK ? status_of(to, err) : status;
}

tt_status tt_samples_sort(tt_samples *samples, tt_error *err)
{
    size_t *ends = samples->group_ends =
        tt_alloc_zeroed(samples->trace->alloc, samples->group_count, sizeof *ends);
    tt_status status = ends ? status_of(&samples->lists[0], err) : tt_fail_memory(err);
    if (status != TT_OK || samples->fits)
        return status == TT_OK ? sort_in_memory(samples, err) : status;
    status = sort_through_log(samples, &samples->lists[0], false, err);
    if (status == TT_OK)
        status = sort_through_log(samples, &samples->lists[1], true, err);
    for (size_t group = 1; group < samples->group_count; group++)
        if (!ends[group]) /* it is empty */
            ends[group] = ends[group - 1];
    return status;
}

tt_statistics tt_order_statistics(tt_sorted sorted)
{
    if (!sorted.count)
        return (tt_statistics){0};
    tt_statistics result = {
        .count = sorted.count,
        .min_ns = tt_sorted_at(sorted, 0)->ns,
        .p50_ns = tt_sorted_at(sorted, tt_percentile_rank(sorted.count, 50) - 1)->ns,
        .p99_ns = tt_sorted_at(sorted, tt_percentile_rank(sorted.count, 99) - 1)->ns,
        .max_ns = tt_sorted_at(sorted, sorted.count - 1)->ns,
        .max_at_ns = INT64_MAX,
    };
    for (size_t i = sorted.count; i-- > 0 && tt_sorted_at(sorted, i)->ns == result.max_ns;)
        if (tt_sorted_at(sorted, i)->at_ns < result.max_at_ns)
            result.max_at_ns = tt_sorted_at(sorted, i)->at_ns;
    return result;
}

tt_statistics tt_summarize(tt_sorted sorted)
{
    tt_statistics result = tt_order_statistics(sorted);
    if (!sorted.count)
        return result;
    /* Counting from the median keeps the squares small enough to subtract. */
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < sorted.count; i++) {
        const double offset = (double)(tt_sorted_at(sorted, i)->ns - result.p50_ns);
        sum += offset;
        squares += offset * offset;
    }
    const double count = (double)sorted.count;
    result.mean_ns = (double)result.p50_ns + sum / count;
    if (sorted.count > 1)
        result.stddev_ns = sqrt(fmax(0, squares - sum * sum / count) / (count - 1));
    return result;
}
