#include "import/dat/cells.h"

#include "base/error.h"
#include "fields/field_types.h"
#include "import/dat/pointers.h"
#include "import/dat/print.h"
#include "import/dat/tracers.h"
#include "import/record.h"
#include "kernel/facts.h"

#include <inttypes.h>

enum {
    MAX_ROW_TEXT = 1 << 20 /* a format could print one long field a thousand times */
};

/* A row while its cells are added. */
typedef struct {
    const tt_dat_record *record;
    tt_fields *fields;
    tt_buffer *text; /* scratch for one cell */
    size_t text_kept;
} row;

static tt_value value_of(tt_integer number)
{
    if (!number.size)
        return tt_null();
    return number.is_signed ? tt_int((int64_t)number.bits) : tt_uint(number.bits);
}

/* The number as a conversion of this size and type, such as 'x', would take it. */
static tt_value number_as(tt_integer number, uint8_t size, char type)
{
    if (!number.size)
        return tt_null();
    number = tt_integer_of(number.bits, size, type == 'd');
    return type == 'd' || type == 'u' ? value_of(number) : tt_hex(number.bits);
}

/* A copy that lasts as long as the record. Its ptr is NULL if there is no room. */
static tt_str keep(row *r, tt_str text)
{
    r->text_kept += text.len;
    char *copy = tt_fields_room(r->fields, text.len);
    return copy ? (tt_str){memcpy(copy, text.ptr, text.len), text.len} : (tt_str){NULL, 0};
}

static void add_value(row *r, const tt_cell *cell, tt_value value)
{
    if (tt_value_has_text(value)) {
        value.text = keep(r, tt_value_str(value)).ptr;
        value = value.text ? value : tt_null();
    }
    tt_fields_add(r->fields, cell->name, value, TT_SCALAR);
}

/* False if they are too many for a column each. */
static bool add_elements(row *r, const tt_cell *cell)
{
    const tt_str bytes = tt_dat_field_bytes(r->record, cell->field);
    const size_t count = bytes.len / cell->field->element_size;
    if (count > TT_MAX_ARRAY || r->fields->count + count > TT_MAX_FIELDS / 2)
        return false;
    for (size_t i = 0; i < count; i++)
        tt_fields_add(r->fields, cell->name,
                      value_of(tt_dat_element(r->record, cell->field, bytes, i)), (int)i);
    return true;
}

/* For the kinds of cell that are text made from one field. */
static tt_value print_field(row *r, tt_cell_kind kind, const tt_format_field *field)
{
    const tt_dat_kernel *kernel = r->record->kernel;
    const uint64_t number = tt_dat_field_number(r->record, field).bits;
    char device[TT_DEVICE_ROOM];
    r->text->len = 0;
    if (kind == TT_CELL_DEVICE)
        tt_buffer_add(r->text, tt_format_device(number, device));
    else if (kind == TT_CELL_SYMBOL)
        tt_dat_print_symbol(r->text, kernel, number, TT_SYMBOL_NAME);
    else if (kind == TT_CELL_SYMBOL_MODULE)
        tt_dat_print_symbol(r->text, kernel, number, TT_SYMBOL_WITH_MODULE);
    else if (kind == TT_CELL_SYMBOL_OFFSET)
        tt_dat_print_symbol(r->text, kernel, number, TT_SYMBOL_WITH_OFFSET);
    else
        tt_dat_print_bytes(r->text, tt_dat_field_bytes(r->record, field),
                           kind == TT_CELL_BUFFER ? ':' : ' ');
    return tt_text(tt_buffer_str(r->text));
}

static tt_value string_of(const row *r, const tt_format_field *field)
{
    return tt_text(tt_str_before_nul(tt_dat_field_bytes(r->record, field)));
}

/* What stands for pieces that only the kernel could print. */
static tt_value unprinted_value(row *r, const tt_format_field *field)
{
    if (!field)
        return tt_null();
    if (!field->is_array)
        return value_of(tt_dat_field_number(r->record, field));
    return field->is_text ? string_of(r, field) : print_field(r, TT_CELL_BYTES, field);
}

