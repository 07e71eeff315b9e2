/* Reading one field of each type. */
#ifndef TT_FIELDS_FIELD_TYPES_H
#define TT_FIELDS_FIELD_TYPES_H

#include "fields/layout.h"

/* Whether the field ends only where the rest of the layout matches. */
static inline bool tt_field_is_open(tt_field_type type)
{
    return type <= TT_FIELD_WORD;
}

static inline bool tt_field_is_array(tt_field_type type)
{
    return type == TT_FIELD_ARRAY || type == TT_FIELD_ARGS;
}

/* Takes the value of a field that is no array. fields gives room for any text that it makes. */
bool tt_take_scalar(const tt_layout_field *field, tt_str *text, tt_fields *fields, tt_value *value);

/* Appends the field's value, taken off the front of text. An open field takes all of text. */
bool tt_take_field(const tt_layout_field *field, tt_str *text, tt_fields *fields);

#endif
