/* The state of one read of a Perfetto trace, and the decoders of each kind of packet. */
#ifndef TT_IMPORT_PERFETTO_PERFETTO_H
#define TT_IMPORT_PERFETTO_PERFETTO_H

#include "import/decoder.h"
#include "import/perfetto/clocks.h"
#include "import/perfetto/sequence.h"
#include "import/perfetto/tally.h"

typedef struct tt_kernel_reader tt_kernel_reader;

/* Decoders that give no status set tracks->failed, which is checked after each packet. */
typedef struct {
    tt_trace *trace;
    tt_tracks *tracks;
    tt_decoder *decoder;
    tt_kernel_reader *kernel;
    tt_clocks clocks;
    tt_id_map sequences;
    tt_id_map tracks_by_uuid;
    tt_buffer text;        /* scratch */
    tt_vector annotations; /* tt_annotation, of the event in hand */
    tt_tally tally;

    bool damaged; /* these three are of the packet in hand */
    tt_sequence *sequence;
    int64_t ts_ns; /* may be TT_UNKNOWN */

    bool buffer_overran;
    uint64_t track_events;
    int64_t first_ns; /* of the track events */
    int64_t last_ns;
    int64_t latest_packet_ns;
} tt_perfetto;

/* packet.c. Leaves a packet that holds compressed ones to the caller, in *compressed. */
tt_status tt_decode_packet(tt_perfetto *p, tt_str bytes, tt_str *compressed, tt_error *err);

/* descriptors.c */
void tt_decode_track_descriptor(tt_perfetto *p, const tt_message *descriptor);
void tt_decode_process_descriptor(tt_perfetto *p, const tt_message *process);
void tt_decode_thread_descriptor(tt_perfetto *p, const tt_message *thread);
void tt_decode_process_tree(tt_perfetto *p, const tt_message *tree);

/* A uuid that has no descriptor yet gets a track that one may describe later. */
tt_track *tt_track_of_uuid(tt_perfetto *p, uint64_t uuid);

/* track_event.c */
void tt_decode_track_event(tt_perfetto *p, const tt_message *event);

/* annotations.c. Adds to p->annotations, with flattened keys such as "debug.frame.ids[0]". */
void tt_decode_annotations(tt_perfetto *p, tt_repeated annotations);

/* NULL, and counted, if the sequence has no such text. */
static inline const tt_value *tt_interned_text(tt_perfetto *p, tt_interned_kind kind, uint64_t id)
{
    const tt_value *text = tt_id_map_find(&p->sequence->interned[kind], id);
    p->tally.reasons[TT_TALLY_NOT_INTERNED] += !text;
    return text;
}

/* A lasting copy, or NULL if the field is absent. */
static inline const tt_value *tt_field_text(tt_perfetto *p, const tt_message *message,
                                            unsigned field)
{
    return tt_message_has(message, field)
               ? tt_tracks_text(p->tracks, tt_message_bytes(message, field))
               : NULL;
}

/* A lasting copy of the scratch text. */
static inline const tt_value *tt_keep_scratch(tt_perfetto *p)
{
    p->tracks->failed |= p->text.failed;
    return tt_tracks_text(p->tracks, tt_buffer_str(&p->text));
}

/* TT_UNKNOWN if the field is absent or too large. */
static inline int64_t tt_field_micros(const tt_message *message, unsigned field)
{
    int64_t ns = 0;
    const bool fits = !__builtin_mul_overflow(tt_message_int(message, field), 1000, &ns);
    return fits && tt_message_has(message, field) ? ns : TT_UNKNOWN;
}

#endif
