/* Trace text on its way out, where it must stay text. */
#ifndef TT_BASE_TEXT_H
#define TT_BASE_TEXT_H

#include "base/buffer.h"

/* Takes one character off text and returns its code point. If invalid, -1 and U+FFFD's bytes. */
int32_t tt_take_character(tt_str *text, tt_str *bytes);

/* Whether a terminal would act on a code point: a control code, or a change of direction. */
bool tt_is_control(int32_t code);

bool tt_is_utf8(tt_str text);

/* Appends text with U+FFFD for each run of invalid UTF-8 that begins one character. */
void tt_buffer_add_utf8(tt_buffer *buffer, tt_str text);

/* Appends a JSON string with its quotes, made valid UTF-8 first. In base/json.c. */
void tt_buffer_add_json(tt_buffer *buffer, tt_str text);

#endif
