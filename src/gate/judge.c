/* Holding readings against rules and the rows of a baseline. */
#include "gate/judge.h"

#include "analysis/metrics/units.h"
#include "gate/causes.h"

#include <fnmatch.h>
#include <math.h>

static const char no_such_event[] = "the trace has no such event, which counts 0";

const char *tt_judge_keep(tt_judge *by, const char *text)
{
    const char *copy = text[0] ? tt_arena_copy(by->arena, tt_str_of(text)) : "";
    by->out_of_memory |= !copy;
    return copy ? copy : "";
}

/* CSV guards a key such as "=1+1" with an apostrophe, and people put spaces after commas. */
static const tt_reading *find_reading(tt_judge *by, const tt_metric_spec *spec, const char *key,
                                      tt_reading_room *room)
{
    const tt_reading *found = tt_metrics_look_up(by->metrics, spec, key, room);
    if (!found && key[0] == '\'' && key[1])
        found = tt_metrics_look_up(by->metrics, spec, key + 1, room);
    const tt_str trimmed = tt_str_trim(tt_str_of(key));
    if (found || trimmed.len == strlen(key) || !trimmed.len)
        return found;
    const char *copy = tt_arena_copy(by->arena, trimmed);
    by->out_of_memory |= !copy;
    return copy ? tt_metrics_look_up(by->metrics, spec, copy, room) : NULL;
}

static const char *why_absent(tt_judge *by, const tt_expectation *expected)
{
    tt_error why;
    tt_fail_no_reading(by->metrics, expected->spec, expected->key, &why);
    return tt_judge_keep(by, why.message);
}

static tt_reading absent(const tt_expectation *expected, double value)
{
    return (tt_reading){expected->spec, expected->key, value, .worst_at_ns = TT_NO_MOMENT};
}

static void set_label(tt_judge *by, tt_finding *finding, const char *name, const char *key,
                      const char *more)
{
    finding->label = tt_make_label(by->arena, name, key, more);
    by->out_of_memory |= !finding->label;
}

/* A judgement with all but its outcome and label. */
static tt_judgement observe(tt_judge *by, const tt_expectation *expected, const tt_reading *reading)
{
    tt_metric metric = tt_metric_of(reading);
    metric.key = tt_judge_keep(by, metric.key);
    if (expected->spec->key == TT_KEY_OWN)
        metric.name = tt_judge_keep(by, metric.name);
    const bool blames = expected->spec->rank == TT_RANK_WAIT && reading->in_the_way;
    return (tt_judgement){
        .finding = {.is_rule = expected->sides != 0,
                    .line = expected->line,
                    .metric = metric,
                    .expected = expected->value,
                    .limit = expected->value,
                    .remark = ""},
        .spec = expected->spec,
        .in_the_way = blames ? reading->in_the_way : NULL,
    };
}

static void add(tt_judge *by, const tt_judgement *judgement)
{
    tt_judgement *added = tt_vector_push(&by->judgements, &by->gate->alloc, sizeof *added);
    by->out_of_memory |= !added;
    if (added)
        *added = *judgement;
}

static void apply_rule(tt_judge *by, const tt_expectation *rule, const tt_reading *reading,
                       bool matched, const char *remark)
{
    tt_judgement made = observe(by, rule, reading);
    const double value = reading->value;
    const tt_side side = value < rule->value ? TT_BELOW : value > rule->value ? TT_ABOVE : TT_EQUAL;
    made.finding.outcome = rule->sides & side ? TT_FINDING_PASSED : TT_FINDING_FAILED;
    if (isnan(value))
        made.finding.outcome = TT_FINDING_MISSING;
    made.finding.remark = remark;
    if (matched)
        set_label(by, &made.finding, rule->spec->name, reading->key, rule->bound);
    else
        set_label(by, &made.finding, rule->text, "", "");
    add(by, &made);
}

/* Only * and ? are special, since names hold brackets. */
static size_t apply_pattern(tt_judge *by, const tt_expectation *rule, const tt_reading *readings,
                            size_t count)
{
    tt_buffer glob = {.alloc = &by->gate->alloc};
    for (const char *at = rule->key; *at; at++)
        tt_buffer_printf(&glob, "%s%c", *at == '[' || *at == '\\' ? "\\" : "", *at);
    const char *pattern = tt_buffer_terminate(&glob);
    by->out_of_memory |= !pattern;
    size_t matches = 0;
    for (size_t i = 0; pattern && i < count; i++) {
        if (readings[i].key[0] && fnmatch(pattern, readings[i].key, 0) == 0) {
            apply_rule(by, rule, &readings[i], true, "");
            matches++;
        }
    }
    tt_buffer_free(&glob);
    return matches;
}

