/**
 * What changed between two sets of runs: tt_measure_files() for each set, then tt_compare().
 */
#ifndef TRACETAB_COMPARE_H
#define TRACETAB_COMPARE_H

#include <tracetab/gate.h>

/** Zero means the default throughout. NULL options are all defaults. */
typedef struct {
    size_t size;            /**< sizeof(tt_measure_options) */
    const tt_options *load; /**< Its threads and memory budget are shared among the traces. */
    const tt_gate *gate;    /**< Also measure what its rules define in SQL. */
    /** Called on any thread before a trace is read, as to add classes. */
    tt_status (*set_up)(void *user, tt_parser *parser, tt_error *err);
    /** Called for each measured trace, one at a time and in order. False gives TT_STOPPED. */
    bool (*measured)(void *user, const char *path, tt_trace *trace);
    void *user;
} tt_measure_options;

/**
 * Load and measure traces in parallel, with one in memory for each thread.
 *
 * @param metrics  Room for @p count results, each for tt_metrics_free(). All NULL after a failure.
 */
TT_API tt_status tt_measure_files(const char *const *paths, size_t count,
                                  const tt_measure_options *options, tt_metrics **metrics,
                                  tt_error *err);

/** Zero means the default throughout. NULL options are all defaults. */
typedef struct {
    size_t size;       /**< sizeof(tt_compare_options) */
    size_t allow_lost; /**< Not 0: judge runs that lost events or are damaged. */
} tt_compare_options;

/** In the order that a comparison lists them. */
typedef enum {
    TT_CHANGE_WORSE,
    TT_CHANGE_BETTER,
    TT_CHANGE_SAME, /**< The runs show no change, or the metric is not judged. */
} tt_change_verdict;

/** One metric and key. The numbers are in its unit. */
typedef struct {
    const char *name;
    const char *key;
    const char *label; /**< Printable: "task.contention[audio]". */
    tt_unit unit;
    tt_direction direction;
    tt_change_verdict verdict;
    bool leads;      /**< It is worse or better, and no other change explains it. */
    double old_mean; /**< NaN if no run on that side has the metric. */
    double new_mean;
    double low; /**< The interval for new_mean - old_mean. All intervals hold together at 95%. */
    double high;
    double p;                 /**< Allows for every metric tried. NaN if this one is not judged. */
    const double *old_values; /**< One for each run; NaN where a run lacks it. */
    const double *new_values;
} tt_change;

typedef struct {
    tt_result result;    /**< TT_VERDICT_FAILED if any change is worse. */
    const char *trouble; /**< Why it is TT_VERDICT_UNUSABLE and what to do, else NULL. */
    bool incomplete;     /**< The trouble is one that `allow_lost` overlooks. */
    size_t old_count;    /**< Runs. */
    size_t new_count;
    const char *const *old_names; /**< Each run's tt_metrics_name(). */
    const char *const *new_names;
    const tt_change *changes; /**< By verdict, then those that lead, then the clearest first. */
    size_t change_count;
    size_t judged_count; /**< Of the changes, those with a p. */
    double length_ratio; /**< The new runs' mean length over the old ones'. */
} tt_comparison;

/**
 * Test each metric for a change between two sets of runs, which needs about four on each side.
 * The same runs always give the same result.
 *
 * @param comparison  Outlives the metrics. Free it with tt_comparison_free().
 */
TT_API tt_status tt_compare(const tt_metrics *const *old_runs, size_t old_count,
                            const tt_metrics *const *new_runs, size_t new_count,
                            const tt_compare_options *options, tt_comparison **comparison,
                            tt_error *err);

/** NULL is allowed. */
TT_API void tt_comparison_free(tt_comparison *comparison);

/**
 * The table `metric,key,unit,old,new,change,p,verdict,low,high,percent`, which lives as long as
 * the comparison.
 */
TT_API tt_status tt_comparison_table(tt_comparison *comparison, const tt_table **table,
                                     tt_error *err);

typedef enum {
    TT_COMPARISON_TEXT,     /**< For a terminal. */
    TT_COMPARISON_MARKDOWN, /**< For a merge request. */
    TT_COMPARISON_JUNIT,    /**< A test case for each judged metric. */
} tt_comparison_format;

/**
 * Write a comparison to a file, which appears whole or not at all.
 *
 * @param all  In text and Markdown, list every change, not only those that lead.
 */
TT_API tt_status tt_comparison_write(const tt_comparison *comparison, tt_comparison_format format,
                                     bool all, const char *path, tt_error *err);

/** The same to a sink. */
TT_API tt_status tt_comparison_write_to(const tt_comparison *comparison,
                                        tt_comparison_format format, bool all, const tt_sink *sink,
                                        tt_error *err);

#endif
