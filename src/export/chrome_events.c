#include "export/chrome_events.h"

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

#include <math.h>

/* The columns of track, slice, slice_annotation, counter and sched_slice. */
enum {
    TRACK_NAME = 1,
    TRACK_KIND,
    TRACK_PID,
    TRACK_TID
};
enum {
    SLICE_START,
    SLICE_DUR,
    SLICE_TRACK,
    SLICE_NAME = 4,
    SLICE_CATEGORY,
    SLICE_THREAD_START,
    SLICE_THREAD_DUR
};
enum {
    ANNOTATION_SLICE,
    ANNOTATION_KEY = 4,
    ANNOTATION_VALUE
};
enum {
    SAMPLE_TIME,
    SAMPLE_TRACK,
    SAMPLE_VALUE
};
enum {
    RUN_START,
    RUN_DUR,
    RUN_CPU,
    RUN_TID,
    RUN_NAME,
    RUN_PRIO,
    RUN_END_STATE
};

/* Ids of our own making, counted from spare_id. */
enum {
    GLOBAL_PROCESS,
    CPU_PROCESS,
    FIRST_CPU_THREAD,
    KERNEL_PID_LIMIT = 1 << 22,
};

typedef struct tt_chrome_track {
    tt_value name;
    int64_t pid;
    int64_t tid;
    bool is_thread;
    bool is_process;
    bool is_thread_time; /* which slices show as tts and tdur */
    bool needs_id;       /* another counter of its process has the same name */
} placed_track;

static const tt_value *cells_of(const tt_chrome *chrome, tt_chrome_table table, size_t row)
{
    return tt_table_row(chrome->tables[table], row)->record->values;
}

static placed_track place_track(const tt_chrome *chrome, const tt_value *cells)
{
    const tt_str kind = tt_value_str(cells[TRACK_KIND]);
    const bool has_tid = cells[TRACK_TID].kind != TT_NULL;
    placed_track track = {
        .name = cells[TRACK_NAME],
        .pid = cells[TRACK_PID].kind != TT_NULL ? cells[TRACK_PID].i
                                                : chrome->spare_id + GLOBAL_PROCESS,
        .is_thread = tt_str_is(kind, "thread"),
        .is_process = tt_str_is(kind, "process"),
        .is_thread_time = has_tid && tt_str_is(tt_value_str(cells[TRACK_NAME]), "thread_time"),
    };
    track.tid = has_tid ? cells[TRACK_TID].i : track.pid;
    return track;
}

/* Viewers know a counter by its process and its name. */
static bool mark_namesakes(tt_chrome *chrome, size_t count)
{
    tt_map seen = {.alloc = chrome->trace->alloc};
    tt_buffer key = {.alloc = chrome->trace->alloc};
    size_t number = 0;
    for (size_t id = 0; id < count && number != TT_MAP_NONE; id++) {
        placed_track *track = &chrome->tracks[id];
        if (!tt_str_is(tt_value_str(cells_of(chrome, TT_CHROME_TRACKS, id)[TRACK_KIND]), "counter"))
            continue;
        key.len = 0;
        tt_buffer_add(&key, tt_bytes_of(&track->pid, sizeof track->pid));
        tt_buffer_add(&key, tt_value_str(track->name));
        const size_t known = seen.count;
        number = key.failed ? TT_MAP_NONE : tt_map_add(&seen, tt_buffer_str(&key));
        track->needs_id = number < known;
    }
    tt_map_free(&seen);
    tt_buffer_free(&key);
    return number != TT_MAP_NONE;
}

