#include "analysis/metrics/catalog.h"

#include "analysis/schedule/replay.h"
#include "base/error.h"
#include "base/suggest.h"

enum {
    TWO_TICKS_NS = 2000, /* kernel text has whole microseconds */
    ONE_MS = 1000000,
    FEW_EVENTS = 20,
    FEW_POINTS = 2, /* of a percentage, or degrees */
    FEW_SAMPLES = 20,
    FEW_FOR_P99 = 200, /* with fewer, two outliers would decide it */
};

static const char irqs[] = "irq_handler_entry and irq_handler_exit";
static const char softirqs[] = "softirq_entry and softirq_exit";
static const char thermal[] = "thermal_temperature";
static const char markers[] = "atrace markers or track events";

const tt_metric_spec tt_catalog[TT_METRIC_KINDS] = {
    {"trace.duration", TT_UNIT_NS, TT_NEITHER_IS_WORSE, TT_KEY_NONE, TT_FORM_SUM, "any event"},

    {"sched_latency.count", TT_UNIT_COUNT, TT_NEITHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM,
     TT_ENABLE_WAITS},
    {"sched_latency.mean", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_STATISTIC,
     TT_ENABLE_WAITS, TWO_TICKS_NS, FEW_SAMPLES, TT_METRIC_LATENCY_COUNT},
    {"sched_latency.p50", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_STATISTIC,
     TT_ENABLE_WAITS, TWO_TICKS_NS, FEW_SAMPLES, TT_METRIC_LATENCY_COUNT},
    {"sched_latency.p99", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_STATISTIC,
     TT_ENABLE_WAITS, TWO_TICKS_NS, FEW_FOR_P99, TT_METRIC_LATENCY_COUNT},
    {"sched_latency.max", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_LONGEST,
     TT_ENABLE_WAITS, TWO_TICKS_NS, FEW_SAMPLES, TT_METRIC_LATENCY_COUNT},

    {"task.run_time", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM, TT_ENABLE_RUNS,
     ONE_MS},
    {"task.switches", TT_UNIT_COUNT, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM, TT_ENABLE_RUNS,
     FEW_EVENTS},
    {"task.migrations", TT_UNIT_COUNT, TT_HIGHER_IS_WORSE, TT_KEY_TASK, TT_FORM_SUM, TT_ENABLE_RUNS,
     FEW_EVENTS},

    {"cpu.busy", TT_UNIT_PERCENT, TT_HIGHER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_ENABLE_RUNS,
     FEW_POINTS},
    {"cpu.frequency", TT_UNIT_KHZ, TT_HIGHER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL,
     TT_ENABLE_FREQUENCY},
    {"cpu.idle", TT_UNIT_PERCENT, TT_LOWER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_ENABLE_IDLE,
     FEW_POINTS},
    {"cpu.idle1", TT_UNIT_PERCENT, TT_LOWER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_ENABLE_IDLE,
     FEW_POINTS},
    {"cpu.idle2", TT_UNIT_PERCENT, TT_LOWER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_ENABLE_IDLE,
     FEW_POINTS},
    {"cpu.idle3", TT_UNIT_PERCENT, TT_LOWER_IS_WORSE, TT_KEY_CPU, TT_FORM_LEVEL, TT_ENABLE_IDLE,
     FEW_POINTS},
    {"irq.time", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_CPU, TT_FORM_SUM, irqs, ONE_MS},
    {"softirq.time", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_CPU, TT_FORM_SUM, softirqs, ONE_MS},

    {"temperature.mean", TT_UNIT_CELSIUS, TT_HIGHER_IS_WORSE, TT_KEY_ZONE, TT_FORM_LEVEL, thermal,
     FEW_POINTS},
    {"temperature.max", TT_UNIT_CELSIUS, TT_HIGHER_IS_WORSE, TT_KEY_ZONE, TT_FORM_LEVEL, thermal,
     FEW_POINTS},

    {"slice.count", TT_UNIT_COUNT, TT_NEITHER_IS_WORSE, TT_KEY_SLICE, TT_FORM_SUM, markers},
    {"slice.total", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_SLICE, TT_FORM_SUM, markers, ONE_MS,
     FEW_SAMPLES, TT_METRIC_SLICE_COUNT},
    {"slice.p50", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_SLICE, TT_FORM_STATISTIC, markers,
     TWO_TICKS_NS, FEW_SAMPLES, TT_METRIC_SLICE_COUNT},
    {"slice.p99", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_SLICE, TT_FORM_STATISTIC, markers,
     TWO_TICKS_NS, FEW_FOR_P99, TT_METRIC_SLICE_COUNT},
    {"slice.max", TT_UNIT_NS, TT_HIGHER_IS_WORSE, TT_KEY_SLICE, TT_FORM_LONGEST, markers,
     TWO_TICKS_NS, FEW_SAMPLES, TT_METRIC_SLICE_COUNT},

    {"event.count", TT_UNIT_COUNT, TT_HIGHER_IS_WORSE, TT_KEY_EVENT, TT_FORM_SUM, "any event",
     FEW_EVENTS},
};

tt_status tt_find_metric(tt_str name, tt_metric_id *id, tt_error *err)
{
    for (*id = 0; *id < TT_METRIC_KINDS; ++*id)
        if (tt_str_is(name, tt_catalog[*id].name))
            return TT_OK;

    tt_suggester near = {.wanted = name};
    for (size_t i = 0; i < TT_METRIC_KINDS; i++)
        tt_suggester_offer(&near, tt_catalog[i].name);
    const char *hint = tt_suggestion(&near);
    return tt_fail(err, TT_ERR_NOT_FOUND, "no metric \"%.*s\"%s", tt_str_quoted_len(name), name.ptr,
                   hint[0] ? hint : "; `tracetab metrics` lists them");
}

const char *tt_key_noun(tt_key_kind kind)
{
    static const char *const nouns[] = {
        [TT_KEY_NONE] = "key",  [TT_KEY_TASK] = "task",   [TT_KEY_CPU] = "CPU",
        [TT_KEY_ZONE] = "zone", [TT_KEY_SLICE] = "slice", [TT_KEY_EVENT] = "event",
    };
    return nouns[kind];
}
