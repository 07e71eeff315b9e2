/* Judging a trace's metrics. */
#include "analysis/metrics/units.h"
#include "base/error.h"
#include "gate/gate.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The public part comes first, so that tt_verdict_free() finds the rest. */
typedef struct {
    tt_verdict verdict;
    tt_metrics *metrics; /* whose holder owns this struct, the findings and their text */
} report;

typedef struct {
    const tt_gate *gate;
    const tt_metrics *metrics;
    tt_arena *arena;
    double length_ratio;
    bool counted_an_absence;
    bool out_of_memory;
} judge;

static const char *keep(judge *by, const char *text)
{
    const char *copy = tt_arena_copy(by->arena, tt_str_of(text));
    by->out_of_memory |= !copy;
    return copy ? copy : "";
}

static const char *label_of(judge *by, const tt_expectation *expected, const tt_metric *metric)
{
    if (!expected->text && !metric->key[0])
        return metric->name;
    const char *text = expected->text ? expected->text : metric->key;
    char printable[512];
    tt_printable(text, strlen(text), printable, sizeof printable);
    char keyed[sizeof printable + 64];
    (void)snprintf(keyed, sizeof keyed, "%s[%s]", metric->name, printable);
    return keep(by, expected->text ? printable : keyed);
}

/* CSV guards a key such as "=1+1" with an apostrophe, and people put spaces after commas. */
static const tt_reading *find_reading(judge *by, tt_metric_id id, const char *key)
{
    const tt_reading *found = tt_metrics_reading(by->metrics, id, key);
    if (!found && key[0] == '\'' && key[1])
        found = tt_metrics_reading(by->metrics, id, key + 1);
    const tt_str trimmed = tt_str_trim(tt_str_of(key));
    if (found || trimmed.len == strlen(key) || !trimmed.len)
        return found;
    const char *copy = tt_arena_copy(by->arena, trimmed);
    by->out_of_memory |= !copy;
    return copy ? tt_metrics_reading(by->metrics, id, copy) : NULL;
}

static const char *why_absent(judge *by, const tt_expectation *expected)
{
    tt_error why;
    tt_fail_no_reading(by->metrics, expected->id, expected->key, &why);
    return keep(by, why.message);
}

/* A finding with all but its judgement. An event that is absent counts 0. */
static tt_finding observe(judge *by, const tt_expectation *expected, bool *present)
{
    const tt_reading *reading = find_reading(by, expected->id, expected->key);
    *present = reading != NULL;
    tt_reading absent = {expected->id, .worst_at_ns = TT_NO_MOMENT};
    if (!reading) {
        absent.key = keep(by, expected->key);
        absent.value = expected->id == TT_METRIC_EVENT_COUNT ? 0 : NAN;
        by->counted_an_absence |= expected->id == TT_METRIC_EVENT_COUNT;
        reading = &absent;
    }
    const tt_metric metric = tt_metric_of(reading);
    return (tt_finding){
        .is_rule = expected->sides != 0,
        .line = expected->line,
        .metric = metric,
        .expected = expected->value,
        .limit = expected->value,
        .label = label_of(by, expected, &metric),
        .remark = "",
    };
}

static tt_finding judge_rule(judge *by, const tt_expectation *rule)
{
    bool present = false;
    tt_finding finding = observe(by, rule, &present);
    const double value = finding.metric.value;
    const tt_side side = value < rule->value ? TT_BELOW : value > rule->value ? TT_ABOVE : TT_EQUAL;
    finding.outcome = rule->sides & side ? TT_FINDING_PASSED : TT_FINDING_FAILED;
    if (isnan(value))
        finding.outcome = TT_FINDING_MISSING;
    if (!present)
        finding.remark = why_absent(by, rule);
    return finding;
}

static bool has_become_rare(judge *by, const tt_expectation *row)
{
    const tt_metric_spec *spec = &tt_catalog[row->id];
    if (!spec->least_samples || !row->key[0])
        return false;
    const tt_expectation *before = tt_find_baseline_row(by->gate, spec->counted_by, row->key);
    const tt_reading *now = find_reading(by, spec->counted_by, row->key);
    return before && now && now->value < spec->least_samples && 2 * now->value < before->value;
}

