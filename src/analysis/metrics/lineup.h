/* Going through the metrics of several runs side by side, one metric and key at a time. */
#ifndef TT_ANALYSIS_METRICS_LINEUP_H
#define TT_ANALYSIS_METRICS_LINEUP_H

#include "analysis/metrics/metrics.h"

typedef struct {
    const tt_metrics *metrics;
    /* A sum whose key the run lacks is 0. Anything else that it lacks is NaN. */
    const tt_reading *reading;
    bool present;
    size_t next; /* in the vector that is being read */
    tt_reading_room room;
} tt_lineup_run;

typedef struct {
    const tt_allocator *alloc;
    tt_lineup_run *runs;
    size_t count;
    size_t vector;           /* of tt_metrics.readings */
    const tt_reading *first; /* of the first run that has this metric and key */
} tt_lineup;

/* TT_ERR_ARGUMENT if there is no run, or one is NULL. Either way, end with tt_lineup_free(). */
tt_status tt_lineup_start(tt_lineup *lineup, const tt_metrics *const *runs, size_t count,
                          tt_error *err);
void tt_lineup_free(tt_lineup *lineup);

/* Goes on from the first key of a metric. */
void tt_lineup_seek(tt_lineup *lineup, tt_metric_id id);

/* False after the last. */
bool tt_lineup_next(tt_lineup *lineup);

/* The mean over all runs of a metric's value for the whole trace. */
double tt_lineup_whole(const tt_lineup *lineup, tt_metric_id id);

/* Whether a change in this metric and key can be a regression at all. */
bool tt_lineup_has_direction(const tt_lineup *lineup);

/* The smallest change that matters, however steady the runs. */
double tt_lineup_least_change(const tt_lineup *lineup);

#endif
