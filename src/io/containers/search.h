/* Vector searches for the few bytes that a container must stop at. None may be NUL. */
#ifndef TT_IO_CONTAINERS_SEARCH_H
#define TT_IO_CONTAINERS_SEARCH_H

#include "base/bytes16.h"

/* The offset of the first byte that is one or other, or text.len. */
static inline size_t tt_find_either(tt_str text, char one, char other)
{
    for (size_t at = 0; at < text.len; at += TT_VECTOR_BYTES) {
        const tt_bytes16 bytes = tt_load_before(text.ptr + at, tt_str_end(text));
        const size_t hit = tt_first_hit(tt_hits_of(bytes, one) | tt_hits_of(bytes, other));
        if (hit < TT_VECTOR_BYTES)
            return at + hit;
    }
    return text.len;
}

/* The offset of the first place where second follows first, or text.len. */
static inline size_t tt_find_pair(tt_str text, char first, char second)
{
    const char *end = tt_str_end(text);
    for (size_t at = 0; at < text.len; at += TT_VECTOR_BYTES) {
        const size_t hit = tt_first_hit(tt_hits_of(tt_load_before(text.ptr + at, end), first) &
                                        tt_hits_of(tt_load_before(text.ptr + at + 1, end), second));
        if (hit < TT_VECTOR_BYTES)
            return at + hit;
    }
    return text.len;
}

#endif
