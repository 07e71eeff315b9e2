/* The conversions of the kernel's printf. */
#ifndef TT_KERNEL_CONVERSION_H
#define TT_KERNEL_CONVERSION_H

#include "base/buffer.h"

enum {
    TT_NOT_GIVEN = -1,
    TT_FROM_ARGUMENT = -2,
    TT_MAX_WIDTH = 4096,
};

typedef struct {
    char type;        /* one of c d o p s u x X; %i is d */
    uint8_t size;     /* of the number that it takes */
    tt_str extension; /* the S of %pS */
    int width;
    int precision;
    bool left_aligned;
    bool zero_padded;
    bool alternate;
    char sign; /* '+', ' ' or 0 */
} tt_conversion;

/*
 * Appends the text before the next conversion to literal, and takes both off format. False at
 * the end, or at a conversion that the kernel does not know, where it stops printing too.
 */
bool tt_take_conversion(tt_str *format, uint8_t long_size, tt_buffer *literal,
                        tt_conversion *conversion);

/* Appends the inside of a C string literal with its escapes undone. */
void tt_buffer_add_unescaped(tt_buffer *buffer, tt_str text);

static inline bool tt_conversion_is_decimal(const tt_conversion *conversion)
{
    return conversion->type == 'd' || conversion->type == 'u';
}

/* A plain %p, or one of the kinds that differ only in how they hide the address. */
bool tt_conversion_is_address(const tt_conversion *conversion);
bool tt_conversion_is_hex(const tt_conversion *conversion);
bool tt_conversion_is_symbol(const tt_conversion *conversion);

#endif
