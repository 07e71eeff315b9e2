/*
 * Plays a trace's events back in time order, keeping the state of each CPU and task, and tells a
 * listener of each interval that ends. Lost events and the window are dealt with here, once.
 */
#ifndef TT_ANALYSIS_SCHEDULE_REPLAY_H
#define TT_ANALYSIS_SCHEDULE_REPLAY_H

#include "analysis/model/events.h"

typedef struct {
    tt_str text;     /* lives as long as the trace */
    uint32_t number; /* in tt_replay_names() */
} tt_name;

/* From a wakeup to the switch that runs the task. It ends in the window, and is not clipped. */
typedef struct {
    tt_interval time;
    tt_name name;
    int64_t tid;
    int64_t prio;
    uint32_t cpu;
    bool was_running;
} tt_wait;

/* A task on a CPU, for as long as the trace vouches for it, clipped to the window. */
typedef struct {
    tt_interval time;
    tt_name name;
    int64_t tid;
    int64_t prio;
    uint32_t cpu;
    bool switched_in;   /* it began in the window */
    bool migrated;      /* and the task last ran on another CPU */
    bool measured;      /* it ended at a switch or at the window's end, and not unseen */
    tt_value end_state; /* null unless it ended at a switch */
} tt_run;

typedef enum {
    TT_LEVEL_FREQUENCY,
    TT_LEVEL_IDLE,
    TT_LEVEL_IRQ,
    TT_LEVEL_SOFTIRQ, /* less the hard interrupts within it */
    TT_LEVEL_TEMPERATURE,
    TT_LEVEL_KINDS,
} tt_level_kind;

/* A state that held for a time, which may be 0, clipped to the window. */
typedef struct {
    tt_level_kind kind;
    tt_interval time;
    uint32_t owner; /* a CPU, or the number of a zone's name */
    int64_t value;  /* kHz, an idle state or m°C */
} tt_level;

/* Events that serve only a callback that is NULL are passed over. */
typedef struct {
    void *user;
    tt_status (*wait)(void *user, const tt_wait *wait, tt_error *err);
    tt_status (*run)(void *user, const tt_run *run, tt_error *err);
    tt_status (*level)(void *user, const tt_level *level, tt_error *err);
    unsigned level_kinds; /* a bit for each tt_level_kind that is wanted */
} tt_listener;

typedef struct tt_replay tt_replay;

/* Whether or not this succeeds, end with tt_replay_free(). */
tt_status tt_replay_new(tt_trace *trace, const tt_listener *listener, tt_replay **replay,
                        tt_error *err);
void tt_replay_free(tt_replay *replay);

/* Looks nothing up and changes nothing in the trace, so another thread may be adding a table. */
tt_status tt_replay_play(tt_replay *replay, tt_error *err);

/* Likewise, but stops after the events at until_ns. tt_replay_play() then plays the rest. */
tt_status tt_replay_play_until(tt_replay *replay, int64_t until_ns, tt_error *err);

/* How many events of a table have been played, whether or not the listener wants them. */
uint64_t tt_replay_count(const tt_replay *replay, uint32_t table_id);

/* Notes on the trace what could not be measured, unless an earlier replay has. */
tt_status tt_replay_add_notes(const tt_replay *replay, tt_error *err);

const tt_map *tt_replay_names(const tt_replay *replay);

/* All of the above, for a listener that needs no names afterwards. */
tt_status tt_replay_trace(tt_trace *trace, const tt_listener *listener, tt_error *err);

#endif
