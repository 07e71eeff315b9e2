/* C's integer types and arithmetic, as the traced kernel has them. */
#ifndef TT_KERNEL_INTEGER_H
#define TT_KERNEL_INTEGER_H

#include "base/str.h"

#include <stdint.h>

typedef struct {
    uint64_t bits; /* extended to 64, with the sign if there is one */
    uint8_t size;  /* 0 if the value is unknown */
    bool is_signed;
} tt_integer;

typedef enum {
    TT_OP_OR_ELSE,
    TT_OP_AND_ALSO,
    TT_OP_OR,
    TT_OP_XOR,
    TT_OP_AND,
    TT_OP_EQUAL,
    TT_OP_UNEQUAL,
    TT_OP_LESS,
    TT_OP_AT_MOST,
    TT_OP_MORE,
    TT_OP_AT_LEAST,
    TT_OP_LEFT,
    TT_OP_RIGHT,
    TT_OP_ADD,
    TT_OP_SUBTRACT,
    TT_OP_MULTIPLY,
    TT_OP_DIVIDE,
    TT_OP_REMAINDER,
} tt_operator;

/* bits as a type of this size and sign would hold them. */
static inline tt_integer tt_integer_of(uint64_t bits, uint8_t size, bool is_signed)
{
    if (size && size < 8) {
        const uint64_t sign = (uint64_t)1 << (8 * size - 1);
        bits &= 2 * sign - 1;
        bits = is_signed ? (bits ^ sign) - sign : bits;
    }
    return (tt_integer){bits, size, is_signed};
}

/* Unknown if an operand is, or if C leaves the result undefined. */
tt_integer tt_integer_apply(tt_operator operation, tt_integer left, tt_integer right);

/* A zero of a type such as "const unsigned long" or "void *"; unknown for most typedefs. */
tt_integer tt_integer_type(tt_str name, uint8_t long_size);

#endif
