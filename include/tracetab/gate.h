/**
 * Holding a trace against a baseline and rules: tt_gate_new(), then tt_gate_load_baseline(),
 * tt_gate_load_rules() or both, then tt_gate_check() for each trace.
 */
#ifndef TRACETAB_GATE_H
#define TRACETAB_GATE_H

#include <tracetab/metrics.h>

typedef struct tt_gate tt_gate;

/** Zero means the default throughout. NULL options are all defaults. */
typedef struct {
    size_t size; /**< sizeof(tt_gate_options) */
    tt_allocator allocator;
    /** Such as "10%", the default. If it is given, a baseline row's own counts only if wider. */
    const char *tolerance;
    bool allow_lost; /**< Judge a trace that lost events or is damaged. */
    char padding[7]; /**< Never to be used: a later field starts after it. */
} tt_gate_options;

/** In the order that a verdict lists them. */
typedef enum {
    TT_FINDING_FAILED,   /**< A rule is broken, or a metric is worse than its tolerance. */
    TT_FINDING_MISSING,  /**< The trace lacks the metric, which fails the check too. */
    TT_FINDING_GONE,     /**< A task or slice of the baseline is absent, which does not. */
    TT_FINDING_IMPROVED, /**< Better by more than its tolerance. */
    TT_FINDING_PASSED,
    TT_FINDING_UNJUDGED, /**< Too few samples, or a metric that is only informative. */
} tt_outcome;

/** What became of one rule or baseline row. */
typedef struct {
    tt_outcome outcome;
    bool is_rule;
    size_t line;        /**< In its file, from 1. */
    tt_metric metric;   /**< As measured; the value is NaN if the trace lacks it. */
    double expected;    /**< The rule's bound, or the baseline's value for a capture this long. */
    double limit;       /**< The worst value that passes; infinite if none fails. */
    const char *label;  /**< Printable: "sched_latency.p99[app]", or a rule as it was written. */
    const char *remark; /**< Printable: what the numbers do not say, or "". */
} tt_finding;

/** A failure to look at first. */
typedef struct {
    const tt_finding *finding;
    size_t related;         /**< How many other failures are about the same thing or follow. */
    const char *in_the_way; /**< The task that held the CPU in the worst wait, as a key; or "". */
} tt_cause;

typedef enum {
    TT_VERDICT_PASSED,
    TT_VERDICT_FAILED,
    TT_VERDICT_UNUSABLE, /**< The trace is incomplete, or nothing could be judged. */
} tt_result;

typedef struct {
    tt_result result;
    const char *trouble;        /**< Why it is TT_VERDICT_UNUSABLE and what to do, else NULL. */
    bool incomplete;            /**< The trouble is one that `allow_lost` overlooks. */
    const tt_finding *findings; /**< By outcome, then worst first. */
    size_t finding_count;
    double length_ratio;    /**< The capture's length over the baseline's; 1 if that is unknown. */
    const tt_cause *causes; /**< The roots of the failures: broken rules, then the baseline's. */
    size_t cause_count;
} tt_verdict;

/** @return TT_ERR_ARGUMENT if the tolerance is no percentage. */
TT_API tt_status tt_gate_new(const tt_gate_options *options, tt_gate **gate, tt_error *err);

/** NULL is allowed. */
TT_API void tt_gate_free(tt_gate *gate);

/**
 * Add a baseline, which is the CSV of tt_metrics_table() or a part of it. A gate takes one.
 *
 * @return TT_ERR_FORMAT with the line and the cause. After a failure the gate can only be freed.
 */
TT_API tt_status tt_gate_load_baseline(tt_gate *gate, const char *path, tt_error *err);

/** Add the rules in a file, such as `sched_latency.p99[app] <= 500us`. It fails likewise. */
TT_API tt_status tt_gate_load_rules(tt_gate *gate, const char *path, tt_error *err);

/** The same from text, which messages call "rules". */
TT_API tt_status tt_gate_add_rules(tt_gate *gate, const char *text, tt_error *err);

/**
 * As tt_metrics_prepare(), and also for the events that the gate's rules name. Without it, a rule
 * sees an event inside a marker, but not one inside a trace_printk() line.
 */
TT_API tt_status tt_gate_prepare(const tt_gate *gate, tt_parser *parser, tt_error *err);

/** As tt_metrics_measure(), with the metrics that the gate's rules define in SQL. */
TT_API tt_status tt_gate_measure(const tt_gate *gate, tt_trace *trace, tt_metrics **metrics,
                                 tt_error *err);

/**
 * Judge what tt_gate_measure() gave. A failed check is still TT_OK. Once a gate is loaded, any
 * number of threads may measure and judge with it.
 *
 * @param verdict  Outlives the gate and the metrics. Free it with tt_verdict_free().
 */
TT_API tt_status tt_gate_judge(const tt_gate *gate, const tt_metrics *metrics, tt_verdict **verdict,
                               tt_error *err);

/** Both of the above. */
TT_API tt_status tt_gate_check(const tt_gate *gate, tt_trace *trace, tt_verdict **verdict,
                               tt_error *err);

/** NULL is allowed. */
TT_API void tt_verdict_free(tt_verdict *verdict);

/**
 * Write JUnit XML with a test case for each finding, and an error for any trouble. The file
 * appears whole or not at all.
 *
 * @param gate     Lends its allocator; may be NULL.
 * @param verdict  May be the caller's own, to report that a check could not run.
 * @param suite    Names the test suite; the trace's path will do.
 */
TT_API tt_status tt_gate_write_junit(const tt_gate *gate, const tt_verdict *verdict,
                                     const char *suite, const char *path, tt_error *err);

/** The same to a sink. */
TT_API tt_status tt_gate_write_junit_to(const tt_gate *gate, const tt_verdict *verdict,
                                        const char *suite, const tt_sink *sink, tt_error *err);

#endif
