#include "analysis/schedule/occupants.h"

#include "analysis/schedule/replay.h"
#include "base/error.h"

typedef struct {
    int64_t wait;
    tt_occupant occupant;
} stay;

typedef struct {
    const tt_long_wait *waits;
    size_t count;
    tt_map keys;              /* a wait and a tid */
    tt_vector stays;          /* stay, numbered as in keys */
    tt_vector quiet_until_ns; /* int64_t by CPU: when its next wait begins, as last worked out */
} search;

static tt_status add_run(void *user, const tt_run *run, tt_error *err)
{
    search *found = user;
    if (!tt_vector_extend(&found->quiet_until_ns, found->keys.alloc, sizeof(int64_t), run->cpu + 1))
        return tt_fail_memory(err);
    int64_t *quiet_until_ns = (int64_t *)found->quiet_until_ns.items + run->cpu;
    if (run->time.end_ns <= *quiet_until_ns)
        return TT_OK;
    *quiet_until_ns = INT64_MAX;
    for (size_t i = 0; i < found->count; i++) {
        const tt_long_wait *wait = &found->waits[i];
        if (wait->cpu != run->cpu)
            continue;
        if (wait->end_ns > run->time.end_ns && wait->start_ns < *quiet_until_ns)
            *quiet_until_ns = wait->start_ns;
        const int64_t start_ns =
            run->time.start_ns > wait->start_ns ? run->time.start_ns : wait->start_ns;
        const int64_t end_ns = run->time.end_ns < wait->end_ns ? run->time.end_ns : wait->end_ns;
        if (end_ns <= start_ns)
            continue;
        const int64_t key[] = {(int64_t)i, run->tid};
        const size_t number = tt_map_add(&found->keys, tt_bytes_of(key, sizeof key));
        if (number == TT_MAP_NONE ||
            !tt_vector_extend(&found->stays, found->keys.alloc, sizeof(stay), number + 1))
            return tt_fail_memory(err);
        stay *sum = (stay *)found->stays.items + number;
        const int64_t time_ns = sum->occupant.time_ns + (end_ns - start_ns);
        *sum = (stay){(int64_t)i, {tt_text(run->name.text), run->tid, time_ns}};
    }
    return TT_OK;
}

static int by_wait_then_longest(const void *left, const void *right)
{
    const stay *a = left;
    const stay *b = right;
    if (a->wait != b->wait)
        return tt_compare_ints(a->wait, b->wait);
    if (a->occupant.time_ns != b->occupant.time_ns)
        return tt_compare_ints(b->occupant.time_ns, a->occupant.time_ns);
    return tt_compare_ints(a->occupant.tid, b->occupant.tid);
}

tt_status tt_find_occupants(tt_trace *trace, tt_long_wait *waits, size_t count, tt_vector *storage,
                            tt_error *err)
{
    search found = {waits, count, .keys = {.alloc = trace->alloc}};
    tt_status status = tt_replay_trace(trace, &(tt_listener){&found, .run = add_run}, err);
    if (status == TT_OK &&
        !tt_vector_extend(storage, trace->alloc, sizeof(tt_occupant), found.stays.count))
        status = tt_fail_memory(err);

    tt_vector_sort(&found.stays, sizeof(stay), by_wait_then_longest);
    for (size_t i = 0; i < found.stays.count && status == TT_OK; i++) {
        const stay *sum = (const stay *)found.stays.items + i;
        tt_occupant *occupant = (tt_occupant *)storage->items + i;
        tt_long_wait *wait = &waits[sum->wait];
        *occupant = sum->occupant;
        if (wait->occupant_count++ == 0)
            wait->occupants = occupant;
    }
    tt_map_free(&found.keys);
    tt_vector_free(&found.stays, trace->alloc);
    tt_vector_free(&found.quiet_until_ns, trace->alloc);
    return status;
}
