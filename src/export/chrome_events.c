#include "export/chrome_events.h"

#include "base/error.h"
#include "base/json.h"
#include "export/chrome_lost_ends.h"
#include "kernel/task_state.h"
#include "table/batch.h"

#include <math.h>

/* One row of `slice`. */
typedef struct {
    int64_t start_ns;
    int64_t dur_ns; /* TT_UNKNOWN if it never ends, and 0, as for an instant, if its end was lost */
    int64_t track_id;
    int64_t thread_start_ns;
    int64_t thread_dur_ns;
    tt_value name;
    tt_value category;
} slice_row;

/* A place in `slice_annotation`, which is in the order of its slices. */
typedef struct {
    tt_batch_reader *reader;
    const tt_batch *batch; /* NULL after the last row */
    size_t at;
} annotation_cursor;

static tt_status read_rows(const tt_table *table, const tt_binding *bindings, size_t count,
                           size_t first, size_t end, tt_batch_reader **reader, tt_error *err)
{
    const tt_status status = tt_batch_reader_new(table, bindings, count, reader, err);
    if (status == TT_OK)
        tt_batch_reader_seek(*reader, first, end);
    return status;
}

/* The format's times are microseconds, which may have a fraction. */
static inline void add_micros(tt_json *json, const char *key, int64_t ns)
{
    char *at = tt_json_begin(json, key, 2 * (size_t)TT_NUMBER_ROOM);
    if (!at)
        return;
    *at = '-';
    const uint64_t size = ns < 0 ? 0 - (uint64_t)ns : (uint64_t)ns;
    at = tt_put_uint(at + (ns < 0), size / 1000);
    if (size % 1000) {
        *at = '.';
        at = tt_put_digits(at + 1, tt_eight_digits(size % 1000) >> 40, 3);
    }
    tt_buffer_commit(json->out, at);
}

/* As tt_json_text(), but inline, so that the compiler can work out every comma and key. */
static inline void add_text(tt_json *json, const char *key, tt_str text)
{
    tt_json_member(json, key);
    tt_buffer_add_json(json->out, text);
}

/* JSON numbers cannot be hex, NaN or infinite, so those are strings, as JavaScript names them. */
static void add_value(tt_json *json, const char *key, tt_value value)
{
    tt_number_text scratch;
    tt_str text = {0};
    text.ptr = tt_value_text(value, &scratch, &text.len);
    if (!text.ptr)
        tt_json_string(json, key, NULL);
    else if (value.kind == TT_REAL && isnan(value.real))
        tt_json_string(json, key, "NaN");
    else if (value.kind == TT_REAL && isinf(value.real))
        tt_json_string(json, key, value.real < 0 ? "-Infinity" : "Infinity");
    else if (value.kind == TT_HEX || tt_value_has_text(value))
        add_text(json, key, text);
    else
        tt_json_raw(json, key, text);
}

/* An event is an object on a line of its own. */
static inline tt_buffer *next_line(tt_buffer *out)
{
    tt_buffer_add_text(out, ",\n");
    return out;
}

static inline void add_place(tt_json *json, char phase, int64_t ts_ns, int64_t pid, int64_t tid)
{
    const char quoted[] = {'"', phase, '"'};
    tt_json_raw(json, "ph", (tt_str){quoted, sizeof quoted});
    add_micros(json, "ts", ts_ns);
    tt_json_int(json, "pid", pid);
    tt_json_int(json, "tid", tid);
}

static inline void open_event(const tt_chrome *chrome, tt_json *json, char phase, int64_t ts_ns,
                              int64_t pid, int64_t tid)
{
    tt_json_open(json, NULL, '{');
    add_place(json, phase, ts_ns - chrome->trace->time_origin_ns, pid, tid);
}

/* `what` is process_name or thread_name. */
static void add_name(tt_buffer *out, const char *what, int64_t pid, int64_t tid, tt_str name)
{
    tt_json json = {.out = out};
    tt_json_open(&json, NULL, '{');
    add_place(&json, 'M', 0, pid, tid);
    tt_json_string(&json, "cat", "__metadata");
    tt_json_string(&json, "name", what);
    tt_json_open(&json, "args", '{');
    add_text(&json, "name", name);
    tt_json_close(&json, '}');
    tt_json_close(&json, '}');
}

void tt_chrome_add_first(const tt_chrome *chrome, tt_buffer *out)
{
    add_name(out, "process_name", chrome->global_pid, chrome->global_pid, tt_str_of("Global"));
}

