#include "analysis/tracks/slices.h"

#include "analysis/tracks/marker.h"

enum {
    FARTHEST_MATCH = 1024, /* how many open slices an event looks through */
};

/*
 * A marker's end that named no open slice, kept by the slice that was innermost. In "B|7|commit"
 * then "E|7|power_on" it is someone else's, and in "B|7|commit" then "E|7|comit" it is misspelt.
 * What follows tells which: it was the slice's end if the slice gets no other.
 */
typedef struct {
    int64_t ts_ns; /* TT_UNKNOWN if there was none */
    int64_t next_id;
    bool looks_misspelt;
} stray_end;

typedef struct tt_open_slice {
    struct tt_open_slice *outer;
    tt_slice slice; /* its dur_ns is known only if it came complete */
    stray_end stray;
    bool is_marker;
} open_slice;

/* Async slices of one name may overlap, so each cookie holds a track for as long as it is open. */
typedef struct tt_lane {
    struct tt_lane *next_idle;
    tt_track_family *family;
    tt_track *track;
} lane;

static void log_slice(tt_tracks *tracks, const tt_slice *slice)
{
    tt_slice *item = tt_tracks_log(tracks, &tracks->slices, slice->id);
    if (item)
        *item = *slice;
}

static bool has_stray_end(const open_slice *open)
{
    return open->stray.ts_ns != TT_UNKNOWN;
}

/* Logs the slice as it stands. Slices from next_id on are not inside it. */
static void retire(tt_slicer *slicer, tt_track *track, open_slice **link, int64_t next_id)
{
    open_slice *open = *link;
    open->slice.next_id = next_id;
    log_slice(slicer->tracks, &open->slice);
    track->stray_ends -= has_stray_end(open);
    *link = open->outer;
    open->outer = slicer->spare;
    slicer->spare = open;
}

static void end_at_stray(tt_slicer *slicer, tt_track *track, open_slice **link)
{
    open_slice *open = *link;
    open->slice.dur_ns = open->stray.ts_ns - open->slice.start_ns;
    tt_tracks_log_oddity(slicer->tracks, open->stray.ts_ns, TT_ODDITY_MISNAMED_END);
    retire(slicer, track, link, open->stray.next_id);
}

static void dismiss_stray(tt_slicer *slicer, const open_slice *open)
{
    if (has_stray_end(open))
        tt_tracks_log_oddity(slicer->tracks, open->stray.ts_ns, TT_ODDITY_UNMATCHED_END);
}

/* For a slice whose end will never be seen. */
static void abandon(tt_slicer *slicer, tt_track *track, open_slice **link, tt_oddity_kind why)
{
    const open_slice *open = *link;
    if (open->stray.looks_misspelt) {
        end_at_stray(slicer, track, link);
        return;
    }
    if (open->slice.dur_ns == TT_UNKNOWN)
        tt_tracks_log_oddity(slicer->tracks, open->slice.start_ns, why);
    dismiss_stray(slicer, open);
    retire(slicer, track, link, has_stray_end(open) ? open->stray.next_id : slicer->next_id);
}

static bool awaits_end(const open_slice *open, const tt_slice_event *event)
{
    return open->slice.dur_ns == TT_UNKNOWN && open->is_marker == event->is_marker;
}

/* Closes complete slices that are over, and gives up those whose end may have been lost. */
static void catch_up(tt_slicer *slicer, tt_track *track, const tt_slice_event *event)
{
    if (event->whole_since_ns > track->whole_since_ns[event->is_marker]) {
        track->whole_since_ns[event->is_marker] = event->whole_since_ns;
        open_slice **link = &track->open;
        for (size_t passed = 0; *link && passed < FARTHEST_MATCH;) {
            if (awaits_end(*link, event) && (*link)->slice.start_ns < event->whole_since_ns) {
                abandon(slicer, track, link, TT_ODDITY_CUT_SLICE);
            } else {
                link = &(*link)->outer;
                passed++;
            }
        }
    }
    while (track->open && track->open->slice.dur_ns != TT_UNKNOWN &&
           track->open->slice.dur_ns <= event->ts_ns - track->open->slice.start_ns)
        retire(slicer, track, &track->open, slicer->next_id);
}

/* A slice that begins again has ended, so its stray end was its own. */
static void end_repeated(tt_slicer *slicer, tt_track *track, tt_str name)
{
    open_slice **link = &track->open;
    for (size_t tries = 0; *link && tries < FARTHEST_MATCH; tries++, link = &(*link)->outer) {
        if (has_stray_end(*link) && tt_str_equal(tt_value_str((*link)->slice.name), name)) {
            end_at_stray(slicer, track, link);
            return;
        }
    }
}

static int64_t begin_slice(tt_slicer *slicer, tt_track *track, const tt_slice_event *event)
{
    const bool complete = event->phase == TT_SLICE_COMPLETE;
    tt_slice slice = {
        .id = slicer->next_id++,
        .start_ns = event->ts_ns,
        .dur_ns = complete ? event->complete.dur_ns : TT_UNKNOWN,
        .thread_start_ns = event->thread_ns,
        .thread_dur_ns = complete ? event->complete.thread_dur_ns : TT_UNKNOWN,
        .name = tt_cell_or_null(event->name),
        .category = event->category,
        .track_id = track->id,
    };
    if (event->phase == TT_SLICE_INSTANT) {
        slice.dur_ns = 0;
        slice.next_id = slicer->next_id;
        log_slice(slicer->tracks, &slice);
        return slice.id;
    }
    if (track->stray_ends)
        end_repeated(slicer, track, tt_value_str(slice.name));

    open_slice *open = slicer->spare;
    if (open)
        slicer->spare = open->outer;
    else
        open = tt_tracks_take(slicer->tracks, sizeof *open);
    if (open) {
        *open = (open_slice){track->open, slice, {TT_UNKNOWN}, event->is_marker};
        track->open = open;
    }
    return slice.id;
}

