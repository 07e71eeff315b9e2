#include "tracks/tracks.h"

#include "base/error.h"

const tt_column_spec tt_android_log_columns[TT_ANDROID_LOG_COLUMNS] = {
    {"ts_ns", TT_TYPE_INT}, {"pid", TT_TYPE_INT},  {"tid", TT_TYPE_INT},
    {"prio", TT_TYPE_INT},  {"tag", TT_TYPE_TEXT}, {"message", TT_TYPE_TEXT},
};

static void free_tracks(void *state)
{
    tt_tracks *tracks = state;
    const tt_allocator *alloc = tracks->trace->alloc;
    tt_track_family *const *families = tracks->families.items;
    for (size_t i = 0; i < tracks->families.count; i++)
        tt_id_map_free(&families[i]->busy_lanes, alloc);
    tt_vector_free(&tracks->families, alloc);
    tt_map_free(&tracks->family_keys);
    tt_buffer_free(&tracks->key);
    tt_log_free(&tracks->slice_events);
    tt_log_free(&tracks->event_annotations);
    tt_log_free(&tracks->samples);
    tt_log_free(&tracks->frames);
    tt_log_free(&tracks->slices);
    tt_log_free(&tracks->slice_annotations);
    tt_log_free(&tracks->oddities);
    tt_vector_free(&tracks->task_facts, alloc);
    tt_id_map_free(&tracks->tasks, alloc);
    tt_id_map_free(&tracks->threads, alloc);
    tt_id_map_free(&tracks->processes, alloc);
    tt_free(alloc, tracks);
}

tt_status tt_trace_tracks(tt_trace *trace, tt_tracks **tracks, tt_error *err)
{
    if (!trace->tracks.state) {
        tt_tracks *made = tt_alloc_zeroed(trace->alloc, 1, sizeof *made);
        if (!made)
            return tt_fail_memory(err);
        made->trace = trace;
        made->arena.store = &trace->store;
        made->slice_events = tt_log_of(trace, sizeof(tt_slice_event));
        made->samples = tt_log_of(trace, sizeof(tt_counter_sample));
        made->event_annotations = tt_log_of(trace, sizeof(tt_annotation));
        made->frames = tt_log_of(trace, sizeof(tt_frame));
        made->slices = tt_log_of(trace, sizeof(tt_slice));
        made->slice_annotations = tt_log_of(trace, sizeof(tt_annotation));
        made->oddities = tt_log_of(trace, sizeof(tt_oddity));
        made->texts.off = trace->options.no_caches;
        made->family_keys.alloc = made->key.alloc = trace->alloc;
        trace->tracks = (tt_attachment){made, free_tracks};
    }
    *tracks = trace->tracks.state;
    return tt_tracks_status(*tracks, err);
}

tt_status tt_tracks_status(const tt_tracks *tracks, tt_error *err)
{
    if (!tracks->failed)
        return TT_OK;
    /* A log may have failed to spill. */
    const tt_log *const logs[] = {
        &tracks->slice_events, &tracks->event_annotations, &tracks->samples,  &tracks->frames,
        &tracks->slices,       &tracks->slice_annotations, &tracks->oddities,
    };
    for (size_t i = 0; i < sizeof logs / sizeof(const tt_log *); i++)
        if (logs[i]->failure.status != TT_OK)
            return tt_log_failure(logs[i], err);
    return tt_fail_memory(err);
}

static void *fail(tt_tracks *tracks)
{
    tracks->failed = true;
    return NULL;
}

void *tt_tracks_index(tt_tracks *tracks, tt_id_map *map, uint64_t id, void *value)
{
    return value && tt_id_map_set(map, tracks->trace->alloc, id, value) ? value : fail(tracks);
}

const tt_value *tt_tracks_text(tt_tracks *tracks, tt_str text)
{
    const uint32_t hash = tt_memo_hash(text);
    const tt_value *known = tt_memo_find(&tracks->texts, text, hash);
    if (known)
        return known;
    tt_value *cell = tt_tracks_take(tracks, sizeof *cell);
    tt_memo_entry *entry = tt_memo_add(&tracks->texts, &tracks->arena, text, hash);
    if (!cell || !entry)
        return fail(tracks);
    *cell = tt_text((tt_str){entry->key, text.len});
    entry->value = cell;
    return cell;
}

