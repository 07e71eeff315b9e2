/* Every metric there is, and what is known of it before any trace is read. */
#ifndef TT_ANALYSIS_METRICS_CATALOG_H
#define TT_ANALYSIS_METRICS_CATALOG_H

#include "base/str.h"

#include <tracetab/metrics.h>

/* In the order that they are printed. */
typedef enum {
    TT_METRIC_DURATION,
    TT_METRIC_LATENCY_COUNT,
    TT_METRIC_LATENCY_MEAN,
    TT_METRIC_LATENCY_P50,
    TT_METRIC_LATENCY_P99,
    TT_METRIC_LATENCY_MAX,
    TT_METRIC_RUN_TIME,
    TT_METRIC_SWITCHES,
    TT_METRIC_MIGRATIONS,
    TT_METRIC_BUSY,
    TT_METRIC_FREQUENCY,
    TT_METRIC_IDLE,
    TT_METRIC_IDLE1,
    TT_METRIC_IDLE2,
    TT_METRIC_IDLE3,
    TT_METRIC_IRQ_TIME,
    TT_METRIC_SOFTIRQ_TIME,
    TT_METRIC_TEMPERATURE_MEAN,
    TT_METRIC_TEMPERATURE_MAX,
    TT_METRIC_SLICE_COUNT,
    TT_METRIC_SLICE_TOTAL,
    TT_METRIC_SLICE_P50,
    TT_METRIC_SLICE_P99,
    TT_METRIC_SLICE_MAX,
    TT_METRIC_EVENT_COUNT,
    TT_METRIC_KINDS,
} tt_metric_id;

typedef enum {
    TT_KEY_NONE,
    TT_KEY_TASK,
    TT_KEY_CPU,
    TT_KEY_ZONE,
    TT_KEY_SLICE,
    TT_KEY_EVENT,
} tt_key_kind;

typedef enum {
    TT_FORM_SUM,       /* grows with the length of the capture */
    TT_FORM_LEVEL,     /* a mean, share or temperature, which does not */
    TT_FORM_STATISTIC, /* of durations, so it needs enough of them */
    TT_FORM_LONGEST,   /* the longest of them */
} tt_metric_form;

typedef struct {
    const char *name;
    tt_unit unit;
    tt_direction direction;
    tt_key_kind key;
    tt_metric_form form;
    const char *enable;      /* the events that it comes from */
    double least_change;     /* a smaller one is never a regression */
    unsigned least_samples;  /* with fewer, it is not judged */
    tt_metric_id counted_by; /* where a trace tells its number of samples, if it needs any */
} tt_metric_spec;

extern const tt_metric_spec tt_catalog[TT_METRIC_KINDS];

/* TT_ERR_NOT_FOUND with the nearest names. */
tt_status tt_find_metric(tt_str name, tt_metric_id *id, tt_error *err);

/* Tasks and slices come and go between captures, unlike CPUs and zones. */
static inline bool tt_key_is_transient(tt_key_kind kind)
{
    return kind == TT_KEY_TASK || kind == TT_KEY_SLICE;
}

/* "task", "CPU" and so on. */
const char *tt_key_noun(tt_key_kind kind);

/* 1 if higher is worse, -1 if lower is. */
static inline double tt_worse_sign(const tt_metric_spec *spec)
{
    return spec->direction == TT_LOWER_IS_WORSE ? -1 : 1;
}

#endif
