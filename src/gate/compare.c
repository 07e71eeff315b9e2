/* Testing each metric for a change between two sets of runs. */
#include "gate/compare.h"

#include "analysis/metrics/lineup.h"
#include "base/error.h"
#include "gate/causes.h"
#include "gate/permutation.h"

#include <math.h>

typedef struct {
    tt_change change;
    const tt_metric_spec *spec;
    const char *in_the_way; /* in the last run */
    double error;           /* of the change; NaN if it is not judged */
    double stall;           /* what one chance stall in each run would add */
    double errors;          /* the change's size in those */
    size_t place;           /* in the order of metrics and keys, or for one that leads, of causes */
} candidate;

typedef struct {
    tt_comparison *result;
    tt_arena *arena;
    tt_lineup lineup;
    tt_permutation_test test;
    tt_vector candidates;
    bool failed; /* an allocation did */
} comparing;

static const char *keep(comparing *job, const char *text)
{
    const char *copy = tt_arena_copy(job->arena, tt_str_of(text));
    job->failed |= !copy;
    return copy ? copy : "";
}

/* Of those that are not NaN; NaN if none is. */
static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    double found = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        found += !isnan(values[i]);
    }
    return found > 0 ? sum / found : NAN;
}

/* A slice that comes once in a run may be the very thing measured, but a task's rare wait is not.
 */
static bool is_judged(const tt_lineup *lineup)
{
    const tt_metric_spec *spec = lineup->first->spec;
    bool has_samples = spec->key != TT_KEY_TASK;
    for (size_t i = 0; i < lineup->count; i++) {
        if (isnan(lineup->runs[i].reading->value))
            return false;
        has_samples |= isfinite(lineup->runs[i].reading->stall);
    }
    return has_samples && tt_lineup_has_direction(lineup);
}

/*
 * Many runs can show a far smaller change than a baseline tolerates, but some are too small to
 * matter however sure. A change needs some five errors, so about 1% is the least that counts.
 */
static double least_error(const tt_lineup *lineup, const double *values)
{
    const double size = fabs(mean_of(values, lineup->count));
    return fmax(fmax(size / 500, tt_lineup_least_change(lineup) / 10), 1e-30);
}

static double usual_stall(const tt_lineup *lineup)
{
    double sum = 0;
    for (size_t i = 0; i < lineup->count; i++)
        sum += isfinite(lineup->runs[i].reading->stall) ? lineup->runs[i].reading->stall : 0;
    return sum / (double)lineup->count / TT_STALLS;
}

static void add_candidate(comparing *job)
{
    const tt_lineup *lineup = &job->lineup;
    const tt_metric_spec *spec = lineup->first->spec;
    const size_t old_count = job->result->old_count;
    double *values = tt_arena_take(job->arena, lineup->count * sizeof *values);
    const char *label = tt_make_label(job->arena, spec->name, lineup->first->key, "");
    candidate *made = tt_vector_push(&job->candidates, lineup->alloc, sizeof *made);
    job->failed |= !values || !label || !made;
    if (job->failed)
        return;
    for (size_t i = 0; i < lineup->count; i++)
        values[i] = lineup->runs[i].reading->value;
    const tt_reading *last = lineup->runs[lineup->count - 1].reading;
    *made = (candidate){
        .change =
            {
                .name = spec->key == TT_KEY_OWN ? keep(job, spec->name) : spec->name,
                .key = keep(job, lineup->first->key),
                .label = label,
                .unit = spec->unit,
                .direction = spec->direction,
                .verdict = TT_CHANGE_SAME,
                .old_mean = mean_of(values, old_count),
                .new_mean = mean_of(values + old_count, job->result->new_count),
                .low = NAN,
                .high = NAN,
                .p = NAN,
                .old_values = values,
                .new_values = values + old_count,
            },
        .spec = spec,
        .in_the_way = spec->rank == TT_RANK_WAIT ? last->in_the_way : NULL,
        .error = is_judged(lineup)
                     ? tt_permutation_add(&job->test, values, least_error(lineup, values))
                     : NAN,
        .stall = usual_stall(lineup),
        .place = job->candidates.count,
    };
}

