/* One thread's state during a play, and the changes that end it. */
#ifndef TT_ANALYSIS_MODEL_STATES_H
#define TT_ANALYSIS_MODEL_STATES_H

#include "analysis/model/player.h"

typedef struct tt_task_state {
    tt_link link; /* in the queue of `cpu`, while it waits or may be waiting */
    int64_t since_ns;
    int64_t prio;
    uint32_t cpu; /* where it runs or is queued */
    uint32_t last_cpu;
    uint8_t kind; /* a tt_state_kind */
    bool known;
    bool newborn; /* its state is the sleep before its first wakeup */
    bool has_run;
    bool may_be_preempted; /* though it seems asleep; see tt_has_shifted_states() */
    tt_handlers handlers;

    /* Its last wakeup, if it has not been switched in since. */
    bool woken;
    bool was_running;
    bool woken_early; /* by sched_waking, which a sched_wakeup may follow */
    bool holds_block; /* see `blocked` */
    bool block_clipped;
    int64_t woken_ns;
    tt_str woken_name;
    int64_t waker_tid;

    int64_t queued_ns;
    int64_t busy_mark_ns; /* how long that CPU had been busy by then */
    const tt_thread *first_holder;
    int64_t contention_ns;
    const tt_thread *blocker;

    /* sched_blocked_reason follows sched_waking, so a block is told of when the next wait ends. */
    tt_interval blocked;
    int64_t io_wait;
    tt_value blocked_function;
} tt_task_state;

typedef enum {
    TT_ENDS_SEEN,       /* at an event */
    TT_ENDS_CLIPPED,    /* at a gap on its CPU */
    TT_ENDS_UNFINISHED, /* with the trace */
    TT_ENDS_UNSEEN,     /* some time before, since the thread has turned up elsewhere */
} tt_state_end;

static inline const tt_thread *tt_thread_of(const tt_player *player, const tt_task_state *task)
{
    return player->census->model.threads[task - player->tasks];
}

static inline bool tt_is_waiting(const tt_task_state *task)
{
    return task->known && (task->kind == TT_RUNNABLE || task->kind == TT_PREEMPTED);
}

static inline bool tt_is_running(const tt_task_state *task)
{
    return task->known && task->kind == TT_RUNNING;
}

static inline void tt_begin_state(tt_task_state *task, tt_state_kind kind, int64_t ts_ns)
{
    task->known = true;
    task->kind = (uint8_t)kind;
    task->since_ns = ts_ns;
}

/* Ends any state but running. A thread that is asleep in a queue ends as asleep. */
tt_status tt_end_state(tt_player *player, tt_task_state *task, int64_t ts_ns, tt_state_end ending,
                       tt_error *err);

/* Puts it in a CPU's queue, out of any other. A wait on a CPU that is in a gap ends there. */
tt_status tt_enqueue(tt_player *player, tt_task_state *task, uint32_t cpu, int64_t ts_ns,
                     tt_error *err);

/* Takes it out of its queue, if it is in one, and counts the time there. */
tt_status tt_dequeue(const tt_player *player, tt_task_state *task, int64_t ts_ns, tt_error *err);

/* Tells of the block before a thread's last wait, if that is still to do, and forgets its reason.
 */
tt_status tt_flush_block(const tt_player *player, tt_task_state *task, tt_error *err);

/* Ends the CPU's run, if it has one, and with it the thread's state. */
tt_status tt_end_run(tt_player *player, tt_cpu_state *cpu, int64_t ts_ns, tt_state_end ending,
                     tt_error *err);

#endif
