#include "analysis/tracks/assemble.h"

#include "analysis/tracks/blind_spots.h"
#include "analysis/tracks/marker.h"
#include "analysis/tracks/slices.h"
#include "base/workers.h"
#include "table/walk.h"

enum {
    TID,
    TGID,
    LETTER,
    PID,
    FIRST,
    REST,
    STRING,
    MARKER_COLUMNS,
};

static const tt_binding marker_bindings[MARKER_COLUMNS] = {
    {"__pid", TT_AS_INT},  {"__tgid", TT_AS_INT}, {"event", TT_AS_VALUE},  {"pid", TT_AS_INT},
    {"func", TT_AS_VALUE}, {"data", TT_AS_VALUE}, {"string", TT_AS_VALUE},
};

typedef struct {
    tt_tracks *tracks;
    tt_slicer slicer;
    tt_blind_spots spots;
    tt_merger events;
    tt_merger annotations;
    const tt_slice_event *next_event;
    tt_number_text digits[2]; /* of a marker's parts that their table holds as numbers */
    tt_buffer name;
} assembler;

typedef void (*step_handler)(assembler *a, const tt_step *step);

static tt_str part_text(const tt_step *step, size_t column, tt_number_text *digits)
{
    const tt_value cell = tt_step_value(step, column);
    if (tt_value_has_text(cell))
        return tt_value_str(cell);
    tt_str text = {0};
    if (cell.kind != TT_NULL)
        text.ptr = tt_value_text(cell, digits, &text.len);
    return text;
}

static void read_marker(assembler *a, const tt_step *step, tt_marker *marker)
{
    const tt_str letter = tt_value_str(tt_step_value(step, LETTER));
    if (letter.len == 1)
        tt_read_marker_parts(marker, letter.ptr[0], tt_step_int(step, PID),
                             &(tt_marker_parts){part_text(step, FIRST, &a->digits[0]),
                                                part_text(step, REST, &a->digits[1])});
    else
        *marker = tt_parse_marker(tt_value_str(tt_step_value(step, STRING)));
}

/* A table's text lasts as long as the trace, so most names need no copy. */
static tt_value keep_name(assembler *a, const tt_marker *marker)
{
    tt_str name = marker->name;
    if (marker->name_rest.ptr) {
        a->name.len = 0;
        tt_buffer_add(&a->name, name);
        tt_buffer_add_char(&a->name, '|');
        tt_buffer_add(&a->name, marker->name_rest);
        a->tracks->failed |= a->name.failed;
        name = tt_buffer_str(&a->name);
    } else if ((uintptr_t)name.ptr - (uintptr_t)a->digits >= sizeof a->digits) {
        return tt_text(name.ptr ? name : tt_str_of(""));
    }
    return tt_cell_or_null(tt_tracks_text(a->tracks, name));
}

static void log_oddity(assembler *a, const tt_step *step, tt_oddity_kind kind)
{
    tt_tracks_log_oddity(a->tracks, step->ts_ns, kind);
}

/* A gap on one CPU hides nothing of a thread that is known to have been running on another. */
static int64_t thread_whole_since(assembler *a, tt_task *task, const tt_step *step)
{
    const int64_t since_ns = tt_whole_since(&a->spots, step->ts_ns);
    const bool missed_nothing =
        since_ns <= task->marker_ns ||
        (task->marker_cpu == step->cpu && tt_ran_in_sight(&a->spots, step->cpu, task->marker_ns));
    task->marker_ns = step->ts_ns;
    task->marker_cpu = step->cpu;
    return missed_nothing ? 0 : since_ns;
}

static void add_thread_marker(assembler *a, const tt_step *step, int64_t pid, tt_slice_event *event)
{
    const int64_t tid = tt_step_int(step, TID);
    if (tid == TT_UNKNOWN) {
        log_oddity(a, step, TT_ODDITY_MALFORMED_MARKER);
        return;
    }
    tt_task *task = tt_tracks_task(a->tracks, tid);
    if (!task)
        return;
    if (!task->track && event->phase == TT_SLICE_END) {
        log_oddity(a, step, TT_ODDITY_UNMATCHED_END);
        return;
    }
    if (!task->track) {
        const int64_t tgid = tt_step_int(step, TGID);
        task->track = tt_tracks_thread(a->tracks, tgid == TT_UNKNOWN ? pid : tgid, tid);
        if (task->track)
            task->track->from_markers = true;
    }
    event->track = task->track;
    if (a->spots.gaps.count)
        event->whole_since_ns = thread_whole_since(a, task, step);
    if (event->track)
        tt_slicer_add(&a->slicer, event);
}