/* In the row's unit. The gate's own, if it was given one, may widen the row's but not narrow it. */
static double tolerance_of(const tt_gate *gate, const tt_expectation *row)
{
    const double widest = fmax(row->tolerance, fabs(row->value) * gate->tolerance / 100);
    return isnan(widest) ? fabs(row->value) * TT_DEFAULT_TOLERANCE / 100 : widest;
}

static void judge_absence(judge *by, const tt_expectation *row, tt_finding *finding)
{
    const tt_key_kind kind = tt_catalog[row->id].key;
    const bool comes_and_goes =
        row->key[0] && tt_key_is_transient(kind) && tt_metrics_has(by->metrics, row->id);
    const bool excused = comes_and_goes || isinf(row->tolerance);
    finding->outcome = excused ? TT_FINDING_GONE : TT_FINDING_MISSING;
    finding->remark = excused ? "not in this trace" : why_absent(by, row);
}

static tt_finding judge_row(judge *by, const tt_expectation *row)
{
    bool present = false;
    tt_finding finding = observe(by, row, &present);
    const tt_metric_spec *spec = &tt_catalog[row->id];
    const double sign = tt_worse_sign(spec);

    /* A longer capture may have more. A shorter one may hold the same work, so it has no less. */
    const bool grows = spec->form == TT_FORM_SUM && row->id != TT_METRIC_DURATION;
    const double scale = grows ? fmax(1, by->length_ratio) : 1;
    const double tolerance = tolerance_of(by->gate, row) * scale;
    finding.expected = row->value * scale;
    finding.limit = tt_round_quantity(finding.expected + sign * tolerance);

    const double value = finding.metric.value;
    const double least_expected = row->value * (grows ? fmin(1, by->length_ratio) : 1);
    if (isnan(value)) {
        judge_absence(by, row, &finding);
    } else if (spec->direction == TT_NEITHER_IS_WORSE || isinf(tolerance) ||
               has_become_rare(by, row)) {
        finding.outcome = TT_FINDING_UNJUDGED;
        finding.limit = sign * INFINITY;
        finding.remark = spec->direction == TT_NEITHER_IS_WORSE ? "only informative"
                         : isinf(tolerance)                     ? "any change is tolerated"
                                                                : "too few samples in this trace";
    } else if (sign * value > sign * finding.limit) {
        finding.outcome = TT_FINDING_FAILED;
    } else {
        const bool improved = present && sign * (least_expected - value) > tolerance;
        finding.outcome = improved ? TT_FINDING_IMPROVED : TT_FINDING_PASSED;
        finding.remark = present ? "" : "the trace has no such event, which counts 0";
    }
    return finding;
}

/* How far the value is from what was expected, as a share of that. */
static double departure(const tt_finding *finding)
{
    const double change = fabs(finding->metric.value - finding->expected);
    if (!(change > 0))
        return 0;
    return finding->expected != 0 ? change / fabs(finding->expected) : INFINITY;
}

static int by_severity(const void *left, const void *right)
{
    const tt_finding *a = left;
    const tt_finding *b = right;
    if (a->outcome != b->outcome)
        return tt_compare_ints(a->outcome, b->outcome);
    if (a->is_rule != b->is_rule)
        return a->is_rule ? -1 : 1;
    const bool by_change = a->outcome == TT_FINDING_FAILED || a->outcome == TT_FINDING_IMPROVED;
    if (by_change && departure(a) != departure(b))
        return departure(a) > departure(b) ? -1 : 1;
    const int by_key = a->outcome == TT_FINDING_GONE ? strcmp(a->metric.key, b->metric.key) : 0;
    return by_key ? by_key : tt_compare_ints((int64_t)a->line, (int64_t)b->line);
}

