#include "io/perfetto_packets.h"

#include "base/error.h"
#include "base/wire.h"

#include <inttypes.h>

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

bool tt_starts_with_packet(tt_str start)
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

tt_status tt_take_packet(tt_packet_run *run, tt_str *packet, uint64_t *offset, tt_error *err)
{
    tt_source *source = run->source;
    for (size_t wanted = 0;;) {
        size_t size = 0;
        const frame_state frame =
            run->used < run->shown.len
                ? take_frame(tt_str_from(run->shown, run->used), packet, &size)
                : FRAME_CUT;
        *offset = source->position + run->used;
        if (frame == FRAME_WHOLE) {
            run->used += size;
            return TT_OK;
        }
        *packet = (tt_str){0};
        if (frame == FRAME_WRONG)
            return tt_fail(err, TT_ERR_DAMAGED, "no packet starts at byte %" PRIu64, *offset);
        if (run->shown.len < wanted)
            return tt_fail(err, TT_ERR_DAMAGED, "the packet at byte %" PRIu64 " is cut short%s%s",
                           *offset, source->failure.status ? ": " : "",
                           source->failure.status ? source->failure.message : "");

        tt_source_skip(source, run->used);
        *run = (tt_packet_run){source};
        wanted = size > READ_SIZE ? size : READ_SIZE;
        const tt_status status = tt_source_peek(source, wanted, &run->shown, err);
        if (status != TT_OK || !run->shown.len)
            return status;
    }
}