static void judge(comparing *job, candidate *one)
{
    tt_change *change = &one->change;
    if (isnan(one->error))
        return;
    job->result->judged_count++;
    const double difference = change->new_mean - change->old_mean;
    one->errors = fabs(difference) / one->error;
    if (tt_permutation_is_too_small(&job->test))
        return;
    const double margin = tt_permutation_critical(&job->test) * one->error;
    change->low = difference - margin;
    if (one->spec->key != TT_KEY_OWN && one->spec->unit != TT_UNIT_CELSIUS)
        change->low = fmax(change->low, -change->old_mean); /* nothing falls below 0 */
    change->high = difference + margin;
    change->p = tt_permutation_p(&job->test, one->errors);

    /* Longer runs have more of everything, so a sum must change per second too, and the same way.
     */
    const double ratio = one->spec->form == TT_FORM_SUM ? job->result->length_ratio : 1;
    const double per_length = change->new_mean - change->old_mean * ratio;
    if (change->p > TT_SIGNIFICANCE || per_length * copysign(1, difference) < margin / 2)
        return;
    if (one->spec->rank == TT_RANK_WAIT && fabs(difference) < one->stall)
        return;
    const bool worse = tt_worse_sign(one->spec, difference) * difference > 0;
    change->verdict = worse ? TT_CHANGE_WORSE : TT_CHANGE_BETTER;
}

static int by_importance(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->change.verdict != b->change.verdict)
        return tt_compare_ints(a->change.verdict, b->change.verdict);
    if (a->change.leads != b->change.leads)
        return a->change.leads ? -1 : 1;
    if (a->change.verdict != TT_CHANGE_SAME && !a->change.leads && a->errors != b->errors)
        return a->errors > b->errors ? -1 : 1;
    return tt_compare_ints((int64_t)a->place, (int64_t)b->place);
}

/* The worse come first, and a gain that one of them explains is none. */
static void choose_leads(comparing *job, tt_change_verdict verdict)
{
    candidate *all = job->candidates.items;
    tt_causes causes = tt_new_causes(job->lineup.alloc);
    for (size_t i = 0; i < job->candidates.count; i++) {
        const char *key = all[i].change.key;
        if (all[i].change.verdict == verdict)
            tt_causes_add(&causes, (tt_suspect){all[i].spec, key, all[i].in_the_way, i});
        else if (all[i].change.verdict == TT_CHANGE_BETTER &&
                 tt_causes_explain_gain(&causes, all[i].spec, key))
            all[i].change.verdict = TT_CHANGE_SAME;
    }
    tt_causes_choose(&causes);
    const tt_suspect *suspects = causes.suspects.items;
    for (size_t i = 0; i < causes.suspects.count && suspects[i].leads; i++) {
        all[suspects[i].index].change.leads = true;
        all[suspects[i].index].place = i;
    }
    job->failed |= causes.failed;
    tt_causes_free(&causes);
}

static void list_changes(comparing *job)
{
    candidate *all = job->candidates.items;
    tt_permutation_close(&job->test);
    for (size_t i = 0; i < job->candidates.count; i++)
        judge(job, &all[i]);
    tt_vector_sort(&job->candidates, sizeof *all, by_importance);
    choose_leads(job, TT_CHANGE_WORSE);
    choose_leads(job, TT_CHANGE_BETTER);
    tt_vector_sort(&job->candidates, sizeof *all, by_importance);

    tt_change *changes = tt_arena_take(job->arena, job->candidates.count * sizeof *changes);
    job->failed |= !changes;
    for (size_t i = 0; changes && i < job->candidates.count; i++)
        changes[job->result->change_count++] = all[i].change;
    job->result->changes = changes;
}

static void describe_runs(comparing *job)
{
    tt_comparison *result = job->result;
    const char **names = tt_arena_take(job->arena, job->lineup.count * sizeof *names);
    double lengths[2] = {0};
    job->failed |= !names;
    if (!names)
        return;
    for (size_t i = 0; i < job->lineup.count; i++) {
        const tt_metrics *run = job->lineup.runs[i].metrics;
        const bool is_new = i >= result->old_count;
        names[i] = keep(job, run->name);
        lengths[is_new] += tt_metrics_whole(run, TT_METRIC_DURATION) /
                           (double)(is_new ? result->new_count : result->old_count);
    }
    result->old_names = names;
    result->new_names = names + result->old_count;
    result->length_ratio = lengths[0] > 0 ? lengths[1] / lengths[0] : 1;
}

/* Events that one run lacks would hide every change that they tell of. */
static const char *events_that_differ(const tt_metrics *run, const tt_lineup *lineup)
{
    static const tt_metric_id families[] = {TT_METRIC_RUN_TIME, TT_METRIC_LATENCY_COUNT,
                                            TT_METRIC_IDLE};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        for (size_t other = 0; !run->readings[families[i]].count && other < lineup->count; other++)
            if (lineup->runs[other].metrics->readings[families[i]].count)
                return tt_catalog[families[i]].enable;
    return NULL;
}