tt_track *tt_tracks_add(tt_tracks *tracks, tt_track_kind kind, int64_t pid, int64_t tid)
{
    tt_track *track = tt_tracks_take(tracks, sizeof *track);
    if (!track)
        return NULL;
    tt_track *last = tracks->last_track;
    *track = (tt_track){
        .id = last ? last->id + 1 : 0,
        .nature = {.kind = kind, .pid = pid, .tid = tid},
        .named_ns = TT_UNKNOWN,
        .seen_ns = INT64_MAX,
    };
    *(last ? &last->next : &tracks->first_track) = track;
    tracks->last_track = track;
    return track;
}

tt_track *tt_tracks_process(tt_tracks *tracks, int64_t pid)
{
    tt_track *track = tt_id_map_find(&tracks->processes, (uint64_t)pid);
    if (track)
        return track;
    track = tt_tracks_add(tracks, TT_TRACK_PROCESS, pid, TT_UNKNOWN);
    return tt_tracks_index(tracks, &tracks->processes, (uint64_t)pid, track);
}

tt_track *tt_tracks_thread(tt_tracks *tracks, int64_t pid, int64_t tid)
{
    tt_track *track = tt_id_map_find(&tracks->threads, tt_id_pair(pid, tid));
    if (track)
        return track;
    track = tt_tracks_add(tracks, TT_TRACK_THREAD, pid, tid);
    return tt_tracks_index(tracks, &tracks->threads, tt_id_pair(pid, tid), track);
}

tt_task *tt_tracks_task(tt_tracks *tracks, int64_t tid)
{
    tt_task *task = tt_id_map_find(&tracks->tasks, (uint64_t)tid);
    if (task)
        return task;
    task = tt_tracks_take(tracks, sizeof *task);
    if (task)
        *task = (tt_task){.tgid = TT_UNKNOWN};
    return tt_tracks_index(tracks, &tracks->tasks, (uint64_t)tid, task);
}

tt_track_family *tt_tracks_family(tt_tracks *tracks, int64_t pid, const tt_value *name)
{
    tracks->key.len = 0;
    tt_buffer_add(&tracks->key, tt_bytes_of(&pid, sizeof pid));
    tt_buffer_add(&tracks->key, tt_value_str(tt_cell_or_null(name)));
    if (tracks->failed || tracks->key.failed)
        return fail(tracks);
    const size_t number = tt_map_add(&tracks->family_keys, tt_buffer_str(&tracks->key));
    if (number == TT_MAP_NONE)
        return fail(tracks);
    if (number < tracks->families.count)
        return ((tt_track_family **)tracks->families.items)[number];

    tt_track_family *family = tt_tracks_take(tracks, sizeof *family);
    if (!family || !tt_vector_push_pointer(&tracks->families, tracks->trace->alloc, family))
        return fail(tracks);
    *family = (tt_track_family){.pid = pid};
    family->name = name ? tt_tracks_text(tracks, tt_value_str(*name)) : NULL;
    return family;
}

tt_track *tt_tracks_counter(tt_tracks *tracks, int64_t pid, const tt_value *name)
{
    tt_track_family *family = tt_tracks_family(tracks, pid, name);
    if (!family)
        return NULL;
    if (!family->counter)
        family->counter = tt_tracks_add(tracks, TT_TRACK_COUNTER, pid, TT_UNKNOWN);
    if (family->counter)
        family->counter->name = family->name;
    return family->counter;
}

void tt_tracks_sample(tt_tracks *tracks, const tt_track *track, int64_t ts_ns, tt_value value)
{
    tt_counter_sample *sample = tt_tracks_log(tracks, &tracks->samples, ts_ns);
    if (sample)
        *sample = (tt_counter_sample){ts_ns, value.u, value.kind, track->id};
    tracks->sample_traits |= tt_value_traits(value);
}

void tt_tracks_log_oddity(tt_tracks *tracks, int64_t ts_ns, tt_oddity_kind kind)
{
    tt_oddity *oddity = tt_tracks_log(tracks, &tracks->oddities, ts_ns);
    if (oddity)
        *oddity = (tt_oddity){ts_ns, kind};
}

const tt_track *tt_track_owner(const tt_track *track)
{
    const tt_track *ancestor = track;
    for (size_t depth = 0; ancestor && depth <= TT_MAX_TRACK_DEPTH; depth++) {
        if (ancestor->nature.pid != TT_UNKNOWN)
            return ancestor;
        ancestor = ancestor->parent;
    }
    return track;
}
