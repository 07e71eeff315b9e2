#include "import/dat/cells.h"

#include "base/error.h"
#include "import/dat/pointers.h"
#include "import/dat/print.h"

#include <inttypes.h>

enum {
    MINOR_BITS = 20, /* of the kernel's own dev_t */
    MAX_ROW_TEXT = 1 << 20,
};

static tt_value value_of(tt_integer number)
{
    if (!number.size)
        return tt_null();
    return number.is_signed ? tt_int((int64_t)number.bits) : tt_uint(number.bits);
}

static tt_value number_as(tt_integer number, uint8_t size, char conversion_type)
{
    if (!number.size)
        return tt_null();
    number = tt_integer_of(number.bits, size, conversion_type == 'd');
    return conversion_type == 'd' || conversion_type == 'u' ? value_of(number)
                                                            : tt_hex(number.bits);
}

/* Text that is only measured for now, as the buffer may yet move. It may prove a number. */
static tt_value printed_since(const tt_buffer *text, size_t start, bool typed_by_look)
{
    return (tt_value){.len = (uint32_t)(text->len - start),
                      .kind = typed_by_look ? TT_DECIMAL : TT_TEXT};
}

static void place_printed_text(tt_dat_scratch *scratch)
{
    const char *next = tt_buffer_str(&scratch->text).ptr;
    for (size_t i = 0; i < scratch->fields.count; i++) {
        tt_value *value = &scratch->fields.items[i].value;
        if (!tt_value_has_text(*value) || value->text)
            continue;
        const tt_str text = {next, value->len};
        *value = value->kind == TT_DECIMAL ? tt_value_by_look(text) : tt_text(text);
        next += text.len;
    }
}

static bool print_pieces(tt_buffer *out, const tt_dat_record *record, const tt_cell *cell)
{
    bool known = true;
    tt_buffer_add(out, cell->prefix);
    for (const tt_piece *piece = cell->first; piece <= cell->last && known; piece++) {
        if (piece != cell->first)
            tt_buffer_add(out, piece->literal);
        known = out->len < MAX_ROW_TEXT && tt_dat_print_piece(out, record, piece);
    }
    tt_buffer_add(out, cell->suffix);
    return known;
}

static void print_stack(tt_buffer *out, const tt_dat_record *record, const tt_cell *cell)
{
    /* A format declares eight frames, however many there are. */
    tt_format_field callers = *cell->field;
    callers.size = 0;
    callers.storage = TT_STORED_IN_PLACE;
    callers.element_size = record->kernel->long_size;
    callers.is_signed = false;
    const tt_str bytes = tt_dat_field_bytes(record, &callers);
    const uint64_t count = cell->other ? tt_dat_field_number(record, cell->other).bits : 0;
    const uint64_t end_mark = tt_integer_of(UINT64_MAX, callers.element_size, false).bits;
    for (uint64_t i = 0; i < count || !count; i++) {
        const uint64_t address = tt_dat_element(record, &callers, bytes, i).bits;
        if (!address || address == end_mark)
            break;
        tt_buffer_add_text(out, i ? "\n" : "");
        if (cell->kind == TT_CELL_USER_STACK)
            tt_buffer_printf(out, "<%0*" PRIx64 ">", 2 * callers.element_size, address);
        else
            tt_dat_print_symbol(out, record->kernel, address, TT_SYMBOL_NAME);
    }
}

static void print_field(tt_buffer *out, const tt_dat_record *record, const tt_cell *cell)
{
    const uint64_t number = tt_dat_field_number(record, cell->field).bits;
    switch (cell->kind) {
    case TT_CELL_DEVICE:
        tt_buffer_add_int(out, (int64_t)(number >> MINOR_BITS));
        tt_buffer_add_char(out, ',');
        tt_buffer_add_int(out, (int64_t)(number % (1 << MINOR_BITS)));
        break;
    case TT_CELL_FUNCTION:
        tt_dat_print_symbol(out, record->kernel, number, TT_SYMBOL_NAME);
        break;
    case TT_CELL_PROBE_ADDRESS:
        tt_dat_print_symbol(out, record->kernel, number,
                            tt_str_is(cell->name, "probe_func") ? TT_SYMBOL_NAME
                                                                : TT_SYMBOL_WITH_OFFSET);
        break;
    case TT_CELL_KERNEL_STACK:
    case TT_CELL_USER_STACK:
        print_stack(out, record, cell);
        break;
    default:
        tt_dat_print_bytes(out, tt_dat_field_bytes(record, cell->field), ' ');
    }
}

