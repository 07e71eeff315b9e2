/* Reading one field of each type. */
#ifndef TT_FIELDS_FIELD_TYPES_H
#define TT_FIELDS_FIELD_TYPES_H

#include "fields/layout.h"

/* Whether the field ends only where the rest of the layout matches. */
static inline bool tt_field_is_open(tt_field_type type)
{
    return type <= TT_FIELD_WORD;
}

/* Appends the field's value, taken off the front of text. An open field takes all of text. */
bool tt_take_field(const tt_layout_field *field, tt_str *text, tt_fields *fields);

#endif
