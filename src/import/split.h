/* Splitting a payload: by a pattern, by a layout, by a layout and inference, or by inference. */
#ifndef TT_IMPORT_SPLIT_H
#define TT_IMPORT_SPLIT_H

#include "import/record.h"

/*
 * Fills decoder->fields, and says what shape they have. If later payloads of the same form can take
 * a shortcut, this makes it, and hint->known is the place for its shape.
 */
tt_status tt_split_payload(tt_decoder *decoder, tt_event_kind *kind, tt_str payload,
                           tt_shape_hint *hint, tt_error *err);

#endif
