#include "analysis/tracks/assemble.h"

#include "analysis/tracks/marker.h"
#include "analysis/tracks/slices.h"
#include "base/error.h"

enum {
    CACHE_BITS = 12,
    MARKER_TABLES = 2,
    MARKER_PARTS = 4,
};

typedef struct {
    const tt_table *table;
    size_t parts[MARKER_PARTS];
    size_t string;
} marker_table;

/* A marker with its names looked up. Rows share records, so each is read about once. */
typedef struct {
    const tt_record *record;
    tt_marker_kind kind;
    tt_slice_phase phase;
    int64_t pid;
    const tt_value *name;
    tt_track_family *family;
    bool has_cookie;
    const tt_track *counter;
    tt_value number; /* the cookie or the counter's value */
} known_marker;

typedef struct {
    const tt_context *context;
    tt_task *task; /* NULL if the context has no pid */
    const tt_value *name;
} known_context;

typedef struct {
    tt_tracks *tracks;
    tt_slicer slicer;
    marker_table tables[MARKER_TABLES];
    tt_buffer text;
    tt_merger events;
    const tt_slice_event *next_event;
    uint64_t malformed;
    known_marker markers[1 << CACHE_BITS];
    known_context contexts[1 << CACHE_BITS];
} assembler;

static size_t cache_slot(const void *pointer)
{
    return (size_t)((uint64_t)(uintptr_t)pointer * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS));
}

/* False if there are no markers at all. */
static bool find_marker_tables(assembler *a)
{
    static const char *const names[MARKER_TABLES] = {"tracing_mark_write", "print"};
    static const char *const parts[MARKER_PARTS] = {"event", "pid", "func", "data"};
    bool any = false;
    for (size_t t = 0; t < MARKER_TABLES; t++) {
        const tt_table *table = tt_trace_find(a->tracks->trace, tt_str_of(names[t]));
        if (!table || !table->event_count)
            continue;
        a->tables[t] = (marker_table){.table = table, .string = tt_table_field(table, "string")};
        for (size_t p = 0; p < MARKER_PARTS; p++)
            a->tables[t].parts[p] = tt_table_field(table, parts[p]);
        any = true;
    }
    return any;
}

/* The marker as it was written, put together again from its columns. */
static tt_str marker_text(tt_buffer *text, const marker_table *source, const tt_record *record)
{
    text->len = 0;
    for (size_t p = 0; p < MARKER_PARTS; p++) {
        tt_number_text scratch;
        tt_str part = {0};
        part.ptr = tt_value_text(tt_record_field(record, source->parts[p]), &scratch, &part.len);
        if (!part.ptr)
            break;
        if (p)
            tt_buffer_add_char(text, '|');
        tt_buffer_add(text, part);
    }
    return text->len ? tt_buffer_str(text) : tt_value_str(tt_record_field(record, source->string));
}

static known_marker read_marker(assembler *a, const marker_table *source, const tt_record *record)
{
    tt_tracks *tracks = a->tracks;
    const tt_marker marker = tt_parse_marker(marker_text(&a->text, source, record));
    tracks->failed |= a->text.failed;
    known_marker known = {record, marker.kind, marker.phase, marker.pid};
    if (marker.kind == TT_MARKER_TEXT || marker.kind == TT_MARKER_MALFORMED)
        return known;

    if (marker.phase != TT_SLICE_END)
        known.name = tt_tracks_text(tracks, marker.name);
    if (marker.kind == TT_MARKER_COUNTER) {
        known.counter = tt_tracks_counter(tracks, marker.pid, known.name);
        known.number = marker.value;
    } else if (marker.kind == TT_MARKER_ASYNC) {
        known.family = tt_tracks_family(tracks, marker.pid, tt_tracks_text(tracks, marker.track));
        known.has_cookie = marker.has_cookie;
        known.number = tt_int(marker.cookie);
    }
    return known;
}

static known_context read_context(tt_tracks *tracks, const tt_context *context)
{
    known_context known = {.context = context};
    const tt_value *values = context->values;
    if (values[TT_CONTEXT_PID].kind != TT_INT)
        return known;
    known.task = tt_tracks_task(tracks, values[TT_CONTEXT_PID].i);
    const tt_str comm = tt_value_str(values[TT_CONTEXT_COMM]);
    if (comm.len && !tt_str_is(comm, "<...>"))
        known.name = &values[TT_CONTEXT_COMM];
    return known;
}

