/* Turns payloads, text or binary, into records. Each worker has a decoder of its own. */
#ifndef TT_IMPORT_DECODER_H
#define TT_IMPORT_DECODER_H

#include "base/memo.h"
#include "classes/chain.h"
#include "classes/registry.h"
#include "classes/stock.h"
#include "fields/infer/infer.h"
#include "table/recorder.h"

enum {
    TT_RECENT_KINDS = 4096
};

/* What a decoder has learned of the payloads that start with one layout, or with none. */
typedef struct {
    void *whole;         /* the tt_shortcut for those that it matches whole, or NULL */
    tt_learned *learned; /* for the rest of the others */
} tt_layout_cache;

/* What a decoder knows of one event name. */
typedef struct {
    tt_str word;                 /* in the trace */
    tt_str name;                 /* of its table */
    const tt_class *event_class; /* NULL if it has none */
    bool needed;                 /* its table was selected; else its records get no fields */
    bool is_syscall;
    bool has_format; /* its layouts are from a format file */
    bool has_shortcuts;
    uint16_t extra_lines;        /* the most that any of its layouts has */
    const tt_stock_event *stock; /* if it has no layouts from a class or format; or NULL */
    const tt_layout *layouts;    /* its class's, its format's or its stock row's */
    size_t layout_count;
    tt_layout_cache *caches;   /* for no layout, then for each */
    size_t most_values;        /* of any of its layouts or shortcuts */
    const char *const *needs;  /* as in tt_builtin; NULL if its class names none */
    unsigned reported_needs;   /* a bit for each that a row was found to lack */
    tt_shape *last_shape;      /* that was looked up by its fields' names */
    const tt_shape *last_made; /* that of the last payload that the memo lacked */
    const tt_record *skipped;  /* stands for all its events if it is not needed */
} tt_event_kind;

typedef struct {
    const tt_registry *registry;
    tt_recorder *recorder;
    bool no_caches;
    tt_map event_names;
    tt_vector kinds;                              /* tt_event_kind *, numbered as in event_names */
    tt_event_kind *recent_kinds[TT_RECENT_KINDS]; /* by the hash of their word */
    tt_memo records;                              /* by the text of their events */
    tt_memo contexts;                             /* by their line header, or by their values */
    uint32_t generation;                          /* of the recorder, that the memos belong to */
    size_t misses;                                /* of the memo of records, in this block */
    unsigned blocks_to_rest;                      /* for which that memo stays off */
    tt_buffer key;
    tt_pattern_scratch pattern_scratch;
    tt_fields fields;
    tt_record_room passing; /* for the record in hand */
} tt_decoder;

/* Thread-safe. It comes with a recorder of its own. */
tt_status tt_decoder_new(const tt_registry *registry, tt_trace *trace, tt_decoder **decoder,
                         tt_error *err);

/* Its rows stay in the trace. NULL is allowed. */
void tt_decoder_free(tt_decoder *decoder);

/*
 * tt_recorder_begin(), and forgets the records and contexts that the last block's end freed. A
 * block should be some thousands of events, since memory is reused only between blocks.
 */
void tt_decoder_begin_block(tt_decoder *decoder, uint32_t number);

/* word is the event's name in the trace. The result lasts as long as the decoder. */
tt_status tt_decoder_kind(tt_decoder *decoder, tt_str word, tt_event_kind **kind, tt_error *err);

/* tt_route_event() and tt_decoder_kind() in one, and sooner. *payload lies in the text. */
tt_status tt_decoder_route(tt_decoder *decoder, tt_str text, tt_event_kind **kind, tt_str *payload,
                           tt_error *err);

/*
 * A record from binary fields. A class gives them its own column names and types, and repeated
 * names are numbered. Names and text are copied.
 */
tt_status tt_decode_fields(tt_decoder *decoder, tt_event_kind *kind, const tt_field *fields,
                           size_t count, const tt_record **record, tt_error *err);

/* A record from the payload of an event's text. decoder->records then has it under hash. */
tt_status tt_decode_payload(tt_decoder *decoder, tt_event_kind *kind, tt_str text, uint32_t hash,
                            tt_str payload, const tt_record **record, tt_error *err);

/*
 * The same, or sooner where the memo would not pay: the payload is then read where it stands, with
 * the bytes up to limit, and the record lasts only until the next call.
 */
tt_status tt_decode_payload_once(tt_decoder *decoder, tt_event_kind *kind, tt_str text,
                                 uint32_t hash, const tt_subject *payload, const tt_record **record,
                                 tt_error *err);

/*
 * As tt_decode_payload(), with more fields after the payload's own, such as a call stack. Their
 * text is copied. text is the memo's key, so it must hold all that they came from.
 */
tt_status tt_decode_payload_with(tt_decoder *decoder, tt_event_kind *kind, tt_str text,
                                 uint32_t hash, tt_str payload, const tt_field *more,
                                 size_t more_count, const tt_record **record, tt_error *err);

/* Whether the payload fits a layout, or the event has none. Nothing is recorded. */
bool tt_payload_fits(tt_decoder *decoder, const tt_event_kind *kind, tt_str payload);

/*
 * A record from text that starts with a prefix chain, such as "print: tracing_mark_write: B|1|a".
 * The text is copied, and text that was seen lately costs only a look-up.
 */
tt_status tt_decode_text(tt_decoder *decoder, tt_str text, const tt_record **record, tt_error *err);

/* An arena-owned copy of a context, shared with equal ones that were seen lately. */
tt_status tt_decoder_context(tt_decoder *decoder, const tt_context *context,
                             const tt_context **shared, tt_error *err);

#endif