static void drop_leading_blanks(tt_buffer *text, size_t start)
{
    const tt_str kept = tt_str_trim_start(tt_str_from(tt_buffer_str(text), start));
    if (kept.len)
        memmove(text->data + start, kept.ptr, kept.len);
    text->len = start + kept.len;
}

static tt_value printed_value(tt_buffer *text, const tt_dat_record *record, const tt_cell *cell)
{
    const size_t start = text->len;
    if (cell->kind == TT_CELL_PRINTED && print_pieces(text, record, cell)) {
        if (cell->starts_payload)
            drop_leading_blanks(text, start);
        return printed_since(text, start, cell->typed_by_look);
    }
    text->len = start;
    if (!cell->field || start >= MAX_ROW_TEXT)
        return tt_null();
    print_field(text, record, cell);
    return printed_since(text, start, false);
}

static tt_value cell_value(tt_buffer *text, const tt_dat_record *record, const tt_cell *cell)
{
    const tt_format_field *field = cell->field;
    switch (cell->kind) {
    case TT_CELL_SIGNED:
        return number_as(tt_dat_field_number(record, field), field->element_size, 'd');
    case TT_CELL_UNSIGNED:
        return number_as(tt_dat_field_number(record, field), field->element_size, 'u');
    case TT_CELL_HEX:
        return number_as(tt_dat_field_number(record, field), field->element_size, 'x');
    case TT_CELL_STRING:
        return tt_text(tt_str_before_nul(tt_dat_field_bytes(record, field)));
    case TT_CELL_DURATION:
        if (!cell->other)
            return tt_null();
        return value_of(tt_integer_apply(TT_OP_SUBTRACT, tt_dat_field_number(record, field),
                                         tt_dat_field_number(record, cell->other)));
    case TT_CELL_ARGUMENT:
        return number_as(tt_dat_evaluate(record, cell->first->value).number,
                         cell->first->conversion.size, cell->first->conversion.type);
    default:
        return printed_value(text, record, cell);
    }
}

/* False if they are too many for a column each. */
static bool add_elements(tt_fields *fields, const tt_dat_record *record, const tt_cell *cell)
{
    const tt_str bytes = tt_dat_field_bytes(record, cell->field);
    const size_t count = bytes.len / cell->field->element_size;
    if (count > TT_MAX_ARRAY || fields->count + count > TT_MAX_FIELDS / 2)
        return false;
    for (size_t i = 0; i < count; i++)
        tt_fields_add(fields, cell->name, value_of(tt_dat_element(record, cell->field, bytes, i)),
                      (int)i);
    return true;
}

static void fill_cells(tt_dat_scratch *scratch, const tt_dat_plan *plan,
                       const tt_dat_record *record)
{
    for (const tt_cell *cell = plan->cells; cell < plan->cells + plan->cell_count; cell++)
        if (cell->kind != TT_CELL_ELEMENTS || !add_elements(&scratch->fields, record, cell))
            tt_fields_add(&scratch->fields, cell->name, cell_value(&scratch->text, record, cell),
                          cell->element);
    if (!scratch->text.failed)
        place_printed_text(scratch);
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
    tt_str listed;
    if (!tt_dat_names_find(&record->kernel->strings, address, &listed)) {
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

tt_status tt_dat_decode(tt_decoder *decoder, tt_event_kind *kind, const tt_dat_plan *plan,
                        const tt_dat_record *record, tt_dat_scratch *scratch,
                        const tt_record **decoded, tt_error *err)
{
    scratch->text.len = 0;
    scratch->fields.count = 0;
    if (plan->kind != TT_PLAN_CELLS)
        return decode_as_text(decoder, plan, record, scratch, decoded, err);
    if (kind->needed)
        fill_cells(scratch, plan, record);
    if (scratch->text.failed)
        return tt_fail_memory(err);
    return tt_decode_fields(decoder, kind, scratch->fields.items, scratch->fields.count, decoded,
                            err);
}
