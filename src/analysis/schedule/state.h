/* What the parts of a replay share. */
#ifndef TT_ANALYSIS_SCHEDULE_STATE_H
#define TT_ANALYSIS_SCHEDULE_STATE_H

#include "analysis/schedule/replay.h"
#include "table/walk.h"

/* A frequency, idle state or temperature, since it was last set. */
typedef struct {
    bool known;
    uint32_t logged_on; /* the CPU whose buffer would hold the next change */
    int64_t since_ns;
    int64_t value;
} tt_held_level;

typedef struct {
    int64_t blind_until_ns; /* the end of its latest gap */
    bool has_run;
    tt_name idle_name;
    tt_run run;
    tt_held_level held[TT_LEVEL_IDLE + 1];
    bool in_irq;
    bool in_softirq;
    int64_t interrupted_ns; /* when either last changed */
} tt_cpu_state;

/* Why an interval went unmeasured. */
typedef enum {
    TT_DOUBT_WAIT_IN_GAP,
    TT_DOUBT_RUN_IN_GAP,
    TT_DOUBT_WRONG_TASK,
    TT_DOUBT_UNREADABLE,
    TT_DOUBT_KINDS,
} tt_doubt;

enum {
    TT_SOURCE_FIELDS = 5,
    TT_RECENT_TASKS = 1024,
};

/* A handler is given the places of the fields that replay.c lists for its event, in order. */
typedef tt_status tt_handler(tt_replay *replay, const tt_step *row, tt_error *err);

typedef struct {
    uint64_t played;
    tt_handler *handle;
} tt_event_source;

struct tt_replay {
    tt_trace *trace;
    tt_listener listener;
    tt_event_source *sources; /* by table id */
    tt_walk *walk;
    const tt_step *next_row; /* NULL after the last */
    tt_vector gaps;          /* tt_gap */
    size_t next_gap;
    tt_cpu_state *cpus; /* TT_MAX_CPUS of them, of which the first cpu_count are in use */
    uint32_t cpu_count;
    tt_map names;
    tt_map tids;
    tt_vector tasks;                        /* numbered as in tids */
    uint32_t recent_tasks[TT_RECENT_TASKS]; /* a guess at a task's number, by its tid */
    tt_vector zones;                        /* tt_held_level, numbered as in names */
    uint64_t doubts[TT_DOUBT_KINDS];
};

static inline tt_cpu_state *tt_replay_cpu(tt_replay *replay, uint32_t cpu)
{
    if (cpu >= replay->cpu_count)
        replay->cpu_count = cpu + 1;
    return &replay->cpus[cpu];
}

static inline bool tt_field_int(const tt_step *row, size_t field, int64_t *out)
{
    *out = tt_step_int(row, field);
    return *out != TT_UNKNOWN;
}

static inline bool tt_field_cpu(const tt_step *row, size_t field, uint32_t *cpu)
{
    int64_t number = 0;
    if (!tt_field_int(row, field, &number) || number < 0 || number >= TT_MAX_CPUS)
        return false;
    *cpu = (uint32_t)number;
    return true;
}

/* Clips an interval to the window. False if it neither begins there nor reaches into it. */
static inline bool tt_clip(const tt_trace *trace, tt_interval *time)
{
    if (time->start_ns > trace->window_end_ns || trace->window_start_ns > trace->window_end_ns)
        return false;
    if (time->start_ns < trace->window_start_ns) {
        if (time->end_ns <= trace->window_start_ns)
            return false;
        time->start_ns = trace->window_start_ns;
    }
    if (time->end_ns > trace->window_end_ns)
        time->end_ns = trace->window_end_ns;
    return true;
}

static inline tt_status tt_skip_unreadable(tt_replay *replay)
{
    replay->doubts[TT_DOUBT_UNREADABLE]++;
    return TT_OK;
}

/* tasks.c */
tt_handler tt_on_switch, tt_on_wakeup, tt_on_migration;

/* Ends a CPU's run at end_ns, past which nothing is known of it. */
tt_status tt_abandon_run(tt_replay *replay, uint32_t cpu, int64_t end_ns, tt_error *err);

/* levels.c */
tt_handler tt_on_frequency, tt_on_marker, tt_on_idle, tt_on_temperature;
tt_handler tt_on_irq_entry, tt_on_irq_exit, tt_on_softirq_entry, tt_on_softirq_exit;

/* Ends at end_ns the levels of a CPU, and those of others that it logs. */
tt_status tt_abandon_levels(tt_replay *replay, uint32_t cpu, int64_t end_ns, tt_error *err);

/* Ends every level at the trace's end. */
tt_status tt_finish_levels(tt_replay *replay, tt_error *err);

#endif
