#include "import/perfetto/counters.h"

enum {
    EXTRA_INT_VALUES = 12,
    INT_VALUE = 30,
    EXTRA_INT_UUIDS = 31,
    REAL_VALUE = 44,
    EXTRA_REAL_UUIDS = 45,
    EXTRA_REAL_VALUES = 46,
};

typedef struct {
    size_t count;
    const tt_track *tracks[TT_MAX_EXTRA_COUNTERS];
    tt_value values[TT_MAX_EXTRA_COUNTERS];
} extra_values;

static double as_real(tt_value value)
{
    return value.kind == TT_REAL ? value.real : (double)value.i;
}

/* value * factor + base. Integers stay exact for as long as they fit. */
static tt_value scale_and_add(tt_value value, int64_t factor, tt_value base)
{
    int64_t exact = 0;
    if (value.kind == TT_INT && base.kind == TT_INT &&
        !__builtin_mul_overflow(value.i, factor, &exact) &&
        !__builtin_add_overflow(exact, base.i, &exact))
        return tt_int(exact);
    return tt_real(as_real(value) * (double)factor + as_real(base));
}

static tt_value *running_total(tt_perfetto *p, const tt_track *track)
{
    tt_value *total = tt_id_map_find(&p->sequence->counter_totals, track->id);
    if (total)
        return total;
    total = tt_tracks_take(p->tracks, sizeof *total);
    if (total)
        *total = tt_int(0);
    return tt_tracks_index(p->tracks, &p->sequence->counter_totals, track->id, total);
}

static tt_value add_sample(tt_perfetto *p, const tt_track *track, int64_t ts_ns, tt_value raw)
{
    tt_value *total = track->nature.incremental ? running_total(p, track) : NULL;
    const tt_value value = scale_and_add(raw, track->nature.multiplier, total ? *total : tt_int(0));
    if (total)
        *total = value;
    tt_tracks_sample(p->tracks, track, ts_ns, value);
    return value;
}

static const tt_track *counter_track(const tt_perfetto *p, uint64_t uuid)
{
    const tt_track *track = tt_id_map_find(&p->tracks_by_uuid, uuid);
    return track && track->nature.kind == TT_TRACK_COUNTER ? track : NULL;
}

bool tt_decode_counter_event(tt_perfetto *p, const tt_message *event, uint64_t track_uuid,
                             int64_t ts_ns)
{
    const tt_track *track = counter_track(p, track_uuid);
    const bool is_int = tt_message_has(event, INT_VALUE);
    if (!track || (!is_int && !tt_message_has(event, REAL_VALUE)))
        return false;
    const tt_value raw = is_int ? tt_int(tt_message_int(event, INT_VALUE))
                                : tt_real(tt_wire_double(tt_message_uint(event, REAL_VALUE)));
    if (!p->damaged)
        add_sample(p, track, ts_ns, raw);
    return true;
}

static bool pair_with_tracks(const tt_perfetto *p, const tt_message *event, bool real,
                             extra_values *extras)
{
    const unsigned value_field = real ? EXTRA_REAL_VALUES : EXTRA_INT_VALUES;
    const unsigned uuid_field = real ? EXTRA_REAL_UUIDS : EXTRA_INT_UUIDS;
    if (!tt_message_has(event, value_field))
        return true;
    const tt_defaults *defaults = &p->sequence->defaults;
    const tt_counter_list *list = real ? &defaults->real_counters : &defaults->int_counters;
    tt_counter_list own;
    if (tt_message_has(event, uuid_field)) {
        tt_read_counter_list(event, uuid_field, &own);
        list = &own;
    }

    tt_repeated each = tt_message_each(event, value_field);
    uint64_t bits = 0;
    for (size_t i = 0; tt_next_number(&each, real ? TT_WIRE_FIXED64 : TT_WIRE_VARINT, &bits); i++) {
        const tt_track *track = i < list->count ? counter_track(p, list->uuids[i]) : NULL;
        if (!track || extras->count == TT_MAX_EXTRA_COUNTERS)
            return false;
        extras->tracks[extras->count] = track;
        extras->values[extras->count++] =
            real ? tt_real(tt_wire_double(bits)) : tt_int((int64_t)bits);
    }
    return true;
}

bool tt_decode_extra_counters(tt_perfetto *p, const tt_message *event, int64_t ts_ns,
                              int64_t *thread_ns)
{
    extra_values extras;
    extras.count = 0;
    if (!pair_with_tracks(p, event, false, &extras) || !pair_with_tracks(p, event, true, &extras))
        return false;
    for (size_t i = 0; i < extras.count; i++) {
        const tt_value *name = extras.tracks[i]->name;
        const tt_value value = add_sample(p, extras.tracks[i], ts_ns, extras.values[i]);
        if (!name || !tt_str_is(tt_value_str(*name), "thread_time"))
            continue;
        if (value.kind == TT_INT)
            *thread_ns = value.i;
        else if (value.real >= 0 && value.real < 0x1p63)
            *thread_ns = (int64_t)value.real;
    }
    return true;
}

void tt_add_legacy_counters(tt_perfetto *p, const tt_slice_event *event, int64_t pid)
{
    for (size_t i = 0; i < p->annotations.count; i++) {
        const tt_argument *series = (const tt_argument *)p->annotations.items + i;
        if (series->value.kind == TT_NULL || tt_value_has_text(series->value)) {
            p->tally.reasons[TT_TALLY_NO_COUNTER]++;
            continue;
        }
        tt_str key = tt_value_str(*series->key);
        tt_str_take(&key, "debug.");
        p->text.len = 0;
        tt_buffer_add(&p->text, tt_value_str(tt_cell_or_null(event->name)));
        if (!tt_str_is(key, "value")) {
            tt_buffer_add_char(&p->text, ' ');
            tt_buffer_add(&p->text, key);
        }
        tt_tracks_sample(p->tracks, tt_tracks_counter(p->tracks, pid, tt_keep_scratch(p)),
                         event->ts_ns, series->value);
    }
}
