#include "import/perfetto/counters.h"

enum {
    TIME_DELTA_US = 1,
    THREAD_DELTA_US = 2,
    CATEGORY_IIDS = 3,
    ANNOTATIONS = 4,
    LEGACY = 6,
    TYPE = 9,
    NAME_IID = 10,
    TRACK_UUID = 11,
    TIME_US = 16,
    THREAD_US = 17,
    CATEGORIES = 22,
    NAME = 23,

    TYPE_BEGIN = 1,
    TYPE_END = 2,
    TYPE_INSTANT = 3,
    TYPE_COUNTER = 4,

    LEGACY_NAME_IID = 1,
    LEGACY_PHASE = 2,
    LEGACY_DURATION_US = 3,
    LEGACY_THREAD_DURATION_US = 4,
    LEGACY_UNSCOPED_ID = 6,
    LEGACY_ID_SCOPE = 7,
    LEGACY_FLOW_ID = 8,
    LEGACY_LOCAL_ID = 10,
    LEGACY_GLOBAL_ID = 11,
    LEGACY_INSTANT_SCOPE = 14,
    LEGACY_PID = 18,
    LEGACY_TID = 19,
    SCOPE_GLOBAL = 1,
    SCOPE_PROCESS = 2,

    LONGEST_CATEGORIES = 4096,
};

static const uint64_t flow_fields = 1ULL << 36 | 1ULL << 42 | 1ULL << 47 | 1ULL << 48;
static const uint64_t counter_fields = 1ULL << 12 | 3ULL << 30 | 7ULL << 44;
static const uint64_t own_fields = 1U << TIME_DELTA_US | 1U << THREAD_DELTA_US |
                                   1U << CATEGORY_IIDS | 1U << ANNOTATIONS | 1U << LEGACY |
                                   1U << TYPE | 1U << NAME_IID | 1U << TRACK_UUID | 1U << TIME_US |
                                   1U << THREAD_US | 1U << CATEGORIES | 1U << NAME;

/* One event on its way to the log. */
typedef struct {
    tt_perfetto *p;
    const tt_message *message;
    tt_message legacy;
    tt_slice_event event;
} draft;

/* A legacy time: a delta that moves *base_ns on, or an absolute one. */
static int64_t legacy_time(const tt_message *message, unsigned delta, unsigned absolute,
                           int64_t *base_ns)
{
    if (!tt_message_has(message, delta))
        return tt_field_micros(message, absolute);
    const int64_t delta_ns = tt_field_micros(message, delta);
    if (*base_ns == TT_UNKNOWN || delta_ns == TT_UNKNOWN ||
        __builtin_add_overflow(*base_ns, delta_ns, base_ns))
        *base_ns = TT_UNKNOWN;
    return *base_ns;
}

static int64_t event_time(tt_perfetto *p, const tt_message *message)
{
    /* An absolute time of 0 stands for none. */
    if (!tt_message_has(message, TIME_DELTA_US) && !tt_message_uint(message, TIME_US))
        return p->ts_ns;
    const int64_t ns = legacy_time(message, TIME_DELTA_US, TIME_US, &p->sequence->base_ns);
    return ns < 0 ? TT_UNKNOWN : tt_clocks_convert(&p->clocks, 0, TT_CLOCK_MONOTONIC, (uint64_t)ns);
}

static const tt_value *event_name(const draft *d)
{
    uint64_t iid = tt_message_uint(d->message, NAME_IID);
    iid = iid ? iid : tt_message_uint(&d->legacy, LEGACY_NAME_IID);
    return iid ? tt_interned_text(d->p, TT_INTERNED_EVENT_NAME, iid)
               : tt_field_text(d->p, d->message, NAME);
}

static void join_category(tt_perfetto *p, tt_str category)
{
    if (p->text.len + category.len > LONGEST_CATEGORIES) {
        p->tally.reasons[TT_TALLY_PAST_LIMIT]++;
        return;
    }
    if (p->text.len && category.len)
        tt_buffer_add_char(&p->text, ',');
    tt_buffer_add(&p->text, category);
}

static const tt_value *event_category(tt_perfetto *p, const tt_message *message)
{
    if (!tt_message_has(message, CATEGORIES)) {
        if (!tt_message_has(message, CATEGORY_IIDS))
            return NULL;
        const tt_repeated iids = tt_message_each(message, CATEGORY_IIDS);
        if (iids.only && !iids.only->bytes)
            return tt_interned_text(p, TT_INTERNED_CATEGORY, iids.only->number);
    }
    p->text.len = 0;
    tt_repeated each = tt_message_each(message, CATEGORY_IIDS);
    for (uint64_t iid = 0; tt_next_number(&each, TT_WIRE_VARINT, &iid);)
        join_category(
            p, tt_value_str(tt_cell_or_null(tt_interned_text(p, TT_INTERNED_CATEGORY, iid))));
    each = tt_message_each(message, CATEGORIES);
    for (tt_wire_value text; tt_next_value(&each, &text);)
        join_category(p, tt_wire_bytes(text));
    return p->text.len ? tt_keep_scratch(p) : NULL;
}

