/* Making cells, and typing text by its look. */
#ifndef TT_TABLE_VALUE_H
#define TT_TABLE_VALUE_H

#include "base/str.h"

#include <tracetab/table.h>

/* An integer that is not known, such as a null pid. */
#define TT_UNKNOWN INT64_MIN

static inline tt_value tt_null(void)
{
    return (tt_value){.kind = TT_NULL};
}

static inline tt_value tt_int(int64_t number)
{
    return (tt_value){.i = number, .kind = TT_INT};
}

static inline tt_value tt_uint(uint64_t number)
{
    return (tt_value){.u = number, .kind = number > INT64_MAX ? TT_UINT : TT_INT};
}

static inline tt_value tt_hex(uint64_t number)
{
    return (tt_value){.u = number, .kind = TT_HEX};
}

static inline tt_value tt_real(double number)
{
    return (tt_value){.real = number, .kind = TT_REAL};
}

static inline tt_value tt_text(tt_str text)
{
    return (tt_value){.text = text.ptr, .len = (uint32_t)text.len, .kind = TT_TEXT};
}

static inline tt_value tt_int_if_known(int64_t number)
{
    return number == TT_UNKNOWN ? tt_null() : tt_int(number);
}

static inline int64_t tt_int_or_unknown(tt_value value)
{
    return value.kind == TT_INT || (value.kind == TT_HEX && value.i >= 0) ? value.i : TT_UNKNOWN;
}

static inline bool tt_value_has_text(tt_value value)
{
    return value.kind >= TT_DECIMAL;
}

/* The text of a value that has any, else empty. */
static inline tt_str tt_value_str(tt_value value)
{
    return tt_value_has_text(value) ? (tt_str){value.text, value.len} : (tt_str){"", 0};
}

/* A number if that prints back as the same text, else the text. */
tt_value tt_value_by_look(tt_str text);

/* Writes an integer or a double into TT_NUMBER_ROOM bytes, and returns the end. */
char *tt_put_number(char *out, tt_value value);

/* What a column's type depends on. A column's traits are those of all its cells together. */
typedef enum {
    TT_TRAIT_INTEGER = 1,
    TT_TRAIT_NEGATIVE = 2,
    TT_TRAIT_HUGE = 4,
    TT_TRAIT_HEX = 8,
    TT_TRAIT_FRACTION = 16,
    TT_TRAIT_TEXT = 32,
} tt_trait;

static inline uint8_t tt_value_traits(tt_value value)
{
    static const uint8_t by_kind_and_top_bit[][2] = {
        [TT_NULL] = {0, 0},
        [TT_INT] = {TT_TRAIT_INTEGER, TT_TRAIT_NEGATIVE},
        [TT_UINT] = {TT_TRAIT_INTEGER, TT_TRAIT_HUGE},
        [TT_HEX] = {TT_TRAIT_HEX, TT_TRAIT_HEX | TT_TRAIT_HUGE},
        [TT_REAL] = {TT_TRAIT_FRACTION, TT_TRAIT_FRACTION},
        [TT_DECIMAL] = {TT_TRAIT_FRACTION, TT_TRAIT_FRACTION},
        [TT_TEXT] = {TT_TRAIT_TEXT, TT_TRAIT_TEXT},
    };
    return by_kind_and_top_bit[value.kind][value.u >> 63];
}

tt_type tt_type_of_traits(unsigned traits);

#endif
