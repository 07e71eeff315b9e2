/** The numbers that sum a trace up. Written as CSV, they are a baseline for <tracetab/gate.h>. */
#ifndef TRACETAB_METRICS_H
#define TRACETAB_METRICS_H

#include <tracetab/parser.h>

/** It outlives its trace, and keeps the trace's allocator. */
typedef struct tt_metrics tt_metrics;

typedef enum {
    TT_UNIT_COUNT,
    TT_UNIT_NS,
    TT_UNIT_PERCENT,
    TT_UNIT_KHZ,
    TT_UNIT_CELSIUS,
    TT_UNIT_BYTES,
    TT_UNIT_NUMBER, /**< On a scale of its own, as utilisation is. */
} tt_unit;

typedef enum {
    TT_HIGHER_IS_WORSE,
    TT_LOWER_IS_WORSE,
    TT_NEITHER_IS_WORSE, /**< The size of the capture or of a sample. */
    TT_EITHER_IS_WORSE,  /**< A frequency: higher costs power, and lower is throttling. */
} tt_direction;

/** Its strings live as long as the tt_metrics. */
typedef struct {
    const char *name; /**< Such as "sched_latency.p99". */
    const char *key;  /**< A task, CPU list, slice or the like in UTF-8; "" is the whole trace. */
    double value;
    tt_unit unit;
    tt_direction direction;
    int64_t worst_at_ns; /**< When the worst case began, or -1 if there is no such moment. */
} tt_metric;

/** Say that only metrics will be measured, so that other payloads need no parsing. */
TT_API tt_status tt_metrics_prepare(tt_parser *parser, tt_error *err);

/**
 * Measure all that the trace's events allow, within its window. Like tt_trace_table(), it may add
 * notes. Free the result with tt_metrics_free().
 */
TT_API tt_status tt_metrics_measure(tt_trace *trace, tt_metrics **metrics, tt_error *err);

/**
 * Average the metrics of one or more captures of a workload, with tolerances that allow for
 * their spread. Free the result with tt_metrics_free().
 */
TT_API tt_status tt_metrics_combine(const tt_metrics *const *captures, size_t count,
                                    tt_metrics **combined, tt_error *err);

/** NULL is allowed. */
TT_API void tt_metrics_free(tt_metrics *metrics);

TT_API size_t tt_metrics_count(const tt_metrics *metrics);

/** @p index is below tt_metrics_count(). */
TT_API tt_metric tt_metrics_at(const tt_metrics *metrics, size_t index);

/** The path that tt_measure_files() read, else "". */
TT_API const char *tt_metrics_name(const tt_metrics *metrics);

/** Why the gate would not judge the trace, such as lost events, and what to do; else NULL. */
TT_API const char *tt_metrics_trouble(const tt_metrics *metrics);

/**
 * A metric of CPUs takes any list of them, such as "0,3-5", and may then keep @p key as its own.
 *
 * @return TT_OK, or TT_ERR_NOT_FOUND with the nearest name or the events to enable.
 */
TT_API tt_status tt_metrics_find(const tt_metrics *metrics, const char *name, const char *key,
                                 tt_metric *metric, tt_error *err);

/** The events to enable for the metrics that are absent, between commas; "" if none is. */
TT_API const char *tt_metrics_lacking(const tt_metrics *metrics);

/** The table `metric,key,value,unit,tolerance`, which lives as long as @p metrics. */
TT_API tt_status tt_metrics_table(tt_metrics *metrics, const tt_table **table, tt_error *err);

/**
 * The table `trace,metric,key,value,unit`: for each metric, a row for each capture. It lives as
 * long as the first capture.
 */
TT_API tt_status tt_metrics_table_each(tt_metrics *const *captures, size_t count,
                                       const tt_table **table, tt_error *err);

/** A value for people, such as "1.23 ms". The result is in @p scratch, with a terminator. */
TT_API const char *tt_quantity_text(double value, tt_unit unit, tt_number_text *scratch);

#endif
