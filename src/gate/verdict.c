/* From judgements to a verdict: their order, their roots, and whether the trace is fit to judge. */
#include "base/error.h"
#include "gate/causes.h"
#include "gate/judge.h"

#include <math.h>

/* The public part comes first, so that tt_verdict_free() finds the rest. */
typedef struct {
    tt_verdict verdict;
    tt_allocator alloc;
    tt_store store;
    tt_arena arena;
} owned_verdict;

/* How far the value is from what was expected: in tolerances, or for a rule, as a share. */
static double departure(const tt_finding *finding)
{
    const double change = fabs(finding->metric.value - finding->expected);
    const double step = fabs(finding->expected - (finding->is_rule ? 0 : finding->limit));
    if (!(change > 0))
        return 0;
    return step > 0 ? change / step : INFINITY;
}

static int by_severity(const void *left, const void *right)
{
    const tt_finding *a = &((const tt_judgement *)left)->finding;
    const tt_finding *b = &((const tt_judgement *)right)->finding;
    if (a->outcome != b->outcome)
        return tt_compare_ints(a->outcome, b->outcome);
    if (a->is_rule != b->is_rule)
        return a->is_rule ? -1 : 1;
    const bool by_change = a->outcome == TT_FINDING_FAILED || a->outcome == TT_FINDING_IMPROVED;
    if (by_change && departure(a) != departure(b))
        return departure(a) > departure(b) ? -1 : 1;
    const int by_key = strcmp(a->metric.key, b->metric.key);
    if (by_key && (a->outcome == TT_FINDING_GONE || a->line == b->line))
        return by_key;
    return tt_compare_ints((int64_t)a->line, (int64_t)b->line);
}

/* The failures come first in the order, so they keep their places when it is made again. */
static void sort_and_find_causes(tt_judge *by, tt_causes *causes)
{
    tt_judgement *all = by->judgements.items;
    tt_vector_sort(&by->judgements, sizeof *all, by_severity);
    bool any_changed = false;
    for (size_t i = 0; i < by->judgements.count; i++) {
        tt_finding *finding = &all[i].finding;
        const char *key = finding->metric.key;
        if (finding->outcome == TT_FINDING_FAILED && !finding->is_rule) {
            tt_causes_add(causes, (tt_suspect){all[i].spec, key, all[i].in_the_way, i});
        } else if (finding->outcome == TT_FINDING_IMPROVED &&
                   (tt_causes_explain_gain(causes, all[i].spec, key) ||
                    tt_causes_blame(causes, all[i].spec, key))) {
            finding->outcome = TT_FINDING_PASSED;
            finding->remark = "no improvement, as a task was kept waiting";
            any_changed = true;
        }
    }
    if (any_changed)
        tt_vector_sort(&by->judgements, sizeof *all, by_severity);
    tt_causes_choose(causes);
    by->out_of_memory |= causes->failed;
}

static tt_cause cause_at(tt_judge *by, const tt_verdict *verdict, size_t index, size_t related)
{
    const char *in_the_way = ((const tt_judgement *)by->judgements.items)[index].in_the_way;
    return (tt_cause){&verdict->findings[index], related,
                      in_the_way ? tt_judge_keep(by, in_the_way) : ""};
}

static void list_findings(tt_judge *by, const tt_causes *roots, tt_verdict *verdict)
{
    const tt_judgement *all = by->judgements.items;
    size_t broken = 0;
    while (broken < by->judgements.count && all[broken].finding.is_rule &&
           all[broken].finding.outcome == TT_FINDING_FAILED)
        broken++;
    tt_finding *findings = tt_arena_take(by->arena, by->judgements.count * sizeof *findings);
    tt_cause *causes = tt_arena_take(by->arena, (broken + roots->suspects.count) * sizeof *causes);
    by->out_of_memory |= !findings || !causes;
    if (by->out_of_memory)
        return;
    verdict->findings = findings;
    verdict->causes = causes;
    for (; verdict->finding_count < by->judgements.count; verdict->finding_count++)
        findings[verdict->finding_count] = all[verdict->finding_count].finding;
    for (size_t i = 0; i < broken; i++)
        causes[verdict->cause_count++] = cause_at(by, verdict, i, 0);
    const tt_suspect *suspects = roots->suspects.items;
    for (size_t i = 0; i < roots->suspects.count && suspects[i].leads; i++)
        causes[verdict->cause_count++] =
            cause_at(by, verdict, suspects[i].index, suspects[i].related);
}