tt_status tt_chrome_add_track_names(const tt_chrome *chrome, size_t first, size_t end,
                                    const tt_output_part *part, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t id = first; id < end && status == TT_OK; id++) {
        const tt_chrome_track *track = &chrome->tracks[id];
        if (track->name.kind == TT_NULL || (!track->is_thread && !track->is_process))
            continue;
        add_name(next_line(part->text), track->is_thread ? "thread_name" : "process_name",
                 track->pid, track->tid, tt_value_str(track->name));
        status = tt_output_part_trim(part, err);
    }
    return status;
}

tt_status tt_chrome_add_cpu_names(const tt_chrome *chrome, size_t first, size_t end,
                                  const tt_output_part *part, tt_error *err)
{
    if (first == 0)
        add_name(next_line(part->text), "process_name", chrome->cpus_pid, chrome->cpus_pid,
                 tt_str_of("CPUs"));
    for (size_t cpu = first; cpu < end; cpu++) {
        char name[4 + TT_NUMBER_ROOM] = "CPU ";
        add_name(next_line(part->text), "thread_name", chrome->cpus_pid,
                 chrome->first_cpu_tid + (int64_t)cpu,
                 tt_str_span(name, tt_put_uint(name + 4, cpu)));
    }
    return tt_output_part_trim(part, err);
}

enum {
    ANNOTATION_SLICE,
    ANNOTATION_KEY,
    ANNOTATION_VALUE,
    ANNOTATION_COLUMNS
};

static const tt_binding annotation_bindings[] = {
    [ANNOTATION_SLICE] = {"slice_row", TT_AS_INT},
    [ANNOTATION_KEY] = {"key", TT_AS_VALUE},
    [ANNOTATION_VALUE] = {"value", TT_AS_VALUE},
};

/* The first annotation of this slice or of a later one. */
static size_t find_annotation(const tt_table *table, size_t slice)
{
    const size_t column = tt_table_column(table, annotation_bindings[ANNOTATION_SLICE].column);
    size_t low = 0;
    for (size_t high = table->row_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (tt_table_cell(table, middle, column).u < slice)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static tt_status read_annotations(const tt_chrome *chrome, size_t first_slice, size_t end_slice,
                                  annotation_cursor *cursor, tt_error *err)
{
    const tt_table *table = chrome->tables[TT_CHROME_ANNOTATIONS];
    const tt_status status = read_rows(table, annotation_bindings, ANNOTATION_COLUMNS,
                                       find_annotation(table, first_slice),
                                       find_annotation(table, end_slice), &cursor->reader, err);
    cursor->batch = status == TT_OK ? tt_batch_next(cursor->reader) : NULL;
    return status;
}

static void add_annotations(annotation_cursor *cursor, size_t slice, tt_json *json)
{
    bool any = false;
    while (cursor->batch &&
           cursor->batch->columns[ANNOTATION_SLICE].ints[cursor->at] == (int64_t)slice) {
        const tt_array *columns = cursor->batch->columns;
        tt_str key = tt_value_str(columns[ANNOTATION_KEY].values[cursor->at]);
        tt_str_take(&key, "debug.");
        if (!any)
            tt_json_open(json, "args", '{');
        any = true;
        tt_json_key(json, key);
        add_value(json, NULL, columns[ANNOTATION_VALUE].values[cursor->at]);
        if (++cursor->at == cursor->batch->rows)
            *cursor = (annotation_cursor){cursor->reader, tt_batch_next(cursor->reader)};
    }
    if (any)
        tt_json_close(json, '}');
}

/* Whether or not this succeeds, free *rows. */
static tt_status read_slices(const tt_chrome *chrome, size_t first, size_t end, slice_row **rows,
                             tt_error *err)
{
    enum {
        START,
        DUR,
        TRACK,
        THREAD_START,
        THREAD_DUR,
        NAME,
        CATEGORY,
        COLUMNS
    };
    static const tt_binding bindings[] = {
        [START] = {"start_ns", TT_AS_INT},
        [DUR] = {"dur_ns", TT_AS_INT},
        [TRACK] = {"track_id", TT_AS_INT},
        [THREAD_START] = {"thread_start_ns", TT_AS_INT},
        [THREAD_DUR] = {"thread_dur_ns", TT_AS_INT},
        [NAME] = {"name", TT_AS_VALUE},
        [CATEGORY] = {"category", TT_AS_VALUE},
    };
    slice_row *row = *rows = tt_alloc(chrome->trace->alloc, (end - first) * sizeof *row);
    if (!row)
        return tt_fail_memory(err);
    tt_batch_reader *reader = NULL;
    const tt_status status =
        read_rows(chrome->tables[TT_CHROME_SLICES], bindings, COLUMNS, first, end, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));) {
        const tt_array *c = batch->columns;
        for (size_t i = 0; i < batch->rows; i++, row++) {
            *row = (slice_row){c[START].ints[i],        c[DUR].ints[i],        c[TRACK].ints[i],
                               c[THREAD_START].ints[i], c[THREAD_DUR].ints[i], c[NAME].values[i],
                               c[CATEGORY].values[i]};
            if (row->dur_ns == TT_UNKNOWN && tt_chrome_end_was_lost(chrome, batch->first_row + i))
                row->dur_ns = 0;
        }
    }
    tt_batch_reader_free(reader);
    return status;
}