static void find_unfit_run(comparing *job, bool allow_lost)
{
    for (size_t i = 0; i < job->lineup.count && !job->result->trouble; i++) {
        const tt_metrics *run = job->lineup.runs[i].metrics;
        const char *name = run->name[0] ? run->name : "one run";
        const tt_trouble trouble =
            run->trouble.why ? run->trouble : (tt_trouble){run->own_doubt, true};
        const char *lacking = events_that_differ(run, &job->lineup);
        tt_error why;
        job->result->incomplete = trouble.why && trouble.is_loss && !allow_lost;
        if (trouble.why && !(trouble.is_loss && allow_lost))
            tt_fail(&why, TT_ERR_DAMAGED, "%s: %s", name, trouble.why);
        else if (tt_metrics_are_empty(run))
            tt_fail(&why, TT_ERR_DAMAGED, "%s: the trace or its window has no events", name);
        else if (lacking)
            tt_fail(&why, TT_ERR_DAMAGED, "%s: it lacks events that other runs have; enable %s",
                    name, lacking);
        else
            continue;
        job->result->trouble = keep(job, why.message);
    }
}

static void conclude(comparing *job, bool allow_lost)
{
    tt_comparison *result = job->result;
    find_unfit_run(job, allow_lost);
    if (!result->trouble && tt_permutation_is_too_small(&job->test))
        result->trouble =
            "there are too few runs to tell a change from chance; give five on each side";
    if (result->trouble)
        result->result = TT_VERDICT_UNUSABLE;
    else if (result->change_count && result->changes->verdict == TT_CHANGE_WORSE)
        result->result = TT_VERDICT_FAILED;
}

static tt_status run_comparison(comparing *job, const tt_metrics *const *runs, bool allow_lost,
                                tt_error *err)
{
    const tt_comparison *result = job->result;
    const tt_status status =
        tt_lineup_start(&job->lineup, runs, result->old_count + result->new_count, err);
    if (status != TT_OK)
        return status;
    job->failed =
        !tt_permutation_start(&job->test, job->lineup.alloc, result->old_count, result->new_count);
    describe_runs(job);
    while (!job->failed && tt_lineup_next(&job->lineup))
        add_candidate(job);
    if (!job->failed)
        list_changes(job);
    conclude(job, allow_lost);
    tt_vector_free(&job->candidates, job->lineup.alloc);
    tt_permutation_free(&job->test);
    tt_lineup_free(&job->lineup);
    return job->failed ? tt_fail_memory(err) : TT_OK;
}

tt_status tt_compare(const tt_metrics *const *old_runs, size_t old_count,
                     const tt_metrics *const *new_runs, size_t new_count,
                     const tt_compare_options *options, tt_comparison **comparison, tt_error *err)
{
    if (comparison)
        *comparison = NULL;
    if (!comparison || !old_count || !new_count || !old_runs || !new_runs || !old_runs[0])
        return tt_fail(err, TT_ERR_ARGUMENT, "a comparison needs runs on both sides, and no NULL");
    tt_compare_options own;
    tt_trace *holder = NULL;
    tt_status status = tt_read_options(&own, sizeof own, sizeof own, options, err);
    if (status == TT_OK)
        status = tt_trace_new(&old_runs[0]->holder->options, &holder, err);
    if (status != TT_OK)
        return status;
    tt_owned_comparison *made = tt_arena_take(&holder->arena, sizeof *made);
    const tt_metrics **runs =
        tt_arena_zeroed(&holder->arena, old_count + new_count, sizeof(tt_metrics *));
    if (made && runs) {
        for (size_t i = 0; i < old_count + new_count; i++)
            runs[i] = i < old_count ? old_runs[i] : new_runs[i - old_count];
        *made = (tt_owned_comparison){{.old_count = old_count, .new_count = new_count}, holder};
        status = run_comparison(&(comparing){&made->comparison, &holder->arena}, runs,
                                own.allow_lost, err);
    } else {
        status = tt_fail_memory(err);
    }
    if (status == TT_OK)
        *comparison = &made->comparison;
    else
        tt_trace_free(holder);
    return status;
}

void tt_comparison_free(tt_comparison *comparison)
{
    if (comparison)
        tt_trace_free(((tt_owned_comparison *)comparison)->holder);
}
