/* From a metric's noise to the change that a baseline tolerates. docs/ci.md states these rules. */
#include "analysis/metrics/metrics.h"

#include <math.h>

/* Of the whole trace's sum: a part of it that changes by less does not matter. */
static const double least_share = 0.02;

/* Work goes to whichever of these threads is free, so no name keeps its share of it. */
static bool is_pool_thread(const char *name)
{
    static const char *const pools[] = {"kworker/", "ksoftirqd/", "migration/", "rcuo",
                                        "Binder",   "binder:",    "HwBinder:"};
    for (size_t i = 0; i < sizeof pools / sizeof *pools; i++)
        if (tt_str_starts(tt_str_of(name), pools[i]))
            return true;
    return false;
}

static double default_tolerance(const tt_reading *reading)
{
    return fabs(reading->value) * TT_DEFAULT_TOLERANCE / 100;
}

/* whole is the metric's value for the whole trace. */
static double own_tolerance(const tt_reading *reading, double whole)
{
    const tt_metric_spec *spec = &tt_catalog[reading->id];
    const bool keyed = reading->key[0] != '\0';
    if (spec->direction == TT_NEITHER_IS_WORSE)
        return 0;
    /* A stall strikes any task, and the whole trace's longest shows it. */
    if (keyed && (spec->form == TT_FORM_LONGEST ||
                  (spec->key == TT_KEY_TASK && is_pool_thread(reading->key))))
        return INFINITY;
    /* Noise is itself an estimate, so it gets a margin. A tenth of a temperature is too wide for
     * one. */
    const double margin =
        spec->unit == TT_UNIT_CELSIUS ? 0 : fmin(reading->noise, default_tolerance(reading));
    const double share = keyed && spec->form == TT_FORM_SUM ? least_share * whole : 0;
    return fmax(reading->noise + margin, fmax(spec->least_change, share));
}

/*
 * A task may settle on another CPU in each capture, and beside other tasks. So each CPU may do as
 * badly as the worst would with the load of the second worst on top.
 */
static void share_worst_limit(tt_reading *cpus, size_t count, double sign)
{
    double worst_limit = -INFINITY;
    double worst = -INFINITY;
    double second = -INFINITY;
    double best = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double badness = sign * cpus[i].value;
        if (isfinite(cpus[i].tolerance))
            worst_limit =
                fmax(worst_limit, badness + fmax(cpus[i].tolerance, default_tolerance(&cpus[i])));
        second = fmax(second, fmin(worst, badness));
        worst = fmax(worst, badness);
        best = fmin(best, badness);
    }
    for (size_t i = 0; count > 1 && i < count; i++)
        cpus[i].tolerance =
            fmax(cpus[i].tolerance, worst_limit + (second - best) - sign * cpus[i].value);
}

/* The readings of one metric, of which the whole trace's is the first. */
static void set_tolerances(tt_reading *readings, size_t count)
{
    const tt_metric_spec *spec = &tt_catalog[readings->id];
    for (size_t i = 0; i < count; i++)
        readings[i].tolerance = own_tolerance(&readings[i], readings->value);
    if (spec->key == TT_KEY_CPU && readings->id != TT_METRIC_FREQUENCY)
        share_worst_limit(readings + 1, count - 1, tt_worse_sign(spec));
    for (size_t i = 0; i < count; i++)
        if (readings[i].tolerance <= default_tolerance(&readings[i]) * (1 + 1e-9))
            readings[i].tolerance = 0;
}

void tt_set_tolerances(tt_metrics *metrics)
{
    tt_reading *readings = metrics->readings.items;
    for (size_t start = 0, end = 0; start < metrics->readings.count; start = end) {
        while (end < metrics->readings.count && readings[end].id == readings[start].id)
            end++;
        set_tolerances(readings + start, end - start);
    }
}
