/*
 * The quick way from a payload to a record. Once split.c has split one payload that a layout
 * matches, written or learned, later ones need only their values: these go straight into the
 * record, and their names are never looked at.
 */
#ifndef TT_IMPORT_SHORTCUT_H
#define TT_IMPORT_SHORTCUT_H

#include "fields/match.h"
#include "import/decoder.h"
#include "import/needs.h"

/* What is the same for all payloads that a layout, a learned layout, or one of each match. */
typedef struct {
    tt_shape *shape; /* NULL if the event is not needed */
    size_t count;    /* of values */
    /* For each value, the key that gives it its type, or NULL. NULL if no value has one. */
    const tt_class_key **keys;
    bool numbers_are_exact; /* as for tt_conform_fields() */
    tt_need_places needs;
} tt_shortcut;

static inline tt_layout_cache *tt_cache_of(const tt_event_kind *kind, const tt_layout *layout)
{
    return &kind->caches[layout ? layout - kind->layouts + 1 : 0];
}

/*
 * Writes the payload's values, for which kind->most_values + 1 is room enough. NULL if the payload
 * must go to tt_split_payload().
 */
const tt_shortcut *tt_take_shortcut(tt_event_kind *kind, const tt_subject *payload,
                                    tt_value *values);

#endif
