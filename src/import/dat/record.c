#include "import/dat/record.h"

static tt_str clipped(tt_str bytes, uint64_t offset, uint64_t size)
{
    const tt_str rest = tt_str_from(bytes, offset < bytes.len ? offset : bytes.len);
    return (tt_str){rest.ptr, size < rest.len ? size : rest.len};
}

tt_str tt_dat_field_bytes(const tt_dat_record *record, const tt_format_field *field)
{
    const tt_str own = clipped(record->bytes, field->offset, field->size ? field->size : SIZE_MAX);
    if (field->storage == TT_STORED_IN_PLACE || own.len < field->size)
        return own;
    const uint64_t place = tt_load_number(own.ptr, own.len, record->kernel->big_endian);
    const uint64_t base = field->storage == TT_STORED_REL_LOC ? field->offset + field->size : 0;
    const uint64_t start = base + (place & UINT16_MAX);
    if (start < field->offset) /* the data follows the fixed fields */
        return (tt_str){own.ptr, 0};
    /* Before Linux 2.6.32 there was only an offset, to a string. */
    return clipped(record->bytes, start, own.len == 2 ? SIZE_MAX : place >> 16);
}

const tt_expr *tt_dat_choose(const tt_dat_record *record, const tt_expr *expr)
{
    while (expr->kind == TT_EXPR_CHOICE) {
        const tt_operand condition = tt_dat_evaluate(record, expr->operands[0]);
        if (!condition.number.size && !condition.bytes.ptr)
            break;
        expr = expr->operands[condition.number.size && !condition.number.bits ? 2 : 1];
    }
    return expr;
}

static tt_operand evaluate_cast(const tt_dat_record *record, const tt_expr *expr)
{
    tt_operand operand = tt_dat_evaluate(record, expr->operands[0]);
    if (operand.number.size)
        operand.number =
            tt_integer_of(operand.number.bits, expr->number.size, expr->number.is_signed);
    return operand;
}

static tt_integer evaluate_pair(const tt_dat_record *record, const tt_expr *expr)
{
    const tt_operand left = tt_dat_evaluate(record, expr->operands[0]);
    const tt_integer right = tt_dat_evaluate(record, expr->operands[1]).number;
    if (expr->kind == TT_EXPR_BINARY)
        return tt_integer_apply(expr->operation, left.number, right);
    if (!left.field || !left.field->is_array || !right.size)
        return (tt_integer){0};
    return tt_dat_element(record, left.field, left.bytes, right.bits);
}

tt_operand tt_dat_evaluate(const tt_dat_record *record, const tt_expr *expr)
{
    expr = tt_dat_choose(record, expr);
    switch (expr->kind) {
    case TT_EXPR_NUMBER:
        return (tt_operand){.number = expr->number};
    case TT_EXPR_STRING:
        return (tt_operand){.bytes = expr->text};
    case TT_EXPR_FIELD:
        return (tt_operand){expr->field->is_array ? (tt_integer){0}
                                                  : tt_dat_field_number(record, expr->field),
                            tt_dat_field_bytes(record, expr->field), expr->field};
    case TT_EXPR_LENGTH:
        return (tt_operand){.number = {tt_dat_field_bytes(record, expr->field).len, 4, false}};
    case TT_EXPR_CAST:
        return evaluate_cast(record, expr);
    case TT_EXPR_BINARY:
    case TT_EXPR_INDEX:
        return (tt_operand){.number = evaluate_pair(record, expr)};
    default:
        return (tt_operand){0};
    }
}
