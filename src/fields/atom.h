/* Atoms, the runs of text between blanks and punctuation, and the look that inference gives each.
 */
#ifndef TT_FIELDS_ATOM_H
#define TT_FIELDS_ATOM_H

#include "base/str.h"

#include <stdint.h>

/* No look is a printable character, so a look can stand for its atom among literal text. */
typedef enum {
    TT_LOOK_NONE,     /* no atom starts here */
    TT_LOOK_NUMBER,   /* -5, 1.50, 0x1f, 00ab, deadbeef */
    TT_LOOK_QUANTITY, /* the 12 of 12us */
    TT_LOOK_ECHOED,   /* the 0xa1 of "0xa1 (161)", where both are one number */
    TT_LOOK_NAME,     /* a C identifier with a lower-case letter */
    TT_LOOK_SYMBOL,   /* vfs_read+0x1c/0x90 */
    TT_LOOK_SIGN,     /* no letter or digit */
    TT_LOOK_OTHER,    /* GFP_KERNEL|0x40, /dev/null */
    TT_LOOK_COUNT,
} tt_look;

/* Takes the atom at the front of text. Nothing before text has a say. */
tt_look tt_take_atom(tt_str *text);

/*
 * How many bytes at the front of text have a form, or TT_UNLIKE. In the form, a tt_look stands for
 * any atom of that look, and every other byte for itself.
 */
size_t tt_length_like(tt_str form, tt_str text);

#define TT_UNLIKE SIZE_MAX

static inline bool tt_is_atom(unsigned kind)
{
    return kind != TT_LOOK_NONE && kind < TT_LOOK_COUNT;
}

/* Whether the payload has a "key=0xa1 (161)", as the `fields` option prints every number. */
bool tt_has_echoed_number(tt_str payload);

bool tt_is_unit(tt_str word);

#endif
