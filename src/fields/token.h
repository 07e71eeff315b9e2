/*
 * The tokens of a payload. "pid=12 comm=a" has the text tokens pid, 12, comm and a, and between
 * them blanks and punctuation. Inference goes by a text token's kind more than by its bytes.
 */
#ifndef TT_FIELDS_TOKEN_H
#define TT_FIELDS_TOKEN_H

#include "base/str.h"

#include <stdint.h>

/* No kind is a printable character, so kinds and punctuation can share a byte or a string. */
typedef enum {
    TT_TOKEN_NONE,     /* no text token starts here */
    TT_TOKEN_NUMBER,   /* -5, 1.50, 0x1f, 00ab, deadbeef */
    TT_TOKEN_QUANTITY, /* the 12 of 12us */
    TT_TOKEN_ECHOED,   /* the 0xa1 of "0xa1 (161)", where both are one number */
    TT_TOKEN_NAME,     /* a C identifier with a lower-case letter */
    TT_TOKEN_SYMBOL,   /* vfs_read+0x1c/0x90 */
    TT_TOKEN_SIGN,     /* no letter or digit */
    TT_TOKEN_OTHER,    /* GFP_KERNEL|0x40, /dev/null */
    TT_TOKEN_KINDS,
} tt_token_kind;

/* Takes the text token at the front. Its kind does not depend on what came before it. */
tt_token_kind tt_take_text_token(tt_str *text);

/*
 * How many bytes at the front of text match the form, or TT_NO_MATCH. In a form, a tt_token_kind
 * stands for any token of that kind and other bytes for themselves: {NUMBER, ':', NUMBER} matches
 * "254:0".
 */
size_t tt_match_form(tt_str form, tt_str text);

#define TT_NO_MATCH SIZE_MAX

static inline bool tt_is_text_token(unsigned kind)
{
    return kind != TT_TOKEN_NONE && kind < TT_TOKEN_KINDS;
}

/* Whether the payload has a "key=0xa1 (161)", as the `fields` option prints every number. */
bool tt_has_echoed_number(tt_str payload);

bool tt_is_unit(tt_str word);

#endif
