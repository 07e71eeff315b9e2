/* A set of metrics from the inside. */
#ifndef TT_ANALYSIS_METRICS_METRICS_H
#define TT_ANALYSIS_METRICS_METRICS_H

#include "analysis/metrics/catalog.h"
#include "analysis/metrics/noise.h"

enum {
    TT_NO_MOMENT = -1,
    TT_DEFAULT_TOLERANCE = 10, /* percent */
};

typedef struct {
    tt_metric_id id;
    const char *key;
    const char *alias; /* an event's unique word, or NULL */
    double value;
    double noise;     /* by how much chance may make another capture worse; infinite if unknown */
    double tolerance; /* in the metric's unit; 0 for the default, infinite if it is not judged */
    int64_t worst_at_ns;
} tt_reading;

struct tt_metrics {
    tt_trace *holder;   /* has no events: it owns the keys and the table */
    tt_vector readings; /* tt_reading, by id and then key */
    const char *lacking;
};

/* Readings as one thread takes them. A failure sticks, so check it once, at the end. */
typedef struct {
    const tt_allocator *alloc;
    tt_arena keys;
    tt_vector readings;
    bool failed;
} tt_sheet;

tt_status tt_metrics_new(const tt_options *options, tt_metrics **metrics, tt_error *err);

tt_sheet tt_new_sheet(tt_metrics *metrics);

/* Passes over a value that is NaN, which gives NULL as a failure does. */
tt_reading *tt_sheet_add(tt_sheet *sheet, tt_metric_id id, tt_str key, tt_estimate estimate);

/* Either may be NULL. */
void tt_sheet_set_alias(tt_sheet *sheet, tt_reading *reading, const char *alias);

void tt_sheet_free(tt_sheet *sheet);

tt_status tt_metrics_take_sheet(tt_metrics *metrics, const tt_sheet *sheet, tt_error *err);

/*
 * Once all readings are in: sorts them, works out the tolerances and sets *out. If status tells of
 * an earlier failure, or this fails, metrics is freed instead.
 */
tt_status tt_metrics_finish(tt_metrics *metrics, tt_status status, tt_metrics **out, tt_error *err);

/* Or NULL. An event is found by its unique word too. */
const tt_reading *tt_metrics_reading(const tt_metrics *metrics, tt_metric_id id, const char *key);

/* Says why there is no such reading: TT_ERR_NOT_FOUND with near keys or the events to enable. */
tt_status tt_fail_no_reading(const tt_metrics *metrics, tt_metric_id id, const char *key,
                             tt_error *err);

/* Whether a metric has any reading, whatever the key. */
bool tt_metrics_has(const tt_metrics *metrics, tt_metric_id id);

tt_metric tt_metric_of(const tt_reading *reading);

/* tolerance.c; the readings are sorted. */
void tt_set_tolerances(tt_metrics *metrics);

#endif
