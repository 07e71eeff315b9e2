#include "analysis/tracks/assemble.h"

#include "table/walk.h"

/* Any event may tell the name of the task that it ran in. */
static tt_status learn_names(tt_tracks *tracks, tt_error *err)
{
    static const tt_binding bindings[] = {{"__pid", TT_AS_INT}, {"__comm", TT_AS_VALUE}};
    tt_walk *walk = NULL;
    tt_status status = tt_walk_new(tracks->trace, &walk, err);
    if (status == TT_OK)
        status = tt_walk_add_rest(walk, bindings, 2, NULL, err);
    for (const tt_step *step; status == TT_OK && (step = tt_walk_next(walk));) {
        const tt_str comm = tt_value_str(tt_step_value(step, 1));
        if (tt_step_int(step, 0) == TT_UNKNOWN || !comm.len || tt_str_is(comm, "<...>"))
            continue;
        tt_task *task = tt_tracks_task(tracks, tt_step_int(step, 0));
        if (task && !(task->name && tt_str_equal(tt_value_str(*task->name), comm)))
            tt_task_rename(task, tt_tracks_text(tracks, comm), step->ts_ns);
    }
    tt_walk_free(walk);
    return status;
}

/* Gives a track the ids of its ancestors, a name from its task, and its process as a parent. */
static void complete_track(tt_tracks *tracks, tt_track *track)
{
    tt_track_nature *nature = &track->nature;
    const tt_track *owner = tt_track_owner(track);
    nature->pid = owner->nature.pid;
    if (nature->tid == TT_UNKNOWN)
        nature->tid = owner->nature.tid;
    if (nature->kind == TT_TRACK_THREAD && !track->name) {
        const tt_task *task = tt_id_map_find(&tracks->tasks, (uint64_t)nature->tid);
        track->name = task ? task->name : NULL;
    }
    if (nature->pid == TT_UNKNOWN)
        return;

    const tt_task *leader = tt_id_map_find(&tracks->tasks, (uint64_t)nature->pid);
    const tt_value *process_name = NULL;
    if (leader)
        process_name = leader->process_name ? leader->process_name : leader->name;
    if (nature->kind == TT_TRACK_PROCESS) {
        track->name = track->name ? track->name : process_name;
        return;
    }
    tt_track *process = process_name ? tt_tracks_process(tracks, nature->pid)
                                     : tt_id_map_find(&tracks->processes, (uint64_t)nature->pid);
    if (!track->parent && process && !process->parent)
        track->parent = process;
}

tt_status tt_complete_tracks(tt_tracks *tracks, tt_error *err)
{
    if (tracks->completed)
        return TT_OK;
    const tt_status status = tt_has_markers(tracks->trace) ? learn_names(tracks, err) : TT_OK;
    if (status != TT_OK)
        return status;
    for (tt_track *track = tracks->first_track; track; track = track->next)
        complete_track(tracks, track);
    tracks->completed = true;
    return tt_tracks_status(tracks, err);
}