/* chrome://tracing refuses an async event that has no name or no category. */
static void add_async_identity(const tt_chrome_track *track, const slice_row *slice, tt_json *json)
{
    const tt_value fallback = track->name.len ? track->name : tt_text(tt_str_of("async"));
    add_text(json, "name", tt_value_str(slice->name.len ? slice->name : fallback));
    add_text(json, "cat", tt_value_str(slice->category.len ? slice->category : fallback));
    tt_json_open(json, "id2", '{');
    add_value(json, "local", tt_hex((uint64_t)slice->track_id));
    tt_json_close(json, '}');
}

/*
 * On a thread, X is a whole slice, B one that never ends, and I an instant. On other tracks, b
 * begins a slice and n is an instant.
 */
static char slice_phase(const tt_chrome_track *track, const slice_row *slice)
{
    const bool instant = slice->dur_ns == 0;
    if (!track->is_thread && !(instant && track->is_process))
        return instant ? 'n' : 'b';
    if (instant && (!track->is_thread || slice->thread_dur_ns == TT_UNKNOWN))
        return 'I';
    return slice->dur_ns != TT_UNKNOWN ? 'X' : 'B';
}

/* Leaves the event open for its annotations. */
static tt_json open_slice(const tt_chrome *chrome, const slice_row *slice, tt_buffer *out)
{
    const tt_chrome_track *track = &chrome->tracks[slice->track_id];
    const char phase = slice_phase(track, slice);
    tt_json json = {.out = next_line(out)};
    open_event(chrome, &json, phase, slice->start_ns, track->pid, track->tid);
    if (phase == 'b' || phase == 'n') {
        add_async_identity(track, slice, &json);
    } else {
        add_text(&json, "name", tt_value_str(slice->name));
        add_text(&json, "cat", tt_value_str(slice->category));
    }
    if (phase == 'I')
        tt_json_string(&json, "s", track->is_thread ? "t" : "p");
    if (phase == 'X')
        add_micros(&json, "dur", slice->dur_ns);
    if (track->is_thread && slice->thread_start_ns != TT_UNKNOWN)
        add_micros(&json, "tts", slice->thread_start_ns);
    if (phase == 'X' && slice->thread_dur_ns != TT_UNKNOWN)
        add_micros(&json, "tdur", slice->thread_dur_ns);
    return json;
}

tt_status tt_chrome_add_slices(const tt_chrome *chrome, size_t first, size_t end,
                               const tt_output_part *part, tt_error *err)
{
    slice_row *slices = NULL;
    annotation_cursor annotations = {0};
    tt_status status = read_slices(chrome, first, end, &slices, err);
    if (status == TT_OK)
        status = read_annotations(chrome, first, end, &annotations, err);
    for (size_t row = first; row < end && status == TT_OK; row++) {
        tt_json json = open_slice(chrome, &slices[row - first], part->text);
        add_annotations(&annotations, row, &json);
        tt_json_close(&json, '}');
        status = tt_output_part_trim(part, err);
    }
    tt_batch_reader_free(annotations.reader);
    tt_free(chrome->trace->alloc, slices);
    return status;
}

