#include "fields/syscall.h"

#include "fields/field_types.h"
#include "fields/plain_number.h"

static bool is_in_c_type(char c)
{
    return tt_is_name_char(c) || c == ' ' || c == '*';
}

/* Takes "fd: " or "const char * filename: ", and gives the name. Empty if neither is there. */
static tt_str take_name(tt_str *text)
{
    tt_str rest = *text;
    const tt_str declaration = tt_str_take_while(&rest, is_in_c_type);
    size_t start = declaration.len;
    while (start && tt_is_name_char(declaration.ptr[start - 1]))
        start--;
    if (!tt_str_take(&rest, ": "))
        return (tt_str){text->ptr, 0};
    *text = rest;
    return tt_str_from(declaration, start);
}

static bool ends_argument(tt_str text)
{
    return !text.len || (tt_str_take(&text, ", ") && take_name(&text).len);
}

/*
 * Takes the rest of a string whose opening quote is gone. Quotes inside it are not escaped, so it
 * ends at the first one, at least `shortest` bytes on, that the argument ends with.
 */
static bool take_string(tt_str *text, size_t shortest, tt_str *string)
{
    for (size_t len = shortest; len < text->len; len++) {
        tt_str rest = tt_str_from(*text, len);
        if (!tt_str_take(&rest, "\""))
            continue;
        tt_str_take(&rest, "...");
        if (ends_argument(rest)) {
            *string = (tt_str){text->ptr, len};
            *text = rest;
            return true;
        }
    }
    return false;
}

/* The column for what `filename` points to is filename_val, as in the kernel's record. */
static void add_user_data(tt_str argument, tt_str data, tt_fields *fields)
{
    static const char suffix[] = "_val";
    char *name = tt_fields_room(fields, argument.len + sizeof suffix);
    if (name) {
        const char *end = stpcpy(mempcpy(name, argument.ptr, argument.len), suffix);
        tt_fields_add(fields, tt_str_span(name, end), tt_text(data), TT_SCALAR);
    }
}

static bool take_user_data(tt_str argument, tt_str *text, tt_fields *fields)
{
    tt_str data;
    if (tt_str_take(text, " \"")) {
        if (!take_string(text, 0, &data))
            return false;
    } else if (tt_str_take(text, " (")) {
        data = tt_str_take_until(text, ')');
        data.len -= tt_str_ends(data, ", ...") ? strlen(", ...") : 0;
        tt_str as_text; /* the same bytes again, a character for each "68:" */
        if (tt_str_take(text, " \"") && !take_string(text, (data.len + 1) / 3, &as_text))
            return false;
    } else {
        return true;
    }
    add_user_data(argument, data, fields);
    return true;
}

static bool take_number(tt_str *text, bool is_decimal, uint64_t *number)
{
    if (is_decimal && tt_str_starts(*text, "0") && !tt_str_starts(*text, "0x")) { /* mode: 0644 */
        *number = 0;
        for (; text->len && *text->ptr >= '0' && *text->ptr <= '7'; *text = tt_str_from(*text, 1))
            *number = *number << 3 | (unsigned)(*text->ptr - '0');
        return true;
    }
    int64_t negative = 0;
    if (tt_str_starts(*text, "-")) {
        const bool taken = tt_take_int(text, &negative);
        *number = (uint64_t)negative;
        return taken;
    }
    return tt_str_take(text, "0x") || !is_decimal ? tt_take_plain_hex(text, number)
                                                  : tt_take_uint(text, number);
}

static bool is_not_comma(char c)
{
    return c != ',';
}

static bool take_argument(tt_str *text, bool is_decimal, tt_fields *fields)
{
    const tt_str name = take_name(text);
    uint64_t number = 0;
    if (name.len && tt_str_starts(*text, "O_")) {
        tt_fields_add(fields, name, tt_text(tt_str_take_while(text, is_not_comma)), TT_SCALAR);
    } else if (name.len && take_number(text, is_decimal, &number)) {
        tt_fields_add(fields, name, tt_hex(number), TT_SCALAR);
        if (!take_user_data(name, text, fields))
            return false;
    } else {
        return false;
    }
    return !text->len || tt_str_take(text, ", ") || tt_str_take(text, " ");
}

/* "fd=11", or "__filename_val=/etc", of which up to three come last. */
static bool take_raw_argument(tt_str *text, tt_fields *fields)
{
    tt_layout_field argument = {tt_str_take_while(text, tt_is_name_char), TT_FIELD_INT};
    if (!argument.name.len || !tt_str_take(text, "="))
        return false;
    if (tt_str_ends(argument.name, "_val") && tt_str_take(&argument.name, "__")) {
        const char *next = tt_str_find(*text, " __");
        const tt_str data = next ? tt_str_span(text->ptr, next) : *text;
        tt_fields_add(fields, argument.name, tt_text(data), TT_SCALAR);
        *text = tt_str_from(*text, data.len);
    } else if (tt_take_field(&argument, text, fields) && !fields->overflowed) {
        tt_value *value = &fields->items[fields->count - 1].value;
        *value = tt_hex(value->u);
        fields->count -= tt_str_is(argument.name, "__syscall_nr");
    } else {
        return false;
    }
    return !text->len || tt_str_take(text, ", ") || tt_str_take(text, " ");
}

bool tt_split_syscall(tt_str payload, tt_fields *fields)
{
    const size_t count = fields->count;
    const tt_layout_field result = {.name = tt_str_of("ret"), .type = TT_FIELD_HEX};
    payload = tt_str_trim_end(payload);
    tt_str after_name = payload;
    tt_str_take_while(&after_name, tt_is_name_char);
    const bool is_raw = tt_str_starts(after_name, "=");
    const bool is_decimal = tt_str_starts(payload, "dfd: ") && tt_str_find(payload, ", flags: O_");

    bool matched = true;
    if (tt_str_starts(payload, "0x"))
        matched = tt_take_field(&result, &payload, fields) && !payload.len;
    while (matched && payload.len)
        matched = is_raw ? take_raw_argument(&payload, fields)
                         : take_argument(&payload, is_decimal, fields);
    if (!matched)
        fields->count = count;
    return matched;
}
