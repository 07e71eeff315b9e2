#include "fields/syscall.h"

#include "fields/field_types.h"

static bool take_argument(tt_str *text, tt_fields *fields)
{
    tt_layout_field argument = {.name = tt_str_take_while(text, tt_is_name_char)};
    const bool raw = tt_str_take(text, "=");
    if (!argument.name.len || !(raw || tt_str_take(text, ": ")))
        return false;
    argument.type = raw ? TT_FIELD_INT : TT_FIELD_HEX;
    if (!tt_take_field(&argument, text, fields) || fields->overflowed)
        return false;
    tt_value *value = &fields->items[fields->count - 1].value;
    *value = tt_hex(value->u);
    fields->count -= tt_str_is(argument.name, "__syscall_nr");
    return !text->len || tt_str_take(text, ", ") || tt_str_take(text, " ");
}

bool tt_split_syscall(tt_str payload, tt_fields *fields)
{
    const size_t count = fields->count;
    const tt_layout_field result = {.name = tt_str_of("ret"), .type = TT_FIELD_HEX};
    payload = tt_str_trim_end(payload);
    bool fits = true;
    if (tt_str_starts(payload, "0x"))
        fits = tt_take_field(&result, &payload, fields) && !payload.len;
    while (fits && payload.len)
        fits = take_argument(&payload, fields);
    if (!fits)
        fields->count = count;
    return fits;
}
