/* The matcher's short cut for the numbers that most fields hold. */
#ifndef TT_FIELDS_PLAIN_NUMBER_H
#define TT_FIELDS_PLAIN_NUMBER_H

#include "base/number.h"
#include "table/value.h"

/* Up to seven digits with no branch on their count, which a processor cannot predict. */
static inline size_t tt_short_decimal(const char *eight_bytes, uint64_t *number)
{
    uint64_t bytes = 0;
    memcpy(&bytes, eight_bytes, sizeof bytes);
    bytes ^= 0x3030303030303030;
    const uint64_t others =
        (bytes | ((bytes & 0x7f7f7f7f7f7f7f7f) + 0x7676767676767676)) & 0x8080808080808080;
    if (others == 0)
        return 0;
    const unsigned len = (unsigned)__builtin_ctzll(others) / 8;
    uint64_t digits = bytes << 8 << (56 - 8 * len);
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    *number = (uint32_t)(digits * 10000 + (digits >> 32));
    return len;
}

/* The digits at the front of text, unless there are too many. Returns their count. */
static inline size_t tt_front_decimal(tt_str text, uint64_t *number)
{
    const size_t len = text.len >= 8 ? tt_short_decimal(text.ptr, number) : 0;
    tt_str rest = text;
    return len || !tt_take_uint(&rest, number) ? len : text.len - rest.len;
}

/* Likewise for up to 16 hex digits in lower case. */
static inline size_t tt_front_hex(tt_str text, uint64_t *number)
{
    static const uint8_t one_more[256] = {['0'] = 1, 2,  3,          4,  5,  6,  7,  8,
                                          9,         10, ['a'] = 11, 12, 13, 14, 15, 16};
    const size_t most = text.len < 16 ? text.len : 16;
    uint64_t value = 0;
    size_t len = 0;
    for (; len < most && one_more[(unsigned char)text.ptr[len]]; len++)
        value = value << 4 | (one_more[(unsigned char)text.ptr[len]] - 1U);
    *number = value;
    return len;
}

/*
 * The length of a number that tt_take_text_token() would call one, and its value as
 * tt_value_by_look() would give it. 0 says only that those must be asked.
 */
static inline size_t tt_front_plain_number(tt_str text, tt_value *value)
{
    uint64_t number = 0;
    size_t len = 0;
    if (tt_str_starts(text, "0x")) {
        const size_t digits = tt_front_hex(tt_str_from(text, 2), &number);
        *value = (tt_value){.u = number, .len = (uint32_t)digits, .kind = TT_HEX};
        len = digits + 2;
        if (digits == 0 || tt_str_starts(tt_str_from(text, len), " ("))
            return 0;
    } else {
        len = tt_front_decimal(text, &number);
        *value = tt_uint(number);
        if (len > 1 && *text.ptr == '0')
            return 0;
    }
    return len == text.len || text.ptr[len] == ' ' || text.ptr[len] == ',' ? len : 0;
}

#endif
