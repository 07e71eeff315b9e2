/* What the parts of a play share. */
#ifndef TT_ANALYSIS_MODEL_PLAYER_H
#define TT_ANALYSIS_MODEL_PLAYER_H

#include "analysis/model/census.h"
#include "analysis/model/readings.h"

/* A place in a list that an item can leave in constant time. It is the item's first member. */
typedef struct tt_link {
    struct tt_link *next;
    struct tt_link **from; /* what points here, or NULL outside a list */
} tt_link;

static inline void tt_link_remove(tt_link *link)
{
    if (!link->from)
        return;
    *link->from = link->next;
    if (link->next)
        link->next->from = link->from;
    link->from = NULL;
}

static inline void tt_link_add(tt_link **list, tt_link *link)
{
    *link = (tt_link){*list, list};
    if (*list)
        (*list)->from = &link->next;
    *list = link;
}

/* The handlers that a CPU, or a preempted thread, is in the middle of. */
typedef struct {
    bool hard;
    bool soft;
} tt_handlers;

typedef struct {
    bool seen;             /* it is in a stretch, and not in a gap */
    int64_t seen_since_ns; /* if not, when its next stretch begins */

    const tt_thread *idle_task;
    int64_t switched_since_ns; /* INT64_MAX while its switches are not being seen */
    tt_run run;                /* its thread is NULL if that is not known */
    int64_t busy_ns;           /* in the span, of the runs that have ended */
    const tt_thread *holder;   /* the thread of the last of those that was not idle */
    tt_interval held;
    tt_link *queue; /* the threads that wait for it */

    tt_handlers handlers;
    int64_t interrupted_ns; /* when they last changed */

    int64_t idle;
    int64_t idle_since_ns;
    int64_t awake_ns;               /* in the span, before idle_since_ns */
    struct tt_held_signal *signals; /* those that it is the key of */
    tt_link *logged;                /* those whose last reading was in its buffer */
    struct tt_membership *clusters;
} tt_cpu_state;

/* Why an interval went unmeasured. */
typedef enum {
    TT_DOUBT_WAIT_IN_GAP,
    TT_DOUBT_RUN_IN_GAP,
    TT_DOUBT_WRONG_TASK,
    TT_DOUBT_SWITCHES_OFF,
    TT_DOUBT_UNREADABLE,
    TT_DOUBT_KINDS,
} tt_doubt;

struct tt_player {
    tt_trace *trace;
    const tt_census *census;
    tt_listener listener;
    tt_interval span;
    tt_store store;
    tt_arena arena;
    tt_dispatch dispatch;
    tt_cpu_state *cpus;
    uint32_t cpu_count;
    uint64_t doubts[TT_DOUBT_KINDS];

    struct tt_task_state *tasks; /* by the thread's number; NULL unless switches are followed */
    bool follows_waits;          /* else a thread's state is known only while it runs */

    tt_signal_reader reader;
    bool follows_idle;
    tt_id_map signals_by_key;
    tt_vector signals; /* struct tt_held_signal * */
    tt_map keys;       /* of signals that are keyed by a field */
};

/* All CPUs beyond the trace's own share one state. */
static inline tt_cpu_state *tt_player_cpu(const tt_player *player, uint32_t cpu)
{
    return &player->cpus[cpu < player->cpu_count ? cpu : player->cpu_count];
}

/* Clips an interval to the span. False if it neither begins there nor reaches into it. */
static inline bool tt_clip(const tt_player *player, tt_interval *time, bool *clipped)
{
    const tt_interval span = player->span;
    if (time->start_ns >= span.start_ns && time->end_ns <= span.end_ns)
        return true;
    if (time->start_ns > span.end_ns ||
        (time->start_ns < span.start_ns && time->end_ns <= span.start_ns))
        return false;
    *time = (tt_interval){tt_interval_clamp(span, time->start_ns),
                          tt_interval_clamp(span, time->end_ns)};
    *clipped = true;
    return true;
}

/* TT_ERR_ARGUMENT if the trace has these events but their payloads were not parsed. */
tt_status tt_expect_selected(const tt_trace *trace, const char *table, tt_error *err);

/*
 * Each part subscribes to its events, is told where a CPU's stretch (for tasks, its switched part)
 * begins and ends, and ends what is open when the trace does.
 */

/* tasks.c */
tt_status tt_follow_tasks(tt_player *player, tt_error *err);
tt_status tt_begin_task_stretch(tt_player *player, const tt_stretch *stretch, tt_error *err);
tt_status tt_end_task_stretch(tt_player *player, const tt_stretch *stretch, tt_error *err);
tt_status tt_finish_tasks(tt_player *player, tt_error *err);

/* signals.c */
tt_status tt_follow_signals(tt_player *player, tt_error *err);
tt_status tt_begin_signal_stretch(tt_player *player, const tt_stretch *stretch, tt_error *err);
tt_status tt_end_signal_stretch(tt_player *player, const tt_stretch *stretch, tt_error *err);
tt_status tt_finish_signals(tt_player *player, tt_error *err);

/* interrupts.c */
tt_status tt_follow_interrupts(tt_player *player, tt_error *err);

/* Tells of the time in the CPU's handlers up to this step, and leaves it in those given. */
tt_status tt_change_handlers(tt_player *player, const tt_step *step, tt_handlers handlers,
                             tt_error *err);

#endif
