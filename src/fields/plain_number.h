/* The matcher's short cuts for the numbers that most fields hold. */
#ifndef TT_FIELDS_PLAIN_NUMBER_H
#define TT_FIELDS_PLAIN_NUMBER_H

#include "base/bytes16.h"
#include "base/number.h"
#include "table/value.h"

/* The first count of eight bytes, from 1 to 8, as digits in base 10 or 16. Only their low bits
 * count. */
static inline uint64_t tt_join_digits(uint64_t bytes, size_t count, uint64_t base)
{
    /* Join neighbours into twos, fours and eights, with no branch on the count. */
    uint64_t digits = (bytes & 0x0f0f0f0f0f0f0f0f) << 8 * (8 - count);
    digits = (digits * (base << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    digits = (digits * (base * base << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return digits * (base * base * base * base << 32 | 1) >> 32;
}

/* The same for the first count bytes of a vector, from 1 to 16. */
static inline uint64_t tt_join_vector(tt_bytes16 digits, size_t count, uint64_t base)
{
    uint64_t halves[2];
    memcpy(halves, &digits, sizeof halves);
    if (count <= 8)
        return tt_join_digits(halves[0], count, base);
    const uint64_t scale = base == 10 ? tt_powers_of_ten[count - 8] : 1ULL << 4 * (count - 8);
    return tt_join_digits(halves[0], 8, base) * scale + tt_join_digits(halves[1], count - 8, base);
}

/*
 * Reads up to 16 digits from the front of text, and returns their count. Bytes up to limit may be
 * read. The caller must look at what follows: it may be another digit.
 */
static inline size_t tt_front_decimal(tt_str text, const char *limit, uint64_t *number)
{
    const tt_bytes16 vector = tt_load_before(text.ptr, limit);
    const size_t run = tt_first_hit(~tt_hits_between(vector, '0', '9'));
    const size_t count = run < text.len ? run : text.len;
    *number = count ? tt_join_vector(vector, count, 10) : 0;
    return count;
}

/* Likewise for hex digits in lower case. */
static inline size_t tt_front_hex(tt_str text, const char *limit, uint64_t *number)
{
    const tt_bytes16 vector = tt_load_before(text.ptr, limit);
    const tt_hits letters = tt_hits_between(vector, 'a', 'f');
    const size_t run = tt_first_hit(~(tt_hits_between(vector, '0', '9') | letters));
    const size_t count = run < text.len ? run : text.len;
    *number = count ? tt_join_vector(vector + ((tt_bytes16)letters & 9), count, 16) : 0;
    return count;
}

/* tt_take_hex(), sooner. */
static inline bool tt_take_plain_hex(tt_str *text, uint64_t *number)
{
    const size_t len = tt_front_hex(*text, tt_str_end(*text), number);
    if (!len || (len < text->len && tt_is_hex_digit(text->ptr[len])))
        return tt_take_hex(text, number);
    *text = tt_str_from(*text, len);
    return true;
}

static inline bool tt_number_ends_at(tt_str text, size_t len)
{
    if (len == text.len || text.ptr[len] == ' ')
        return true;
    const char next = text.ptr[len];
    return next == ',' || next == ')' || next == ']' || next == ':' || next == '/';
}

/*
 * The length of a TT_TOKEN_NUMBER at the front of text, and its value as tt_value_by_look() would
 * give it. It knows only 12, 0x1f and a hashed pointer, before a blank or one of ,)]:/. 0 means
 * that the general functions must be asked.
 */
static inline size_t tt_front_plain_number(tt_str text, const char *limit, tt_value *value)
{
    uint64_t number = 0;
    size_t len = tt_front_decimal(text, limit, &number);
    if (len && tt_number_ends_at(text, len) && (len == 1 || *text.ptr != '0')) {
        *value = tt_int((int64_t)number);
    } else if (tt_str_starts(text, "0x")) {
        const size_t digits = tt_front_hex(tt_str_from(text, 2), limit, &number);
        *value = (tt_value){.u = number, .len = (uint32_t)digits, .kind = TT_HEX};
        len = digits && !tt_str_starts(tt_str_from(text, digits + 2), " (") ? digits + 2 : 0;
    } else if (len > 1 && *text.ptr == '0') {
        len = tt_front_hex(text, limit, &number);
        *value = tt_text((tt_str){text.ptr, len});
    } else {
        return 0;
    }
    return tt_number_ends_at(text, len) ? len : 0;
}

#endif
