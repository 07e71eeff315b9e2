/* One binary record: the values of its fields, and of its print format's arguments. */
#ifndef TT_IMPORT_DAT_RECORD_H
#define TT_IMPORT_DAT_RECORD_H

#include "import/dat/kernel.h"
#include "kernel/expr.h"

typedef struct {
    const tt_dat_kernel *kernel;
    tt_str bytes;
    int64_t ns;
} tt_dat_record;

/*
 * An argument's value: a number, an array's bytes, or neither if it is unknown. A field that is a
 * number has both, since %pI4 and its like print the bytes.
 */
typedef struct {
    tt_integer number;
    tt_str bytes;
    const tt_format_field *field;
} tt_operand;

/* The field's bytes, or as many of them as the record has. */
tt_str tt_dat_field_bytes(const tt_dat_record *record, const tt_format_field *field);

/* One element of the field's bytes; unknown if they end before it. */
static inline tt_integer tt_dat_element(const tt_dat_record *record, const tt_format_field *field,
                                        tt_str bytes, uint64_t index)
{
    const uint8_t size = field->element_size;
    if (index >= bytes.len || (index + 1) * size > bytes.len)
        return (tt_integer){0};
    return tt_integer_of(tt_load_number(bytes.ptr + index * size, size, record->kernel->big_endian),
                         size, field->is_signed);
}

static inline tt_integer tt_dat_field_number(const tt_dat_record *record,
                                             const tt_format_field *field)
{
    if (field->offset > record->bytes.len)
        return (tt_integer){0};
    return tt_dat_element(record, field, tt_str_from(record->bytes, field->offset), 0);
}

/* The branch that the record takes through any `?:` at the top of expr. */
const tt_expr *tt_dat_choose(const tt_dat_record *record, const tt_expr *expr);

/* The helpers that give text are unknown here: see tt_dat_print_piece(). */
tt_operand tt_dat_evaluate(const tt_dat_record *record, const tt_expr *expr);

#endif
