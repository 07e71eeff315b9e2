/* From a decoder's fields to a record. */
#ifndef TT_IMPORT_RECORD_H
#define TT_IMPORT_RECORD_H

#include "import/conform.h"
#include "import/decoder.h"

/* What a record's shape is, besides its fields' names. */
typedef struct {
    tt_origin origin;
    bool mismatch;    /* the event's format file did not match the payload */
    tt_shape **known; /* where the shape is kept for these names, or NULL */
} tt_shape_hint;

/* Of decoder->fields, whose text must last as long as the recorder's arena. */
tt_status tt_make_record(tt_decoder *decoder, tt_event_kind *kind, tt_shape_hint hint,
                         tt_str payload, const tt_record **record, tt_error *err);

/* The shape for decoder->fields. */
tt_status tt_find_shape(tt_decoder *decoder, tt_event_kind *kind, tt_shape_hint hint,
                        tt_shape **shape, tt_error *err);

#endif
