/*
 * The track model. A Perfetto trace fills it while it is read, and atrace markers join it when
 * the slice, counter and track tables are built.
 *
 * A call that runs out of room gives NULL and sets `failed`, which sticks. Texts are passed as
 * pointers to cells in its arena, NULL meaning none.
 */
#ifndef TT_TRACKS_TRACKS_H
#define TT_TRACKS_TRACKS_H

#include "base/id_map.h"
#include "base/memo.h"
#include "table/builder.h"
#include "table/log.h"

enum {
    TT_MAX_TRACK_DEPTH = 256,
    TT_ANDROID_LOG_COLUMNS = 6,
};

extern const tt_column_spec tt_android_log_columns[TT_ANDROID_LOG_COLUMNS];

/* In `_lost`, the buffer of what Perfetto lost itself. */
#define TT_PERFETTO_BUFFER "Perfetto"

typedef enum {
    TT_TRACK_CUSTOM,
    TT_TRACK_PROCESS,
    TT_TRACK_THREAD,
    TT_TRACK_ASYNC,
    TT_TRACK_COUNTER,
} tt_track_kind;

/* What a Perfetto descriptor settles once, and may not change. */
typedef struct {
    tt_track_kind kind;
    int64_t pid;
    int64_t tid;
    int64_t multiplier;
    bool incremental;
} tt_track_nature;

typedef struct tt_track {
    struct tt_track *next; /* by id */
    struct tt_track *parent;
    uint32_t id;
    bool described;
    bool from_markers; /* a marker made it */
    tt_track_nature nature;
    const tt_value *name;
    int64_t named_ns;
    int64_t seen_ns; /* its last slice event, or INT64_MAX; a reused id is named as it was then */

    struct tt_open_slice *open; /* the innermost slice that is open */
    size_t stray_ends;          /* how many of those hold an end that named another slice */
    int64_t whole_since_ns[2];  /* the latest of its track events, and of its markers */
} tt_track;

/* What is known of one thread id. */
typedef struct {
    const tt_value *name; /* these two are the last that a list of processes told */
    int64_t tgid;
    size_t facts_end[2]; /* just past its last tt_task_fact as a thread, and as a process */
    tt_track *track;
    int64_t marker_ns; /* when and where it last wrote a marker */
    uint32_t marker_cpu;
} tt_task;

/* The counter and the async tracks that have one name in one process. */
typedef struct {
    const tt_value *name;
    int64_t pid;
    tt_track *counter;
    tt_id_map busy_lanes; /* by the cookie of the async slice on them */
    struct tt_lane *idle_lanes;
} tt_track_family;

typedef struct {
    int64_t owner; /* its event's time, and after pairing its slice's id */
    const tt_value *key;
    uint64_t bits; /* of a number, or for TT_TEXT a row of annotation_texts */
    uint8_t kind;
} tt_annotation;

/* What places an async event, which has no track. */
typedef struct {
    tt_track_family *family;
    tt_track_family *scope; /* of the cookie; NULL for an instant on any idle track of the family */
    uint64_t cookie;
} tt_async_id;

typedef enum {
    TT_SLICE_BEGIN,
    TT_SLICE_END,
    TT_SLICE_INSTANT,
    TT_SLICE_COMPLETE,
} tt_slice_phase;

/* A begin, an end or a whole slice, from a track event or a marker. */
typedef struct {
    int64_t ts_ns;
    const tt_value *name;
    const tt_value *category;
    int64_t thread_ns;
    int64_t whole_since_ns; /* a slice that began before this may have lost its end */
    union {
        struct {
            tt_track *track;
            struct {
                int64_t dur_ns;
                int64_t thread_dur_ns;
            } complete;
        };
        tt_async_id async;
    };
    uint32_t annotation_count; /* its own come next in event_annotations */
    uint8_t phase;             /* a tt_slice_phase */
    bool is_async;
    bool is_marker;
} tt_slice_event;

/* A paired slice. Ids rise with start_ns. Times that are not known are TT_UNKNOWN. */
typedef struct {
    int64_t id;
    int64_t next_id; /* those of its track between id and this are inside it */
    int64_t start_ns;
    int64_t dur_ns;
    int64_t thread_start_ns;
    int64_t thread_dur_ns;
    tt_value name;
    const tt_value *category;
    uint32_t track_id;
} tt_slice;

typedef enum {
    TT_ODDITY_ENDLESS_SLICE,
    TT_ODDITY_CUT_SLICE,
    TT_ODDITY_UNMATCHED_END,
    TT_ODDITY_MISNAMED_END,
    TT_ODDITY_REPEATED_BEGIN,
    TT_ODDITY_MALFORMED_MARKER,
    TT_ODDITY_KINDS,
} tt_oddity_kind;

