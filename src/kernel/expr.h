/*
 * The arguments of a print format, as trees. libtraceevent's own trees would not do: its parser
 * ignores some parentheses, so that a * (a + 1) is wrong, and crashes on damaged text.
 */
#ifndef TT_KERNEL_EXPR_H
#define TT_KERNEL_EXPR_H

#include "kernel/format.h"
#include "kernel/integer.h"

typedef enum {
    TT_EXPR_UNKNOWN, /* it takes the kernel's own code or data to work out */
    TT_EXPR_NUMBER,
    TT_EXPR_STRING,
    TT_EXPR_FIELD,
    TT_EXPR_LENGTH, /* of a field, in bytes */
    TT_EXPR_CAST,   /* to the type of number */
    TT_EXPR_BINARY,
    TT_EXPR_CHOICE,
    TT_EXPR_INDEX,
    /* The helpers that give text. Their operands are their arguments. */
    TT_EXPR_BITMASK,
    TT_EXPR_FLAGS,
    TT_EXPR_SYMBOLIC,
    TT_EXPR_HEX,
    TT_EXPR_HEX_STRING,
    TT_EXPR_ARRAY,
} tt_expr_kind;

typedef struct tt_named_value {
    const struct tt_named_value *next;
    uint64_t bits;
    tt_str name;
} tt_named_value;

enum {
    TT_MAX_OPERANDS = 3
};

struct tt_expr {
    tt_expr_kind kind;
    tt_operator operation;
    unsigned height;  /* bounded, so a walk may recurse */
    bool has_unknown; /* it or a part of it is TT_EXPR_UNKNOWN */
    tt_integer number;
    tt_str text;
    const tt_format_field *field;
    const tt_named_value *names;
    const tt_expr *operands[TT_MAX_OPERANDS];
};

/* Source that makes no sense is TT_EXPR_UNKNOWN. After NULL, return tt_fail_memory(). */
const tt_expr *tt_expr_parse(tt_arena *arena, const tt_format *format, tt_str source);

/* Takes source up to its next REC->x or __get_str(x), and gives that field. NULL at the end. */
const tt_format_field *tt_take_mentioned_field(tt_str *source, const tt_format *format);

static inline const tt_expr *tt_expr_uncast(const tt_expr *expr)
{
    while (expr->kind == TT_EXPR_CAST)
        expr = expr->operands[0];
    return expr;
}

static inline bool tt_expr_is_helper(const tt_expr *expr)
{
    return expr->kind >= TT_EXPR_BITMASK;
}

/* Whether the piece prints one field as it is. */
static inline bool tt_piece_is_plain(const tt_piece *piece)
{
    return tt_expr_uncast(piece->value)->kind == TT_EXPR_FIELD;
}

#endif