static void judge_pattern(tt_judge *by, const tt_expectation *rule)
{
    size_t count = 0;
    const tt_reading *readings = tt_metrics_all_of(by->metrics, rule->spec, &count);
    size_t matches = apply_pattern(by, rule, readings, count);
    if (rule->spec->key == TT_KEY_EVENT) {
        const tt_vector *words = &by->metrics->marker_words;
        matches += apply_pattern(by, rule, words->items, words->count);
        by->counted_an_absence = true; /* an event that was not decoded might match too */
    }
    if (matches)
        return;
    const bool is_zero =
        !count && rule->spec->form == TT_FORM_OWN_SUM && strcmp(rule->key, "*") == 0;
    const tt_reading none = absent(rule, is_zero ? 0 : NAN);
    apply_rule(by, rule, &none, false,
               is_zero ? "its query gave no rows, which counts 0"
               : count ? "no key matches"
                       : why_absent(by, rule));
}

static void judge_rule(tt_judge *by, const tt_expectation *rule)
{
    tt_reading_room room;
    const tt_reading *reading = find_reading(by, rule->spec, rule->key, &room);
    if (reading) {
        apply_rule(by, rule, reading, false, "");
    } else if (tt_is_pattern(tt_str_of(rule->key))) {
        judge_pattern(by, rule);
    } else {
        const bool is_event = rule->spec->key == TT_KEY_EVENT;
        const tt_reading none = absent(rule, is_event ? 0 : NAN);
        by->counted_an_absence |= is_event;
        apply_rule(by, rule, &none, false, why_absent(by, rule));
    }
}

/* A task that is starved has few waits too, so its longest is always judged. */
static bool has_become_rare(tt_judge *by, const tt_expectation *row)
{
    const tt_metric_spec *spec = row->spec;
    if (!spec->least_samples || !row->key[0] || tt_metric_is(spec, TT_METRIC_LATENCY_MAX) ||
        tt_metric_is(spec, TT_METRIC_PREEMPTION_MAX))
        return false;
    tt_reading_room room;
    const tt_expectation *before = tt_find_baseline_row(by->gate, spec->counted_by, row->key);
    const tt_reading *now = find_reading(by, &tt_catalog[spec->counted_by], row->key, &room);
    return before && now && now->value < spec->least_samples && 2 * now->value < before->value;
}

/* In the row's unit. The gate's own, if it was given one, may widen the row's but not narrow it. */
static double tolerance_of(const tt_gate *gate, const tt_expectation *row)
{
    const double widest = fmax(row->tolerance, fabs(row->value) * gate->tolerance / 100);
    return isnan(widest) ? fabs(row->value) * TT_DEFAULT_TOLERANCE / 100 : widest;
}

static void judge_absence(tt_judge *by, const tt_expectation *row, tt_finding *finding)
{
    const tt_key_kind kind = row->spec->key;
    /* A CPU logs its frequency only when that changes, so one that sleeps has none. */
    const bool is_optional =
        tt_key_is_transient(kind) || (kind == TT_KEY_CPU && row->spec->rank == TT_RANK_CAUSE);
    const bool comes_and_goes = row->key[0] && is_optional &&
                                (kind == TT_KEY_CLUSTER || tt_metrics_has(by->metrics, row->spec));
    const bool excused =
        comes_and_goes || isinf(row->tolerance) || row->spec->direction == TT_NEITHER_IS_WORSE;
    finding->outcome = excused ? TT_FINDING_GONE : TT_FINDING_MISSING;
    finding->remark = excused ? "not in this trace" : why_absent(by, row);
}

static void leave_unjudged(tt_finding *finding, const char *why)
{
    finding->outcome = TT_FINDING_UNJUDGED;
    finding->limit = INFINITY;
    finding->remark = why;
}

static void judge_row(tt_judge *by, const tt_expectation *row)
{
    const tt_metric_spec *spec = row->spec;
    tt_reading_room room;
    const tt_reading *reading = find_reading(by, spec, row->key, &room);
    const bool is_event = spec->key == TT_KEY_EVENT;
    const tt_reading none = absent(row, is_event || spec->form == TT_FORM_OWN_SUM ? 0 : NAN);
    by->counted_an_absence |= !reading && is_event;
    tt_judgement made = observe(by, row, reading ? reading : &none);
    tt_finding *finding = &made.finding;
    set_label(by, finding, spec->name, finding->metric.key, "");

    /* A longer capture may have more. A shorter one may hold the same work, so it has no less. */
    const double ratio = spec->form == TT_FORM_SUM ? by->length_ratio : 1;
    const double tolerance = tolerance_of(by->gate, row) * fmax(1, ratio);
    const double value = finding->metric.value;
    finding->expected = row->value * fmax(1, ratio);
    const double sign = tt_worse_sign(spec, value - finding->expected);
    finding->limit = tt_round_quantity(finding->expected + sign * tolerance, spec->unit);

    if (isnan(value)) {
        judge_absence(by, row, finding);
    } else if (spec->direction == TT_NEITHER_IS_WORSE) {
        leave_unjudged(finding, "only informative");
    } else if (isinf(tolerance)) {
        leave_unjudged(finding, "any change is tolerated");
    } else if (has_become_rare(by, row)) {
        leave_unjudged(finding, "too few samples in this trace");
    } else if (sign * value > sign * finding->limit) {
        finding->outcome = TT_FINDING_FAILED;
    } else {
        const bool improved = reading && sign * (row->value * fmin(1, ratio) - value) > tolerance;
        finding->outcome = improved ? TT_FINDING_IMPROVED : TT_FINDING_PASSED;
        finding->remark = !reading && is_event ? no_such_event : "";
    }
    add(by, &made);
}

