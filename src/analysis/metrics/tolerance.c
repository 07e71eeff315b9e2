/* docs/ci.md states these rules, and tests/test_gate_defaults.c measures how well they do. */
#include "analysis/metrics/tolerance.h"

#include "analysis/metrics/units.h"

#include <math.h>

/* Of one CPU's time: a new task that takes less is never a regression. */
static const double least_new_task_share = 0.02;

/* What a lone run is allowed, since it cannot show how runs differ. */
static const double most_uneven_trace = 0.15;
static const double most_uneven_key = 0.3;
enum {
    UNEVEN_WIDENING = 50,
    HARDWARE_WIDENING = 5, /* so that gross throttling still fails */
    LONE_STALLS = 8,
    FEW_EVENTS = 20, /* too few to have a pace */
};

typedef struct {
    double count;
    double mean;
    double squares;
} moments;

static void add_value(moments *all, double value)
{
    if (isnan(value))
        return;
    const double offset = value - all->mean;
    all->mean += offset / ++all->count;
    all->squares += offset * (value - all->mean);
}

static double variance_of(moments all)
{
    return all.count > 1 ? all.squares / (all.count - 1) : 0;
}

typedef struct {
    tt_lineup lineup;
    double length_ns; /* the runs' mean */
    double widening;  /* of every tolerance */
    double task_names;
    double new_task_ns;
} baseline;

/* Sums are taken as if each run were of the mean length. */
static double scale_of(const baseline *base, const tt_lineup_run *run)
{
    const double length_ns = tt_metrics_whole(run->metrics, TT_METRIC_DURATION);
    return run->reading->spec->form == TT_FORM_SUM && length_ns > 0 ? base->length_ns / length_ns
                                                                    : 1;
}

static moments over_runs(const baseline *base)
{
    moments all = {0};
    for (size_t i = 0; i < base->lineup.count; i++) {
        const tt_lineup_run *run = &base->lineup.runs[i];
        add_value(&all, run->reading->value * scale_of(base, run));
    }
    return all;
}

/*
 * The variance of one part. Each is held against the same part of the other runs, so that a
 * workload's phases do not count as noise. A lone run has only its own other parts to go by.
 */
static double variance_of_a_part(const baseline *base)
{
    moments lone = {0};
    double sum = 0;
    for (size_t part = 0; part < TT_PARTS; part++) {
        moments same_part = {0};
        for (size_t i = 0; i < base->lineup.count; i++) {
            const tt_lineup_run *run = &base->lineup.runs[i];
            add_value(&same_part, tt_reading_part(run->reading, part) * scale_of(base, run));
        }
        sum += variance_of(same_part);
        add_value(&lone, same_part.mean);
    }
    return base->lineup.count > 1 ? sum / TT_PARTS : variance_of(lone);
}

/* Five standard deviations of a run, and more where few runs tell it poorly. */
static double noise_of(const baseline *base, moments values)
{
    const double runs = (double)base->lineup.count;
    const double variance = fmax(variance_of(values), variance_of_a_part(base) / TT_PARTS);
    return 5 * (1 + 1 / (runs * runs)) * sqrt(variance);
}

static bool is_one_task_s_run_time(const tt_reading *reading)
{
    return tt_metric_is(reading->spec, TT_METRIC_RUN_TIME) && reading->key[0];
}

/* The standard deviation of a reading's parts, as a share of their mean. */
static double unevenness(const tt_reading *reading)
{
    moments parts = {0};
    for (size_t part = 0; reading && part < TT_PARTS; part++)
        add_value(&parts, tt_reading_part(reading, part));
    return parts.mean != 0 ? sqrt(variance_of(parts)) / fabs(parts.mean) : 0;
}

/* A lone run that does not keep an even pace says little of what the next will do. */
static bool is_uneven(const tt_metrics *run)
{
    static const tt_metric_id paces[] = {TT_METRIC_RUN_TIME, TT_METRIC_SWITCHES,
                                         TT_METRIC_EVENT_COUNT, TT_METRIC_SLICE_COUNT};
    if (fmax(tt_metrics_whole(run, TT_METRIC_EVENT_COUNT),
             tt_metrics_whole(run, TT_METRIC_SLICE_COUNT)) < FEW_EVENTS)
        return false;
    for (size_t i = 0; i < sizeof paces / sizeof *paces; i++)
        if (unevenness(tt_metrics_reading(run, &tt_catalog[paces[i]], "")) > most_uneven_trace)
            return true;
    return false;
}

/* The metric that tells how active a row's task, event, slice or process was, or NULL. */
static const tt_metric_spec *activity_behind(const tt_reading *row)
{
    const tt_metric_spec *spec = row->spec;
    if (spec->key == TT_KEY_TASK || spec->key == TT_KEY_EVENT)
        return !row->key[0]               ? NULL
               : spec->key == TT_KEY_TASK ? &tt_catalog[TT_METRIC_RUN_TIME]
                                          : spec;
    return spec->least_samples ? &tt_catalog[spec->counted_by] : NULL;
}