static bool print_pieces(row *r, const tt_cell *cell)
{
    tt_buffer *out = r->text;
    tt_buffer_add(out, cell->prefix);
    for (const tt_piece *piece = cell->first; piece && piece <= cell->last; piece++) {
        if (piece != cell->first)
            tt_buffer_add(out, piece->literal);
        if (out->len >= MAX_ROW_TEXT || !tt_dat_print_piece(out, r->record, piece))
            return false;
    }
    tt_buffer_add(out, cell->suffix);
    return true;
}

/* Reads the cell with the very code that reads it from a line of text. */
static void add_as_column(row *r, const tt_cell *cell, tt_str text)
{
    if (cell->starts_payload)
        text = tt_str_trim_start(text);
    while (cell->ends_payload && tt_str_ends(text, "\n"))
        text.len--;
    text = keep(r, text);
    if (!text.ptr)
        return;
    tt_layout_field column = *cell->column;
    column.name = cell->name;
    const size_t count = r->fields->count;
    tt_str rest = text;
    if (tt_take_field(&column, &rest, r->fields) && !tt_str_trim(rest).len)
        return;
    r->fields->count = count;
    tt_fields_add(r->fields, cell->name, tt_value_by_look(text), TT_SCALAR);
}

static void add_printed(row *r, const tt_cell *cell)
{
    if (!print_pieces(r, cell))
        add_value(r, cell, unprinted_value(r, cell->field));
    else if (cell->column)
        add_as_column(r, cell, tt_buffer_str(r->text));
    else
        add_value(r, cell, tt_text(tt_buffer_str(r->text)));
}

static tt_value argument_value(const row *r, const tt_cell *cell)
{
    const tt_piece *piece = cell->first;
    const tt_value value = number_as(tt_dat_evaluate(r->record, piece->value).number,
                                     piece->conversion.size, piece->conversion.type);
    return cell->column->type == TT_FIELD_INT32 && value.u == UINT32_MAX ? tt_int(-1) : value;
}

static tt_value field_number(const row *r, const tt_format_field *field, char type)
{
    return number_as(tt_dat_field_number(r->record, field), field->element_size, type);
}

static void add_cell(row *r, const tt_cell *cell)
{
    tt_value value;
    r->text->len = 0;
    switch (cell->kind) {
    case TT_CELL_SIGNED:
        value = field_number(r, cell->field, 'd');
        break;
    case TT_CELL_UNSIGNED:
        value = field_number(r, cell->field, 'u');
        break;
    case TT_CELL_HEX:
        value = field_number(r, cell->field, 'x');
        break;
    case TT_CELL_ARGUMENT:
        value = argument_value(r, cell);
        break;
    case TT_CELL_STRING:
        value = string_of(r, cell->field);
        break;
    case TT_CELL_PRINTED:
        add_printed(r, cell);
        return;
    case TT_CELL_ELEMENTS:
        if (add_elements(r, cell))
            return;
        value = print_field(r, TT_CELL_BYTES, cell->field);
        break;
    case TT_CELL_BYTES:
    case TT_CELL_BUFFER:
    case TT_CELL_DEVICE:
    case TT_CELL_SYMBOL:
    case TT_CELL_SYMBOL_MODULE:
    case TT_CELL_SYMBOL_OFFSET:
        value = print_field(r, cell->kind, cell->field);
        break;
    default:
        value = tt_dat_tracer_value(r->record, cell, r->text);
        /* The format has room for arguments even when they are not traced. */
        if (cell->kind == TT_CELL_REGISTERS && value.kind == TT_NULL)
            return;
    }
    add_value(r, cell, value);
}

