#include "import/perfetto/kernel.h"

enum {
    FTRACE_EVENTS = 1,
    PROCESS_TREE = 2,
    TRUSTED_UID = 3,
    CLOCK_SNAPSHOT = 6,
    TIMESTAMP = 8,
    SEQUENCE_ID = 10,
    TRACK_EVENT = 11,
    INTERNED_DATA = 12,
    SEQUENCE_FLAGS = 13,
    FTRACE_STATS = 34,
    TRACE_STATS = 35,
    SYNCHRONIZATION_MARKER = 36,
    STATE_CLEARED = 41,
    PREVIOUS_DROPPED = 42,
    PROCESS_DESCRIPTOR = 43,
    THREAD_DESCRIPTOR = 44,
    SYSTEM_INFO = 45,
    DEFLATED_PACKETS = 50,
    CLOCK_ID = 58,
    DEFAULTS = 59,
    TRACK_DESCRIPTOR = 60,
    TRUSTED_PID = 79,
    FIRST_ON_SEQUENCE = 87,
    MACHINE_ID = 98,
    ZSTD_PACKETS = 133,

    FLAG_CLEARED = 1,
    FLAG_NEEDS_STATE = 2,

    STATS_BUFFERS = 1,
    BUFFER_CHUNKS_OVERWRITTEN = 3,
    BUFFER_CHUNKS_DISCARDED = 18,
    BUFFER_WRITER_LOSSES = 19,
};

/* The fields that are not what a packet is about, or that take effect before it. */
static const uint64_t envelope =
    1 | 1ULL << TRUSTED_UID | 1ULL << CLOCK_SNAPSHOT | 1ULL << TIMESTAMP | 1ULL << SEQUENCE_ID |
    1ULL << INTERNED_DATA | 1ULL << SEQUENCE_FLAGS | 1ULL << SYNCHRONIZATION_MARKER |
    1ULL << STATE_CLEARED | 1ULL << PREVIOUS_DROPPED | 1ULL << CLOCK_ID | 1ULL << DEFAULTS;

static tt_status record_loss(tt_perfetto *p, int64_t ts_ns, tt_error *err)
{
    const tt_diagnostic loss = {.ts_ns = tt_int_if_known(ts_ns)};
    return tt_recorder_diagnose(p->decoder->recorder, &loss, err);
}

/* A sequence's first packet always says that the one before it was dropped. */
static bool follows_loss(const tt_sequence *sequence, const tt_message *packet)
{
    tt_wire_value first = {0};
    return tt_message_uint(packet, PREVIOUS_DROPPED) && sequence->seen &&
           !(tt_message_find(packet, FIRST_ON_SEQUENCE, &first) && first.number);
}

static void update_sequence(tt_perfetto *p, const tt_message *packet)
{
    tt_sequence *sequence = p->sequence;
    sequence->seen = true;
    if (tt_message_uint(packet, STATE_CLEARED) ||
        tt_message_uint(packet, SEQUENCE_FLAGS) & FLAG_CLEARED)
        tt_sequence_clear(sequence, p->trace->alloc);
    else if (tt_message_uint(packet, PREVIOUS_DROPPED))
        tt_sequence_lose_state(sequence);

    tt_message inner;
    if (tt_message_has(packet, DEFAULTS)) {
        tt_message_open(packet, DEFAULTS, &inner);
        tt_sequence_set_defaults(sequence, &inner);
    }
    if (tt_message_has(packet, INTERNED_DATA))
        for (tt_repeated each = tt_message_each(packet, INTERNED_DATA);
             tt_next_message(&each, &inner);)
            tt_sequence_intern(sequence, p->tracks, &inner);
    if (tt_message_has(packet, CLOCK_SNAPSHOT)) {
        tt_message_open(packet, CLOCK_SNAPSHOT, &inner);
        tt_clocks_add_snapshot(&p->clocks, sequence->id, &inner);
    }
}

static int64_t packet_time(tt_perfetto *p, const tt_message *packet)
{
    if (!tt_message_has(packet, TIMESTAMP))
        return TT_UNKNOWN;
    uint32_t clock = (uint32_t)tt_message_uint(packet, CLOCK_ID);
    clock = clock ? clock : p->sequence->defaults.clock;
    return tt_clocks_convert(&p->clocks, p->sequence->id, clock ? clock : p->clocks.trace_clock,
                             tt_message_uint(packet, TIMESTAMP));
}

