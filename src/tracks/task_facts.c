#include "tracks/task_facts.h"

#include "base/error.h"
#include "tracks/tracks.h"

static bool repeats(const tt_task_fact *fact, const tt_task_fact *last)
{
    return fact->pid == last->pid && fact->parent_pid == last->parent_pid &&
           fact->uid == last->uid && tt_str_equal(fact->name, last->name);
}

tt_status tt_add_task_fact(tt_trace *trace, const tt_task_fact *fact, tt_error *err)
{
    tt_tracks *tracks = NULL;
    const tt_status status = tt_trace_tracks(trace, &tracks, err);
    if (status != TT_OK)
        return status;
    tt_task *task = tt_tracks_task(tracks, fact->tid);
    if (!task)
        return tt_tracks_status(tracks, err);
    size_t *told = &task->facts_end[fact->is_process];
    if (*told && repeats(fact, (const tt_task_fact *)tracks->task_facts.items + *told - 1))
        return TT_OK;

    const tt_value *name = tt_tracks_text(tracks, fact->name.len ? fact->name : tt_str_of(""));
    tt_task_fact *kept =
        name ? tt_vector_push(&tracks->task_facts, trace->alloc, sizeof *kept) : NULL;
    if (!kept) {
        tracks->failed = true;
        return tt_fail_memory(err);
    }
    *kept = *fact;
    kept->name = tt_value_str(*name);
    kept->order = *told = tracks->task_facts.count;
    return TT_OK;
}

const tt_task_fact *tt_task_facts(const tt_trace *trace, size_t *count)
{
    const tt_tracks *tracks = trace->root->tracks.state;
    *count = tracks ? tracks->task_facts.count : 0;
    return tracks ? tracks->task_facts.items : NULL;
}

static int compare_facts(const void *left, const void *right)
{
    const tt_task_fact *a = left;
    const tt_task_fact *b = right;
    if (a->ts_ns != b->ts_ns)
        return a->ts_ns < b->ts_ns ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void tt_sort_task_facts(tt_trace *trace)
{
    tt_tracks *tracks = trace->tracks.state;
    if (tracks)
        tt_vector_sort(&tracks->task_facts, sizeof(tt_task_fact), compare_facts);
}
