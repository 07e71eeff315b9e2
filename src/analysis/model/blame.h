/* What held the CPUs that a thread was queued on while it waited. */
#ifndef TT_ANALYSIS_MODEL_BLAME_H
#define TT_ANALYSIS_MODEL_BLAME_H

#include "analysis/model/play.h"

#include <tracetab/latency.h>

enum {
    TT_MAX_OCCUPANTS = 8
};

/* The caller sets the first two. Idle tasks count as one occupant, with tid 0. */
typedef struct {
    const tt_thread *thread;
    tt_interval time;
    tt_occupant occupants[TT_MAX_OCCUPANTS]; /* longest first */
    size_t occupant_count;
    size_t omitted; /* how many more there were */
} tt_blame;

/*
 * Runs and spells in queues, at 24 bytes each. Start from zeroes and the first two members, then
 * add them from a play of your own or call tt_history_collect().
 */
typedef struct {
    const tt_allocator *alloc;
    const tt_model *model;
    tt_vector runs;   /* a tt_vector for each CPU */
    tt_vector queued; /* a tt_vector for each thread */
} tt_history;

tt_status tt_history_add_run(tt_history *history, const tt_run *run, tt_error *err);
tt_status tt_history_add_queueing(tt_history *history, const tt_queueing *queueing, tt_error *err);
void tt_history_free(tt_history *history);

/* Explains waits one by one from a finished history. Each takes a step for each run within it. */
typedef struct tt_tally tt_tally;

tt_tally *tt_tally_new(const tt_history *history); /* NULL when out of memory */
void tt_tally_blame(tt_tally *tally, tt_blame *wait);
void tt_tally_free(tt_tally *tally);

/* The same for a list. */
tt_status tt_history_blame(const tt_history *history, tt_blame *waits, size_t count, tt_error *err);

typedef struct {
    const tt_thread *thread;
    tt_interval time;
} tt_waited;

/* Plays the trace, and keeps only what these waits overlap. */
tt_status tt_history_collect(tt_history *history, tt_trace *trace, const tt_waited *waits,
                             size_t count, tt_error *err);

/* Collects a history for the waits, and explains them from it. */
tt_status tt_find_blame(tt_trace *trace, tt_blame *waits, size_t count, tt_error *err);

#endif