static const char *find_loss(judge *by, const tt_trace *trace)
{
    const tt_summary *summary = &trace->summary;
    tt_error loss;
    if (summary->lost_events)
        tt_fail(&loss, TT_ERR_DAMAGED, "the trace lost %" PRIu64 " event%s", summary->lost_events,
                summary->lost_events == 1 ? "" : "s");
    else if (summary->damage)
        tt_fail(&loss, TT_ERR_DAMAGED, "the trace is incomplete: %s", summary->damage);
    else if (summary->unparsed)
        tt_fail(&loss, TT_ERR_DAMAGED, "the trace has %" PRIu64 " unreadable line%s",
                summary->unparsed, summary->unparsed == 1 ? "" : "s");
    else if (summary->may_be_cut)
        return "the trace may be cut: its last line has no newline, or it has fewer events than "
               "its header counts";
    else if (trace->has_nameless_events && by->counted_an_absence)
        return "an event that counts 0 may be among the kernel events that were not decoded";
    else
        return NULL;
    return keep(by, loss.message);
}

/* The findings are sorted, so the first tells whether any failed. */
static void conclude(judge *by, const tt_trace *trace, tt_verdict *verdict)
{
    bool judged = false;
    for (size_t i = 0; i < verdict->finding_count; i++)
        judged |= verdict->findings[i].outcome != TT_FINDING_GONE &&
                  verdict->findings[i].outcome != TT_FINDING_UNJUDGED;
    const bool failed = judged && verdict->findings[0].outcome <= TT_FINDING_MISSING;
    const bool empty = tt_metrics_reading(by->metrics, TT_METRIC_EVENT_COUNT, "")->value == 0 &&
                       !tt_metrics_has(by->metrics, TT_METRIC_SLICE_COUNT);

    verdict->trouble = by->gate->allow_lost ? NULL : find_loss(by, trace);
    verdict->incomplete = verdict->trouble != NULL;
    if (!verdict->trouble && !judged)
        verdict->trouble = "there is nothing to check: no metric could be judged";
    if (!verdict->trouble && !failed && empty)
        verdict->trouble = "there is nothing to check: the trace or its window has no events";
    if (verdict->trouble)
        verdict->result = TT_VERDICT_UNUSABLE;
    else
        verdict->result = failed ? TT_VERDICT_FAILED : TT_VERDICT_PASSED;
}

static double length_ratio(const tt_gate *gate, const tt_metrics *metrics)
{
    const tt_expectation *before = tt_find_baseline_row(gate, TT_METRIC_DURATION, "");
    const double now = tt_metrics_reading(metrics, TT_METRIC_DURATION, "")->value;
    return before && before->value > 0 ? now / before->value : 1;
}

static report *judge_all(const tt_gate *gate, const tt_trace *trace, tt_metrics *metrics)
{
    judge by = {gate, metrics, &metrics->holder->arena, length_ratio(gate, metrics)};
    tt_vector findings = {.count = gate->rules.count + gate->rows.count};
    tt_finding *list = findings.items = tt_arena_take(by.arena, findings.count * sizeof *list);
    report *made = tt_arena_take(by.arena, sizeof *made);
    if (!list || !made)
        return NULL;
    for (size_t i = 0; i < gate->rules.count; i++)
        *list++ = judge_rule(&by, (const tt_expectation *)gate->rules.items + i);
    for (size_t i = 0; i < gate->rows.count; i++)
        *list++ = judge_row(&by, (const tt_expectation *)gate->rows.items + i);
    tt_vector_sort(&findings, sizeof *list, by_severity);

    made->metrics = metrics;
    made->verdict = (tt_verdict){.findings = findings.items,
                                 .finding_count = findings.count,
                                 .length_ratio = by.length_ratio};
    conclude(&by, trace, &made->verdict);
    return by.out_of_memory ? NULL : made;
}

tt_status tt_gate_check(const tt_gate *gate, tt_trace *trace, tt_verdict **verdict, tt_error *err)
{
    tt_metrics *metrics = NULL;
    const tt_status status = tt_metrics_measure(trace, &metrics, err);
    if (status != TT_OK)
        return status;
    report *made = judge_all(gate, trace, metrics);
    if (!made) {
        tt_metrics_free(metrics);
        return tt_fail_memory(err);
    }
    *verdict = &made->verdict;
    return TT_OK;
}

void tt_verdict_free(tt_verdict *verdict)
{
    if (verdict)
        tt_metrics_free(((report *)verdict)->metrics);
}
