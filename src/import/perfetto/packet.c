/* One packet: its sequence's state and its time, then whatever it holds. */
#include "base/error.h"
#include "import/perfetto/android.h"
#include "import/perfetto/kernel.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    FTRACE_EVENTS = 1,
    PROCESS_TREE = 2,
    TRUSTED_UID = 3,
    CLOCK_SNAPSHOT = 6,
    SYSTEM_STATS = 7,
    TIMESTAMP = 8,
    PROCESS_STATS = 9,
    SEQUENCE_ID = 10,
    TRACK_EVENT = 11,
    INTERNED_DATA = 12,
    SEQUENCE_FLAGS = 13,
    FTRACE_STATS = 34,
    TRACE_STATS = 35,
    SYNCHRONIZATION_MARKER = 36,
    ANDROID_LOG = 39,
    STATE_CLEARED = 41,
    PREVIOUS_DROPPED = 42,
    PROCESS_DESCRIPTOR = 43,
    THREAD_DESCRIPTOR = 44,
    SYSTEM_INFO = 45,
    DEFLATED_PACKETS = 50,
    CLOCK_ID = 58,
    DEFAULTS = 59,
    TRACK_DESCRIPTOR = 60,
    SERVICE_EVENT = 69,
    FRAME_EVENT = 76,
    TRUSTED_PID = 79,
    FIRST_ON_SEQUENCE = 87,
    MACHINE_ID = 98,
    ZSTD_PACKETS = 133,

    FLAG_CLEARED = 1,
    FLAG_NEEDS_STATE = 2,
};

/* The fields beside a packet's content: its time, its sequence, and changes to that one's state. */
static const uint64_t envelope =
    1 | 1ULL << TRUSTED_UID | 1ULL << CLOCK_SNAPSHOT | 1ULL << TIMESTAMP | 1ULL << SEQUENCE_ID |
    1ULL << INTERNED_DATA | 1ULL << SEQUENCE_FLAGS | 1ULL << SYNCHRONIZATION_MARKER |
    1ULL << STATE_CLEARED | 1ULL << PREVIOUS_DROPPED | 1ULL << CLOCK_ID | 1ULL << DEFAULTS;

/* What a packet has in the fields that a tt_message does not index. */
typedef struct {
    bool is_first;
    bool is_remote;
    uint32_t content_field; /* or 0 */
    tt_wire_value content;
} high_fields;

tt_status tt_report_damaged_packet(tt_recorder *recorder, uint64_t offset, const char *detail,
                                   tt_error *err)
{
    char place[sizeof err->message + 64];
    (void)snprintf(place, sizeof place, "at byte %" PRIu64 "%s%s", offset, *detail ? ": " : "",
                   detail);
    const tt_diagnostic diagnostic = {.reason = "damaged packet", .text = tt_str_of(place)};
    return tt_recorder_diagnose(recorder, &diagnostic, err);
}

tt_status tt_report_damage_at(tt_recorder *recorder, tt_packet_place place, tt_error *err)
{
    return tt_report_damaged_packet(recorder, place.offset,
                                    place.is_compressed ? "among its compressed packets" : "", err);
}