static uint64_t track_uuid(const draft *d)
{
    return tt_message_has(d->message, TRACK_UUID) ? tt_message_uint(d->message, TRACK_UUID)
                                                  : d->p->sequence->defaults.track_uuid;
}

static tt_track *event_track(const draft *d)
{
    tt_perfetto *p = d->p;
    const uint64_t uuid = track_uuid(d);
    if (uuid)
        return tt_track_of_uuid(p, uuid);

    const bool has_pid = tt_message_has(&d->legacy, LEGACY_PID);
    const bool has_tid = tt_message_has(&d->legacy, LEGACY_TID);
    const int64_t pid = has_pid ? tt_message_int32(&d->legacy, LEGACY_PID) : p->sequence->pid;
    const bool asks_for_global =
        tt_message_has(d->message, TRACK_UUID) && tt_message_has(d->message, TYPE);
    if (pid == TT_UNKNOWN || (asks_for_global && !has_pid && !has_tid))
        return tt_track_of_uuid(p, 0);
    if (has_tid)
        return tt_tracks_thread(p->tracks, pid, tt_message_int32(&d->legacy, LEGACY_TID));
    return has_pid ? tt_tracks_process(p->tracks, pid)
                   : tt_tracks_thread(p->tracks, pid, p->sequence->tid);
}

static int64_t event_pid(const draft *d)
{
    const tt_track *track = event_track(d);
    return track ? tt_track_owner(track)->nature.pid : TT_UNKNOWN;
}

/* track is NULL for an async event, and after a failure. */
static void log_event(draft *d, tt_slice_phase phase, tt_track *track)
{
    tt_tracks *tracks = d->p->tracks;
    tt_slice_event *event =
        d->p->damaged ? NULL : tt_tracks_log(tracks, &tracks->slice_events, d->event.ts_ns);
    if (!event)
        return;
    *event = d->event;
    if (track)
        event->track = track;
    event->phase = (uint8_t)phase;
    event->annotation_count = (uint32_t)d->p->annotations.count;
    tt_log_annotations(d->p, d->event.ts_ns);
    tt_event_span_add(&d->p->track_events, d->event.ts_ns);
}

static void log_complete(draft *d)
{
    const bool timed = tt_message_has(&d->legacy, LEGACY_DURATION_US);
    const int64_t dur_ns = timed ? tt_field_micros(&d->legacy, LEGACY_DURATION_US) : 0;
    if (dur_ns < 0 || dur_ns > INT64_MAX - d->event.ts_ns) {
        d->p->tally.reasons[TT_TALLY_NO_TIME]++;
        return;
    }
    d->event.complete.dur_ns = dur_ns;
    d->event.complete.thread_dur_ns = tt_field_micros(&d->legacy, LEGACY_THREAD_DURATION_US);
    log_event(d, TT_SLICE_COMPLETE, event_track(d));
    if (d->event.ts_ns + dur_ns > d->p->track_events.last_ns)
        d->p->track_events.last_ns = d->event.ts_ns + dur_ns;
}

static void log_scoped_instant(draft *d)
{
    const uint64_t scope = tt_message_uint(&d->legacy, LEGACY_INSTANT_SCOPE);
    const int64_t pid = scope == SCOPE_PROCESS ? event_pid(d) : TT_UNKNOWN;
    if (pid != TT_UNKNOWN)
        log_event(d, TT_SLICE_INSTANT, tt_tracks_process(d->p->tracks, pid));
    else
        log_event(d, TT_SLICE_INSTANT,
                  scope == SCOPE_GLOBAL ? tt_track_of_uuid(d->p, 0) : event_track(d));
}

/* An id means one slice among events with the same scope: their category, or their name. */
static void log_async(draft *d, tt_slice_phase phase, const tt_value *scope)
{
    static const unsigned id_fields[] = {LEGACY_UNSCOPED_ID, LEGACY_GLOBAL_ID, LEGACY_LOCAL_ID, 0};
    tt_perfetto *p = d->p;
    const unsigned *id = id_fields;
    while (*id && !tt_message_has(&d->legacy, *id))
        id++;
    if (!*id) {
        p->tally.reasons[TT_TALLY_NO_ASYNC_ID]++;
        return;
    }
    if (tt_message_has(&d->legacy, LEGACY_ID_SCOPE)) {
        p->text.len = 0;
        join_category(p, tt_value_str(tt_cell_or_null(d->event.category)));
        join_category(p, tt_message_bytes(&d->legacy, LEGACY_ID_SCOPE));
        scope = tt_keep_scratch(p);
    }
    const int64_t pid = event_pid(d);
    d->event.is_async = true;
    d->event.async.cookie = tt_message_uint(&d->legacy, *id);
    d->event.async.scope =
        tt_tracks_family(p->tracks, *id == LEGACY_LOCAL_ID ? pid : TT_UNKNOWN, scope);
    d->event.async.family = tt_tracks_family(p->tracks, pid, d->event.name);
    d->event.thread_ns = TT_UNKNOWN; /* it may end on another thread */
    log_event(d, phase, NULL);
}