/* The service's own buffers overrun too. Its counts are of chunks, and so tell no events. */
static tt_status decode_trace_stats(tt_perfetto *p, const tt_message *stats, tt_error *err)
{
    tt_message buffer;
    for (tt_repeated each = tt_message_each(stats, STATS_BUFFERS);
         !p->buffer_overran && tt_next_message(&each, &buffer);) {
        p->buffer_overran = tt_message_uint(&buffer, BUFFER_CHUNKS_OVERWRITTEN) ||
                            tt_message_uint(&buffer, BUFFER_CHUNKS_DISCARDED) ||
                            tt_message_uint(&buffer, BUFFER_WRITER_LOSSES);
        if (p->buffer_overran)
            return record_loss(p, TT_UNKNOWN, err);
    }
    return TT_OK;
}

static tt_status decode_content(tt_perfetto *p, const tt_message *packet, unsigned field,
                                tt_error *err)
{
    static void (*const decoders[TT_INDEXED_FIELDS])(tt_perfetto *, const tt_message *) = {
        [PROCESS_TREE] = tt_decode_process_tree,
        [TRACK_EVENT] = tt_decode_track_event,
        [FTRACE_STATS] = tt_decode_ftrace_stats,
        [PROCESS_DESCRIPTOR] = tt_decode_process_descriptor,
        [THREAD_DESCRIPTOR] = tt_decode_thread_descriptor,
        [SYSTEM_INFO] = tt_decode_system_info,
        [TRACK_DESCRIPTOR] = tt_decode_track_descriptor,
    };
    if (!decoders[field] && field != FTRACE_EVENTS && field != TRACE_STATS) {
        tt_tally_kind(p->tally.packets, field);
        return TT_OK;
    }
    tt_message content;
    tt_message_open(packet, field, &content);
    if (p->damaged)
        return TT_OK;
    if (field == FTRACE_EVENTS)
        return tt_decode_bundle(p, &content, err);
    if (field == TRACE_STATS)
        return decode_trace_stats(p, &content, err);
    decoders[field](p, &content);
    return TT_OK;
}

static void decode_high_fields(tt_perfetto *p, const tt_message *packet, tt_str *compressed)
{
    tt_wire wire = packet->whole;
    tt_wire_value value = {0};
    for (uint32_t field; (field = tt_wire_next(&wire, &value));) {
        if (field == ZSTD_PACKETS)
            *compressed = tt_wire_bytes(value);
        else if (field >= TT_INDEXED_FIELDS && field != TRUSTED_PID && field != FIRST_ON_SEQUENCE &&
                 field != MACHINE_ID)
            tt_tally_kind(p->tally.packets, field);
    }
}

static tt_status decode_contents(tt_perfetto *p, const tt_message *packet, tt_str *compressed,
                                 tt_error *err)
{
    uint64_t contents = packet->present & ~envelope;
    if (!contents && tt_message_has(packet, 0))
        decode_high_fields(p, packet, compressed);
    /* From the top, so that a descriptor comes before an event that shares its packet. */
    tt_status status = TT_OK;
    while (contents && status == TT_OK) {
        const unsigned field = 63 - (unsigned)__builtin_clzll(contents);
        contents ^= 1ULL << field;
        if (field == DEFLATED_PACKETS)
            *compressed = tt_message_bytes(packet, field);
        else
            status = decode_content(p, packet, field, err);
    }
    return status;
}

tt_status tt_decode_packet(tt_perfetto *p, tt_str bytes, tt_str *compressed, tt_error *err)
{
    tt_message packet;
    p->damaged = false;
    tt_message_read(&packet, bytes, &p->damaged);
    if (p->damaged && !tt_message_has(&packet, SEQUENCE_ID))
        return TT_OK;
    const uint32_t sequence_id = (uint32_t)tt_message_uint(&packet, SEQUENCE_ID);
    if (!p->sequence || p->sequence->id != sequence_id)
        p->sequence = tt_sequence_get(p->tracks, &p->sequences, sequence_id);
    if (!p->sequence)
        return tt_tracks_status(p->tracks, err);

    const bool after_loss = follows_loss(p->sequence, &packet);
    tt_status status = TT_OK;
    p->ts_ns = TT_UNKNOWN;
    if (!p->damaged)
        update_sequence(p, &packet);
    if (!p->sequence->valid && tt_message_uint(&packet, SEQUENCE_FLAGS) & FLAG_NEEDS_STATE) {
        p->tally.reasons[TT_TALLY_LOST_STATE]++;
    } else if (!p->damaged) {
        p->ts_ns = packet_time(p, &packet);
        p->latest_packet_ns = p->ts_ns > p->latest_packet_ns ? p->ts_ns : p->latest_packet_ns;
        status = decode_contents(p, &packet, compressed, err);
    }
    if (p->damaged)
        tt_sequence_lose_state(p->sequence);
    if (status == TT_OK && after_loss)
        status = record_loss(p, p->ts_ns, err);
    return status == TT_OK ? tt_tracks_status(p->tracks, err) : status;
}
