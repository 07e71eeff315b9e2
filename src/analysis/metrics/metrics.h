/* A set of metrics from the inside. */
#ifndef TT_ANALYSIS_METRICS_METRICS_H
#define TT_ANALYSIS_METRICS_METRICS_H

#include "analysis/metrics/catalog.h"
#include "analysis/metrics/series.h"

enum {
    TT_NO_MOMENT = -1,
    TT_DEFAULT_TOLERANCE = 10, /* percent */
    TT_STALLS = 4, /* how many, each as long as the longest seen, chance may add to a run */
};

/* A summed time that is less than this much of the trace's length is of no account. */
#define TT_LEAST_SHARE_OF_LENGTH 0.002

/* One metric's value for one key. */
typedef struct {
    const tt_metric_spec *spec;
    const char *key;
    double value;
    const float *parts; /* as in tt_estimate; NULL if each equals the value */
    double stall;       /* how much chance stalls may add; infinite with too few samples */
    double tolerance;   /* of a baseline, in the unit: 0 for the default, infinite for "any" */
    int64_t worst_at_ns;
    union {
        const char *in_the_way; /* of a task's waits: who held the CPU in the worst, or NULL */
        const char *word;       /* of an event: its unique word, or NULL */
        bool is_cluster;        /* of CPUs */
    };
} tt_reading;

/* Why a trace is not fit to be judged. */
typedef struct {
    const char *why; /* NULL if it is fit */
    bool is_loss;    /* so allow_lost overlooks it */
} tt_trouble;

struct tt_metrics {
    tt_trace *holder; /* has no events: it owns the keys and the tables */
    const char *name;
    const char *lacking;
    tt_trouble trouble;
    const char *undecoded; /* why an event that counts 0 may have happened, or NULL */
    const char *own_doubt; /* why a user's SQL may have missed events, or NULL */
    uint32_t cpus;
    bool may_have_more_cpus; /* no header tells their number, so the last may have slept unseen */
    bool is_baseline;        /* the readings have their tolerances */
    bool failed;             /* an allocation did, while readings were added */
    /* tt_reading by key, for each built-in metric; the last has users' metrics, by name first. */
    tt_vector readings[TT_METRIC_KINDS + 1];
    /* tt_reading: how many markers start with each word, as in "rtapp_stats: slack=5". */
    tt_vector marker_words;
};

tt_status tt_metrics_new(const tt_options *options, tt_metrics **metrics, tt_error *err);

/* A copy that lives as long as the metrics. Out of memory, it is "" and sets metrics->failed. */
const char *tt_metrics_keep(tt_metrics *metrics, tt_str text);

/* The same for a user's metric, but NULL when out of memory. */
const tt_metric_spec *tt_metrics_keep_spec(tt_metrics *metrics, const tt_metric_spec *spec);

/*
 * The spec and the key must live as long as the metrics. Gives NULL for a value that is NaN, which
 * is passed over, and on setting metrics->failed. The result lasts until the next call.
 */
tt_reading *tt_metrics_add(tt_metrics *metrics, const tt_metric_spec *spec, const char *key,
                           tt_estimate estimate);

/* Must come between adding a metric's readings and looking any up. */
void tt_metrics_sort(tt_metrics *metrics, const tt_metric_spec *spec);

/* Sorts all, and sets *out. If status is an earlier failure, or this fails, frees metrics instead.
 */
tt_status tt_metrics_finish(tt_metrics *metrics, tt_status status, tt_metrics **out, tt_error *err);

static inline const tt_vector *tt_readings_with(const tt_metrics *metrics,
                                                const tt_metric_spec *spec)
{
    return &metrics->readings[spec->key == TT_KEY_OWN ? TT_METRIC_KINDS : spec - tt_catalog];
}

int tt_compare_readings(const void *left, const void *right);

/* The readings of one metric, of which the whole trace's is the first. */
const tt_reading *tt_metrics_all_of(const tt_metrics *metrics, const tt_metric_spec *spec,
                                    size_t *count);

bool tt_metrics_has(const tt_metrics *metrics, const tt_metric_spec *spec);

/* A stored reading, or NULL. */
const tt_reading *tt_metrics_reading(const tt_metrics *metrics, const tt_metric_spec *spec,
                                     const char *key);

/* The whole trace's value, or NaN. */
double tt_metrics_whole(const tt_metrics *metrics, tt_metric_id id);

/* The trace or its window has no events. */
static inline bool tt_metrics_are_empty(const tt_metrics *metrics)
{
    return tt_metrics_whole(metrics, TT_METRIC_EVENT_COUNT) == 0 &&
           !metrics->readings[TT_METRIC_SLICE_COUNT].count &&
           !metrics->readings[TT_METRIC_FRAME_COUNT].count &&
           !metrics->readings[TT_METRIC_COUNTER_MAX].count &&
           !metrics->readings[TT_METRIC_RSS].count;
}

/* Room for a reading that is worked out on demand. */
typedef struct {
    tt_reading reading;
    tt_estimate estimate;
} tt_reading_room;

/* Also finds any list of CPUs, an event by its unique word, and an event inside markers. */
const tt_reading *tt_metrics_look_up(const tt_metrics *metrics, const tt_metric_spec *spec,
                                     const char *key, tt_reading_room *room);

/* Says why there is no such reading: TT_ERR_NOT_FOUND with near keys or the events to enable. */
tt_status tt_fail_no_reading(const tt_metrics *metrics, const tt_metric_spec *spec, const char *key,
                             tt_error *err);

/* Writes a list of CPUs as keys have it: "5,3,4" becomes "3-5". False if text is no list. */
bool tt_add_cpu_key(tt_buffer *key, tt_str text);

static inline double tt_reading_part(const tt_reading *reading, size_t part)
{
    return reading->parts ? reading->parts[part] : reading->value;
}

/* Null for "". */
static inline tt_value tt_text_cell(const char *text)
{
    return text[0] ? tt_text(tt_str_of(text)) : tt_null();
}

tt_metric tt_metric_of(const tt_reading *reading);

#endif
