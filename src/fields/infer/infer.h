/* Splitting a payload that fits no layout, by its punctuation and its kinds of token. */
#ifndef TT_FIELDS_INFER_INFER_H
#define TT_FIELDS_INFER_INFER_H

#include "fields/match.h"

/*
 * Appends the payload's fields, typed by tt_value_by_look(). A pure function of the payload.
 * What it cannot split, or has no room for, goes into a field named `string`. Names may repeat:
 * the caller numbers them.
 */
void tt_infer(tt_str payload, tt_fields *fields);

/* The layouts that one worker has learned for one event. Start from NULL. */
typedef struct tt_learned tt_learned;

/*
 * The same answer as tt_infer(), sooner. What it learns is kept in arena, and does not point
 * into the payload or fields->arena.
 *
 * Returns a place, NULL at first, where the caller may keep what it derives from the field
 * names: payloads that get the same place have the same names. Returns NULL if it has none.
 */
void **tt_infer_cached(tt_learned **learned, tt_arena *arena, tt_str payload, tt_fields *fields);

/*
 * If a layout with at most `room` values has been learned for the payload, writes the values and
 * returns what the caller keeps in its place. Else NULL. values holds room + 1.
 */
void *tt_read_learned(tt_learned **learned, const tt_subject *payload, tt_value *values,
                      size_t room);

#endif