/* False for metadata that is no name. */
static bool apply_metadata(const draft *d)
{
    const tt_str what = tt_value_str(tt_cell_or_null(d->event.name));
    const tt_argument *name = d->p->annotations.count ? d->p->annotations.items : NULL;
    const bool of_thread = tt_str_is(what, "thread_name");
    if (!name || name->value.kind != TT_TEXT || (!of_thread && !tt_str_is(what, "process_name")))
        return false;
    const int64_t pid = event_pid(d);
    if (pid == TT_UNKNOWN)
        return false;
    tt_track *track = of_thread ? event_track(d) : tt_tracks_process(d->p->tracks, pid);
    if (!track || (of_thread && track->nature.kind != TT_TRACK_THREAD))
        return false;
    tt_track_rename(track, tt_tracks_text(d->p->tracks, tt_value_str(name->value)), d->event.ts_ns);
    return true;
}

static void decode_phase(draft *d, uint64_t phase)
{
    switch (phase) {
    case 'B':
    case 'E':
        log_event(d, phase == 'B' ? TT_SLICE_BEGIN : TT_SLICE_END, event_track(d));
        break;
    case 'X':
        log_complete(d);
        break;
    case 'i':
    case 'I':
    case 'R':
        log_scoped_instant(d);
        break;
    case 'b':
    case 'S':
        log_async(d, TT_SLICE_BEGIN, phase == 'b' ? d->event.category : d->event.name);
        break;
    case 'e':
    case 'F':
        log_async(d, TT_SLICE_END, phase == 'e' ? d->event.category : d->event.name);
        break;
    case 'n':
    case 'T':
    case 'p':
        log_async(d, TT_SLICE_INSTANT, phase == 'n' ? d->event.category : d->event.name);
        break;
    case 'C':
        tt_add_legacy_counters(d->p, &d->event, event_pid(d));
        tt_event_span_add(&d->p->track_events, d->event.ts_ns);
        break;
    default:
        if (phase != 'M' || !apply_metadata(d))
            tt_tally_kind(d->p->tally.phases, phase);
    }
}

static void decode_type(draft *d, uint64_t type)
{
    static const tt_slice_phase phases[] = {[TYPE_BEGIN] = TT_SLICE_BEGIN,
                                            [TYPE_END] = TT_SLICE_END,
                                            [TYPE_INSTANT] = TT_SLICE_INSTANT};
    tt_perfetto *p = d->p;
    if (type >= TYPE_BEGIN && type <= TYPE_INSTANT)
        log_event(d, phases[type], event_track(d));
    else if (type != TYPE_COUNTER)
        p->tally.reasons[TT_TALLY_UNKNOWN_TYPE]++;
    else if (tt_decode_counter_event(p, d->message, track_uuid(d), d->event.ts_ns))
        tt_event_span_add(&p->track_events, d->event.ts_ns);
    else
        p->tally.reasons[TT_TALLY_NO_COUNTER]++;
}

void tt_decode_track_event(tt_perfetto *p, const tt_message *event)
{
    draft d; /* too large to zero for each event */
    d.p = p;
    d.message = event;
    p->annotations.count = 0;
    d.event = (tt_slice_event){
        .ts_ns = event_time(p, event),
        .thread_ns = legacy_time(event, THREAD_DELTA_US, THREAD_US, &p->sequence->base_thread_ns),
    };
    tt_message_open(event, LEGACY, &d.legacy);
    uint64_t *tally = p->tally.reasons;
    if (d.event.ts_ns == TT_UNKNOWN || !p->sequence->id) {
        tally[TT_TALLY_NO_TIME]++;
        return;
    }
    d.event.whole_since_ns = tt_sequence_resume(p->sequence, d.event.ts_ns);
    if (!tt_decode_extra_counters(p, event, d.event.ts_ns, &d.event.thread_ns)) {
        tally[TT_TALLY_NO_COUNTER]++;
        return;
    }

    tally[TT_TALLY_FLOWS] +=
        event->present & flow_fields || tt_message_has(&d.legacy, LEGACY_FLOW_ID);
    tally[TT_TALLY_TYPED_ARGUMENTS] +=
        (event->present & ~(own_fields | counter_fields | flow_fields)) != 0;
    d.event.name = event_name(&d);
    d.event.category = event_category(p, event);
    if (tt_message_has(event, ANNOTATIONS))
        tt_decode_annotations(p, tt_message_each(event, ANNOTATIONS));
    if (tt_message_has(&d.legacy, LEGACY_PHASE))
        decode_phase(&d, tt_message_uint(&d.legacy, LEGACY_PHASE));
    else
        decode_type(&d, tt_message_uint(event, TYPE));
}
