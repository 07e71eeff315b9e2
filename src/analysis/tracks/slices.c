#include "analysis/tracks/slices.h"

enum {
    START,
    DUR,
    TRACK,
    DEPTH,
    NAME,
    CATEGORY,
    THREAD_START,
    THREAD_DUR,
    SLICE_COLUMNS,
};

static const tt_column_spec slice_columns[SLICE_COLUMNS] = {
    {"start_ns", TT_TYPE_INT},        {"dur_ns", TT_TYPE_INT},        {"track_id", TT_TYPE_INT},
    {"depth", TT_TYPE_INT},           {"name", TT_TYPE_TEXT},         {"category", TT_TYPE_TEXT},
    {"thread_start_ns", TT_TYPE_INT}, {"thread_dur_ns", TT_TYPE_INT},
};

static const tt_column_spec annotation_columns[] = {
    {"slice_row", TT_TYPE_INT}, {"start_ns", TT_TYPE_INT}, {"track_id", TT_TYPE_INT},
    {"depth", TT_TYPE_INT},     {"key", TT_TYPE_TEXT},     {"value", TT_TYPE_TEXT},
};

enum {
    ANNOTATION_COLUMNS = sizeof annotation_columns / sizeof *annotation_columns,
    FARTHEST_MATCH = 1024, /* how many open slices an end looks through */
};

typedef struct tt_open_slice {
    struct tt_open_slice *outer;
    const tt_value *name;
    const tt_value *category;
    tt_value *cells; /* NULL outside the window */
    size_t row;
    int64_t depth;
    int64_t end_ns; /* known for a complete slice alone */
    bool is_marker;
} open_slice;

/* Async slices of one name may overlap, so each cookie holds a track for as long as it is open. */
typedef struct tt_lane {
    struct tt_lane *next_idle;
    tt_track_family *family;
    tt_track *track;
} lane;

tt_status tt_slicer_start(tt_slicer *slicer, tt_tracks *tracks, tt_error *err)
{
    *slicer = (tt_slicer){.tracks = tracks};
    const tt_status status = tt_builder_start(&tracks->slices, tracks->trace, "slice",
                                              slice_columns, SLICE_COLUMNS, err);
    if (status != TT_OK)
        return status;
    return tt_builder_start(&tracks->annotations, tracks->trace, "slice_annotation",
                            annotation_columns, ANNOTATION_COLUMNS, err);
}

static void annotate(tt_tracks *tracks, const open_slice *slice, const tt_slice_details *details)
{
    const tt_value *own = slice->cells;
    for (const tt_annotation *a = details ? details->annotations : NULL; a; a = a->next) {
        const tt_value cells[ANNOTATION_COLUMNS] = {
            tt_uint(slice->row), own[START], own[TRACK], own[DEPTH], *a->key, a->value,
        };
        tracks->failed |= tt_builder_add_row(&tracks->annotations, cells, NULL) != TT_OK;
    }
}

static void add_row(tt_slicer *slicer, const tt_track *track, const tt_slice_event *event,
                    open_slice *slice)
{
    tt_tracks *tracks = slicer->tracks;
    slice->row = tracks->slices.table.row_count;
    tt_value *cells = slice->cells = tt_builder_add(&tracks->slices);
    if (!cells) {
        tracks->failed = true;
        return;
    }
    cells[START] = tt_int(event->ts_ns);
    cells[TRACK] = tt_int(track->id);
    cells[DEPTH] = tt_int(slice->depth);
    cells[NAME] = tt_cell_or_null(event->name);
    cells[CATEGORY] = tt_cell_or_null(event->category);
    cells[THREAD_START] = tt_int_if_known(event->thread_ns);
    if (event->phase == TT_SLICE_BEGIN) {
        slicer->unfinished++;
    } else if (event->phase == TT_SLICE_INSTANT) {
        cells[DUR] = tt_int(0);
    } else {
        cells[DUR] = tt_int(event->details->dur_ns);
        cells[THREAD_DUR] = tt_int_if_known(event->details->thread_dur_ns);
    }
    annotate(tracks, slice, event->details);
}

static void unlink_slice(tt_slicer *slicer, open_slice **link)
{
    open_slice *slice = *link;
    *link = slice->outer;
    slice->outer = slicer->spare;
    slicer->spare = slice;
}

static void begin_slice(tt_slicer *slicer, tt_track *track, const tt_slice_event *event)
{
    const int64_t ts_ns = event->ts_ns;
    open_slice slice = {
        .outer = track->open,
        .name = event->name,
        .category = event->category,
        .depth = track->open ? track->open->depth + 1 : 0,
        .end_ns = event->phase == TT_SLICE_COMPLETE ? ts_ns + event->details->dur_ns : TT_UNKNOWN,
        .is_marker = event->is_marker,
    };
    if (tt_trace_in_window(slicer->tracks->trace, ts_ns))
        add_row(slicer, track, event, &slice);
    if (event->phase == TT_SLICE_INSTANT)
        return;

    open_slice *kept = slicer->spare;
    if (kept)
        slicer->spare = kept->outer;
    else
        kept = tt_tracks_take(slicer->tracks, sizeof *kept);
    if (kept) {
        *kept = slice;
        track->open = kept;
    }
}

