#include "analysis/model/dispatch.h"

#include "base/error.h"

typedef struct subscriber {
    tt_event_handler *handle;
    void *user;
    struct subscriber *next;
} subscriber;

typedef struct tt_topic {
    const tt_table *table;
    subscriber *first;
    subscriber *last;
    tt_vector bindings; /* tt_binding, of all its subscribers */
} topic;

tt_status tt_dispatch_init(tt_dispatch *dispatch, const tt_trace *trace, tt_arena *arena,
                           tt_error *err)
{
    *dispatch = (tt_dispatch){trace, arena};
    dispatch->topics = tt_arena_zeroed(arena, trace->tables.count + 1, sizeof(topic));
    if (!dispatch->topics)
        return tt_fail_memory(err);
    dispatch->topic_count = trace->tables.count;
    return tt_walk_new(trace, &dispatch->walk, err);
}

void tt_dispatch_free(tt_dispatch *dispatch)
{
    tt_walk_free(dispatch->walk);
    for (size_t i = 0; i < dispatch->topic_count; i++)
        tt_vector_free(&dispatch->topics[i].bindings, dispatch->trace->alloc);
}

size_t tt_dispatch_next_binding(const tt_dispatch *dispatch, const tt_table *table)
{
    return dispatch->topics[table->id].bindings.count;
}

tt_status tt_dispatch_subscribe(tt_dispatch *dispatch, const tt_table *table,
                                const tt_binding *bindings, size_t count, tt_event_handler *handle,
                                void *user, tt_error *err)
{
    if (!table)
        return TT_OK;
    topic *own = &dispatch->topics[table->id];
    const size_t first = own->bindings.count;
    subscriber *added = tt_arena_take(dispatch->arena, sizeof *added);
    if (!added ||
        !tt_vector_extend(&own->bindings, dispatch->trace->alloc, sizeof *bindings, first + count))
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        ((tt_binding *)own->bindings.items)[first + i] = bindings[i];
    *added = (subscriber){handle, user};
    *(own->last ? &own->last->next : &own->first) = added;
    own->last = added;
    own->table = table;
    return TT_OK;
}

tt_status tt_dispatch_start(tt_dispatch *dispatch, int64_t from_ns, tt_error *err)
{
    bool any = false;
    for (size_t i = 0; i < dispatch->topic_count; i++) {
        const topic *own = &dispatch->topics[i];
        const tt_status status = tt_walk_add(dispatch->walk, own->table, own->bindings.items,
                                             own->bindings.count, own->first, err);
        if (status != TT_OK)
            return status;
        any |= own->table != NULL;
    }
    do
        dispatch->pending = any ? tt_walk_next(dispatch->walk) : NULL;
    while (dispatch->pending && dispatch->pending->ts_ns < from_ns);
    return TT_OK;
}

tt_status tt_dispatch_until(tt_dispatch *dispatch, int64_t until_ns, tt_error *err)
{
    const tt_step *step = dispatch->pending;
    for (; step && step->ts_ns <= until_ns; step = tt_walk_next(dispatch->walk)) {
        for (const subscriber *each = step->source->tag; each; each = each->next) {
            const tt_status status = each->handle(each->user, step, err);
            if (status != TT_OK)
                return status;
        }
    }
    dispatch->pending = step;
    return TT_OK;
}
