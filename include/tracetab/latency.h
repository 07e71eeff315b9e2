/**
 * How long tasks waited for a CPU, and what was in the way. Waits after a wakeup are the table
 * `sched_latency`, and preemptions are the `preempted` rows of `thread_state`.
 */
#ifndef TRACETAB_LATENCY_H
#define TRACETAB_LATENCY_H

#include <tracetab/parser.h>

/** Percentiles are by nearest rank. With a count of 0, all are 0. */
typedef struct {
    uint64_t count;
    int64_t min_ns;
    int64_t p50_ns;
    int64_t p99_ns;
    int64_t max_ns;
    int64_t max_at_ns; /**< When the longest began. */
    double mean_ns;
    double stddev_ns; /**< Of a sample, so it divides by count - 1. */
} tt_statistics;

/** The waits of the tasks with one name, or with one priority. */
typedef struct {
    tt_value key; /**< Text for a name, an integer for a priority. */
    tt_statistics statistics;
} tt_latency_group;

/** The waits of at least `from_ns` and less than `to_ns`. Edges go 1, 2, 5, 10 from 1 µs. */
typedef struct {
    int64_t from_ns;
    int64_t to_ns;
    uint64_t count;
} tt_latency_bucket;

/** A task that held the CPU on which the waiting task was queued. The idle task has tid 0. */
typedef struct {
    tt_value name;
    int64_t tid;
    int64_t time_ns;
} tt_occupant;

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    tt_value name;
    int64_t tid;
    int64_t prio;
    uint32_t cpu;                 /**< Where the wait ended. */
    uint16_t more_occupants;      /**< How many `occupants` leaves out, up to 65,535. */
    bool preempted;               /**< It began with a preemption, and not with a wakeup. */
    const tt_occupant *occupants; /**< Longest first; at most 8. */
    size_t occupant_count;
} tt_long_wait;

/** Up to `already_running`, this is of finished waits after a wakeup. */
typedef struct {
    tt_statistics overall;
    const tt_latency_group *tasks; /**< Longest wait first. */
    size_t task_count;
    const tt_latency_group *priorities; /**< Most urgent first. */
    size_t priority_count;
    const tt_latency_bucket *histogram; /**< From the shortest wait's bucket to the longest's. */
    size_t bucket_count;
    const tt_long_wait *worst; /**< Longest first. */
    size_t worst_count;
    uint64_t already_running; /**< Wakeups that were left out, since the task had a CPU. */

    tt_statistics preemption; /**< Clipped to the window. Unfinished ones count too. */
    const tt_latency_group *preempted_tasks; /**< Longest preemption first. */
    size_t preempted_task_count;
    const tt_long_wait *worst_preemptions; /**< Finished ones, longest first. */
    size_t worst_preemption_count;

    uint64_t unfinished; /**< Waits of either kind that the trace or the window ends in. */
    const tt_long_wait *worst_unfinished; /**< Longest first. */
    size_t worst_unfinished_count;
} tt_latency;

/** Zero means the default throughout. NULL options are all defaults. */
typedef struct {
    size_t size;      /**< sizeof(tt_latency_options) */
    const char *task; /**< Only the tasks with this name or tid. */
    bool has_cpu;
    uint32_t cpu; /**< Only the waits that ended on this CPU. */
    size_t worst; /**< How many waits each list may have. Default: 10; at most 1,000. */
} tt_latency_options;

/** Say that only latency will be measured, so that other payloads need no parsing. */
TT_API tt_status tt_latency_prepare(tt_parser *parser, tt_error *err);

/**
 * Measure the waits in the trace's window, of the process that tt_options.process names if it is
 * set. Like tt_trace_table(), it may add notes.
 *
 * @param latency  Free it with tt_latency_free(). Its names belong to the trace. NULL on failure.
 * @return TT_ERR_NOT_FOUND if the trace lacks the events, which the message names, or the task,
 *         process or CPU.
 */
TT_API tt_status tt_latency_measure(tt_trace *trace, const tt_latency_options *options,
                                    tt_latency **latency, tt_error *err);

/** NULL is allowed. */
TT_API void tt_latency_free(tt_latency *latency);

#endif