tt_status tt_chrome_add_async_ends(const tt_chrome *chrome, size_t first, size_t end,
                                   const tt_output_part *part, tt_error *err)
{
    const size_t count = chrome->tables[TT_CHROME_SLICES]->row_count;
    slice_row *slices = NULL;
    tt_status status = read_slices(chrome, count - end, count - first, &slices, err);
    for (size_t i = end - first; i-- > 0 && status == TT_OK;) {
        const slice_row *slice = &slices[i];
        const tt_chrome_track *track = &chrome->tracks[slice->track_id];
        if (slice_phase(track, slice) != 'b' || slice->dur_ns == TT_UNKNOWN)
            continue;
        tt_json json = {.out = next_line(part->text)};
        open_event(chrome, &json, 'e', slice->start_ns + slice->dur_ns, track->pid, track->tid);
        add_async_identity(track, slice, &json);
        tt_json_close(&json, '}');
        status = tt_output_part_trim(part, err);
    }
    tt_free(chrome->trace->alloc, slices);
    return status;
}

static void close_sample(tt_json *json, tt_value value)
{
    tt_json_open(json, "args", '{');
    add_value(json, "value", value);
    tt_json_close(json, '}');
    tt_json_close(json, '}');
}

static void add_sample(const tt_chrome *chrome, int64_t ts_ns, int64_t track_id, tt_value value,
                       tt_buffer *out)
{
    const tt_chrome_track *track = &chrome->tracks[track_id];
    if (track->is_thread_time)
        return;
    tt_json json = {.out = next_line(out)};
    open_event(chrome, &json, 'C', ts_ns, track->pid, track->tid);
    tt_json_raw(&json, "cat", tt_str_of("\"\""));
    add_text(&json, "name", tt_value_str(track->name));
    if (track->needs_id) {
        char id[TT_NUMBER_ROOM];
        add_text(&json, "id", tt_str_span(id, tt_put_int(id, track_id)));
    }
    close_sample(&json, value);
}

tt_status tt_chrome_add_counters(const tt_chrome *chrome, size_t first, size_t end,
                                 const tt_output_part *part, tt_error *err)
{
    enum {
        TIME,
        TRACK,
        VALUE,
        COLUMNS
    };
    static const tt_binding bindings[] = {
        [TIME] = {"ts_ns", TT_AS_INT},
        [TRACK] = {"track_id", TT_AS_INT},
        [VALUE] = {"value", TT_AS_VALUE},
    };
    tt_batch_reader *reader = NULL;
    tt_status status =
        read_rows(chrome->tables[TT_CHROME_COUNTERS], bindings, COLUMNS, first, end, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));) {
        const tt_array *c = batch->columns;
        for (size_t i = 0; i < batch->rows && status == TT_OK; i++) {
            add_sample(chrome, c[TIME].ints[i], c[TRACK].ints[i], c[VALUE].values[i], part->text);
            status = tt_output_part_trim(part, err);
        }
    }
    tt_batch_reader_free(reader);
    return status;
}

void tt_chrome_add_level(const tt_chrome *chrome, const tt_chrome_level *level, tt_buffer *label,
                         tt_buffer *out)
{
    label->len = 0;
    tt_buffer_add(label, level->name);
    if (level->key.len) { /* cpu_frequency[4] */
        tt_buffer_add_char(label, '[');
        tt_buffer_add(label, level->key);
        tt_buffer_add_char(label, ']');
    }
    out->failed |= label->failed;
    tt_json json = {.out = next_line(out)};
    open_event(chrome, &json, 'C', level->start_ns, chrome->global_pid, chrome->global_pid);
    tt_json_raw(&json, "cat", tt_str_of("\"signal\""));
    add_text(&json, "name", tt_buffer_str(label));
    close_sample(&json, level->value);
}

/* Flattened, so that the compiler works out every comma and key. */
__attribute__((flatten)) void tt_chrome_add_run(const tt_chrome *chrome, const tt_run *run,
                                                tt_buffer *out)
{
    tt_json json = {.out = next_line(out)};
    open_event(chrome, &json, 'X', run->time.start_ns, chrome->cpus_pid,
               chrome->first_cpu_tid + run->cpu);
    add_micros(&json, "dur", tt_interval_length(run->time));
    tt_json_raw(&json, "cat", tt_str_of("\"sched\""));
    add_text(&json, "name", run->thread->name);
    tt_json_open(&json, "args", '{');
    tt_json_int(&json, "tid", run->thread->tid);
    if (run->prio != TT_UNKNOWN)
        tt_json_int(&json, "prio", run->prio);
    const tt_value state = tt_state_letters(run->end_state);
    if (tt_value_has_text(state))
        add_text(&json, "end_state", tt_value_str(state));
    tt_json_close(&json, '}');
    tt_json_close(&json, '}');
}
