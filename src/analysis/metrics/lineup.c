#include "analysis/metrics/lineup.h"

#include "base/error.h"

#include <math.h>

/* A task's, slice's or event's sum must change by this much of the whole trace's. */
static const double least_share_of_whole = 0.02;

tt_status tt_lineup_start(tt_lineup *lineup, const tt_metrics *const *runs, size_t count,
                          tt_error *err)
{
    *lineup = (tt_lineup){0};
    bool given = runs && count;
    for (size_t i = 0; given && i < count; i++)
        given = runs[i] != NULL;
    if (!given) {
        tt_fail(err, TT_ERR_ARGUMENT, "there are no captures, or one is NULL");
        return TT_ERR_ARGUMENT;
    }
    lineup->alloc = runs[0]->holder->alloc;
    lineup->runs = tt_alloc_zeroed(lineup->alloc, count, sizeof *lineup->runs);
    if (!lineup->runs)
        return tt_fail_memory(err);
    for (; lineup->count < count; lineup->count++)
        lineup->runs[lineup->count].metrics = runs[lineup->count];
    return TT_OK;
}

void tt_lineup_free(tt_lineup *lineup)
{
    if (lineup->runs)
        tt_free(lineup->alloc, lineup->runs);
}

void tt_lineup_seek(tt_lineup *lineup, tt_metric_id id)
{
    lineup->vector = id;
    for (size_t i = 0; i < lineup->count; i++)
        lineup->runs[i].next = 0;
}

static const tt_reading *next_of(const tt_lineup *lineup, const tt_lineup_run *run)
{
    const tt_vector *readings = &run->metrics->readings[lineup->vector];
    return run->next < readings->count ? (const tt_reading *)readings->items + run->next : NULL;
}

static const tt_reading *least_next(const tt_lineup *lineup)
{
    const tt_reading *least = NULL;
    for (size_t i = 0; i < lineup->count; i++) {
        const tt_reading *next = next_of(lineup, &lineup->runs[i]);
        if (next && (!least || tt_compare_readings(next, least) < 0))
            least = next;
    }
    return least;
}

static void advance(const tt_lineup *lineup, tt_lineup_run *run)
{
    const tt_reading *wanted = lineup->first;
    const tt_metric_spec *spec = wanted->spec;
    run->reading = next_of(lineup, run);
    if (run->reading == wanted || (run->reading && tt_compare_readings(run->reading, wanted) == 0))
        run->next++;
    else
        run->reading = tt_metrics_look_up(run->metrics, spec, wanted->key, &run->room);
    run->present = run->reading != NULL;
    if (run->present)
        return;
    const bool is_zero =
        spec->form == TT_FORM_OWN_SUM || (spec->form == TT_FORM_SUM && spec->key != TT_KEY_CPU &&
                                          tt_metrics_has(run->metrics, spec));
    run->room.reading =
        (tt_reading){spec, wanted->key, is_zero ? 0 : NAN, .worst_at_ns = TT_NO_MOMENT};
    run->reading = &run->room.reading;
}

bool tt_lineup_next(tt_lineup *lineup)
{
    while (!(lineup->first = least_next(lineup))) {
        if (lineup->vector == TT_METRIC_KINDS)
            return false;
        tt_lineup_seek(lineup, (tt_metric_id)(lineup->vector + 1));
    }
    for (size_t i = 0; i < lineup->count; i++)
        advance(lineup, &lineup->runs[i]);
    return true;
}

double tt_lineup_whole(const tt_lineup *lineup, tt_metric_id id)
{
    double sum = 0;
    for (size_t i = 0; i < lineup->count; i++)
        sum += fmax(tt_metrics_whole(lineup->runs[i].metrics, id), 0);
    return sum / (double)lineup->count;
}

bool tt_lineup_has_direction(const tt_lineup *lineup)
{
    const tt_reading *first = lineup->first;
    const tt_direction direction = first->spec->direction;
    /* A task settles on another CPU of its cluster in each run, and its load goes with it. */
    const bool is_one_cpu = first->spec->key == TT_KEY_CPU && first->key[0] && !first->is_cluster;
    return is_one_cpu ? direction == TT_EITHER_IS_WORSE : direction != TT_NEITHER_IS_WORSE;
}

double tt_lineup_least_change(const tt_lineup *lineup)
{
    const tt_metric_spec *spec = lineup->first->spec;
    double least = spec->least_change;
    if (spec->form != TT_FORM_SUM)
        return least;
    if (spec->unit == TT_UNIT_NS)
        least = fmax(least, TT_LEAST_SHARE_OF_LENGTH * tt_lineup_whole(lineup, TT_METRIC_DURATION));
    /* Preemptions and migrations are some of the switches, and chance decides how many. */
    const bool counts_switches = spec->key == TT_KEY_TASK && spec->unit == TT_UNIT_COUNT;
    const tt_metric_id whole = counts_switches ? TT_METRIC_SWITCHES : (tt_metric_id)lineup->vector;
    return fmax(least, least_share_of_whole * tt_lineup_whole(lineup, whole));
}
