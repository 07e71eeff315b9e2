/* The parts of measuring a trace, which run side by side. Each writes on a sheet of its own. */
#ifndef TT_ANALYSIS_METRICS_PROBES_H
#define TT_ANALYSIS_METRICS_PROBES_H

#include "analysis/metrics/metrics.h"

/* What the listeners of one replay gather. */
typedef struct {
    const tt_allocator *alloc;
    int64_t before_window_ns;
    tt_interval span;
    tt_ruler ruler;
    tt_replay *replay;
    bool has_runs; /* the trace has the events for these, though the window may not */
    bool has_waits;
    bool has_irqs;
    bool has_softirqs;
    tt_samples waits;
    tt_vector tasks; /* by the number of the name */
    tt_vector zones; /* likewise */
    tt_vector cpus;
    tt_vector events;
} tt_schedule_probe;

/* Does all its looking up in the trace. Whether or not it succeeds, free the probe. */
tt_status tt_schedule_probe_start(tt_schedule_probe *probe, tt_trace *trace, tt_error *err);
tt_status tt_schedule_probe_run(tt_schedule_probe *probe, tt_sheet *sheet, tt_error *err);
void tt_schedule_probe_free(tt_schedule_probe *probe);

/* events.c, for the above. tt_list_events() gives false when out of memory. */
bool tt_list_events(tt_schedule_probe *probe, const tt_trace *trace);
tt_status tt_play_and_count(tt_schedule_probe *probe, tt_error *err);
void tt_add_events(const tt_schedule_probe *probe, tt_sheet *sheet);

/* Builds the table `slice`, so meanwhile no other thread may look tables up. */
tt_status tt_probe_slices(tt_trace *trace, tt_sheet *sheet, tt_error *err);

/*
 * Sorts the samples, and adds five metrics for the whole trace and for each name: count, then the
 * four that follow it in the catalog.
 */
tt_status tt_add_samples(tt_sheet *sheet, tt_metric_id count, tt_samples *samples,
                         const tt_map *names, tt_ruler ruler, tt_error *err);

#endif
