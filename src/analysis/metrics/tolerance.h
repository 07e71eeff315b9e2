/* From runs to a baseline: each metric's mean, and the change that it tolerates. */
#ifndef TT_ANALYSIS_METRICS_TOLERANCE_H
#define TT_ANALYSIS_METRICS_TOLERANCE_H

#include "analysis/metrics/lineup.h"

/* The row's spec and key are a run's. */
typedef tt_status (*tt_baseline_row_callback)(void *user, const tt_reading *row, tt_error *err);

tt_status tt_each_baseline_row(const tt_metrics *const *runs, size_t count,
                               tt_baseline_row_callback callback, void *user, tt_error *err);

#endif
