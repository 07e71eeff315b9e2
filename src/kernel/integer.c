#include "kernel/integer.h"

enum {
    LONG = UINT8_MAX, /* as a size */
};

static const struct {
    const char *name;
    uint8_t size;
    bool is_signed;
} named_types[] = {
    {"char", 1, true},      {"short", 2, true},      {"long", LONG, true},
    {"bool", 1, false},     {"u8", 1, false},        {"u16", 2, false},
    {"u32", 4, false},      {"u64", 8, false},       {"s8", 1, true},
    {"s16", 2, true},       {"s32", 4, true},        {"s64", 8, true},
    {"uint8_t", 1, false},  {"uint16_t", 2, false},  {"uint32_t", 4, false},
    {"uint64_t", 8, false}, {"int8_t", 1, true},     {"int16_t", 2, true},
    {"int32_t", 4, true},   {"int64_t", 8, true},    {"size_t", LONG, false},
    {"loff_t", 8, true},    {"ssize_t", LONG, true}, {"pid_t", 4, true},
    {"gfp_t", 4, false},    {"dev_t", 4, false},     {"uint", 4, false},
};

static bool is_not_name_char(char c)
{
    return !tt_is_name_char(c);
}

static void apply_type_word(tt_integer *type, tt_str word)
{
    if (tt_str_is(word, "long") && type->size == LONG) {
        type->size = 8;
        return;
    }
    if (tt_str_is(word, "int") || tt_str_ends(word, "signed") || tt_str_is(word, "enum")) {
        *type = type->size ? *type : (tt_integer){0, 4, true};
        return;
    }
    tt_str_take(&word, "__");
    for (size_t i = 0; i < sizeof named_types / sizeof *named_types; i++)
        if (tt_str_is(word, named_types[i].name))
            *type = (tt_integer){0, named_types[i].size, named_types[i].is_signed};
}

tt_integer tt_integer_type(tt_str name, uint8_t long_size)
{
    if (tt_str_find(name, "*"))
        return (tt_integer){0, long_size, false};
    tt_integer type = {0};
    for (tt_str words = name; words.len; tt_str_take_while(&words, is_not_name_char))
        apply_type_word(&type, tt_str_take_while(&words, tt_is_name_char));
    type.size = type.size == LONG ? long_size : type.size;
    type.is_signed &= !tt_str_find(name, "unsigned");
    return type;
}

static tt_integer truth(bool holds)
{
    return (tt_integer){holds, 4, true};
}

static tt_integer promoted(tt_integer number)
{
    return number.size < 4 ? (tt_integer){number.bits, 4, true} : number;
}

static tt_integer shift(tt_operator operation, tt_integer number, uint64_t count)
{
    if (count >= 8 * (uint64_t)number.size)
        return (tt_integer){0};
    uint64_t bits = number.bits >> count;
    if (operation == TT_OP_LEFT)
        bits = number.bits << count;
    else if (number.is_signed)
        bits = (uint64_t)((int64_t)number.bits >> count);
    return tt_integer_of(bits, number.size, number.is_signed);
}

static uint64_t quotient(uint64_t a, uint64_t b, bool is_signed)
{
    if (!is_signed)
        return a / b;
    /* Dividing the smallest number by -1 would trap. */
    return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
}

/* Both are already of the result's type. */
static tt_integer combine(tt_operator operation, uint64_t a, uint64_t b, tt_integer type)
{
    const bool less = type.is_signed ? (int64_t)a < (int64_t)b : a < b;
    uint64_t bits = 0;
    switch (operation) {
    case TT_OP_EQUAL:
        return truth(a == b);
    case TT_OP_UNEQUAL:
        return truth(a != b);
    case TT_OP_LESS:
        return truth(less);
    case TT_OP_AT_MOST:
        return truth(less || a == b);
    case TT_OP_MORE:
        return truth(!less && a != b);
    case TT_OP_AT_LEAST:
        return truth(!less);
    case TT_OP_OR:
        bits = a | b;
        break;
    case TT_OP_XOR:
        bits = a ^ b;
        break;
    case TT_OP_AND:
        bits = a & b;
        break;
    case TT_OP_ADD:
        bits = a + b;
        break;
    case TT_OP_SUBTRACT:
        bits = a - b;
        break;
    case TT_OP_MULTIPLY:
        bits = a * b;
        break;
    default:
        if (b == 0)
            return (tt_integer){0};
        bits = quotient(a, b, type.is_signed);
        bits = operation == TT_OP_DIVIDE ? bits : a - bits * b;
    }
    return tt_integer_of(bits, type.size, type.is_signed);
}

tt_integer tt_integer_apply(tt_operator operation, tt_integer left, tt_integer right)
{
    if (!left.size || !right.size)
        return (tt_integer){0};
    if (operation == TT_OP_OR_ELSE)
        return truth(left.bits || right.bits);
    if (operation == TT_OP_AND_ALSO)
        return truth(left.bits && right.bits);
    left = promoted(left);
    right = promoted(right);
    if (operation == TT_OP_LEFT || operation == TT_OP_RIGHT)
        return shift(operation, left, right.bits);

    tt_integer type = left.size > right.size ? left : right;
    if (left.size == right.size)
        type.is_signed = left.is_signed && right.is_signed;
    return combine(operation, tt_integer_of(left.bits, type.size, type.is_signed).bits,
                   tt_integer_of(right.bits, type.size, type.is_signed).bits, type);
}
