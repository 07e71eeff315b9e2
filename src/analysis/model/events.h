/* The events that the model reads, and the time that it covers. */
#ifndef TT_ANALYSIS_MODEL_EVENTS_H
#define TT_ANALYSIS_MODEL_EVENTS_H

#include "analysis/interval.h"
#include "table/trace.h"

/* Names of tables, between spaces. */
#define TT_RUN_EVENTS "sched_switch"
#define TT_WAIT_EVENTS "sched_switch sched_waking sched_wakeup sched_wakeup_new sched_migrate_task"
#define TT_MARKER_EVENTS "tracing_mark_write print bprint bputs"
#define TT_FREQUENCY_EVENTS "cpu_frequency cpu_frequency_devlib " TT_MARKER_EVENTS
#define TT_IDLE_EVENTS "cpu_idle"
#define TT_THERMAL_EVENTS "thermal"
#define TT_LOAD_EVENTS                                                                             \
    "sched_pelt_cfs sched_load_cfs_rq sched_load_avg_cpu sched_pelt_se sched_load_se "             \
    "sched_load_avg_task sched_overutilized cpu_capacity lisa__sched_pelt_cfs "                    \
    "lisa__sched_load_cfs_rq lisa__sched_load_avg_cpu lisa__sched_pelt_se lisa__sched_load_se "    \
    "lisa__sched_load_avg_task lisa__sched_overutilized lisa__sched_cpu_capacity"
#define TT_SIGNAL_EVENTS                                                                           \
    TT_FREQUENCY_EVENTS " " TT_IDLE_EVENTS " " TT_THERMAL_EVENTS " " TT_LOAD_EVENTS

/* Those that name threads and tell their lives apart. Markers add the processes of some. */
#define TT_THREAD_EVENTS                                                                           \
    TT_WAIT_EVENTS " task_newtask task_rename sched_process_fork sched_process_exec "              \
                   "sched_process_exit sched_process_free"
#define TT_PROCESS_EVENTS TT_THREAD_EVENTS " tracing_mark_write print"
#define TT_STATE_EVENTS TT_THREAD_EVENTS " sched_blocked_reason"
#define TT_MODEL_EVENTS TT_STATE_EVENTS " " TT_SIGNAL_EVENTS

/* What to enable for each, as a message says it. */
#define TT_ENABLE_RUNS "sched_switch"
#define TT_ENABLE_WAITS "sched_switch and sched_wakeup"
#define TT_ENABLE_FREQUENCY "cpu_frequency"
#define TT_ENABLE_IDLE "cpu_idle"

enum {
    TT_IDLE_TID = 0,
    TT_AWAKE = -1, /* the idle state of a CPU that is in none */
};

/* The table, if it holds events, whatever the window. Else NULL. */
const tt_table *tt_find_events(const tt_trace *trace, const char *table);

/* How many events of a table the trace has, whatever the window. */
uint64_t tt_count_events(const tt_trace *trace, const char *table);

bool tt_has_wait_events(const tt_trace *trace);

/* 2 if the options allow a second thread and the trace is large enough to pay for it, else 1. */
size_t tt_analysis_threads(const tt_trace *trace);

/* The part of the capture that is in the window; if there is none, an instant before all events. */
tt_interval tt_trace_span(const tt_trace *trace);

#endif
