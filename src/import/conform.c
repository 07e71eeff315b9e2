/* A class has one schema, so fields that no layout of its own gave are brought into line. */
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

/* Reads the value again as its declared type. Typing by look lost nothing, so this can. */
static bool reread(const tt_layout_field *declared, tt_value value, tt_fields *fields)
{
    tt_number_text scratch;
    tt_str text;
    text.ptr = tt_value_text(value, &scratch, &text.len);
    if (!tt_value_has_text(value)) {
        char *lasting = tt_fields_room(fields, text.len);
        if (!lasting)
            return false;
        text.ptr = memcpy(lasting, text.ptr, text.len);
    }
    const size_t count = fields->count;
    if (tt_take_field(declared, &text, fields) && !text.len)
        return true;
    fields->count = count;
    return false;
}

static void append_conformed(const tt_class_key *key, tt_field field, bool binary,
                             tt_fields *fields)
{
    const tt_layout_field declared = {.name = key->column, .type = key->type};
    const bool may_be_bare_hex = key->type == TT_FIELD_HEX && !binary;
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

bool tt_conform_fields(const tt_class *event_class, tt_fields *fields, size_t first, bool binary)
{
    while (event_class && first < fields->count &&
           !tt_class_find_key(event_class, fields->items[first].name))
        first++;
    if (!event_class || first == fields->count)
        return false;
    /* One field may become several, so the results go after the originals, then move down. */
    const size_t end = fields->count;
    for (size_t i = first; i < end; i++) {
        const tt_field field = fields->items[i];
        const tt_class_key *key = tt_class_find_key(event_class, field.name);
        if (!key)
            tt_fields_add(fields, field.name, field.value, field.element);
        else if (key->column.len)
            append_conformed(key, field, binary, fields);
    }
    memmove(&fields->items[first], &fields->items[end], (fields->count - end) * sizeof(tt_field));
    fields->count -= end - first;
    return true;
}
