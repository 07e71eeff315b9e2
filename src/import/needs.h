/* Noticing scheduler and power events that were cut short, as at a terminal's width. */
#ifndef TT_IMPORT_NEEDS_H
#define TT_IMPORT_NEEDS_H

#include "import/decoder.h"

/* Which of a payload's values are kind->needs. TT_MAX_FIELDS stands for one that is missing. */
typedef struct {
    uint16_t count;
    uint16_t places[TT_BUILTIN_NEEDS];
} tt_need_places;

tt_need_places tt_find_needs(const tt_event_kind *kind, const tt_fields *fields);

/* A wakeup ends in "target_cpu=003" or "CPU:003", or raw in "target_cpu=3", but never in "00". */
static inline bool tt_ends_in_cut_cpu(tt_str payload)
{
    if (payload.len < 3 || tt_is_digit(tt_str_end(payload)[-3]) || tt_str_end(payload)[-2] != '0')
        return false;
    payload.len -= 2;
    return tt_str_ends(payload, " target_cpu=") || tt_str_ends(payload, " CPU:");
}

/* Whether tt_check_needs() would find nothing wrong. */
static inline bool tt_needs_are_met(const tt_need_places *needs, tt_str payload,
                                    const tt_value *values)
{
    for (size_t i = 0; i < needs->count; i++)
        if (needs->places[i] == TT_MAX_FIELDS || values[needs->places[i]].kind != TT_INT)
            return false;
    return !tt_ends_in_cut_cpu(payload);
}

/*
 * Marks the trace as unreliable if decoder->fields lack one of kind->needs. A payload that a layout
 * matched whole is some kernel's own spelling, and need not have them all.
 */
tt_status tt_check_needs(tt_decoder *decoder, tt_event_kind *kind, tt_str payload, bool is_whole,
                         tt_error *err);

#endif
