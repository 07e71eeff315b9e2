/*
 * A class has one schema, so inferred and binary fields get its names and types: for cpu_frequency,
 * state="0x10" becomes frequency=16.
 */
#include "fields/field_types.h"
#include "import/record.h"

static bool is_text_type(tt_field_type type)
{
    return type == TT_FIELD_TEXT || type == TT_FIELD_TASK || type == TT_FIELD_CPUMASK ||
           type == TT_FIELD_DEV || type == TT_FIELD_SYMBOL || type == TT_FIELD_OPTIONAL;
}

static bool is_number_type(tt_field_type type)
{
    return type >= TT_FIELD_INT && type <= TT_FIELD_ARGS;
}

static tt_value conform_integer(tt_field_type type, uint64_t number)
{
    if (type == TT_FIELD_HEX || type == TT_FIELD_BITS || type == TT_FIELD_ARGS)
        return tt_hex(number);
    return type == TT_FIELD_INT32 && number == UINT32_MAX ? tt_int(-1) : tt_uint(number);
}

/* Appends the value, read again as its declared type. An inferred value prints back as it was. */
static bool reread(const tt_layout_field *declared, tt_value value, tt_fields *fields)
{
    tt_number_text scratch;
    tt_str text;
    text.ptr = tt_value_text(value, &scratch, &text.len);
    if (!tt_value_has_text(value)) {
        char *kept = tt_fields_room(fields, text.len);
        if (!kept)
            return false;
        text.ptr = memcpy(kept, text.ptr, text.len);
    }
    const size_t count = fields->count;
    if (tt_take_field(declared, &text, fields) && !text.len)
        return true;
    fields->count = count;
    return false;
}

static void append_conformed(const tt_class_key *key, tt_field field, bool numbers_are_exact,
                             tt_fields *fields)
{
    const tt_layout_field declared = {.name = key->column, .type = key->type};
    const bool may_be_bare_hex = key->type == TT_FIELD_HEX && !numbers_are_exact;
    uint64_t number = 0;
    if (is_number_type(key->type) && !may_be_bare_hex && tt_value_uint(field.value, &number)) {
        field.value = conform_integer(key->type, number);
    } else if (field.element == TT_SCALAR && field.value.kind != TT_NULL &&
               (is_text_type(key->type) || is_number_type(key->type)) &&
               reread(&declared, field.value, fields)) {
        return;
    }
    tt_fields_add(fields, key->column, field.value, field.element);
}

/* Moves the fields from `end` on into the place of field `at`, and returns the place after them. */
static size_t replace_field(tt_fields *fields, size_t at, size_t end)
{
    tt_field *items = fields->items;
    const size_t added = fields->count - end;
    if (added == 0) {
        memmove(&items[at], &items[at + 1], (--fields->count - at) * sizeof *items);
        return at;
    }
    items[at] = items[end];
    for (size_t i = 1; i < added; i++) { /* an array's further elements */
        const tt_field element = items[end + i];
        memmove(&items[at + i + 1], &items[at + i], (end - at - 1) * sizeof *items);
        items[at + i] = element;
    }
    fields->count--;
    return at + added;
}

bool tt_conform_fields(const tt_class *event_class, tt_fields *fields, size_t first,
                       bool numbers_are_exact)
{
    bool knew_any = false;
    for (size_t i = first; event_class && i < fields->count;) {
        const tt_class_key *key = tt_class_find_key(event_class, fields->items[i].name);
        const size_t end = fields->count;
        if (!key || end == TT_MAX_FIELDS) {
            i++;
            continue;
        }
        if (key->column.len)
            append_conformed(key, fields->items[i], numbers_are_exact, fields);
        i = replace_field(fields, i, end);
        knew_any = true;
    }
    return knew_any;
}

void tt_conform_stock_fields(const tt_stock_event *stock, tt_fields *fields)
{
    for (size_t i = 0; i < fields->count && fields->count < TT_MAX_FIELDS; i++) {
        const tt_field field = fields->items[i];
        const tt_layout_field hex = {.name = field.name, .type = TT_FIELD_HEX};
        if (field.value.kind != TT_HEX && tt_stock_column_is_hex(stock, field.name) &&
            reread(&hex, field.value, fields))
            fields->items[i].value = fields->items[--fields->count].value;
    }
}