static bool agrees(const tt_value *given, tt_value own)
{
    return !given || (own.kind != TT_NULL && tt_str_equal(tt_value_str(*given), tt_value_str(own)));
}

static bool is_named_by(const open_slice *open, const tt_slice_event *end)
{
    if (!end->is_marker)
        return agrees(end->name, open->slice.name) &&
               agrees(end->category, tt_cell_or_null(open->slice.category));
    if (!end->name)
        return !open->stray.looks_misspelt;
    return tt_str_equal(tt_marker_short_name(tt_value_str(open->slice.name)),
                        tt_value_str(*end->name));
}

/* The link to the innermost slice that this end may close, or NULL. */
static open_slice **find_begin(tt_track *track, const tt_slice_event *end)
{
    open_slice **link = &track->open;
    for (size_t tries = 0; *link && tries < FARTHEST_MATCH; tries++, link = &(*link)->outer)
        if (awaits_end(*link, end) && is_named_by(*link, end))
            return link;
    return NULL;
}

static void keep_stray(tt_slicer *slicer, tt_track *track, const tt_slice_event *end)
{
    open_slice *open = track->open;
    for (size_t tries = 0; open && tries < FARTHEST_MATCH; tries++, open = open->outer) {
        if (!awaits_end(open, end) || open->stray.looks_misspelt)
            continue;
        const bool misspelt = tt_marker_is_misspelt(
            tt_value_str(*end->name), tt_marker_short_name(tt_value_str(open->slice.name)));
        if (has_stray_end(open) && !misspelt)
            break;
        dismiss_stray(slicer, open);
        track->stray_ends += !has_stray_end(open);
        open->stray = (stray_end){end->ts_ns, slicer->next_id, misspelt};
        return;
    }
    tt_tracks_log_oddity(slicer->tracks, end->ts_ns, TT_ODDITY_UNMATCHED_END);
}

/* When a slice ends, so have those inside it that had a stray end. Returns its link. */
static open_slice **end_inner_strays(tt_slicer *slicer, tt_track *track, const open_slice *ending)
{
    open_slice **link = &track->open;
    while (*link != ending) {
        if (has_stray_end(*link))
            end_at_stray(slicer, track, link);
        else
            link = &(*link)->outer;
    }
    return link;
}

static int64_t end_slice(tt_slicer *slicer, tt_track *track, const tt_slice_event *end)
{
    open_slice **link = find_begin(track, end);
    if (!link) {
        if (end->is_marker && end->name)
            keep_stray(slicer, track, end);
        else
            tt_tracks_log_oddity(slicer->tracks, end->ts_ns, TT_ODDITY_UNMATCHED_END);
        return TT_UNKNOWN;
    }
    if (track->stray_ends) {
        link = end_inner_strays(slicer, track, *link);
        dismiss_stray(slicer, *link);
    }
    tt_slice *slice = &(*link)->slice;
    const int64_t id = slice->id;
    slice->dur_ns = end->ts_ns - slice->start_ns;
    if (end->thread_ns == TT_UNKNOWN || slice->thread_start_ns == TT_UNKNOWN ||
        __builtin_sub_overflow(end->thread_ns, slice->thread_start_ns, &slice->thread_dur_ns))
        slice->thread_dur_ns = TT_UNKNOWN;
    retire(slicer, track, link, slicer->next_id);
    return id;
}

static int64_t add_on_track(tt_slicer *slicer, tt_track *track, const tt_slice_event *event)
{
    track->seen_ns = event->ts_ns;
    return event->phase == TT_SLICE_END ? end_slice(slicer, track, event)
                                        : begin_slice(slicer, track, event);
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

static int64_t add_async(tt_slicer *slicer, const tt_slice_event *event)
{
    const tt_async_id *async = &event->async;
    tt_id_map *busy = async->scope ? &async->scope->busy_lanes : NULL;
    lane *held = busy ? tt_id_map_find(busy, async->cookie) : NULL;
    if (!held && event->phase == TT_SLICE_END) {
        tt_tracks_log_oddity(slicer->tracks, event->ts_ns, TT_ODDITY_UNMATCHED_END);
        return TT_UNKNOWN;
    }
    lane *used = held ? held : take_idle_lane(slicer->tracks, async->family);
    if (!used)
        return TT_UNKNOWN;
    catch_up(slicer, used->track, event);
    /* Track events nest under one id, but markers do not. */
    if (event->is_marker && event->phase == TT_SLICE_BEGIN && used->track->open) {
        tt_tracks_log_oddity(slicer->tracks, event->ts_ns, TT_ODDITY_REPEATED_BEGIN);
        return TT_UNKNOWN;
    }
    const int64_t id = add_on_track(slicer, used->track, event);

    if (busy && used->track->open) {
        tt_tracks_index(slicer->tracks, busy, async->cookie, used);
        return id;
    }
    if (held)
        tt_id_map_remove(busy, async->cookie);
    used->next_idle = used->family->idle_lanes;
    used->family->idle_lanes = used;
    return id;
}

int64_t tt_slicer_add(tt_slicer *slicer, const tt_slice_event *event)
{
    if (event->is_async)
        return add_async(slicer, event);
    catch_up(slicer, event->track, event);
    return add_on_track(slicer, event->track, event);
}

void tt_slicer_finish(tt_slicer *slicer)
{
    for (tt_track *track = slicer->tracks->first_track; track; track = track->next)
        while (track->open)
            abandon(slicer, track, &track->open, TT_ODDITY_ENDLESS_SLICE);
}
