/* One baseline from several captures. */
#include "analysis/metrics/metrics.h"
#include "base/error.h"

#include <math.h>

typedef struct {
    const tt_metrics *const *captures;
    size_t count;
    double duration_ns; /* their mean */
} repeats;

static double duration_of(const tt_metrics *metrics)
{
    return tt_metrics_reading(metrics, TT_METRIC_DURATION, "")->value;
}

/* What a capture gives for a metric, were it of the mean length. False if it lacks the metric. */
static bool estimate_in(const repeats *all, size_t capture, const tt_reading *wanted,
                        tt_estimate *estimate)
{
    const tt_metrics *metrics = all->captures[capture];
    const tt_reading *reading = tt_metrics_reading(metrics, wanted->id, wanted->key);
    *estimate = (tt_estimate){0};
    if (!reading)
        return wanted->id == TT_METRIC_EVENT_COUNT;
    const bool scales = tt_catalog[wanted->id].form == TT_FORM_SUM && duration_of(metrics) > 0;
    const double scale = scales ? all->duration_ns / duration_of(metrics) : 1;
    *estimate = (tt_estimate){reading->value * scale, reading->noise * scale};
    return true;
}

/* Four standard deviations of a new capture from the mean, and more as few captures tell it ill. */
static double spread_noise(double variance, double captures)
{
    return 4 * sqrt(variance * (1 + 1 / captures)) * captures / (captures - 1);
}

static tt_estimate combine(const repeats *all, const tt_reading *wanted)
{
    double found = 0;
    double mean = 0;
    double squares = 0;
    double squared_noise = 0;
    for (size_t i = 0; i < all->count; i++) {
        tt_estimate estimate;
        if (!estimate_in(all, i, wanted, &estimate))
            continue;
        const double offset = estimate.value - mean;
        mean += offset / ++found;
        squares += offset * (estimate.value - mean);
        squared_noise += estimate.noise * estimate.noise;
    }
    if (found < (double)all->count && wanted->key[0])
        return (tt_estimate){mean, INFINITY};
    /* A capture's own noise allows for two captures' errors, but a mean errs less than one does. */
    const double within = sqrt(squared_noise / found * (1 + 1 / found) / 2);
    const double between = found > 1 ? spread_noise(squares / (found - 1), found) : 0;
    return (tt_estimate){mean, fmax(within, between)};
}

static bool is_in_earlier(const repeats *all, size_t capture, const tt_reading *reading)
{
    while (capture--)
        if (tt_metrics_reading(all->captures[capture], reading->id, reading->key))
            return true;
    return false;
}

static void add_readings(const repeats *all, size_t capture, tt_sheet *sheet)
{
    const tt_vector *readings = &all->captures[capture]->readings;
    for (size_t i = 0; i < readings->count; i++) {
        const tt_reading *reading = (const tt_reading *)readings->items + i;
        if (is_in_earlier(all, capture, reading))
            continue;
        tt_reading *added =
            tt_sheet_add(sheet, reading->id, tt_str_of(reading->key), combine(all, reading));
        tt_sheet_set_alias(sheet, added, reading->alias);
    }
}

tt_status tt_metrics_combine(const tt_metrics *const *captures, size_t count, tt_metrics **combined,
                             tt_error *err)
{
    if (!count)
        return tt_fail(err, TT_ERR_ARGUMENT, "there are no captures to combine");
    tt_metrics *made = NULL;
    tt_status status = tt_metrics_new(&captures[0]->holder->options, &made, err);
    if (status != TT_OK)
        return status;

    repeats all = {captures, count, 0};
    for (size_t i = 0; i < count; i++)
        all.duration_ns += duration_of(captures[i]) / (double)count;
    tt_sheet sheet = tt_new_sheet(made);
    for (size_t i = 0; i < count; i++)
        add_readings(&all, i, &sheet);
    status = tt_metrics_take_sheet(made, &sheet, err);
    tt_sheet_free(&sheet);
    return tt_metrics_finish(made, status, combined, err);
}
