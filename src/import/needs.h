/* Noticing scheduler and power events that were cut short, as at a terminal's width. */
#ifndef TT_IMPORT_NEEDS_H
#define TT_IMPORT_NEEDS_H

#include "import/decoder.h"

/*
 * Marks the trace as unreliable if decoder->fields lack one of kind->needs. A payload that a layout
 * matched whole is some kernel's own spelling, and need not have them all.
 */
tt_status tt_check_needs(tt_decoder *decoder, tt_event_kind *kind, tt_str payload, bool is_whole,
                         tt_error *err);

#endif