tt_status tt_chrome_place_tracks(tt_chrome *chrome, tt_error *err)
{
    const size_t count = chrome->tables[TT_CHROME_TRACKS]->row_count;
    chrome->spare_id = KERNEL_PID_LIMIT;
    for (size_t id = 0; id < count; id++) {
        const tt_value *cells = cells_of(chrome, TT_CHROME_TRACKS, id);
        for (size_t column = TRACK_PID; column <= TRACK_TID; column++)
            if (cells[column].i >= chrome->spare_id && cells[column].i < INT32_MAX)
                chrome->spare_id = cells[column].i + 1;
    }
    chrome->tracks = tt_store_take(&chrome->trace->store, count * sizeof *chrome->tracks);
    if (!chrome->tracks)
        return tt_store_failure(&chrome->trace->store, err);
    for (size_t id = 0; id < count; id++)
        chrome->tracks[id] = place_track(chrome, cells_of(chrome, TT_CHROME_TRACKS, id));
    return mark_namesakes(chrome, count) ? TT_OK : tt_fail_memory(err);
}

/* Each of these three appends some constant text, then a value. */
static inline void add_int(tt_buffer *out, const char *before, int64_t number)
{
    char *at = tt_buffer_reserve(out, strlen(before) + TT_NUMBER_ROOM);
    if (at)
        tt_buffer_commit(out, tt_put_int(mempcpy(at, before, strlen(before)), number));
}

static inline void add_micros(tt_buffer *out, const char *before, int64_t ns)
{
    char *at = tt_buffer_reserve(out, strlen(before) + 2 * (size_t)TT_NUMBER_ROOM);
    if (!at)
        return;
    at = mempcpy(at, before, strlen(before));
    *at = '-';
    const uint64_t size = ns < 0 ? 0 - (uint64_t)ns : (uint64_t)ns;
    at = tt_put_uint(at + (ns < 0), size / 1000);
    if (size % 1000) {
        *at = '.';
        at = tt_put_digits(at + 1, tt_eight_digits(size % 1000) >> 40, 3);
    }
    tt_buffer_commit(out, at);
}

static inline void add_text(tt_buffer *out, const char *before, tt_value text)
{
    tt_buffer_add_text(out, before);
    tt_buffer_add_json(out, tt_value_str(text));
}

/* What a JSON number cannot be is a string, spelled as JavaScript does. */
static void add_value(tt_buffer *out, tt_value value)
{
    tt_number_text scratch;
    tt_str text = {0};
    text.ptr = tt_value_text(value, &scratch, &text.len);
    if (!text.ptr)
        tt_buffer_add_text(out, "null");
    else if (value.kind == TT_REAL && isnan(value.real))
        tt_buffer_add_text(out, "\"NaN\"");
    else if (value.kind == TT_REAL && isinf(value.real))
        tt_buffer_add_text(out, value.real < 0 ? "\"-Infinity\"" : "\"Infinity\"");
    else if (value.kind == TT_HEX || tt_value_has_text(value))
        tt_buffer_add_json(out, text);
    else
        tt_buffer_add(out, text);
}

static inline void open_event(const tt_chrome *chrome, tt_buffer *out, char phase, int64_t ts_ns,
                              int64_t pid, int64_t tid)
{
    tt_buffer_add_text(out, ",\n{\"ph\":\"");
    tt_buffer_add_char(out, phase);
    add_micros(out, "\",\"ts\":", ts_ns - chrome->trace->time_origin_ns);
    add_int(out, ",\"pid\":", pid);
    add_int(out, ",\"tid\":", tid);
}

static void add_name(tt_buffer *out, const char *what, int64_t pid, int64_t tid, tt_value name)
{
    add_int(out, "{\"ph\":\"M\",\"ts\":0,\"pid\":", pid);
    add_int(out, ",\"tid\":", tid);
    add_text(out, ",\"cat\":\"__metadata\",\"name\":", tt_text(tt_str_of(what)));
    add_text(out, ",\"args\":{\"name\":", name);
    tt_buffer_add_text(out, "}}");
}

void tt_chrome_add_first(const tt_chrome *chrome, tt_buffer *out)
{
    const int64_t pid = chrome->spare_id + GLOBAL_PROCESS;
    add_name(out, "process_name", pid, pid, tt_text(tt_str_of("Global")));
}

