/* The parts of measuring a trace. Each adds the readings of one family of metrics. */
#ifndef TT_ANALYSIS_METRICS_PROBES_H
#define TT_ANALYSIS_METRICS_PROBES_H

#include "analysis/metrics/metrics.h"
#include "analysis/model/play.h"
#include "analysis/samples.h"

typedef struct {
    tt_trace *trace;
    const tt_model *model;
    tt_metrics *metrics;
    tt_interval span;
    tt_ruler ruler;
    double stall_ns; /* by how much the longest wait for a CPU passes the usual one */
} tt_probe;

static inline tt_reading *tt_probe_add(const tt_probe *probe, tt_metric_id id, const char *key,
                                       tt_estimate estimate)
{
    return tt_metrics_add(probe->metrics, &tt_catalog[id], key, estimate);
}

/* durations.c: the metrics of a set of waits, slices or frames. */

typedef struct {
    tt_statistics statistics;
    tt_estimate count;
    tt_estimate total;
    tt_estimate mean;
    tt_estimate p50;
    tt_estimate p99;
} tt_durations;

/* With no samples, all are 0. */
tt_durations tt_estimate_durations(tt_sorted sorted, tt_ruler ruler);

/* The samples of a group, which may be past the last. */
tt_sorted tt_samples_or_none(tt_samples *samples, size_t group);

/* One wait, run or slice that stands out. */
typedef struct {
    int64_t ns;
    int64_t at_ns;
    const tt_thread *blocker;
} tt_worst;

static inline void tt_note_worst(tt_worst *worst, tt_worst other)
{
    if (other.ns > worst->ns || (other.ns == worst->ns && other.at_ns < worst->at_ns))
        *worst = other;
}

/*
 * Adds a reading with its worst case. A chance stall of stall_ns is shared by the samples that
 * decide the metric: all of them for a mean, a hundredth for a p99, one for a sum or a maximum.
 */
void tt_add_duration(const tt_probe *probe, tt_metric_id id, const char *key, tt_estimate estimate,
                     uint64_t samples, double stall_ns, tt_worst worst);

/* levels.c: values that hold until the next, by key. Start from {.keys.alloc = alloc}. */

typedef struct {
    tt_map keys;
    tt_vector sums;
} tt_levels;

/* TT_MAP_NONE when out of memory. */
size_t tt_levels_slot(tt_levels *levels, tt_str key);

void tt_levels_add(tt_levels *levels, size_t slot, tt_ruler ruler, tt_interval time, double value);

/* Which metrics a set of levels gives. TT_METRIC_DURATION stands for none. */
typedef struct {
    tt_metric_id mean;
    tt_metric_id max;
    double scale;
    bool has_whole; /* over all keys */
} tt_level_metrics;

void tt_add_levels(const tt_probe *probe, const tt_levels *levels, tt_level_metrics wanted);
void tt_levels_free(tt_levels *levels);

/* The listeners of the plays. Start from zeroes; each add is followed by free. */

/* Runs may come from another thread than waits. Both arrays are by the number of the name. */
typedef struct {
    tt_store store; /* it counts toward the memory budget */
    struct tt_task_runs *runs;
    struct tt_task_waits *task_waits;
    tt_samples waits;
    tt_samples preemptions;
} tt_task_sums;

tt_status tt_tasks_start(tt_task_sums *sums, const tt_probe *probe, tt_error *err);
void tt_tasks_on_run(tt_task_sums *sums, const tt_probe *probe, const tt_run *run);
void tt_tasks_on_wait(tt_task_sums *sums, const tt_wait *wait);
void tt_tasks_on_state(tt_task_sums *sums, const tt_probe *probe, const tt_state *state);
tt_status tt_tasks_sort(tt_task_sums *sums, tt_error *err); /* after the play */
void tt_add_tasks(tt_task_sums *sums, tt_probe *probe);
void tt_tasks_free(tt_task_sums *sums);

typedef struct {
    tt_vector cpus;
    tt_vector slots; /* in levels, plus 1, by the number of the signal */
    tt_levels levels[TT_SIGNAL_USER + 1];
    tt_series overutilized;
} tt_cpu_sums;

tt_status tt_cpus_start(tt_cpu_sums *sums, const tt_probe *probe, tt_error *err);
void tt_cpus_on_run(tt_cpu_sums *sums, const tt_probe *probe, const tt_run *run);
void tt_cpus_on_interrupt(tt_cpu_sums *sums, const tt_probe *probe, const tt_interrupt_time *irq);
tt_status tt_cpus_on_level(tt_cpu_sums *sums, const tt_probe *probe, const tt_level *level,
                           tt_error *err);
void tt_add_cpus(const tt_cpu_sums *sums, const tt_probe *probe);
void tt_cpus_free(tt_cpu_sums *sums, const tt_allocator *alloc);

/* slices.c. Collecting adds no reading, so it may run beside the plays. */

typedef struct {
    const tt_probe *probe;
    tt_vector owners; /* only if one process is wanted */
    tt_map names;
    tt_vector groups; /* numbered as in names */
    tt_samples samples;
    tt_samples pooled;   /* those of them that have a pool */
    tt_vector estimates; /* tt_durations: of all slices, then of the groups that show */
} tt_slice_sums;

/* Whether or not this succeeds, end with tt_slices_free(), which also takes zeroed sums. */
tt_status tt_collect_slices(tt_slice_sums *all, const tt_probe *probe, tt_error *err);
void tt_add_slices(tt_slice_sums *all);
void tt_slices_free(tt_slice_sums *all);

/* These read tables. */
tt_status tt_add_events(const tt_probe *probe, tt_error *err);
tt_status tt_add_frames(const tt_probe *probe, tt_error *err);
tt_status tt_add_counters(const tt_probe *probe, tt_error *err);

/* tracks.c: whom a row of the table `track` belongs to. */

typedef struct {
    tt_str name;
    int64_t pid; /* or TT_UNKNOWN */
    int64_t tid;
} tt_track_facts;

/* Fills a vector of tt_track_facts, by the track's id. */
tt_status tt_read_track_facts(const tt_probe *probe, tt_vector *owners, tt_error *err);

/* A process's key: its name, its main thread's, or else its pid. */
tt_str tt_process_key(const tt_probe *probe, int64_t pid, int64_t ts_ns, tt_number_text *scratch);

#endif
