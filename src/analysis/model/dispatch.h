/* A walk that hands each event to all who subscribed to its table. */
#ifndef TT_ANALYSIS_MODEL_DISPATCH_H
#define TT_ANALYSIS_MODEL_DISPATCH_H

#include "table/walk.h"

typedef tt_status tt_event_handler(void *user, const tt_step *step, tt_error *err);

typedef struct {
    const tt_trace *trace;
    tt_arena *arena;
    struct tt_topic *topics; /* by table id */
    size_t topic_count;
    tt_walk *walk;
    const tt_step *pending;
} tt_dispatch;

/* Whether or not this succeeds, end with tt_dispatch_free(), and only then free the arena. */
tt_status tt_dispatch_init(tt_dispatch *dispatch, const tt_trace *trace, tt_arena *arena,
                           tt_error *err);
void tt_dispatch_free(tt_dispatch *dispatch);

/* Where the next subscriber's bindings will start in a step of this table. The first's are at 0. */
size_t tt_dispatch_next_binding(const tt_dispatch *dispatch, const tt_table *table);

/* Handlers of one table are called in the order of these calls. A NULL table adds nothing. */
tt_status tt_dispatch_subscribe(tt_dispatch *dispatch, const tt_table *table,
                                const tt_binding *bindings, size_t count, tt_event_handler *handle,
                                void *user, tt_error *err);

/* Call after the last subscription. Events before from_ns are passed over. */
tt_status tt_dispatch_start(tt_dispatch *dispatch, int64_t from_ns, tt_error *err);

/* Goes on up to and including the events at until_ns. */
tt_status tt_dispatch_until(tt_dispatch *dispatch, int64_t until_ns, tt_error *err);

/* How many of an array's bindings there are before the first with no column. */
static inline size_t tt_count_bindings(const tt_binding *bindings, size_t most)
{
    size_t count = 0;
    while (count < most && bindings[count].column)
        count++;
    return count;
}

#endif
