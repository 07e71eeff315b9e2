#include "analysis/metrics/catalog.h"

#include "analysis/model/events.h"
#include "base/error.h"
#include "base/suggest.h"

enum {
    TWO_US = 2000, /* kernel text has whole microseconds */
    FIVE_MS = 5000000,
    TIME_SLICE = 10000000, /* a tick at HZ=100, for which any task may happen to wait */
    FEW_EVENTS = 20,
    FEW_POINTS = 2, /* of a percentage, or degrees */
    FEW_OF_1024 = 20,
    FEW_BYTES = 4 << 20,
    FEW_SAMPLES = 20,
    FEW_FOR_P99 = 200, /* with fewer, two outliers would decide it */
};

#define HALF_A_POINT 0.5

static const char any[] = "any event";
static const char task_load[] = "sched_pelt_se or sched_load_se";
static const char cpu_load[] = "sched_pelt_cfs or sched_load_cfs_rq";
static const char clusters[] = "cpu_idle, and name the clusters";
static const char irqs[] = "irq_handler_entry and irq_handler_exit";
static const char softirqs[] = "softirq_entry and softirq_exit";
static const char thermal[] = "thermal_temperature";
static const char signals[] = "the event of a signal that a class file defines";
static const char markers[] = "atrace markers or track events";
static const char frames[] = "Perfetto's android.surfaceflinger.frametimeline";
static const char process_stats[] = "polling in Perfetto's linux.process_stats";
static const char counters[] = "counters in atrace markers or track events";