static tt_trouble trouble_of(const tt_judge *by)
{
    const tt_metrics *metrics = by->metrics;
    if (metrics->trouble.why)
        return metrics->trouble;
    return (tt_trouble){by->counted_an_absence && metrics->undecoded ? metrics->undecoded
                                                                     : metrics->own_doubt,
                        true};
}

/* The findings are sorted, so the first tells whether any failed. */
static void conclude(tt_judge *by, tt_verdict *verdict)
{
    bool judged = false;
    for (size_t i = 0; i < verdict->finding_count; i++)
        judged |= verdict->findings[i].outcome != TT_FINDING_GONE &&
                  verdict->findings[i].outcome != TT_FINDING_UNJUDGED;
    const bool failed = judged && verdict->findings[0].outcome <= TT_FINDING_MISSING;

    const tt_trouble trouble = trouble_of(by);
    if (trouble.why && !(trouble.is_loss && by->gate->allow_lost)) {
        verdict->trouble = tt_judge_keep(by, trouble.why);
        verdict->incomplete = trouble.is_loss;
    } else if (!judged) {
        verdict->trouble = "there is nothing to check: no metric could be judged";
    } else if (!failed && tt_metrics_are_empty(by->metrics)) {
        verdict->trouble = "there is nothing to check: the trace or its window has no events";
    }
    if (verdict->trouble)
        verdict->result = TT_VERDICT_UNUSABLE;
    else
        verdict->result = failed ? TT_VERDICT_FAILED : TT_VERDICT_PASSED;
}

static double length_ratio(const tt_gate *gate, const tt_metrics *metrics)
{
    const tt_expectation *before = tt_find_baseline_row(gate, TT_METRIC_DURATION, "");
    const double now = tt_metrics_whole(metrics, TT_METRIC_DURATION);
    return before && before->value > 0 ? now / before->value : 1;
}

tt_status tt_gate_judge(const tt_gate *gate, const tt_metrics *metrics, tt_verdict **verdict,
                        tt_error *err)
{
    if (verdict)
        *verdict = NULL;
    if (!gate || !metrics || !verdict)
        return tt_fail_null(err, __func__);
    owned_verdict *made = tt_alloc_zeroed(&gate->alloc, 1, sizeof *made);
    if (!made)
        return tt_fail_memory(err);
    made->alloc = gate->alloc;
    tt_store_init(&made->store, &made->alloc);
    made->arena.store = &made->store;
    made->verdict.length_ratio = length_ratio(gate, metrics);

    tt_judge by = {gate, metrics, &made->arena, .length_ratio = made->verdict.length_ratio};
    tt_causes causes = tt_new_causes(&gate->alloc);
    tt_judge_all(&by);
    sort_and_find_causes(&by, &causes);
    list_findings(&by, &causes, &made->verdict);
    conclude(&by, &made->verdict);
    tt_causes_free(&causes);
    tt_vector_free(&by.judgements, &gate->alloc);
    if (by.out_of_memory) {
        tt_verdict_free(&made->verdict);
        return tt_fail_memory(err);
    }
    *verdict = &made->verdict;
    return TT_OK;
}

tt_status tt_gate_check(const tt_gate *gate, tt_trace *trace, tt_verdict **verdict, tt_error *err)
{
    if (verdict)
        *verdict = NULL;
    tt_metrics *metrics = NULL;
    tt_status status = tt_gate_measure(gate, trace, &metrics, err);
    if (status == TT_OK)
        status = tt_gate_judge(gate, metrics, verdict, err);
    tt_metrics_free(metrics);
    return status;
}

void tt_verdict_free(tt_verdict *verdict)
{
    owned_verdict *owned = (owned_verdict *)verdict;
    if (!owned)
        return;
    const tt_allocator alloc = owned->alloc;
    tt_store_free(&owned->store);
    tt_free(&alloc, owned);
}