/*
 * Which of the trace's tasks have a row of task.run_time. Returns how many names the user has
 * deleted from the baseline, as task.names tells, or NaN if that is gone too.
 */
static double mark_known_tasks(tt_judge *by, const tt_reading *tasks, bool *known)
{
    const tt_expectation *names = tt_find_baseline_row(by->gate, TT_METRIC_TASK_NAMES, "");
    double deleted = names ? names->value : NAN;
    for (size_t i = 0; i < by->gate->rows.count; i++) {
        const tt_expectation *row = (const tt_expectation *)by->gate->rows.items + i;
        if (!tt_metric_is(row->spec, TT_METRIC_RUN_TIME) || !row->key[0])
            continue;
        tt_reading_room room;
        const tt_reading *task = find_reading(by, row->spec, row->key, &room);
        if (task)
            known[task - tasks] = true;
        deleted--;
    }
    return deleted;
}

static void add_new_task(tt_judge *by, const tt_expectation *row, tt_reading task, double limit,
                         tt_outcome outcome, const char *remark)
{
    task.spec = row->spec;
    tt_judgement made = observe(by, row, &task);
    set_label(by, &made.finding, row->spec->name, task.key, "");
    made.finding.limit = limit;
    made.finding.outcome = outcome;
    made.finding.remark = remark;
    add(by, &made);
}

/*
 * Fails each task with no row that ran for longer than task.new allows. If rows were deleted, that
 * many such tasks may be the deleted ones, so only more than that are a failure.
 */
static void judge_new_tasks(tt_judge *by, const tt_expectation *row)
{
    size_t count = 0;
    const tt_reading *tasks =
        tt_metrics_all_of(by->metrics, &tt_catalog[TT_METRIC_RUN_TIME], &count);
    bool *known = tt_alloc_zeroed(&by->gate->alloc, count, sizeof *known);
    by->out_of_memory |= !known;
    if (!known)
        return;
    const double deleted = mark_known_tasks(by, tasks, known);
    const double limit = (row->value + tolerance_of(by->gate, row)) * fmax(1, by->length_ratio);
    tt_reading busiest = absent(row, 0);
    double too_busy = 0;
    for (size_t i = 1; i < count; i++) {
        too_busy += !known[i] && tasks[i].value > limit;
        busiest.value = known[i] ? busiest.value : fmax(busiest.value, tasks[i].value);
    }
    const bool fails = too_busy > 0 && too_busy > deleted;
    for (size_t i = 1; fails && i < count; i++)
        if (!known[i] && tasks[i].value > limit)
            add_new_task(by, row, tasks[i], limit, TT_FINDING_FAILED,
                         deleted > 0 ? "new, unless its rows were deleted from the baseline" : "");
    if (!fails && too_busy > 0)
        add_new_task(by, row, busiest, INFINITY, TT_FINDING_UNJUDGED,
                     "a task with no row may be one that was deleted from the baseline");
    else if (!fails)
        add_new_task(by, row, busiest, limit, count ? TT_FINDING_PASSED : TT_FINDING_UNJUDGED, "");
    tt_free(&by->gate->alloc, known);
}

void tt_judge_all(tt_judge *by)
{
    const tt_gate *gate = by->gate;
    for (size_t i = 0; i < gate->rules.count; i++)
        judge_rule(by, (const tt_expectation *)gate->rules.items + i);
    for (size_t i = 0; i < gate->rows.count; i++) {
        const tt_expectation *row = (const tt_expectation *)gate->rows.items + i;
        if (tt_metric_is(row->spec, TT_METRIC_NEW_TASK))
            judge_new_tasks(by, row);
        else if (!tt_metric_is(row->spec, TT_METRIC_TASK_NAMES))
            judge_row(by, row);
    }
}