const tt_metric_spec tt_catalog[TT_METRIC_KINDS] = {
    {"trace.duration", TT_UNIT_NS, TT_NEITHER_IS_WORSE, TT_KEY_NONE, TT_FORM_LEVEL, TT_RANK_TOTAL,
     any},

    {"sched_latency.count", TT_UNIT_COUNT, TT_NEITHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM,
     TT_RANK_TOTAL, TT_ENABLE_WAITS},
    {"sched_latency.mean", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_LEVEL, TT_RANK_WAIT,
     TT_ENABLE_WAITS, TWO_US, FEW_SAMPLES, TT_METRIC_LATENCY_COUNT},
    {"sched_latency.p50", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_LEVEL, TT_RANK_WAIT,
     TT_ENABLE_WAITS, TWO_US, FEW_SAMPLES, TT_METRIC_LATENCY_COUNT},
    {"sched_latency.p99", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_LEVEL, TT_RANK_WAIT,
     TT_ENABLE_WAITS, TWO_US, FEW_FOR_P99, TT_METRIC_LATENCY_COUNT},
    {"sched_latency.max", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_LEVEL, TT_RANK_WAIT,
     TT_ENABLE_WAITS, TIME_SLICE, FEW_SAMPLES, TT_METRIC_LATENCY_COUNT},

    {"preemption.count", TT_UNIT_COUNT, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM, TT_RANK_WAIT,
     TT_ENABLE_RUNS, FEW_EVENTS},
    {"preemption.total", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM, TT_RANK_WAIT,
     TT_ENABLE_RUNS, FIVE_MS},
    {"preemption.p99", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_LEVEL, TT_RANK_WAIT,
     TT_ENABLE_RUNS, TWO_US, FEW_FOR_P99, TT_METRIC_PREEMPTION_COUNT},
    {"preemption.max", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_LEVEL, TT_RANK_WAIT,
     TT_ENABLE_RUNS, TIME_SLICE, FEW_SAMPLES, TT_METRIC_PREEMPTION_COUNT},

    {"task.contention", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM, TT_RANK_WAIT,
     TT_ENABLE_RUNS, FIVE_MS},
    {"task.run_time", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM, TT_RANK_CAUSE,
     TT_ENABLE_RUNS, FIVE_MS},
    {"task.switches", TT_UNIT_COUNT, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM, TT_RANK_SYMPTOM,
     TT_ENABLE_RUNS, FEW_EVENTS},
    {"task.migrations", TT_UNIT_COUNT, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM,
     TT_RANK_SYMPTOM, TT_ENABLE_RUNS, FEW_EVENTS},
    {"task.util", TT_UNIT_NUMBER, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_LEVEL, TT_RANK_CAUSE,
     task_load, FEW_OF_1024},
    {"task.load", TT_UNIT_NUMBER, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_LEVEL, TT_RANK_CAUSE,
     task_load, FEW_OF_1024},
    {"task.names", TT_UNIT_COUNT, TT_NEITHER_IS_WORSE, TT_KEY_NONE, TT_FORM_LEVEL, TT_RANK_TOTAL,
     TT_ENABLE_RUNS},
    {"task.new", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_LEVEL, TT_RANK_CAUSE,
     TT_ENABLE_RUNS, FIVE_MS},

    {"cpu.busy", TT_UNIT_PERCENT, TT_HIGHER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_TOTAL,
     TT_ENABLE_RUNS, HALF_A_POINT},
    {"cpu.unknown", TT_UNIT_PERCENT, TT_NEITHER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_TOTAL,
     TT_ENABLE_RUNS},
    {"cpu.frequency", TT_UNIT_KHZ, TT_EITHER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_CAUSE,
     TT_ENABLE_FREQUENCY},
    {"cpu.awake", TT_UNIT_PERCENT, TT_HIGHER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_TOTAL,
     TT_ENABLE_IDLE, HALF_A_POINT},
    {"cpu.idle", TT_UNIT_PERCENT, TT_LOWER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_TOTAL,
     TT_ENABLE_IDLE, FEW_POINTS},
    {"cpu.idle1", TT_UNIT_PERCENT, TT_LOWER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_SYMPTOM,
     TT_ENABLE_IDLE, FEW_POINTS},
    {"cpu.idle2", TT_UNIT_PERCENT, TT_LOWER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_SYMPTOM,
     TT_ENABLE_IDLE, FEW_POINTS},
    {"cpu.idle3", TT_UNIT_PERCENT, TT_LOWER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_SYMPTOM,
     TT_ENABLE_IDLE, FEW_POINTS},
    {"cpu.util", TT_UNIT_NUMBER, TT_HIGHER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_TOTAL,
     cpu_load, FEW_OF_1024},
    {"cpu.load", TT_UNIT_NUMBER, TT_HIGHER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_TOTAL,
     cpu_load, FEW_OF_1024},
    {"cpu.capacity", TT_UNIT_NUMBER, TT_EITHER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_RANK_CAUSE,
     "cpu_capacity", FEW_OF_1024},
    {"cluster.awake", TT_UNIT_PERCENT, TT_HIGHER_IS_WORSE, TT_KEY_CLUSTER, TT_FORM_LEVEL,
     TT_RANK_TOTAL, clusters, FEW_POINTS},
    {"sched.overutilized", TT_UNIT_PERCENT, TT_HIGHER_IS_WORSE, TT_KEY_NONE, TT_FORM_LEVEL,
     TT_RANK_SYMPTOM, "sched_overutilized", FEW_POINTS},
    {"irq.time", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_CPU, TT_FORM_SUM, TT_RANK_SYMPTOM, irqs,
     FIVE_MS},
    {"softirq.time", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_CPU, TT_FORM_SUM, TT_RANK_SYMPTOM,
     softirqs, FIVE_MS},

    {"temperature.mean", TT_UNIT_CELSIUS, TT_HIGHER_IS_WORSE, TT_KEY_ZONE, TT_FORM_LEVEL,
     TT_RANK_CAUSE, thermal, FEW_POINTS},
    {"temperature.max", TT_UNIT_CELSIUS, TT_HIGHER_IS_WORSE, TT_KEY_ZONE, TT_FORM_LEVEL,
     TT_RANK_CAUSE, thermal, FEW_POINTS},
    {"signal.mean", TT_UNIT_NUMBER, TT_NEITHER_IS_WORSE, TT_KEY_SIGNAL, TT_FORM_LEVEL,
     TT_RANK_TOTAL, signals},
    {"signal.max", TT_UNIT_NUMBER, TT_NEITHER_IS_WORSE, TT_KEY_SIGNAL, TT_FORM_LEVEL, TT_RANK_TOTAL,
     signals},

    {"slice.count", TT_UNIT_COUNT, TT_NEITHER_IS_WORSE, TT_KEY_SLICE, TT_FORM_SUM, TT_RANK_TOTAL,
     markers},
    {"slice.total", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_SLICE, TT_FORM_SUM, TT_RANK_SYMPTOM,
     markers, FIVE_MS, FEW_SAMPLES, TT_METRIC_SLICE_COUNT},
    {"slice.p50", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_SLICE, TT_FORM_LEVEL, TT_RANK_SYMPTOM,
     markers, TWO_US, FEW_SAMPLES, TT_METRIC_SLICE_COUNT},
    {"slice.p99", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_SLICE, TT_FORM_LEVEL, TT_RANK_SYMPTOM,
     markers, TWO_US, FEW_FOR_P99, TT_METRIC_SLICE_COUNT},
    {"slice.max", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_SLICE, TT_FORM_LEVEL, TT_RANK_SYMPTOM,
     markers, TIME_SLICE, FEW_SAMPLES, TT_METRIC_SLICE_COUNT},

    {"frame.count", TT_UNIT_COUNT, TT_NEITHER_IS_WORSE, TT_KEY_PROCESS, TT_FORM_SUM, TT_RANK_TOTAL,
     frames},
    {"frame.missed", TT_UNIT_PERCENT, TT_HIGHER_IS_WORSE, TT_KEY_PROCESS, TT_FORM_LEVEL,
     TT_RANK_SYMPTOM, frames, FEW_POINTS, FEW_SAMPLES, TT_METRIC_FRAME_COUNT},
    {"frame.p99", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_PROCESS, TT_FORM_LEVEL, TT_RANK_SYMPTOM,
     frames, TWO_US, FEW_FOR_P99, TT_METRIC_FRAME_COUNT},

    {"memory.rss", TT_UNIT_BYTES, TT_HIGHER_IS_WORSE, TT_KEY_PROCESS, TT_FORM_LEVEL, TT_RANK_CAUSE,
     process_stats, FEW_BYTES},
    {"counter.mean", TT_UNIT_NUMBER, TT_NEITHER_IS_WORSE, TT_KEY_COUNTER, TT_FORM_LEVEL,
     TT_RANK_TOTAL, counters},
    {"counter.max", TT_UNIT_NUMBER, TT_NEITHER_IS_WORSE, TT_KEY_COUNTER, TT_FORM_LEVEL,
     TT_RANK_TOTAL, counters},

    {"event.count", TT_UNIT_COUNT, TT_HIGHER_IS_WORSE, TT_KEY_EVENT, TT_FORM_SUM, TT_RANK_TOTAL,
     any, FEW_EVENTS},
};

