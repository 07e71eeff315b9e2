/* A Perfetto trace is a run of packets, each a 0x0a, a length and a message. */
#include "import/reader.h"

#include "base/error.h"
#include "import/perfetto/kernel.h"
#include "io/container.h"
#include "tracks/task_facts.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    PACKET_TAG = 0x0a,
    LONGEST_PACKET = 256 << 20, /* Perfetto's own limit */
    LONGEST_FRAME = 11,
    READ_SIZE = 256 << 10,
};

typedef enum {
    FRAME_WHOLE,
    FRAME_CUT,
    FRAME_WRONG,
} frame_state;

/* *packet is as much as bytes has of it. Its length is *size less that of its frame. */
static frame_state take_frame(tt_str bytes, tt_str *packet, size_t *size)
{
    bool bad_length = false;
    uint64_t len = 0;
    tt_wire wire = tt_wire_of(tt_str_from(bytes, 1), &bad_length);
    *size = LONGEST_FRAME;
    *packet = (tt_str){bytes.ptr, 0};
    if (bytes.ptr[0] != PACKET_TAG)
        return FRAME_WRONG;
    if (!tt_wire_varint(&wire, &len))
        return bytes.len < LONGEST_FRAME ? FRAME_CUT : FRAME_WRONG;
    if (len > LONGEST_PACKET)
        return FRAME_WRONG;
    *size = (size_t)(wire.next - bytes.ptr) + len;
    *packet = *size <= bytes.len ? (tt_str){wire.next, len} : tt_str_span(wire.next, wire.end);
    return *size <= bytes.len ? FRAME_WHOLE : FRAME_CUT;
}

static bool is_text_byte(char c)
{
    return (unsigned char)c >= ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\033';
}

static bool could_be_text(tt_str bytes)
{
    tt_str_take_while(&bytes, is_text_byte);
    return !bytes.len;
}

bool tt_is_perfetto(tt_str start)
{
    tt_str packet = {0};
    size_t size = 0;
    const frame_state frame = start.len ? take_frame(start, &packet, &size) : FRAME_WRONG;
    if (frame == FRAME_WRONG || could_be_text(tt_str_span(start.ptr, tt_str_end(packet))))
        return false;

    /* Of a packet that is not all there, the last field is cut, but has a tag that can be read. */
    bool damaged = false;
    tt_wire wire = tt_wire_of(packet, &damaged);
    tt_wire last = wire;
    for (tt_wire_value value; tt_wire_next(&wire, &value);)
        last = wire;
    if (frame == FRAME_WHOLE || !damaged)
        return !damaged && (frame == FRAME_WHOLE || packet.len);
    const unsigned type = (unsigned char)*last.next & 7;
    return (unsigned char)*last.next >= 8 && (type == TT_WIRE_VARINT || type == TT_WIRE_LENGTH);
}

/* The framing is whole, so the packets after this one can still be read. */
static tt_status report_damaged_packet(tt_perfetto *p, uint64_t offset, const char *detail,
                                       tt_error *err)
{
    char place[sizeof err->message + 64];
    (void)snprintf(place, sizeof place, "at byte %" PRIu64 "%s%s", offset, *detail ? ": " : "",
                   detail);
    const tt_diagnostic diagnostic = {.reason = "damaged packet", .text = tt_str_of(place)};
    return tt_recorder_diagnose(p->decoder->recorder, &diagnostic, err);
}

/* Where a run of packets lies. */
typedef struct {
    tt_source *source;
    bool compressed;
    uint64_t outer_offset; /* of the packet that holds them, if they are compressed */
} packet_run;

static tt_status read_packets(tt_perfetto *p, const packet_run *run, tt_error *err);

