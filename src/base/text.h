/* Trace text on its way out, where it must stay text. */
#ifndef TT_BASE_TEXT_H
#define TT_BASE_TEXT_H

#include "base/buffer.h"

bool tt_is_utf8(tt_str text);

/* Appends text with U+FFFD for each run of invalid UTF-8 that begins one character. */
void tt_buffer_add_utf8(tt_buffer *buffer, tt_str text);

/* Appends a JSON string with its quotes, made valid UTF-8 first. */
void tt_buffer_add_json(tt_buffer *buffer, tt_str text);

#endif
