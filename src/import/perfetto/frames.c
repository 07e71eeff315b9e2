/*
 * The frame timeline. A start and an end pair by their cookie, and an actual frame finds the one
 * that was expected by its token and process. A log sorted by each key in turn brings them
 * together.
 */
#include "import/perfetto/android.h"

enum {
    EXPECTED_SURFACE = 3,
    ACTUAL_SURFACE = 4,
    FRAME_END = 5,

    COOKIE = 1,
    TOKEN = 2,
    PID = 4,
    LAYER = 5,
    JANK = 9,
};

static void log_edge(tt_perfetto *p, tt_log *log, int64_t key, const tt_frame_edge *edge)
{
    tt_frame_edge *item = tt_tracks_log(p->tracks, log, key);
    if (item) {
        *item = *edge;
        item->key = key;
    }
}

/* The compositor's own frames are not kept, so their ends find no start. */
void tt_decode_frame_event(tt_perfetto *p, const tt_message *event)
{
    static const unsigned fields[] = {[TT_FRAME_EXPECTED] = EXPECTED_SURFACE,
                                      [TT_FRAME_ACTUAL] = ACTUAL_SURFACE,
                                      [TT_FRAME_END] = FRAME_END};
    tt_frame_edge edge = {.kind = TT_FRAME_EXPECTED};
    while (edge.kind != TT_FRAME_END && !tt_message_has(event, fields[edge.kind]))
        edge.kind++;
    if (!tt_message_has(event, fields[edge.kind]))
        return;
    tt_message message;
    tt_message_open(event, fields[edge.kind], &message);
    edge.frame = (tt_frame){
        .start_ns = p->ts_ns,
        .dur_ns = TT_UNKNOWN,
        .expected_dur_ns = TT_UNKNOWN,
        .pid = tt_field_id(&message, PID),
        .token = tt_message_has(&message, TOKEN) ? tt_message_int(&message, TOKEN) : TT_UNKNOWN,
        .layer = edge.kind == TT_FRAME_ACTUAL ? tt_field_text(p, &message, LAYER) : NULL,
        .jank = (uint32_t)tt_message_uint(&message, JANK),
    };
    const int64_t cookie = tt_message_int(&message, COOKIE);
    p->tally.reasons[TT_TALLY_NO_TIME] += p->ts_ns == TT_UNKNOWN;
    if (p->damaged || p->ts_ns == TT_UNKNOWN)
        return;
    log_edge(p, &p->android->frame_edges, cookie, &edge);
    tt_event_span_add(&p->android->events, p->ts_ns);
}

/* Of one token, the expected frames sort first. */
static void log_by_token(tt_perfetto *p, tt_log *by_token, const tt_frame_edge *start)
{
    const uint64_t key = (uint64_t)start->frame.token << 1 | (start->kind == TT_FRAME_ACTUAL);
    log_edge(p, by_token, (int64_t)key, start);
}

static void find_ends(tt_perfetto *p, tt_log *by_token)
{
    /* The last start and end that found no partner. Either may come first in the file. */
    tt_frame_edge start = {0};
    tt_frame_edge end = {0};
    bool has_start = false;
    bool has_end = false;
    tt_merger edges = tt_log_read(&p->android->frame_edges);
    for (const tt_frame_edge *edge; (edge = tt_merger_next(&edges));) {
        if (edge->kind == TT_FRAME_END) {
            end = *edge;
            has_end = true;
        } else {
            if (has_start)
                log_by_token(p, by_token, &start);
            start = *edge;
            has_start = true;
        }
        if (has_start && has_end && start.key == end.key &&
            end.frame.start_ns >= start.frame.start_ns) {
            start.frame.dur_ns = end.frame.start_ns - start.frame.start_ns;
            log_by_token(p, by_token, &start);
            has_start = has_end = false;
        }
    }
    if (has_start)
        log_by_token(p, by_token, &start);
    p->tracks->failed |= edges.failed;
    tt_merger_free(&edges);
}

static void find_expectations(tt_perfetto *p, tt_log *by_token)
{
    tt_tracks *tracks = p->tracks;
    tt_id_map latest = {0}; /* each process's last expected tt_frame */
    tt_merger starts = tt_log_read(by_token);
    for (const tt_frame_edge *start; !tracks->failed && (start = tt_merger_next(&starts));) {
        const uint64_t pid = (uint64_t)start->frame.pid;
        tt_frame *expected = tt_id_map_find(&latest, pid);
        if (start->kind == TT_FRAME_EXPECTED) {
            if (!expected)
                expected =
                    tt_tracks_index(tracks, &latest, pid, tt_tracks_take(tracks, sizeof *expected));
            if (expected)
                *expected = start->frame;
            continue;
        }
        tt_frame *frame = tt_tracks_log(tracks, &tracks->frames, start->frame.start_ns);
        if (!frame)
            break;
        *frame = start->frame;
        if (expected && expected->token == frame->token)
            frame->expected_dur_ns = expected->dur_ns;
    }
    tracks->failed |= starts.failed;
    tt_merger_free(&starts);
    tt_id_map_free(&latest, p->trace->alloc);
}

void tt_pair_frames(tt_perfetto *p)
{
    tt_log by_token = tt_log_of(p->trace, sizeof(tt_frame_edge));
    find_ends(p, &by_token);
    find_expectations(p, &by_token);
    tt_log_free(&by_token);
}
