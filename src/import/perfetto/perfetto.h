/* The state of one read of a Perfetto trace, and the decoders of each kind of packet. */
#ifndef TT_IMPORT_PERFETTO_PERFETTO_H
#define TT_IMPORT_PERFETTO_PERFETTO_H

#include "import/perfetto/clocks.h"
#include "import/perfetto/sequence.h"
#include "import/perfetto/tally.h"
#include "table/recorder.h"

typedef struct tt_kernel_reader tt_kernel_reader;
typedef struct tt_android_reader tt_android_reader;

/* Where a packet is in the file. */
typedef struct {
    uint64_t offset; /* of the packet that holds it, if it is compressed */
    bool is_compressed;
} tt_packet_place;

/* How many events there are, and when. Start from zeroes. */
typedef struct {
    uint64_t count;
    int64_t first_ns;
    int64_t last_ns;
} tt_event_span;

static inline void tt_event_span_add(tt_event_span *span, int64_t ts_ns)
{
    if (!span->count++ || ts_ns < span->first_ns)
        span->first_ns = ts_ns;
    span->last_ns = ts_ns > span->last_ns ? ts_ns : span->last_ns;
}

/* An annotation as it is decoded. Its value's text lasts as long as its packet. */
typedef struct {
    const tt_value *key;
    tt_value value;
} tt_argument;

/* Decoders that give no status set tracks->failed, which is checked after each packet. */
typedef struct {
    tt_trace *trace;
    tt_tracks *tracks;
    tt_recorder *recorder; /* of the worker whose turn it is */
    tt_kernel_reader *kernel;
    tt_android_reader *android;
    tt_clocks clocks;
    tt_id_map sequences;
    tt_id_map tracks_by_uuid;
    tt_buffer text;        /* scratch */
    tt_vector annotations; /* tt_argument, of the event in hand */
    tt_builder annotation_texts;
    uint64_t annotation_text_count;
    tt_tally tally;

    bool damaged; /* these four are of the packet in hand */
    tt_packet_place place;
    tt_sequence *sequence;
    int64_t ts_ns; /* may be TT_UNKNOWN */

    tt_event_span track_events;
    int64_t latest_packet_ns;
    tt_error failure; /* why tracks->failed was set, if not for want of memory */
} tt_perfetto;

/* packet.c. Leaves a packet that holds compressed ones to the caller, in *compressed. */
tt_status tt_decode_packet(tt_perfetto *p, tt_str bytes, tt_str *compressed, tt_error *err);

/* Each adds a row to `_unparsed`. The framing is whole, so later packets can still be read. */
tt_status tt_report_damaged_packet(tt_recorder *recorder, uint64_t offset, const char *detail,
                                   tt_error *err);
tt_status tt_report_damage_at(tt_recorder *recorder, tt_packet_place place, tt_error *err);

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

/* Adds p->annotations to the model, for the event that was last logged. */
void tt_log_annotations(tt_perfetto *p, int64_t ts_ns);
tt_status tt_finish_annotations(tt_perfetto *p, tt_error *err);

/* NULL, and counted, if the sequence has no such text. */
static inline const tt_value *tt_interned_text(tt_perfetto *p, tt_interned_kind kind, uint64_t id)
{
    const tt_value *text = tt_id_map_find(&p->sequence->interned[kind], id);
    p->tally.reasons[TT_TALLY_NOT_INTERNED] += !text;
    return text;
}

/* A copy in the model's arena, or NULL if the field is absent. */
static inline const tt_value *tt_field_text(tt_perfetto *p, const tt_message *message,
                                            unsigned field)
{
    return tt_message_has(message, field)
               ? tt_tracks_text(p->tracks, tt_message_bytes(message, field))
               : NULL;
}

/* The same, of the scratch text. */
static inline const tt_value *tt_keep_scratch(tt_perfetto *p)
{
    p->tracks->failed |= p->text.failed;
    return tt_tracks_text(p->tracks, tt_buffer_str(&p->text));
}

/* A pid or another int32, or TT_UNKNOWN if the field is absent. */
static inline int64_t tt_field_id(const tt_message *message, unsigned field)
{
    return tt_message_has(message, field) ? tt_message_int32(message, field) : TT_UNKNOWN;
}

static inline tt_str tt_without_line_end(tt_str text)
{
    while (text.len && (text.ptr[text.len - 1] == '\n' || text.ptr[text.len - 1] == '\0'))
        text.len--;
    return text;
}

/* TT_UNKNOWN if the field is absent or too large. */
static inline int64_t tt_field_micros(const tt_message *message, unsigned field)
{
    int64_t ns = 0;
    const bool fits = !__builtin_mul_overflow(tt_message_int(message, field), 1000, &ns);
    return fits && tt_message_has(message, field) ? ns : TT_UNKNOWN;
}

#endif