/* An event that did not pair as it should. It has a time, as each window counts its own. */
typedef struct {
    int64_t ts_ns;
    tt_oddity_kind kind;
} tt_oddity;

typedef struct {
    int64_t ts_ns;
    uint64_t bits; /* these two are a tt_value that has no text, in less room */
    uint8_t kind;
    uint32_t track_id;
} tt_counter_sample;

/* An app's frame, from the frame timeline. Numbers that are not known are TT_UNKNOWN. */
typedef struct {
    int64_t start_ns;
    int64_t dur_ns;
    int64_t expected_dur_ns;
    int64_t pid;
    int64_t token;
    const tt_value *layer;
    uint32_t jank; /* Perfetto's bits */
} tt_frame;

typedef struct {
    tt_trace *trace;
    tt_arena arena; /* for tracks, tasks and texts */
    bool failed;
    bool is_perfetto;

    tt_track *first_track;
    tt_track *last_track;
    tt_id_map tasks;     /* tt_task, by tid */
    tt_id_map threads;   /* tt_track, by pid and tid */
    tt_id_map processes; /* tt_track, by pid */
    tt_map family_keys;
    tt_vector families; /* tt_track_family *, numbered as in family_keys */
    tt_buffer key;
    tt_vector task_facts;             /* tt_task_fact */
    tt_log slice_events;              /* tt_slice_event */
    tt_log event_annotations;         /* tt_annotation */
    const tt_table *annotation_texts; /* a table, as that can spill; NULL if there are none */
    tt_log samples;                   /* tt_counter_sample */
    unsigned sample_traits;
    tt_log frames;               /* tt_frame */
    const tt_table *android_log; /* whatever the window; may be NULL */

    bool assembled;           /* the markers have joined, and the events are paired into these */
    tt_log slices;            /* tt_slice */
    tt_log slice_annotations; /* tt_annotation */
    tt_log oddities;          /* tt_oddity */
    bool completed;           /* the tracks have their names */

    tt_memo texts;
} tt_tracks;

/* The trace's own, made on first use. */
tt_status tt_trace_tracks(tt_trace *trace, tt_tracks **tracks, tt_error *err);

/* TT_OK, or why `failed` is set. */
tt_status tt_tracks_status(const tt_tracks *tracks, tt_error *err);

/* Memory that lasts as long as the trace. It is not zeroed. */
static inline void *tt_tracks_take(tt_tracks *tracks, size_t size)
{
    void *block = tt_arena_take(&tracks->arena, size);
    tracks->failed |= !block;
    return block;
}

/* Room for an item in one of the model's logs, or NULL. */
static inline void *tt_tracks_log(tt_tracks *tracks, tt_log *log, int64_t key)
{
    void *item = tracks->failed ? NULL : tt_log_add(log, key);
    tracks->failed |= !item;
    return item;
}

static inline void tt_tracks_annotate(tt_tracks *tracks, tt_log *log, int64_t owner,
                                      const tt_annotation *annotation)
{
    tt_annotation *item = tt_tracks_log(tracks, log, owner);
    if (item)
        *item = (tt_annotation){owner, annotation->key, annotation->bits, annotation->kind};
}

void tt_tracks_log_oddity(tt_tracks *tracks, int64_t ts_ns, tt_oddity_kind kind);

/* Sets a value, unless it is NULL, and gives it back. */
void *tt_tracks_index(tt_tracks *tracks, tt_id_map *map, uint64_t id, void *value);

/* A copy in the arena, shared with equal ones that were seen lately. */
const tt_value *tt_tracks_text(tt_tracks *tracks, tt_str text);

tt_track *tt_tracks_add(tt_tracks *tracks, tt_track_kind kind, int64_t pid, int64_t tid);

/* Each finds it or adds it. A name is copied. */
tt_track *tt_tracks_process(tt_tracks *tracks, int64_t pid);
tt_track *tt_tracks_thread(tt_tracks *tracks, int64_t pid, int64_t tid);
tt_task *tt_tracks_task(tt_tracks *tracks, int64_t tid);
tt_track_family *tt_tracks_family(tt_tracks *tracks, int64_t pid, const tt_value *name);
tt_track *tt_tracks_counter(tt_tracks *tracks, int64_t pid, const tt_value *name);

void tt_tracks_sample(tt_tracks *tracks, const tt_track *track, int64_t ts_ns, tt_value value);

/* The track or its nearest ancestor that has a pid, or failing that the track. */
const tt_track *tt_track_owner(const tt_track *track);

/* Of several names, the latest stays. */
static inline void tt_track_rename(tt_track *track, const tt_value *name, int64_t ts_ns)
{
    if (name && ts_ns >= track->named_ns) {
        track->name = name;
        track->named_ns = ts_ns;
    }
}

static inline tt_value tt_cell_or_null(const tt_value *cell)
{
    return cell ? *cell : tt_null();
}

#endif
