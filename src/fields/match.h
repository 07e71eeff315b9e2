/* The matcher, for a caller that wants a layout's values alone and in a place of its own. */
#ifndef TT_FIELDS_MATCH_H
#define TT_FIELDS_MATCH_H

#include "fields/layout.h"

/* A payload to match. */
typedef struct {
    tt_str text;
    const char *limit; /* the end of what may be read; TT_VECTOR_BYTES past the text is quickest */
    tt_fields *fields; /* only for its arena */
} tt_subject;

/*
 * As tt_layout_match(), but writes the value of each named field. values must have room for one
 * more than layout->value_count. An array's value is its text.
 */
bool tt_layout_read(const tt_layout *layout, const tt_subject *subject, tt_value *values,
                    tt_str *rest);

/* Appends those values under their names, with arrays split into their elements. */
void tt_layout_add_fields(const tt_layout *layout, const tt_value *values, tt_fields *fields);

/*
 * The first of the layouts that matches all of the text, with *rest NULL. Failing that, the first
 * that matches up to a blank, as when a vendor's kernel adds fields. Failing that, NULL.
 */
const tt_layout *tt_choose_layout(const tt_layout *layouts, size_t count, const tt_subject *subject,
                                  tt_value *values, tt_str *rest);

/* Fills layout->ending from the rest of it. */
void tt_layout_set_ending(tt_layout *layout);

#endif