tt_status tt_find_metric(tt_str name, const tt_metric_spec **spec, tt_error *err)
{
    tt_suggester near = {.wanted = name};
    for (*spec = tt_catalog; *spec < tt_catalog + TT_METRIC_KINDS; ++*spec)
        if (tt_str_is(name, (*spec)->name))
            return TT_OK;
    *spec = NULL;
    for (size_t i = 0; i < TT_METRIC_KINDS; i++)
        tt_suggester_offer(&near, tt_catalog[i].name);
    const char *hint = tt_suggestion(&near);
    tt_fail(err, TT_ERR_NOT_FOUND, "no metric \"%.*s\"%s", tt_str_quoted_len(name), name.ptr,
            hint[0] ? hint : "; `tracetab metrics` lists them");
    return TT_ERR_NOT_FOUND;
}

int tt_compare_specs(const tt_metric_spec *a, const tt_metric_spec *b)
{
    const bool a_is_own = a->key == TT_KEY_OWN;
    const bool b_is_own = b->key == TT_KEY_OWN;
    if (a_is_own && b_is_own)
        return strcmp(a->name, b->name);
    return a_is_own || b_is_own ? a_is_own - b_is_own : (a > b) - (a < b);
}

const char *tt_key_noun(tt_key_kind kind)
{
    static const char *const nouns[] = {
        [TT_KEY_NONE] = "key",        [TT_KEY_CPU] = "CPU",         [TT_KEY_ZONE] = "zone",
        [TT_KEY_EVENT] = "event",     [TT_KEY_TASK] = "task",       [TT_KEY_PROCESS] = "process",
        [TT_KEY_SLICE] = "slice",     [TT_KEY_CLUSTER] = "cluster", [TT_KEY_SIGNAL] = "signal",
        [TT_KEY_COUNTER] = "counter", [TT_KEY_OWN] = "key",
    };
    return nouns[kind];
}