static void add_async_marker(assembler *a, const tt_marker *marker, tt_slice_event *event)
{
    const tt_value track_name = tt_text(marker->track);
    tt_track_family *family = tt_tracks_family(a->tracks, marker->pid, &track_name);
    event->is_async = true;
    event->async = (tt_async_id){family, marker->has_cookie ? family : NULL, marker->cookie};
    event->whole_since_ns = tt_whole_since(&a->spots, event->ts_ns);
    if (family)
        tt_slicer_add(&a->slicer, event);
}

static void add_track_events_until(assembler *a, int64_t ts_ns)
{
    tt_tracks *tracks = a->tracks;
    while (a->next_event && a->next_event->ts_ns <= ts_ns && !tracks->failed) {
        const int64_t id = tt_slicer_add(&a->slicer, a->next_event);
        for (uint32_t i = 0; i < a->next_event->annotation_count; i++) {
            const tt_annotation *annotation = tt_merger_next(&a->annotations);
            if (annotation && id != TT_UNKNOWN)
                tt_tracks_annotate(tracks, &tracks->slice_annotations, id, annotation);
        }
        a->next_event = tt_merger_next(&a->events);
    }
}

static void on_marker(assembler *a, const tt_step *step)
{
    if (step->ts_ns < a->tracks->trace->capture_start_ns)
        return;
    add_track_events_until(a, step->ts_ns);
    tt_marker marker;
    read_marker(a, step, &marker);
    if (marker.kind == TT_MARKER_TEXT)
        return;
    if (marker.kind == TT_MARKER_MALFORMED) {
        log_oddity(a, step, TT_ODDITY_MALFORMED_MARKER);
        return;
    }
    if (marker.kind == TT_MARKER_COUNTER) {
        const tt_value name = tt_text(marker.name);
        tt_tracks_sample(a->tracks, tt_tracks_counter(a->tracks, marker.pid, &name), step->ts_ns,
                         marker.value);
        return;
    }
    const bool is_thread = marker.kind == TT_MARKER_THREAD;
    const bool named = marker.phase != TT_SLICE_END || (is_thread && marker.name.len);
    const tt_value name = named ? keep_name(a, &marker) : tt_null();
    tt_slice_event event = {
        .ts_ns = step->ts_ns,
        .name = named ? &name : NULL,
        .thread_ns = TT_UNKNOWN,
        .phase = (uint8_t)marker.phase,
        .is_marker = true,
    };
    if (is_thread)
        add_thread_marker(a, step, marker.pid, &event);
    else
        add_async_marker(a, &marker, &event);
}

static void on_switch(assembler *a, const tt_step *step)
{
    tt_blind_spots_switch(&a->spots, step->cpu, step->ts_ns);
}

/* Later markers under the thread's id go to a new track. */
static void on_death(assembler *a, const tt_step *step)
{
    tt_task *task = tt_id_map_find(&a->tracks->tasks, (uint64_t)tt_step_int(step, TID));
    if (!task || !task->track)
        return;
    const tt_track_nature *ids = &task->track->nature;
    tt_id_map_remove(&a->tracks->threads, tt_id_pair(ids->pid, ids->tid));
    task->track = NULL;
}

/* A track that is in use is an earlier thread's. One that is not yet was described for this one. */
static void on_birth(assembler *a, const tt_step *step)
{
    add_track_events_until(a, step->ts_ns);
    const tt_task *task = tt_id_map_find(&a->tracks->tasks, (uint64_t)tt_step_int(step, TID));
    if (task && task->track && task->track->seen_ns != INT64_MAX)
        on_death(a, step);
}

