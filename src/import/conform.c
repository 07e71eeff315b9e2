#include "import/conform.h"

#include "fields/field_types.h"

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

tt_value tt_conform_any_value(tt_field_type type, tt_value value, bool numbers_are_exact,
                              tt_fields *fields)
{
    const bool may_be_bare_hex = type == TT_FIELD_HEX && !numbers_are_exact;
    uint64_t number = 0;
    if (is_number_type(type) && !may_be_bare_hex && tt_value_uint(value, &number))
        return conform_integer(type, number);
    if (value.kind == TT_NULL || !(is_text_type(type) || is_number_type(type)))
        return value;

    /* An inferred value prints back as it stood in the payload, so it can be read again. */
    tt_number_text scratch;
    tt_str text;
    text.ptr = tt_value_text(value, &scratch, &text.len);
    if (!tt_value_has_text(value) && is_text_type(type)) {
        char *kept = tt_fields_room(fields, text.len);
        if (!kept)
            return value;
        text.ptr = memcpy(kept, text.ptr, text.len);
    }
    const tt_layout_field declared = {.type = type};
    tt_value typed;
    return tt_take_scalar(&declared, &text, fields, &typed) && !text.len ? typed : value;
}

/* One field may become several, as "ARRAY[01, 00, 00, 00, 02, 00, 00, 00]" does. */
static void append_conformed(const tt_class_key *key, tt_field field, bool numbers_are_exact,
                             tt_fields *fields)
{
    const tt_layout_field declared = {.name = key->column, .type = key->type};
    const bool is_array = tt_field_is_array(key->type);
    const size_t count = fields->count;
    tt_str text = tt_value_str(field.value);
    if (is_array && text.len && tt_take_field(&declared, &text, fields) && !text.len)
        return;
    fields->count = count;
    uint64_t number = 0;
    if (!is_array && field.element == TT_SCALAR)
        field.value = tt_conform_value(key->type, field.value, numbers_are_exact, fields);
    else if (is_number_type(key->type) && tt_value_uint(field.value, &number))
        field.value = conform_integer(key->type, number);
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
