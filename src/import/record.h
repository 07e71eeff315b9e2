/* From a decoder's fields to a record. */
#ifndef TT_IMPORT_RECORD_H
#define TT_IMPORT_RECORD_H

#include "import/decoder.h"

/* What a record's shape is, besides its fields' names. */
typedef struct {
    tt_origin origin;
    bool mismatch;
    tt_shape **known; /* where the shape is kept for these names, or NULL */
    bool is_whole;    /* a layout matched all of the payload */
} tt_shape_hint;

/*
 * Gives the fields from `first` on the class's names and types, and returns whether it knew any of
 * them. Unless numbers_are_exact, as a binary record's are, a 10 in a hex column is read as 0x10.
 */
bool tt_conform_fields(const tt_class *event_class, tt_fields *fields, size_t first,
                       bool numbers_are_exact);

/* Reads the inferred fields that the row lists as hex. */
void tt_conform_stock_fields(const tt_stock_event *stock, tt_fields *fields);

/* Of decoder->fields, whose text must last as long as the recorder's arena. */
tt_status tt_make_record(tt_decoder *decoder, const tt_event_kind *kind, tt_shape_hint hint,
                         tt_str payload, const tt_record **record, tt_error *err);

/* The shape for decoder->fields. */
tt_status tt_find_shape(tt_decoder *decoder, const tt_event_kind *kind, tt_shape_hint hint,
                        tt_shape **shape, tt_error *err);

#endif
