/* Every built-in metric, and what is known of it before any trace is read. */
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
    TT_METRIC_PREEMPTION_COUNT,
    TT_METRIC_PREEMPTION_TOTAL,
    TT_METRIC_PREEMPTION_P99,
    TT_METRIC_PREEMPTION_MAX,
    TT_METRIC_CONTENTION,
    TT_METRIC_RUN_TIME,
    TT_METRIC_SWITCHES,
    TT_METRIC_MIGRATIONS,
    TT_METRIC_TASK_UTIL,
    TT_METRIC_TASK_LOAD,
    TT_METRIC_TASK_NAMES,
    TT_METRIC_NEW_TASK,
    TT_METRIC_BUSY,
    TT_METRIC_UNKNOWN,
    TT_METRIC_FREQUENCY,
    TT_METRIC_AWAKE,
    TT_METRIC_IDLE,
    TT_METRIC_IDLE1,
    TT_METRIC_IDLE2,
    TT_METRIC_IDLE3,
    TT_METRIC_CPU_UTIL,
    TT_METRIC_CPU_LOAD,
    TT_METRIC_CAPACITY,
    TT_METRIC_CLUSTER_AWAKE,
    TT_METRIC_OVERUTILIZED,
    TT_METRIC_IRQ_TIME,
    TT_METRIC_SOFTIRQ_TIME,
    TT_METRIC_TEMPERATURE_MEAN,
    TT_METRIC_TEMPERATURE_MAX,
    TT_METRIC_SIGNAL_MEAN,
    TT_METRIC_SIGNAL_MAX,
    TT_METRIC_SLICE_COUNT,
    TT_METRIC_SLICE_TOTAL,
    TT_METRIC_SLICE_P50,
    TT_METRIC_SLICE_P99,
    TT_METRIC_SLICE_MAX,
    TT_METRIC_FRAME_COUNT,
    TT_METRIC_FRAME_MISSED,
    TT_METRIC_FRAME_P99,
    TT_METRIC_RSS,
    TT_METRIC_COUNTER_MEAN,
    TT_METRIC_COUNTER_MAX,
    TT_METRIC_EVENT_COUNT,
    TT_METRIC_KINDS,
} tt_metric_id;

typedef enum {
    TT_KEY_NONE,
    TT_KEY_CPU, /* one, or a list */
    TT_KEY_ZONE,
    TT_KEY_EVENT,
    /* Keys of the kinds from here on come and go between captures. */
    TT_KEY_TASK,
    TT_KEY_PROCESS,
    TT_KEY_SLICE,
    TT_KEY_CLUSTER,
    TT_KEY_SIGNAL,
    TT_KEY_COUNTER,
    TT_KEY_OWN, /* of a metric that a user defined */
} tt_key_kind;

typedef enum {
    TT_FORM_LEVEL,   /* a mean, share or statistic, whatever the length of the capture */
    TT_FORM_SUM,     /* grows with that length, and is 0 for a key that is absent */
    TT_FORM_OWN_SUM, /* a user's count() or sum(): 0 if absent, but never scaled */
} tt_metric_form;

/* Where a metric stands between cause and effect, for choosing the failures to show first. */
typedef enum {
    TT_RANK_CAUSE,   /* work done, or the state of the hardware */
    TT_RANK_WAIT,    /* time that a task spent waiting for a CPU */
    TT_RANK_SYMPTOM, /* such as slow slices, or more switches */
    TT_RANK_TOTAL,   /* moves whenever anything does */
} tt_metric_rank;

typedef struct {
    const char *name;
    tt_unit unit;
    tt_direction direction;
    tt_key_kind key;
    tt_metric_form form;
    tt_metric_rank rank;
    const char *enable;      /* the events that it comes from */
    double least_change;     /* a smaller one is never a regression */
    unsigned least_samples;  /* with fewer, it is not judged */
    tt_metric_id counted_by; /* where a trace tells its number of samples, if it needs any */
} tt_metric_spec;

extern const tt_metric_spec tt_catalog[TT_METRIC_KINDS];

/* TT_ERR_NOT_FOUND with the nearest names. */
tt_status tt_find_metric(tt_str name, const tt_metric_spec **spec, tt_error *err);

static inline bool tt_metric_is(const tt_metric_spec *spec, tt_metric_id id)
{
    return spec == &tt_catalog[id];
}

/* The catalog's order, then users' metrics by name. Each trace has its own copy of those specs. */
int tt_compare_specs(const tt_metric_spec *a, const tt_metric_spec *b);

static inline bool tt_key_is_transient(tt_key_kind kind)
{
    return kind >= TT_KEY_TASK;
}

/* "task", "CPU" and so on. */
const char *tt_key_noun(tt_key_kind kind);

/* 1 if a change of this sign would have to be up to be worse, -1 if down. */
static inline double tt_worse_sign(const tt_metric_spec *spec, double change)
{
    const bool down = spec->direction == TT_LOWER_IS_WORSE ||
                      (spec->direction == TT_EITHER_IS_WORSE && change < 0);
    return down ? -1 : 1;
}

#endif