static tt_status decode_cells(tt_decoder *decoder, tt_dat_type *type, const tt_dat_record *record,
                              tt_buffer *text, const tt_record **decoded, tt_error *err)
{
    const tt_dat_plan *plan = type->plan;
    row r = {record, &decoder->fields, text};
    r.fields->count = 0;
    r.fields->overflowed = false;
    for (const tt_cell *cell = plan->cells; cell < plan->cells + plan->cell_count; cell++) {
        if (r.text_kept < MAX_ROW_TEXT)
            add_cell(&r, cell);
        else
            add_value(&r, cell, tt_null());
    }
    if (text->failed)
        return tt_fail_memory(err);
    if (plan->needs_conforming)
        tt_conform_fields(type->kind->event_class, r.fields, 0, true);

    if (plan->has_arrays || type->shape_cells != r.fields->count)
        type->shape = NULL;
    type->shape_cells = r.fields->count;
    const tt_shape_hint hint = {.origin = TT_ORIGIN_DECLARED, .known = &type->shape};
    return tt_make_record(decoder, type->kind, hint, tt_str_of(""), decoded, err);
}

static void print_payload(tt_buffer *out, const tt_format *format, const tt_dat_record *record)
{
    for (size_t i = 0; i < format->piece_count && out->len < MAX_ROW_TEXT; i++) {
        tt_buffer_add(out, format->pieces[i].literal);
        tt_dat_print_piece(out, record, &format->pieces[i]);
    }
    tt_buffer_add(out, format->tail);
}

static void print_message(tt_dat_scratch *scratch, const tt_dat_plan *plan,
                          const tt_dat_record *record)
{
    tt_buffer *out = &scratch->text;
    tt_dat_print_symbol(out, record->kernel, tt_dat_field_number(record, plan->caller).bits,
                        TT_SYMBOL_NAME);
    tt_buffer_add_text(out, ": ");
    if (plan->message->is_array) {
        tt_buffer_add(out, tt_str_before_nul(tt_dat_field_bytes(record, plan->message)));
        return;
    }
    const uint64_t address = tt_dat_field_number(record, plan->message).bits;
    const tt_str listed = tt_dat_find_string(record->kernel, address);
    if (!listed.ptr) {
        tt_buffer_printf(out, "(no string is listed at 0x%" PRIx64 ")", address);
    } else if (!plan->arguments) {
        tt_buffer_add_unescaped(out, listed);
    } else {
        scratch->format.len = 0;
        tt_buffer_add_unescaped(&scratch->format, listed);
        const tt_str after = tt_dat_field_bytes(record, plan->arguments);
        tt_dat_print_packed(out, record->kernel, tt_buffer_str(&scratch->format), after);
    }
}

static tt_status decode_as_text(tt_decoder *decoder, const tt_dat_plan *plan,
                                const tt_dat_record *record, tt_dat_scratch *scratch,
                                const tt_record **decoded, tt_error *err)
{
    tt_buffer *text = &scratch->text;
    text->len = 0;
    tt_buffer_add(text, plan->format.name);
    tt_buffer_add_text(text, ": ");
    if (plan->kind == TT_PLAN_MESSAGE)
        print_message(scratch, plan, record);
    else
        print_payload(text, &plan->format, record);
    if (text->failed || scratch->format.failed)
        return tt_fail_memory(err);
    while (tt_str_ends(tt_buffer_str(text), "\n"))
        text->len--;
    return tt_decode_text(decoder, tt_buffer_str(text), decoded, err);
}

tt_status tt_dat_decode(tt_decoder *decoder, tt_dat_type *type, const tt_dat_record *record,
                        tt_dat_scratch *scratch, const tt_record **decoded, tt_error *err)
{
    if (!type->kind->needed && !type->plan->may_change_table)
        return tt_decode_fields(decoder, type->kind, NULL, 0, decoded, err);
    if (type->plan->kind == TT_PLAN_CELLS)
        return decode_cells(decoder, type, record, &scratch->text, decoded, err);
    return decode_as_text(decoder, type->plan, record, scratch, decoded, err);
}
