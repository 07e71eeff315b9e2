#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracetab/parser.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are packed lowest byte first");

const uint64_t tt_powers_of_ten[17] = {1,
                                       10,
                                       100,
                                       1000,
                                       10000,
                                       100000,
                                       1000000,
                                       10000000,
                                       100000000,
                                       1000000000,
                                       10000000000,
                                       100000000000,
                                       1000000000000,
                                       10000000000000,
                                       100000000000000,
                                       1000000000000000,
                                       10000000000000000};

uint32_t tt_four_digits[10000];

/* Looking digits up takes a third of the time that working them out does. */
__attribute__((constructor(101))) static void fill_four_digits(void)
{
    uint32_t pairs[100];
    for (uint32_t i = 0; i < 100; i++)
        pairs[i] = i / 10 | i % 10 << 8;
    for (size_t high = 0; high < 100; high++)
        for (size_t low = 0; low < 100; low++)
            tt_four_digits[100 * high + low] = pairs[high] | pairs[low] << 16;
}

bool tt_take_int(tt_str *text, int64_t *out)
{
    tt_str rest = *text;
    const bool negative = tt_str_take(&rest, "-");
    uint64_t magnitude = 0;
    if (!tt_take_uint(&rest, &magnitude) || magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *out = (int64_t)(negative ? 0 - magnitude : magnitude);
    *text = rest;
    return true;
}

bool tt_take_hex(tt_str *text, uint64_t *out)
{
    uint64_t value = 0;
    size_t len = 0;
    for (; len < text->len && tt_is_hex_digit(text->ptr[len]); len++) {
        const unsigned c = (unsigned char)text->ptr[len];
        if (value >> 60)
            return false;
        value = value << 4 | ((c & 0xf) + 9 * (c >> 6));
    }
    *out = value;
    *text = tt_str_from(*text, len);
    return len > 0;
}

bool tt_take_fixed(tt_str *text, unsigned places, int64_t *out)
{
    tt_str rest = *text;
    uint64_t whole = 0;
    if (!tt_take_uint(&rest, &whole))
        return false;
    tt_str decimals = {0};
    if (tt_str_take(&rest, "."))
        decimals = tt_str_take_while(&rest, tt_is_digit);

    const size_t used = decimals.len < places ? decimals.len : places;
    uint64_t fraction = 0;
    for (size_t i = 0; i < used; i++)
        fraction = fraction * 10 + (uint64_t)(decimals.ptr[i] - '0');
    int64_t value = 0;
    if (__builtin_mul_overflow(whole, tt_powers_of_ten[places], &value) ||
        __builtin_add_overflow(value, fraction * tt_powers_of_ten[places - used], &value))
        return false;
    *out = value;
    *text = rest;
    return true;
}

bool tt_parse_seconds(const char *text, size_t len, int64_t *ns)
{
    tt_str rest = {text, len};
    return tt_take_fixed(&rest, 9, ns) && rest.len == 0;
}

bool tt_parse_real(tt_str text, double *out)
{
    const bool negative = tt_str_take(&text, "-");
    const tt_str whole = tt_str_take_while(&text, tt_is_digit);
    tt_str decimals = {"", 0};
    if (tt_str_take(&text, "."))
        decimals = tt_str_take_while(&text, tt_is_digit);
    int64_t exponent = 0;
    if (tt_str_take(&text, "e") || tt_str_take(&text, "E")) {
        tt_str_take(&text, "+");
        if (!tt_take_int(&text, &exponent) || exponent < -9999 || exponent > 9999)
            return false;
    }
    const size_t digits = whole.len + decimals.len;
    if (text.len || digits == 0 || digits > 400)
        return false;

    /* With no decimal point, strtod() reads the same in every locale. */
    char plain[432];
    (void)snprintf(plain, sizeof plain, "%s%.*s%.*se%d", negative ? "-" : "", (int)whole.len,
                   whole.ptr, (int)decimals.len, decimals.ptr, (int)exponent - (int)decimals.len);
    *out = strtod(plain, NULL);
    return true;
}

char *tt_put_long_uint(char *out, uint64_t number)
{
    const uint64_t high = number / 100000000;
    if (high >= 100000000)
        out =
            tt_put_digits(tt_put_uint(out, high / 100000000), tt_eight_digits(high % 100000000), 8);
    else
        out = tt_put_uint(out, high);
    return tt_put_digits(out, tt_eight_digits(number % 100000000), 8);
}

/* The eight hex digits of a number, the first in the lowest byte. */
static uint64_t eight_hex_digits(uint32_t number, bool upper_case)
{
    uint64_t digits = ((uint64_t)number << 16 | number) & 0x0000ffff0000ffff;
    digits = (digits << 8 | digits) & 0x00ff00ff00ff00ff;
    digits = __builtin_bswap64((digits << 4 | digits) & 0x0f0f0f0f0f0f0f0f);
    const uint64_t letters = (digits + 0x0606060606060606) >> 4 & 0x0101010101010101;
    return digits + 0x3030303030303030 + letters * (upper_case ? 'A' - '9' - 1 : 'a' - '9' - 1);
}

char *tt_put_hex(char *out, uint64_t number, unsigned min_digits, bool upper_case)
{
    const unsigned needed = (unsigned)(67 - __builtin_clzll(number | 1)) / 4;
    const unsigned zeroes = min_digits > needed ? min_digits - needed : 0;
    number <<= 4 * (16 - needed);
    const uint64_t digits[] = {eight_hex_digits((uint32_t)(number >> 32), upper_case),
                               eight_hex_digits((uint32_t)number, upper_case)};
    memset(out, '0', 2 + 32);
    out[1] = 'x';
    memcpy(out + 2 + zeroes, digits, sizeof digits);
    return out + 2 + zeroes + needed;
}

char *tt_put_seconds(char *out, int64_t ns)
{
    out = tt_put_uint(out, (uint64_t)ns / TT_NS_PER_SECOND);
    *out = '.';
    return tt_put_fraction(out + 1, tt_fraction_of((uint32_t)(ns % TT_NS_PER_SECOND)), true);
}

/* What is left to print of a fraction, in units of 2^-shift. */
typedef struct {
    tt_uint128 rest;
    tt_uint128 margin; /* half the distance to a neighbouring double */
    unsigned shift;
} fraction_left;

/* Moves decimals out of the fraction. True if they are enough, and then they are rounded. */
static inline bool take_decimals(fraction_left *left, unsigned count, uint64_t *decimals)
{
    const tt_uint128 one = (tt_uint128)1 << left->shift;
    const tt_uint128 scaled = left->rest * tt_powers_of_ten[count];
    left->rest = scaled & (one - 1);
    left->margin *= tt_powers_of_ten[count];
    const bool round_up = (one - left->rest < left->margin) & (left->rest >= one / 2);
    *decimals = (uint64_t)(scaled >> left->shift) + round_up;
    return round_up | (left->rest < left->margin);
}

/*
 * Writes the fewest decimals that are enough. A Time after a tie needs nearly all that it can have,
 * 0.3 for each bit of its fraction, so most are taken in strides.
 */
__attribute__((always_inline)) static inline char *put_decimals(char *out, fraction_left left,
                                                                unsigned bits)
{
    const unsigned room = (128 - left.shift) * 3 / 10;
    const unsigned stride = room < 16 ? room : 16;
    uint64_t decimals = 0;
    for (unsigned likely = bits > 5 ? (bits - 5) * 3 / 10 : 0, count = 0; likely; likely -= count) {
        fraction_left ahead = left;
        count = likely < stride ? likely : stride;
        if (take_decimals(&ahead, count, &decimals))
            break;
        decimals *= tt_powers_of_ten[16 - count];
        tt_put_digits(out, tt_eight_digits(decimals / TT_EIGHT_DIGITS_END), 8);
        tt_put_digits(out + 8, tt_eight_digits(decimals % TT_EIGHT_DIGITS_END), 8);
        out += count;
        left = ahead;
    }
    for (bool is_enough = false; !is_enough; *out++ = (char)('0' + decimals))
        is_enough = take_decimals(&left, 1, &decimals);
    return out;
}

/* For 2^-60 <= number < 2^52, which covers every Time. */
static char *put_plain_real(char *out, double number)
{
    const uint64_t hidden_bit = 1ULL << 52;
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    const uint64_t quarters = (hidden_bit | bits % hidden_bit) << 2; /* of the last bit */
    const unsigned shift = 1077 - (unsigned)(bits >> 52);
    const uint64_t margin = bits % hidden_bit ? 2 : 1; /* doubles are denser below a power of two */
    out = tt_put_uint(out, (uint64_t)(int64_t)number);
    *out++ = '.';
    if (shift > 64)
        return put_decimals(out, (fraction_left){quarters, margin, shift}, shift);
    /* From a millisecond up, the fraction fits one word, which needs no shifting. */
    return put_decimals(out, (fraction_left){quarters << (64 - shift), margin << (64 - shift), 64},
                        shift);
}

static char *put_scientific(char *out, double number)
{
    char *end = out;
    for (int precision = 0; precision <= 16; precision++) {
        char text[TT_NUMBER_ROOM];
        (void)snprintf(text, sizeof text, "%.*e", precision, number);
        const char *rest = text + 1 + strcspn(text + 1, "0123456789e"); /* the locale's point */
        end =
            out + snprintf(out, TT_NUMBER_ROOM - 1, "%c%s%s", text[0], precision ? "." : "", rest);
        double back = 0;
        if (tt_parse_real(tt_str_span(out, end), &back) && back == number)
            break;
    }
    return end;
}

char *tt_put_real(char *out, double number)
{
    if (isnan(number))
        return mempcpy(out, "NaN", 3);
    *out = '-';
    out += number < 0;
    number = fabs(number);
    if (isinf(number))
        return mempcpy(out, "INF", 3);
    if (number < 0x1p63 && number == (double)(int64_t)number)
        return tt_put_uint(out, (uint64_t)number);
    if (number >= 0x1p-60 && number < 0x1p52)
        return put_plain_real(out, number);
    return put_scientific(out, number);
}