/* NOLINTNEXTLINE(misc-no-recursion): compressed packets may not nest */
static tt_status read_compressed(tt_perfetto *p, tt_str bytes, uint64_t offset, tt_error *err)
{
    packet_run run = {.compressed = true, .outer_offset = offset};
    tt_error failure = {0};
    tt_status status = tt_source_of_bytes(p->trace->alloc, bytes, &run.source, &failure);
    if (status == TT_OK)
        status = tt_open_compression(&run.source, &failure);
    if (status == TT_OK)
        status = read_packets(p, &run, &failure);
    tt_source_close(run.source);
    if (status == TT_ERR_DAMAGED || status == TT_ERR_FORMAT)
        return report_damaged_packet(p, offset, failure.message, err);
    failure.status = status;
    return status == TT_OK ? TT_OK : tt_fail_as(err, &failure);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static tt_status read_packet(tt_perfetto *p, const packet_run *run, tt_str packet, uint64_t offset,
                             tt_error *err)
{
    tt_str compressed = {0};
    const tt_status status = tt_decode_packet(p, packet, &compressed, err);
    if (status != TT_OK)
        return status;
    if (run->compressed && (p->damaged || compressed.len))
        return report_damaged_packet(p, run->outer_offset, "among its compressed packets", err);
    if (p->damaged)
        return report_damaged_packet(p, offset, "", err);
    return compressed.len ? read_compressed(p, compressed, offset, err) : TT_OK;
}

/* TT_ERR_DAMAGED if the packets end early. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static tt_status read_packets(tt_perfetto *p, const packet_run *run, tt_error *err)
{
    tt_source *source = run->source;
    for (size_t wanted = READ_SIZE;;) {
        tt_str bytes = {0};
        tt_status status = tt_source_peek(source, wanted, &bytes, err);
        if (status != TT_OK || !bytes.len)
            return status;

        size_t used = 0;
        size_t size = 0;
        tt_str packet = {0};
        frame_state frame = FRAME_WHOLE;
        while (used < bytes.len &&
               (frame = take_frame(tt_str_from(bytes, used), &packet, &size)) == FRAME_WHOLE) {
            status = read_packet(p, run, packet, source->position + used, err);
            if (status != TT_OK)
                return status;
            used += size;
        }
        tt_source_skip(source, used);
        if (frame == FRAME_WRONG)
            return tt_fail(err, TT_ERR_DAMAGED, "no packet starts at byte %" PRIu64,
                           source->position);
        if (frame == FRAME_CUT && bytes.len < wanted)
            return tt_fail(err, TT_ERR_DAMAGED, "the packet at byte %" PRIu64 " is cut short%s%s",
                           source->position, source->failure.status ? ": " : "",
                           source->failure.status ? source->failure.message : "");
        wanted = frame == FRAME_CUT && size > READ_SIZE ? size : READ_SIZE;
    }
}

static tt_status read_trace(tt_perfetto *p, tt_source *source, tt_error *err)
{
    tt_decoder_begin_block(p->decoder, 0);
    tt_error failure = {0};
    tt_status status = failure.status = read_packets(p, &(packet_run){.source = source}, &failure);
    if (status == TT_ERR_DAMAGED)
        status = tt_trace_set_damage(p->trace, failure.message, err);
    else if (status != TT_OK)
        return tt_fail_as(err, &failure);

    tt_trace_cover(p->trace, p->track_events, p->first_ns, p->last_ns);
    tt_sort_task_facts(p->trace);
    p->tally.reasons[TT_TALLY_UNALIGNED] = p->clocks.unaligned;
    if (status == TT_OK)
        status = tt_finish_kernel_events(p, err);
    if (status == TT_OK)
        status = tt_tally_report(&p->tally, p->trace, err);
    return status == TT_OK ? tt_recorder_end(p->decoder->recorder, err) : status;
}

tt_status tt_read_perfetto(const tt_load_job *job, tt_source *source, tt_error *err)
{
    const tt_allocator *alloc = job->trace->alloc;
    struct {
        tt_perfetto perfetto;
        tt_kernel_reader kernel;
    } *state = tt_alloc_zeroed(alloc, 1, sizeof *state);
    if (!state)
        return tt_fail_memory(err);
    tt_perfetto *p = &state->perfetto;
    p->trace = job->trace;
    p->kernel = &state->kernel;
    p->text.alloc = p->kernel->known_keys.alloc = alloc;

    tt_status status = tt_trace_tracks(p->trace, &p->tracks, err);
    if (status == TT_OK)
        status = tt_decoder_new(job->registry, p->trace, &p->decoder, err);
    if (status == TT_OK) {
        p->clocks = (tt_clocks){.tracks = p->tracks, .trace_clock = TT_CLOCK_BOOTTIME};
        status = read_trace(p, source, err);
        tt_clocks_free(&p->clocks);
    }
    tt_decoder_free(p->decoder);
    tt_kernel_reader_free(p->kernel, alloc);
    tt_sequences_free(&p->sequences, alloc);
    tt_id_map_free(&p->tracks_by_uuid, alloc);
    tt_buffer_free(&p->text);
    tt_vector_free(&p->annotations, alloc);
    tt_free(alloc, state);
    return status;
}