/* The task that an event ran in, or NULL. Any event may tell its name and its process. */
static tt_task *learn_task(assembler *a, const tt_row *row)
{
    known_context *known = &a->contexts[cache_slot(row->context)];
    if (known->context != row->context)
        *known = read_context(a->tracks, row->context);
    if (!known->task)
        return NULL;
    if (known->name)
        tt_task_rename(known->task, known->name, row->ts_ns);
    const tt_value *tgid = &row->context->values[TT_CONTEXT_TGID];
    if (tgid->kind == TT_INT)
        known->task->tgid = tgid->i;
    return known->task;
}

static void add_thread_marker(assembler *a, const tt_row *row, tt_task *task, int64_t pid,
                              tt_slice_event *event)
{
    if (!task) {
        a->malformed++;
        return;
    }
    if (!task->track && event->phase == TT_SLICE_END) {
        a->slicer.unmatched_ends += tt_trace_in_window(a->tracks->trace, row->ts_ns);
        return;
    }
    if (!task->track)
        task->track = tt_tracks_thread(a->tracks, task->tgid == TT_UNKNOWN ? pid : task->tgid,
                                       row->context->values[TT_CONTEXT_PID].i);
    event->track = task->track;
    if (event->track)
        tt_slicer_add(&a->slicer, event);
}

static void add_marker(assembler *a, const marker_table *source, const tt_row *row, tt_task *task)
{
    known_marker *marker = &a->markers[cache_slot(row->record)];
    if (marker->record != row->record)
        *marker = read_marker(a, source, row->record);
    tt_slice_event event = {
        .ts_ns = row->ts_ns,
        .name = marker->name,
        .thread_ns = TT_UNKNOWN,
        .phase = marker->phase,
        .is_marker = true,
    };
    if (marker->kind == TT_MARKER_THREAD) {
        add_thread_marker(a, row, task, marker->pid, &event);
    } else if (marker->kind == TT_MARKER_COUNTER) {
        tt_tracks_sample(a->tracks, marker->counter, row->ts_ns, marker->number);
    } else if (marker->family) {
        event.details = &(const tt_slice_details){
            .cookie_scope = marker->has_cookie ? marker->family : NULL,
            .family = marker->family,
            .cookie = marker->number.u,
        };
        tt_slicer_add(&a->slicer, &event);
    }
    a->malformed += marker->kind == TT_MARKER_MALFORMED;
}

static void add_track_events_until(assembler *a, int64_t ts_ns)
{
    while (a->next_event && a->next_event->ts_ns <= ts_ns && !a->tracks->failed) {
        tt_slicer_add(&a->slicer, a->next_event);
        a->next_event = tt_merger_next(&a->events);
    }
}

static void walk_timeline(assembler *a)
{
    tt_row_cursor cursor = {.trace = a->tracks->trace};
    for (const tt_row *row; !a->tracks->failed && (row = tt_row_cursor_next(&cursor));) {
        tt_task *task = learn_task(a, row);
        const tt_table *table = tt_row_table(row);
        for (size_t t = 0; t < MARKER_TABLES; t++) {
            if (table == a->tables[t].table) {
                add_track_events_until(a, row->ts_ns);
                add_marker(a, &a->tables[t], row, task);
            }
        }
    }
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

static tt_status assemble(assembler *a, tt_error *err)
{
    tt_tracks *tracks = a->tracks;
    tt_status status = tt_slicer_start(&a->slicer, tracks, err);
    if (status != TT_OK)
        return status;
    a->events = tt_log_read(&tracks->slice_events);
    a->next_event = tt_merger_next(&a->events);
    if (find_marker_tables(a))
        walk_timeline(a);
    add_track_events_until(a, INT64_MAX);
    tracks->failed |= a->events.failed;
    tt_merger_free(&a->events);
    for (tt_track *track = tracks->first_track; track; track = track->next)
        complete_track(tracks, track);

    status = tt_slicer_finish(&a->slicer, err);
    if (status == TT_OK && a->malformed)
        status = tt_trace_add_note(tracks->trace, "markers that lack a part", a->malformed, err);
    return status;
}

tt_status tt_assemble_tracks(tt_trace *trace, tt_tracks **tracks, tt_error *err)
{
    tt_status status = tt_trace_tracks(trace, tracks, err);
    if (status != TT_OK || (*tracks)->assembled)
        return status;
    assembler *a = tt_alloc_zeroed(trace->alloc, 1, sizeof *a);
    if (!a)
        return tt_fail_memory(err);
    a->tracks = *tracks;
    a->text.alloc = trace->alloc;
    status = assemble(a, err);
    tt_buffer_free(&a->text);
    tt_free(trace->alloc, a);

    /* Half a walk cannot be undone, so a second try fails as well. */
    (*tracks)->assembled = true;
    (*tracks)->failed = status != TT_OK;
    return status;
}
