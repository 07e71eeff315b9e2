/* Tracks that no descriptor named take their names from the model's threads and processes. */
#include "analysis/tracks/assemble.h"

#include "analysis/model/model.h"

static const tt_value *name_or_null(tt_tracks *tracks, tt_str name)
{
    return name.len ? tt_tracks_text(tracks, name) : NULL;
}

/* A pid that only markers give may be no process of the model's, but a thread has that id. */
static const tt_value *name_of_process(tt_tracks *tracks, const tt_model *model, int64_t pid,
                                       int64_t ts_ns)
{
    const tt_process *process = tt_model_process(model, pid, ts_ns);
    if (process && process->name.len)
        return name_or_null(tracks, process->name);
    const tt_thread *leader = tt_model_thread(model, pid, ts_ns);
    return leader ? name_or_null(tracks, leader->name) : NULL;
}

static void complete_thread(tt_tracks *tracks, const tt_model *model, tt_track *track)
{
    const tt_thread *thread = tt_model_thread(model, track->nature.tid, track->seen_ns);
    if (thread && !track->name)
        track->name = name_or_null(tracks, thread->name);
    /* A driver's marker may give any pid. */
    if (thread && thread->process && track->from_markers)
        track->nature.pid = thread->process->pid;
}

/* Gives a track the ids of its ancestors, a name, and its process as a parent. */
static void complete_track(tt_tracks *tracks, const tt_model *model, tt_track *track)
{
    tt_track_nature *nature = &track->nature;
    const tt_track *owner = tt_track_owner(track);
    nature->pid = owner->nature.pid;
    if (nature->tid == TT_UNKNOWN)
        nature->tid = owner->nature.tid;
    if (nature->kind == TT_TRACK_THREAD)
        complete_thread(tracks, model, track);
    if (nature->pid == TT_UNKNOWN)
        return;

    const tt_value *process_name = name_of_process(tracks, model, nature->pid, track->seen_ns);
    tt_track *home = track;
    if (nature->kind != TT_TRACK_PROCESS)
        home = process_name ? tt_tracks_process(tracks, nature->pid)
                            : tt_id_map_find(&tracks->processes, (uint64_t)nature->pid);
    if (home && !home->name)
        home->name = process_name;
    if (home && home != track && !track->parent && !home->parent)
        track->parent = home;
}

tt_status tt_complete_tracks(tt_tracks *tracks, tt_error *err)
{
    if (tracks->completed || !tracks->first_track)
        return TT_OK;
    const tt_model *model = NULL;
    const tt_status status = tt_trace_model(tracks->trace, &model, err);
    if (status != TT_OK)
        return status;
    for (tt_track *track = tracks->first_track; track; track = track->next)
        complete_track(tracks, model, track);
    tracks->completed = true;
    return tt_tracks_status(tracks, err);
}