/* Whether the row's key is in every run, or keeps an even pace throughout a lone one. */
static bool is_regular(const tt_lineup *lineup)
{
    const tt_reading *row = lineup->first;
    const bool absence_counts =
        row->spec->key == TT_KEY_EVENT || row->spec->form == TT_FORM_OWN_SUM;
    for (size_t i = 0; i < lineup->count; i++)
        if (!lineup->runs[i].present && !absence_counts)
            return false;
    /* Whether a cluster's tasks are awake together depends on where they settled in that run. */
    if (lineup->count == 1 && row->spec->key == TT_KEY_CLUSTER)
        return false;
    const tt_metric_spec *pace = lineup->count == 1 ? activity_behind(row) : NULL;
    if (!pace)
        return true;
    const tt_reading *activity = tt_metrics_reading(lineup->runs->metrics, pace, row->key);
    return activity && activity->value > 0 && unevenness(activity) <= most_uneven_key;
}

static double longest_stall(const tt_lineup *lineup)
{
    double stall = 0;
    for (size_t i = 0; i < lineup->count; i++)
        stall = fmax(stall, lineup->runs[i].reading->stall);
    return lineup->count == 1 ? LONE_STALLS * stall : stall; /* one run may have met no long one */
}

static double tolerance_of(const baseline *base, moments values)
{
    const tt_lineup *lineup = &base->lineup;
    if (!tt_lineup_has_direction(lineup))
        return lineup->first->spec->direction == TT_NEITHER_IS_WORSE ? 0 : INFINITY;
    const double stall = longest_stall(lineup);
    if (isinf(stall))
        return INFINITY;
    const double usual = fabs(values.mean) * TT_DEFAULT_TOLERANCE / 100;
    const double least = fmax(fmax(usual, stall), tt_lineup_least_change(lineup));
    const tt_metric_spec *spec = lineup->first->spec;
    const bool is_hardware = spec->rank == TT_RANK_CAUSE && !tt_key_is_transient(spec->key);
    const double noise = noise_of(base, values);
    const double tolerance = is_hardware
                                 ? fmax(noise, least * fmin(base->widening, HARDWARE_WIDENING))
                                 : fmax(noise, least) * base->widening;
    if (is_regular(lineup))
        return tolerance > usual ? tolerance : 0;
    return is_one_task_s_run_time(lineup->first) ? fmax(tolerance, base->new_task_ns) : INFINITY;
}

/* A task that is new may run for as long as chance moves the least steady one that is known. */
static void survey_tasks(baseline *base)
{
    base->new_task_ns =
        fmax(tt_catalog[TT_METRIC_NEW_TASK].least_change, least_new_task_share * base->length_ns);
    tt_lineup_seek(&base->lineup, TT_METRIC_RUN_TIME);
    while (tt_lineup_next(&base->lineup) && base->lineup.vector == TT_METRIC_RUN_TIME) {
        if (!is_one_task_s_run_time(base->lineup.first))
            continue;
        base->task_names++;
        base->new_task_ns = fmax(base->new_task_ns, noise_of(base, over_runs(base)));
    }
    base->new_task_ns *= base->widening;
    tt_lineup_seek(&base->lineup, TT_METRIC_DURATION);
}

/* The two rows that only a baseline has, by which a check tells that a task is new. */
static tt_status add_task_survey(const baseline *base, tt_baseline_row_callback callback,
                                 void *user, tt_error *err)
{
    const tt_reading names = {&tt_catalog[TT_METRIC_TASK_NAMES], "", base->task_names};
    const tt_reading new_task = {&tt_catalog[TT_METRIC_NEW_TASK], "",
                                 .tolerance = base->new_task_ns};
    const tt_status status = callback(user, &names, err);
    return status == TT_OK ? callback(user, &new_task, err) : status;
}

tt_status tt_each_baseline_row(const tt_metrics *const *runs, size_t count,
                               tt_baseline_row_callback callback, void *user, tt_error *err)
{
    baseline base = {0};
    tt_status status = tt_lineup_start(&base.lineup, runs, count, err);
    if (status != TT_OK)
        return status;
    base.length_ns = tt_lineup_whole(&base.lineup, TT_METRIC_DURATION);
    base.widening = count == 1 && is_uneven(runs[0]) ? UNEVEN_WIDENING : 1;
    survey_tasks(&base);
    bool owes_survey = base.task_names > 0;
    while (status == TT_OK && tt_lineup_next(&base.lineup)) {
        const size_t id = base.lineup.vector;
        if (owes_survey && id >= TT_METRIC_TASK_NAMES) {
            status = add_task_survey(&base, callback, user, err);
            owes_survey = false;
        }
        if (status != TT_OK || id == TT_METRIC_TASK_NAMES || id == TT_METRIC_NEW_TASK)
            continue;
        const moments values = over_runs(&base);
        tt_reading row = *base.lineup.first;
        row.value = tt_round_value(values.mean, row.spec);
        row.tolerance = tolerance_of(&base, values);
        status = callback(user, &row, err);
    }
    tt_lineup_free(&base.lineup);
    return status;
}