static tt_status walk_markers(assembler *a, tt_error *err)
{
    static const struct source {
        const char *table;
        step_handler handle;
        tt_binding tid; /* for all but markers */
    } sources[] = {
        {"tracing_mark_write", on_marker},
        {"print", on_marker},
        {"sched_process_exit", on_death, {"__pid", TT_AS_INT}},
        {"sched_process_free", on_death, {"pid", TT_AS_INT}},
        {"sched_process_fork", on_birth, {"child_pid", TT_AS_INT}},
        {"task_newtask", on_birth, {"pid", TT_AS_INT}},
        {"sched_switch", on_switch, {"__pid", TT_AS_INT}},
    };
    const tt_trace *trace = a->tracks->trace;
    tt_walk *walk = NULL;
    tt_status status = tt_blind_spots_start(&a->spots, trace, err);
    if (status == TT_OK)
        status = tt_walk_new(trace, &walk, err);
    for (size_t i = 0; i < sizeof sources / sizeof *sources && status == TT_OK; i++) {
        const struct source *source = &sources[i];
        const tt_table *table = tt_trace_find(trace, tt_str_of(source->table));
        if (source->handle == on_marker)
            status = tt_walk_add(walk, table, marker_bindings, MARKER_COLUMNS, source, err);
        else if (source->handle != on_switch || a->spots.gaps.count)
            status = tt_walk_add(walk, table, &source->tid, 1, source, err);
    }
    for (const tt_step *step; status == TT_OK && !a->tracks->failed && (step = tt_walk_next(walk));)
        ((const struct source *)step->source->tag)->handle(a, step);
    tt_walk_free(walk);
    tt_blind_spots_free(&a->spots, trace->alloc);
    return status;
}

bool tt_has_markers(const tt_trace *trace)
{
    const tt_table *markers = tt_trace_find(trace, tt_str_of("tracing_mark_write"));
    const tt_table *prints = tt_trace_find(trace, tt_str_of("print"));
    return (markers && markers->event_count) || (prints && prints->event_count);
}

static tt_status assemble(tt_tracks *tracks, tt_error *err)
{
    assembler a = {
        .tracks = tracks,
        .slicer = {tracks},
        .events = tt_log_read(&tracks->slice_events),
        .annotations = tt_log_read(&tracks->event_annotations),
        .name = {.alloc = tracks->trace->alloc},
    };
    a.next_event = tt_merger_next(&a.events);
    const tt_status status = tt_has_markers(tracks->trace) ? walk_markers(&a, err) : TT_OK;
    add_track_events_until(&a, INT64_MAX);
    tt_slicer_finish(&a.slicer);
    tracks->failed |= a.events.failed || a.annotations.failed;
    tt_merger_free(&a.events);
    tt_merger_free(&a.annotations);
    tt_buffer_free(&a.name);
    /* A log's first reading changes it, and two tables may read this one at once. */
    tt_merger slices = tt_log_read(&tracks->slices);
    tracks->failed |= slices.failed;
    tt_merger_free(&slices);
    if (status != TT_OK || tracks->failed)
        return status == TT_OK ? tt_tracks_status(tracks, err) : status;

    tt_log_free(&tracks->slice_events);
    tt_log_free(&tracks->event_annotations);
    tracks->slice_events = tracks->event_annotations = (tt_log){0};
    return TT_OK;
}

tt_status tt_assemble_tracks(tt_trace *trace, tt_tracks **tracks, tt_error *err)
{
    tt_status status = tt_trace_tracks(trace->root, tracks, err);
    if (status != TT_OK || (*tracks)->assembled)
        return status;
    status = assemble(*tracks, err);
    /* Half a walk cannot be undone, so a second try fails as well. */
    (*tracks)->assembled = true;
    (*tracks)->failed = status != TT_OK;
    return status;
}

typedef struct {
    tt_trace *trace;
    const tt_model **model;
    pthread_t caller;
} preparing;

/* Only the caller may make the model, since it holds the build lock. */
static tt_status model_or_pair(tt_worker_pool *pool, void *user, tt_error *err)
{
    const preparing *job = user;
    tt_status status = TT_OK;
    if (pthread_equal(pthread_self(), job->caller))
        status = tt_trace_model(job->trace, job->model, err);
    size_t task = 0;
    tt_tracks *tracks = NULL;
    if (status == TT_OK && tt_pool_next_task(pool, 1, &task))
        status = tt_assemble_tracks(job->trace, &tracks, err);
    return status;
}

tt_status tt_model_and_tracks(tt_trace *trace, const tt_model **model, tt_error *err)
{
    preparing job = {trace, model, pthread_self()};
    tt_trace_lock_builds(trace);
    tt_tracks *tracks = NULL;
    tt_status status = tt_trace_tracks(trace->root, &tracks, err);
    if (status == TT_OK)
        status = tt_run_workers(tt_analysis_threads(trace), model_or_pair, &job, err);
    tt_trace_unlock_builds(trace);
    return status;
}