void tt_chrome_add_track_name(const tt_chrome *chrome, size_t track, tt_buffer *out)
{
    const placed_track *placed = &chrome->tracks[track];
    if (placed->name.kind == TT_NULL || (!placed->is_thread && !placed->is_process))
        return;
    tt_buffer_add_text(out, ",\n");
    add_name(out, placed->is_thread ? "thread_name" : "process_name", placed->pid, placed->tid,
             placed->name);
}

void tt_chrome_add_cpu_name(const tt_chrome *chrome, size_t cpu, tt_buffer *out)
{
    const int64_t pid = chrome->spare_id + CPU_PROCESS;
    if (cpu == 0) {
        tt_buffer_add_text(out, ",\n");
        add_name(out, "process_name", pid, pid, tt_text(tt_str_of("CPUs")));
    }
    char name[4 + TT_NUMBER_ROOM] = "CPU ";
    tt_buffer_add_text(out, ",\n");
    add_name(out, "thread_name", pid, chrome->spare_id + FIRST_CPU_THREAD + (int64_t)cpu,
             tt_text(tt_str_span(name, tt_put_uint(name + 4, cpu))));
}

static size_t first_annotation(const tt_chrome *chrome, size_t slice)
{
    size_t low = 0;
    for (size_t high = chrome->tables[TT_CHROME_ANNOTATIONS]->row_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (cells_of(chrome, TT_CHROME_ANNOTATIONS, middle)[ANNOTATION_SLICE].u < slice)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_annotations(const tt_chrome *chrome, size_t slice, tt_buffer *out)
{
    const size_t first = first_annotation(chrome, slice);
    size_t row = first;
    for (; row < chrome->tables[TT_CHROME_ANNOTATIONS]->row_count; row++) {
        const tt_value *cells = cells_of(chrome, TT_CHROME_ANNOTATIONS, row);
        if (cells[ANNOTATION_SLICE].u != slice)
            break;
        tt_str key = tt_value_str(cells[ANNOTATION_KEY]);
        tt_str_take(&key, "debug.");
        add_text(out, row == first ? ",\"args\":{" : ",", tt_text(key));
        tt_buffer_add_char(out, ':');
        add_value(out, cells[ANNOTATION_VALUE]);
    }
    if (row != first)
        tt_buffer_add_char(out, '}');
}

/* chrome://tracing refuses an async event that has no name or no category. */
static void add_async_identity(const placed_track *track, const tt_value *slice, tt_buffer *out)
{
    const tt_value fallback = track->name.len ? track->name : tt_text(tt_str_of("async"));
    add_text(out, ",\"name\":", slice[SLICE_NAME].len ? slice[SLICE_NAME] : fallback);
    add_text(out, ",\"cat\":", slice[SLICE_CATEGORY].len ? slice[SLICE_CATEGORY] : fallback);
    tt_buffer_add_text(out, ",\"id2\":{\"local\":");
    add_value(out, tt_hex(slice[SLICE_TRACK].u));
    tt_buffer_add_char(out, '}');
}

static char slice_phase(const placed_track *track, const tt_value *slice)
{
    const bool ends = slice[SLICE_DUR].kind != TT_NULL;
    const bool instant = ends && slice[SLICE_DUR].i == 0;
    if (!track->is_thread && !(instant && track->is_process))
        return instant ? 'n' : 'b';
    if (instant && (!track->is_thread || slice[SLICE_THREAD_DUR].kind == TT_NULL))
        return 'I';
    return ends ? 'X' : 'B';
}

void tt_chrome_add_slice(const tt_chrome *chrome, size_t row, tt_buffer *out)
{
    const tt_value *slice = cells_of(chrome, TT_CHROME_SLICES, row);
    const placed_track *track = &chrome->tracks[slice[SLICE_TRACK].u];
    const char phase = slice_phase(track, slice);
    open_event(chrome, out, phase, slice[SLICE_START].i, track->pid, track->tid);
    if (phase == 'b' || phase == 'n') {
        add_async_identity(track, slice, out);
    } else {
        add_text(out, ",\"name\":", slice[SLICE_NAME]);
        add_text(out, ",\"cat\":", slice[SLICE_CATEGORY]);
    }
    if (phase == 'I')
        tt_buffer_add_text(out, track->is_thread ? ",\"s\":\"t\"" : ",\"s\":\"p\"");
    if (phase == 'X')
        add_micros(out, ",\"dur\":", slice[SLICE_DUR].i);
    if (track->is_thread && slice[SLICE_THREAD_START].kind != TT_NULL)
        add_micros(out, ",\"tts\":", slice[SLICE_THREAD_START].i);
    if (phase == 'X' && slice[SLICE_THREAD_DUR].kind != TT_NULL)
        add_micros(out, ",\"tdur\":", slice[SLICE_THREAD_DUR].i);
    add_annotations(chrome, row, out);
    tt_buffer_add_char(out, '}');
}

void tt_chrome_add_async_end(const tt_chrome *chrome, size_t row, tt_buffer *out)
{
    const size_t count = chrome->tables[TT_CHROME_SLICES]->row_count;
    const tt_value *slice = cells_of(chrome, TT_CHROME_SLICES, count - 1 - row);
    const placed_track *track = &chrome->tracks[slice[SLICE_TRACK].u];
    if (slice_phase(track, slice) != 'b' || slice[SLICE_DUR].kind == TT_NULL)
        return;
    open_event(chrome, out, 'e', slice[SLICE_START].i + slice[SLICE_DUR].i, track->pid, track->tid);
    add_async_identity(track, slice, out);
    tt_buffer_add_char(out, '}');
}

void tt_chrome_add_counter(const tt_chrome *chrome, size_t row, tt_buffer *out)
{
    const tt_value *sample = cells_of(chrome, TT_CHROME_COUNTERS, row);
    const placed_track *track = &chrome->tracks[sample[SAMPLE_TRACK].u];
    if (track->is_thread_time)
        return;
    open_event(chrome, out, 'C', sample[SAMPLE_TIME].i, track->pid, track->tid);
    add_text(out, ",\"cat\":\"\",\"name\":", track->name);
    if (track->needs_id) {
        add_int(out, ",\"id\":\"", sample[SAMPLE_TRACK].i);
        tt_buffer_add_char(out, '"');
    }
    tt_buffer_add_text(out, ",\"args\":{\"value\":");
    add_value(out, sample[SAMPLE_VALUE]);
    tt_buffer_add_text(out, "}}");
}

void tt_chrome_add_run(const tt_chrome *chrome, size_t row, tt_buffer *out)
{
    const tt_value *run = cells_of(chrome, TT_CHROME_RUNS, row);
    if (run[RUN_TID].i == 0) /* an idle CPU shows as a gap */
        return;
    const bool ends = run[RUN_DUR].kind != TT_NULL;
    open_event(chrome, out, ends ? 'X' : 'I', run[RUN_START].i, chrome->spare_id + CPU_PROCESS,
               chrome->spare_id + FIRST_CPU_THREAD + run[RUN_CPU].i);
    if (ends)
        add_micros(out, ",\"dur\":", run[RUN_DUR].i);
    add_text(out, ",\"cat\":\"sched\",\"name\":", run[RUN_NAME]);
    add_int(out, ",\"args\":{\"tid\":", run[RUN_TID].i);
    if (run[RUN_PRIO].kind == TT_INT)
        add_int(out, ",\"prio\":", run[RUN_PRIO].i);
    if (tt_value_has_text(run[RUN_END_STATE]))
        add_text(out, ",\"end_state\":", run[RUN_END_STATE]);
    tt_buffer_add_text(out, "}}");
}