static high_fields read_high_fields(const tt_message *packet)
{
    high_fields high = {0};
    if (!tt_message_has(packet, 0))
        return high;
    tt_wire wire = packet->whole;
    tt_wire_value value = {0};
    for (uint32_t field; (field = tt_wire_next(&wire, &value));) {
        if (field == FIRST_ON_SEQUENCE) {
            high.is_first = value.number != 0;
        } else if (field == MACHINE_ID) {
            high.is_remote = value.number != 0;
        } else if (field >= TT_INDEXED_FIELDS && field != TRUSTED_PID &&
                   (value.bytes || !high.content.bytes)) {
            high.content_field = field;
            high.content = value;
        }
    }
    return high;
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
    if (tt_message_has(packet, INTERNED_DATA)) {
        for (tt_repeated each = tt_message_each(packet, INTERNED_DATA);
             tt_next_message(&each, &inner);) {
            tt_sequence_intern(sequence, p->tracks, &inner);
            tt_define_kernel_symbols(p, &inner);
        }
    }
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

static tt_status decode_content(tt_perfetto *p, uint32_t field, tt_wire_value value,
                                tt_str *compressed, tt_error *err)
{
    static void (*const decoders[])(tt_perfetto *, const tt_message *) = {
        [PROCESS_TREE] = tt_decode_process_tree,
        [SYSTEM_STATS] = tt_decode_system_stats,
        [PROCESS_STATS] = tt_decode_process_stats,
        [TRACK_EVENT] = tt_decode_track_event,
        [FTRACE_STATS] = tt_decode_ftrace_stats,
        [TRACE_STATS] = tt_decode_trace_stats,
        [PROCESS_DESCRIPTOR] = tt_decode_process_descriptor,
        [THREAD_DESCRIPTOR] = tt_decode_thread_descriptor,
        [SYSTEM_INFO] = tt_decode_system_info,
        [TRACK_DESCRIPTOR] = tt_decode_track_descriptor,
        [SERVICE_EVENT] = tt_decode_service_event,
        [FRAME_EVENT] = tt_decode_frame_event,
    };
    const bool is_compressed = field == DEFLATED_PACKETS || field == ZSTD_PACKETS;
    const bool has_decoder = field < sizeof decoders / sizeof *decoders && decoders[field];
    if (!has_decoder && !is_compressed && field != FTRACE_EVENTS && field != ANDROID_LOG) {
        tt_tally_kind(p->tally.packets, field);
        return TT_OK;
    }
    p->damaged |= !value.bytes;
    if (is_compressed) {
        *compressed = tt_wire_bytes(value);
        return TT_OK;
    }
    tt_message content;
    tt_message_read(&content, tt_wire_bytes(value), &p->damaged);
    if (p->damaged)
        return TT_OK;
    if (!has_decoder)
        return field == FTRACE_EVENTS ? tt_read_bundle(p, &content, err)
                                      : tt_decode_android_log(p, &content, err);
    decoders[field](p, &content);
    return TT_OK;
}

static tt_status decode_contents(tt_perfetto *p, const tt_message *packet, const high_fields *high,
                                 tt_str *compressed, tt_error *err)
{
    uint64_t contents = packet->present & ~envelope;
    if (!contents && high->content_field)
        return decode_content(p, high->content_field, high->content, compressed, err);
    /* From the top, so that a descriptor comes before an event that shares its packet. */
    tt_status status = TT_OK;
    while (contents && status == TT_OK) {
        const unsigned field = 63 - (unsigned)__builtin_clzll(contents);
        contents ^= 1ULL << field;
        status = decode_content(p, field, packet->values[field], compressed, err);
    }
    return status;
}

tt_status tt_decode_packet(tt_perfetto *p, tt_str bytes, tt_str *compressed, tt_error *err)
{
    tt_message packet;
    p->damaged = false;
    tt_message_read(&packet, bytes, &p->damaged);
    const high_fields high = read_high_fields(&packet);
    /* Another machine's CPUs, pids and clocks have nothing to do with the host's. */
    p->tally.reasons[TT_TALLY_OTHER_MACHINE] += high.is_remote;
    if (high.is_remote || (p->damaged && !tt_message_has(&packet, SEQUENCE_ID)))
        return TT_OK;
    const uint32_t sequence_id = (uint32_t)tt_message_uint(&packet, SEQUENCE_ID);
    if (!p->sequence || p->sequence->id != sequence_id)
        p->sequence = tt_sequence_get(p->tracks, &p->sequences, sequence_id);
    tt_sequence *sequence = p->sequence;
    if (!sequence)
        return tt_tracks_status(p->tracks, err);

    /* A sequence's first packet always says that the one before it was dropped. */
    const bool after_drop =
        tt_message_uint(&packet, PREVIOUS_DROPPED) && sequence->seen && !high.is_first;
    const int64_t last_event_ns = sequence->last_event_ns;
    sequence->losses += after_drop;
    tt_status status = TT_OK;
    p->ts_ns = TT_UNKNOWN;
    if (!p->damaged)
        update_sequence(p, &packet);
    if (!sequence->valid && tt_message_uint(&packet, SEQUENCE_FLAGS) & FLAG_NEEDS_STATE) {
        p->tally.reasons[TT_TALLY_LOST_STATE]++;
        sequence->losses++;
    } else if (!p->damaged) {
        p->ts_ns = packet_time(p, &packet);
        p->latest_packet_ns = p->ts_ns > p->latest_packet_ns ? p->ts_ns : p->latest_packet_ns;
        status = decode_contents(p, &packet, &high, compressed, err);
    }
    if (p->damaged) {
        tt_sequence_lose_state(sequence);
        sequence->losses++;
    }
    /* What a sequence of kernel events lost is recorded for each CPU, as its next bundle comes. */
    if (status == TT_OK && after_drop && !sequence->has_bundles)
        status = tt_record_perfetto_loss(p, TT_UNKNOWN, last_event_ns, p->ts_ns, err);
    if (p->failure.status != TT_OK)
        return tt_fail_as(err, &p->failure);
    return status == TT_OK ? tt_tracks_status(p->tracks, err) : status;
}