static bool agrees(const tt_value *given, const tt_value *own)
{
    return !given || given == own ||
           (own && tt_str_equal(tt_value_str(*given), tt_value_str(*own)));
}

/* The link to the innermost slice that this end may close, or NULL. */
static open_slice **find_begin(tt_track *track, const tt_slice_event *end)
{
    open_slice **link = &track->open;
    for (size_t tries = 0; *link && tries < FARTHEST_MATCH; tries++, link = &(*link)->outer) {
        const open_slice *slice = *link;
        if (slice->end_ns == TT_UNKNOWN && slice->is_marker == end->is_marker &&
            agrees(end->name, slice->name) && agrees(end->category, slice->category))
            return link;
    }
    return NULL;
}

/* track is NULL for a cookie that is not open. */
static void end_slice(tt_slicer *slicer, tt_track *track, const tt_slice_event *end)
{
    open_slice **link = track ? find_begin(track, end) : NULL;
    if (!link) {
        slicer->unmatched_ends += tt_trace_in_window(slicer->tracks->trace, end->ts_ns);
        return;
    }
    tt_value *cells = (*link)->cells;
    if (cells) {
        int64_t thread_dur_ns = 0;
        cells[DUR] = tt_int(end->ts_ns - cells[START].i);
        if (end->thread_ns != TT_UNKNOWN && cells[THREAD_START].kind != TT_NULL &&
            !__builtin_sub_overflow(end->thread_ns, cells[THREAD_START].i, &thread_dur_ns))
            cells[THREAD_DUR] = tt_int(thread_dur_ns);
        annotate(slicer->tracks, *link, end->details);
        slicer->unfinished--;
    }
    unlink_slice(slicer, link);
}

static void add_on_track(tt_slicer *slicer, tt_track *track, const tt_slice_event *event)
{
    while (track->open && track->open->end_ns != TT_UNKNOWN && track->open->end_ns <= event->ts_ns)
        unlink_slice(slicer, &track->open);
    if (event->phase == TT_SLICE_END)
        end_slice(slicer, track, event);
    else
        begin_slice(slicer, track, event);
}

static lane *take_idle_lane(tt_tracks *tracks, tt_track_family *family)
{
    lane *idle = family->idle_lanes;
    if (idle) {
        family->idle_lanes = idle->next_idle;
        return idle;
    }
    lane *made = tt_tracks_take(tracks, sizeof *made);
    tt_track *track = tt_tracks_add(tracks, TT_TRACK_ASYNC, family->pid, TT_UNKNOWN);
    if (!made || !track)
        return NULL;
    track->name = family->name;
    *made = (lane){.family = family, .track = track};
    return made;
}

static void add_async(tt_slicer *slicer, const tt_slice_event *event)
{
    const tt_slice_details *details = event->details;
    tt_id_map *busy = details->cookie_scope ? &details->cookie_scope->busy_lanes : NULL;
    lane *held = busy ? tt_id_map_find(busy, details->cookie) : NULL;
    if (!held && event->phase == TT_SLICE_END) {
        end_slice(slicer, NULL, event);
        return;
    }
    lane *used = held ? held : take_idle_lane(slicer->tracks, details->family);
    if (!used)
        return;
    add_on_track(slicer, used->track, event);

    if (busy && used->track->open) {
        tt_tracks_index(slicer->tracks, busy, details->cookie, used);
        return;
    }
    if (held)
        tt_id_map_remove(busy, details->cookie);
    used->next_idle = used->family->idle_lanes;
    used->family->idle_lanes = used;
}

void tt_slicer_add(tt_slicer *slicer, const tt_slice_event *event)
{
    if (event->track)
        add_on_track(slicer, event->track, event);
    else
        add_async(slicer, event);
}

tt_status tt_slicer_finish(tt_slicer *slicer, tt_error *err)
{
    tt_trace *trace = slicer->tracks->trace;
    tt_builder_sort(&slicer->tracks->annotations, 0);
    tt_status status = tt_tracks_status(slicer->tracks, err);
    if (status == TT_OK && slicer->unfinished)
        status = tt_trace_add_note(trace, "slices that never end", slicer->unfinished, err);
    if (status == TT_OK && slicer->unmatched_ends)
        status = tt_trace_add_note(trace, "slice ends with no begin", slicer->unmatched_ends, err);
    return status;
}
