#include "classes/infer.h"

static bool starts_with_key(tt_str text)
{
    return tt_str_take_while(&text, tt_is_name_char).len && tt_str_starts(text, "=");
}

void tt_infer(tt_str payload, tt_fields *fields)
{
    tt_str rest = tt_str_trim(payload);
    if (rest.len && !starts_with_key(rest)) {
        tt_fields_add(fields, tt_str_of("string"), tt_text(rest), TT_SCALAR);
        return;
    }
    while (rest.len) {
        const tt_str key = tt_str_take_until(&rest, '=');
        const char *const start = rest.ptr;
        do {
            tt_str_take_while(&rest, tt_is_not_blank);
            rest = tt_str_trim_start(rest);
        } while (rest.len && !starts_with_key(rest));
        const tt_str value = tt_str_trim(tt_str_span(start, rest.ptr));
        tt_fields_add(fields, key, tt_value_by_look(value), TT_SCALAR);
    }
}

tt_shape **tt_infer_cached(tt_learned **learned, tt_arena *arena, tt_str payload, tt_fields *fields)
{
    (void)learned;
    (void)arena;
    tt_infer(payload, fields);
    return NULL;
}
