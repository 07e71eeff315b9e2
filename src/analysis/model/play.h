/*
 * Plays a trace back in one pass, and tells a listener of each interval as it ends. The trace's
 * edges, the window and lost events are dealt with here, once: each interval lies within
 * tt_trace_span(), none spans a gap, and one that any of these cut short says `clipped`.
 */
#ifndef TT_ANALYSIS_MODEL_PLAY_H
#define TT_ANALYSIS_MODEL_PLAY_H

#include "analysis/model/model.h"

/* A thread or an idle task on a CPU. A CPU's runs tile the time in which its task is known. */
typedef struct {
    tt_interval time;
    const tt_thread *thread;
    uint32_t cpu;
    bool clipped;
    bool switched_in;   /* a switch in the window began it */
    bool migrated;      /* and the thread last ran on another CPU */
    int64_t prio;       /* or TT_UNKNOWN */
    tt_value end_state; /* null unless a switch in the window ended it */
} tt_run;

typedef enum {
    TT_RUNNING,
    TT_RUNNABLE,
    TT_PREEMPTED,
    TT_BLOCKED,
    TT_SLEEPING,
} tt_state_kind;

/* A row of `thread_state`. One that waits for a CPU is TT_RUNNABLE or TT_PREEMPTED. */
typedef struct {
    tt_interval time;
    const tt_thread *thread;
    tt_state_kind kind;
    bool clipped;
    bool unfinished; /* the trace or the window ends in it */
    int64_t cpu;     /* where it ran, or where a wait ended; else TT_UNKNOWN */
    int64_t prio;    /* of a wait, or TT_UNKNOWN */

    int64_t waker_tid;     /* of TT_RUNNABLE, or TT_UNKNOWN */
    int64_t contention_ns; /* of a wait: how long other threads held the CPU it was queued on */
    /* If that is not 0, the first or the last of them. blame.h gives each one's exact share. */
    const tt_thread *blocker;

    int64_t io_wait; /* of TT_BLOCKED, or TT_UNKNOWN */
    tt_value blocked_function;
} tt_state;

/*
 * From a thread's last wakeup to the switch that runs it: a row of `sched_latency`, unless it is
 * unfinished. It ends in the window, but its start is not clipped.
 */
typedef struct {
    tt_interval time;
    const tt_thread *thread;
    tt_str name; /* as the wakeup gave it; statistics use the thread's */
    int64_t prio;
    uint32_t cpu;
    bool was_running; /* the thread had a CPU and no need of the wakeup; statistics leave it out */
    bool unfinished;  /* the trace or the window ends first */
} tt_wait;

/* The part of a wait that a thread spent in one CPU's queue. */
typedef struct {
    tt_interval time;
    const tt_thread *thread;
    uint32_t cpu;
} tt_queueing;

/* Time in a hard interrupt's handler, or in a soft one less the hard ones within it. */
typedef struct {
    tt_interval time;
    uint32_t cpu;
    bool soft;
} tt_interrupt_time;

typedef enum {
    TT_SIGNAL_CPU_FREQUENCY, /* kHz */
    TT_SIGNAL_CPU_IDLE,      /* TT_AWAKE, a state, or null: idle, but the state is not known */
    TT_SIGNAL_CPU_CAPACITY,
    TT_SIGNAL_CPU_UTIL,
    TT_SIGNAL_CPU_LOAD,
    TT_SIGNAL_TASK_UTIL,
    TT_SIGNAL_TASK_LOAD,
    TT_SIGNAL_OVERUTILIZED,
    TT_SIGNAL_TEMPERATURE, /* m°C */
    TT_SIGNAL_CLUSTER_AWAKE,
    TT_SIGNAL_CLUSTER_IDLE, /* as TT_SIGNAL_CPU_IDLE */
    TT_SIGNAL_USER,         /* any from a class file */
} tt_signal_kind;

#define TT_ALL_SIGNALS ((2U << TT_SIGNAL_USER) - 1)

/* One name with one key, such as cpu_util of CPU 3. It lasts only as long as the play. */
typedef struct {
    uint32_t number; /* from 0, in order of first sight */
    tt_signal_kind kind;
    tt_str name;             /* lasts as long as the trace */
    tt_str key;              /* empty if it has none; lasts only as long as the play */
    int64_t cpu;             /* if the key is a CPU, else TT_UNKNOWN */
    const tt_thread *thread; /* if it is a tid that other events tell of */
    const tt_cluster *cluster;
} tt_signal;

/* A value that a signal held until it changed. The time may be 0, as for a last reading. */
typedef struct {
    tt_interval time;
    const tt_signal *signal;
    tt_value value; /* an integer, or from a class file any number; see TT_SIGNAL_CPU_IDLE */
    bool clipped;
    /* Of a CPU's signal: how long the CPU was awake meanwhile. TT_UNKNOWN with no cpu_idle. */
    int64_t awake_ns;
} tt_level;

/* Events that serve only callbacks that are NULL are not read. */
typedef struct {
    void *user;
    tt_status (*run)(void *user, const tt_run *run, tt_error *err);
    tt_status (*state)(void *user, const tt_state *state, tt_error *err);
    tt_status (*wait)(void *user, const tt_wait *wait, tt_error *err);
    tt_status (*queueing)(void *user, const tt_queueing *queueing, tt_error *err);
    tt_status (*interrupt)(void *user, const tt_interrupt_time *interrupt, tt_error *err);
    tt_status (*level)(void *user, const tt_level *level, tt_error *err);
    unsigned states;  /* a bit for each tt_state_kind that is wanted */
    unsigned signals; /* a bit for each tt_signal_kind that is wanted */
    bool ignores_window;
    bool names_wakeups; /* else tt_wait.name is the thread's too */
} tt_listener;

#define TT_WAITING_STATES (1U << TT_RUNNABLE | 1U << TT_PREEMPTED)
#define TT_ALL_STATES ((2U << TT_SLEEPING) - 1)

typedef struct tt_player tt_player;

/* Looks up all that a play needs. Whether or not this succeeds, end with tt_player_free(). */
tt_status tt_player_new(tt_trace *trace, const tt_listener *listener, tt_player **player,
                        tt_error *err);
void tt_player_free(tt_player *player);

/* Call once. It changes nothing in the trace, so another thread may be adding a table. */
tt_status tt_player_play(tt_player *player, tt_error *err);

/* Notes on the trace what could not be measured, unless an earlier play has. */
tt_status tt_player_add_notes(const tt_player *player, tt_error *err);

/* All of the above. */
tt_status tt_play(tt_trace *trace, const tt_listener *listener, tt_error *err);

#endif
