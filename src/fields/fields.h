/* The named values that a payload splits into, before they become a record. */
#ifndef TT_FIELDS_FIELDS_H
#define TT_FIELDS_FIELDS_H

#include "base/store.h"
#include "table/row.h"

enum {
    TT_SCALAR = -1,
    TT_MAX_ARRAY = 256, /* a longer array stays one text value */
};

typedef struct {
    tt_str name;
    tt_value value;
    int element; /* TT_SCALAR, or 2 for the column load2 of the array load */
} tt_field;

typedef struct {
    tt_arena *arena; /* for names and values that are not a part of the payload */
    size_t count;
    bool overflowed;   /* there were more than TT_MAX_FIELDS */
    bool arena_failed; /* it was out of memory */
    tt_field items[TT_MAX_FIELDS];
} tt_fields;

static inline tt_fields *tt_clear_fields(tt_fields *fields)
{
    fields->count = 0;
    fields->overflowed = false;
    return fields;
}

static inline void tt_fields_add(tt_fields *fields, tt_str name, tt_value value, int element)
{
    if (fields->count < TT_MAX_FIELDS)
        fields->items[fields->count++] = (tt_field){name, value, element};
    else
        fields->overflowed = true;
}

/* Room for text that lasts as long as the record, or NULL. */
static inline char *tt_fields_room(tt_fields *fields, size_t size)
{
    char *room = tt_arena_take(fields->arena, size);
    fields->arena_failed |= !room;
    return room;
}

#endif
