/* Taking numbers and strings off bytes in the traced machine's order, never past their end. */
#ifndef TT_IMPORT_DAT_BYTES_H
#define TT_IMPORT_DAT_BYTES_H

#include "base/str.h"

#include <stdint.h>

/* size is 1, 2, 4 or 8. The host is little-endian, as everywhere in the library. */
static inline uint64_t tt_load_number(const char *bytes, size_t size, bool big_endian)
{
    uint64_t number = 0;
    switch (size) {
    case 8:
        memcpy(&number, bytes, 8);
        break;
    case 4:
        memcpy(&number, bytes, 4);
        break;
    case 2:
        memcpy(&number, bytes, 2);
        break;
    default:
        return (uint8_t)bytes[0];
    }
    return big_endian ? __builtin_bswap64(number) >> (64 - 8 * size) : number;
}

/* Running short sticks, and gives zeroes and empty strings, so check it once, at the end. */
typedef struct {
    tt_str rest;
    bool big_endian;
    bool ran_short;
} tt_bytes;

static inline tt_str tt_bytes_take(tt_bytes *bytes, uint64_t len)
{
    bytes->ran_short |= len > bytes->rest.len;
    const tt_str taken = {bytes->rest.ptr, bytes->ran_short ? 0 : len};
    bytes->rest = tt_str_from(bytes->rest, bytes->ran_short ? bytes->rest.len : len);
    return taken;
}

static inline uint64_t tt_bytes_number(tt_bytes *bytes, size_t size)
{
    const tt_str taken = tt_bytes_take(bytes, size);
    return taken.len ? tt_load_number(taken.ptr, size, bytes->big_endian) : 0;
}

/* Bytes that come after their length, which has this size. */
static inline tt_str tt_bytes_counted(tt_bytes *bytes, size_t size)
{
    return tt_bytes_take(bytes, tt_bytes_number(bytes, size));
}

static inline tt_str tt_str_before_nul(tt_str text)
{
    return tt_str_take_until(&text, '\0');
}

static inline tt_str tt_bytes_string(tt_bytes *bytes)
{
    const tt_str text = tt_str_before_nul(bytes->rest);
    tt_bytes_take(bytes, text.len + 1);
    return text;
}

#endif
