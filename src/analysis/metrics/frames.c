/* The metrics of Android's frames, by process. */
#include "analysis/metrics/probes.h"
#include "analysis/names.h"
#include "base/error.h"
#include "table/batch.h"

#include <math.h>

typedef struct {
    tt_series frames;
    tt_series missed;
} frame_counts;

typedef struct {
    const tt_probe *probe;
    tt_map names;
    tt_vector counts;   /* frame_counts, numbered as in names */
    tt_samples samples; /* of the frames that end */
} collection;

enum {
    START,
    DURATION,
    PID,
    MISSED,
    COLUMNS
};

static bool add_frame(collection *all, const tt_array *columns, size_t row)
{
    const int64_t start_ns = columns[START].ints[row];
    const int64_t pid = columns[PID].ints[row];
    if (!tt_model_is_chosen(all->probe->model, pid, TT_UNKNOWN, start_ns))
        return true;
    tt_number_text scratch;
    const size_t number =
        tt_add_name(&all->names, tt_process_key(all->probe, pid, start_ns, &scratch));
    if (number == TT_MAP_NONE ||
        !tt_vector_extend(&all->counts, all->names.alloc, sizeof(frame_counts), number + 1))
        return false;
    frame_counts *counts = (frame_counts *)all->counts.items + number;
    const size_t part = tt_part_at(all->probe->ruler, start_ns);
    tt_series_add(&counts->frames, part, 1);
    tt_series_add(&counts->missed, part, columns[MISSED].ints[row] == 1);
    if (columns[DURATION].ints[row] >= 0)
        tt_samples_add(&all->samples,
                       (tt_sample){columns[DURATION].ints[row], start_ns, (uint32_t)number});
    return true;
}

static tt_status collect(collection *all, const tt_table *frames, tt_error *err)
{
    static const tt_binding bindings[] = {{"start_ns", TT_AS_INT},
                                          {"dur_ns", TT_AS_INT},
                                          {"pid", TT_AS_INT},
                                          {"app_missed", TT_AS_INT}};
    tt_batch_reader *reader = NULL;
    tt_status status = tt_batch_reader_new(frames, bindings, COLUMNS, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));)
        for (size_t i = 0; i < batch->rows && status == TT_OK; i++)
            status = add_frame(all, batch->columns, i) ? TT_OK : tt_fail_memory(err);
    tt_batch_reader_free(reader);
    return status;
}

static void add_process(const tt_probe *probe, const char *key, const frame_counts *counts,
                        tt_sorted sorted)
{
    const tt_durations all = tt_estimate_durations(sorted, probe->ruler);
    const tt_worst worst = {all.statistics.max_ns, all.statistics.max_at_ns};
    const double frames = counts->frames.total;
    tt_probe_add(probe, TT_METRIC_FRAME_COUNT, key, tt_estimate_sum(&counts->frames));
    /* Each stall may cost a frame. */
    tt_add_duration(probe, TT_METRIC_FRAME_MISSED, key,
                    tt_estimate_ratio(&counts->missed, &counts->frames, 100), (uint64_t)frames,
                    TT_STALLS * 100 / frames, worst);
    if (sorted.count)
        tt_add_duration(
            probe, TT_METRIC_FRAME_P99, key, all.p99, sorted.count,
            TT_STALLS * fmax(probe->stall_ns, (double)(worst.ns - all.statistics.p50_ns)), worst);
}

static void add_processes(collection *all)
{
    frame_counts whole = {0};
    for (size_t i = 0; i < all->counts.count; i++) {
        const frame_counts *own = (const frame_counts *)all->counts.items + i;
        add_process(all->probe, tt_metrics_keep(all->probe->metrics, tt_map_key(&all->names, i)),
                    own, tt_samples_or_none(&all->samples, i));
        tt_series_add_series(&whole.frames, &own->frames);
        tt_series_add_series(&whole.missed, &own->missed);
    }
    if (all->counts.count)
        add_process(all->probe, "", &whole, tt_samples_all(&all->samples));
}

tt_status tt_add_frames(const tt_probe *probe, tt_error *err)
{
    /* A user's class may have this name too. */
    const tt_table *frames = NULL;
    tt_status status = tt_trace_table(probe->trace, "frame", &frames, err);
    if (status != TT_OK || frames->holds_events || !frames->row_count)
        return status == TT_ERR_NOT_FOUND ? TT_OK : status;
    collection all = {probe, .names.alloc = probe->trace->alloc};
    status = tt_samples_start(&all.samples, probe->trace, frames->row_count, err);
    if (status == TT_OK)
        status = collect(&all, frames, err);
    if (status == TT_OK)
        status = tt_samples_sort(&all.samples, err);
    if (status == TT_OK)
        add_processes(&all);
    tt_samples_free(&all.samples);
    tt_vector_free(&all.counts, all.names.alloc);
    tt_map_free(&all.names);
    return status;
}
