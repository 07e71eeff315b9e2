/* Numbers to and from text, exactly and whatever the locale. */
#ifndef TT_BASE_NUMBER_H
#define TT_BASE_NUMBER_H

#include "base/str.h"

#include <stdint.h>

enum {
    TT_NUMBER_ROOM = 64, /* every tt_put_* needs this much, and may scribble on all of it */
    TT_NS_PER_SECOND = 1000000000,
    TT_EIGHT_DIGITS_END = 100000000,
};

__extension__ typedef unsigned __int128 tt_uint128;

/* Each takes a number off the front of text. On failure or overflow, text is unchanged. */
static inline bool tt_take_uint(tt_str *text, uint64_t *out)
{
    uint64_t value = 0;
    size_t len = 0;
    for (; len < text->len && tt_is_digit(text->ptr[len]); len++) {
        const unsigned digit = (unsigned)(text->ptr[len] - '0');
        if (len >= 19 && value > (UINT64_MAX - digit) / 10)
            return false;
        value = value * 10 + digit;
    }
    *out = value;
    *text = tt_str_from(*text, len);
    return len > 0;
}

bool tt_take_int(tt_str *text, int64_t *out);
bool tt_take_hex(tt_str *text, uint64_t *out); /* the digits alone, with no 0x */

/* Takes "12.5" as 12.5 * 10^places, for up to 9 places. Further decimals are dropped. */
bool tt_take_fixed(tt_str *text, unsigned places, int64_t *out);

/* The double nearest to the whole of a text such as "-1.50" or "2e-3". */
bool tt_parse_real(tt_str text, double *out);

extern __attribute__((visibility("hidden"))) const uint64_t tt_powers_of_ten[17];

/* Each number below 10,000 as four digits of 0 to 9, the first in the lowest byte. */
extern __attribute__((visibility("hidden"))) uint32_t tt_four_digits[10000];

/* Likewise eight digits. number < 10^8. */
static inline uint64_t tt_eight_digits(uint64_t number)
{
    const uint32_t high = (uint32_t)number / 10000;
    return tt_four_digits[high] | (uint64_t)tt_four_digits[(uint32_t)number - high * 10000] << 32;
}

/* Each writes at out and returns the end, with no terminator. */
static inline char *tt_put_digits(char *out, uint64_t digits, unsigned count)
{
    digits |= 0x3030303030303030;
    memcpy(out, &digits, sizeof digits);
    return out + count;
}

/* number < 10,000. */
static inline char *tt_put_short_uint(char *out, uint64_t number)
{
    const uint32_t digits = tt_four_digits[number];
    const unsigned zeros = (unsigned)__builtin_ctz(digits | 1U << 24) / 8;
    return tt_put_digits(out, digits >> 8 * zeros, 4 - zeros);
}

char *tt_put_long_uint(char *out, uint64_t number);

static inline char *tt_put_uint(char *out, uint64_t number)
{
    if (number >= TT_EIGHT_DIGITS_END)
        return tt_put_long_uint(out, number);
    const uint64_t digits = tt_eight_digits(number);
    const unsigned zeros = (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8;
    return tt_put_digits(out, digits >> 8 * zeros, 8 - zeros);
}

static inline char *tt_put_int(char *out, int64_t number)
{
    *out = '-';
    return tt_put_uint(out + (number < 0), number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

/* With 0x, and padded to min_digits, which is at most 32. */
char *tt_put_hex(char *out, uint64_t number, unsigned min_digits, bool upper_case);

/* The nine digits of the nanoseconds in a second. */
typedef struct {
    uint32_t first;
    uint64_t others;
} tt_fraction;

static inline tt_fraction tt_fraction_of(uint32_t ns)
{
    return (tt_fraction){ns / 100000000, tt_eight_digits(ns % 100000000)};
}

/* Writes 000250000, or with may_shorten 000250: six digits if the last three are 0. */
static inline char *tt_put_fraction(char *out, tt_fraction fraction, bool may_shorten)
{
    *out = (char)('0' + fraction.first);
    return tt_put_digits(out + 1, fraction.others, may_shorten && !(fraction.others >> 40) ? 5 : 8);
}

/* Nanoseconds, not negative, as seconds with six decimals, or nine where they are needed. */
char *tt_put_seconds(char *out, int64_t ns);

/* The fewest digits that read back as the same double. */
char *tt_put_real(char *out, double number);

#endif
