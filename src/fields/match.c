/*
 * The matcher that runs every layout. An open field, such as a task's name, is tried at each length
 * until the rest matches. Retries are limited, so that time stays linear in the payload.
 */
#include "fields/field_types.h"
#include "fields/plain_number.h"
#include "fields/token.h"

enum {
    MAX_RETRIES = 128
};

typedef struct {
    const tt_layout_field *end;
    tt_fields *fields;
    tt_str *rest;
    unsigned retries_left;
} matcher;

static inline bool ends_are_equal(const char *a, const char *b, size_t len, size_t width)
{
    return memcmp(a, b, width) == 0 && memcmp(a + len - width, b + len - width, width) == 0;
}

/* Literals are short, so a call to memcmp() would cost more than the comparison. */
static inline bool starts_with_literal(const char *text, tt_str literal)
{
    const size_t len = literal.len;
    if (len > 16)
        return memcmp(text, literal.ptr, len) == 0;
    if (len >= 8)
        return ends_are_equal(text, literal.ptr, len, 8);
    if (len >= 4)
        return ends_are_equal(text, literal.ptr, len, 4);
    if (len >= 2)
        return ends_are_equal(text, literal.ptr, len, 2);
    return len == 0 || *text == *literal.ptr;
}

static inline bool take_literal(tt_str *text, tt_str literal)
{
    /* An editor may have trimmed the line, as when its last value is empty. */
    if (text->len < literal.len)
        literal =
            tt_str_trim_end(literal).len <= text->len ? (tt_str){literal.ptr, text->len} : literal;
    if (text->len < literal.len || !starts_with_literal(text->ptr, literal))
        return false;
    *text = tt_str_from(*text, literal.len);
    return true;
}

static bool match_end(const matcher *m, tt_str text)
{
    const tt_str rest = tt_str_trim_start(text);
    if (!m->rest)
        return rest.len == 0;
    *m->rest = rest;
    return rest.len == 0 || rest.len < text.len;
}

static inline bool add_taken(const tt_layout_field *field, tt_value value, size_t len, tt_str *text,
                             tt_fields *fields)
{
    if (field->name.len)
        tt_fields_add(fields, field->name, value, (int)field->place - 1);
    *text = tt_str_from(*text, len);
    return true;
}

static bool match_from(matcher *m, const tt_layout_field *field, tt_str text);

/* Whether the layout matches with this open field ending after len bytes. */
static bool match_open_as(matcher *m, const tt_layout_field *field, tt_str text, size_t len)
{
    tt_str after = tt_str_from(text, len);
    if (!take_literal(&after, field->literal))
        return false;
    const size_t count = m->fields->count;
    tt_str value = {text.ptr, len};
    const bool is_plain_text = field->type == TT_FIELD_TEXT ||
                               (field->type == TT_FIELD_TASK && !tt_str_starts(value, "ARRAY["));
    if (is_plain_text)
        add_taken(field, tt_text(value), len, &value, m->fields);
    else
        tt_take_field(field, &value, m->fields);
    if (match_from(m, field + 1, after))
        return true;
    m->fields->count = count;
    m->retries_left -= m->retries_left > 0;
    return false;
}

static bool match_open(matcher *m, const tt_layout_field *field, tt_str text)
{
    const bool is_word = field->type == TT_FIELD_WORD;
    tt_str beyond = text;
    const size_t longest = is_word ? tt_str_take_while(&beyond, tt_is_not_blank).len : text.len;
    const bool is_last = field + 1 == m->end && !field->literal.len;

    for (size_t len = is_last ? longest : is_word; len <= longest && m->retries_left; len++) {
        if (field->literal.len) {
            const char *next = memchr(text.ptr + len, field->literal.ptr[0], longest - len);
            len = next ? (size_t)(next - text.ptr) : longest;
        }
        if (len >= is_word && match_open_as(m, field, text, len))
            return true;
    }
    return false;
}

static inline bool take_form(const tt_layout_field *field, tt_str *text, tt_fields *fields)
{
    if (field->choices.len == 1 && *field->choices.ptr == TT_TOKEN_NUMBER) {
        tt_value value;
        const size_t len = tt_front_plain_number(*text, &value);
        if (len)
            return add_taken(field, value, len, text, fields);
    }
    const size_t len = tt_match_form(field->choices, *text);
    return len != TT_NO_MATCH &&
           add_taken(field, tt_value_by_look((tt_str){text->ptr, len}), len, text, fields);
}

/* As tt_take_field(), with the commonest cases done here. */
static inline bool take_closed(const tt_layout_field *field, tt_str *text, tt_fields *fields)
{
    if (field->type == TT_FIELD_FORM)
        return take_form(field, text, fields);
    if (field->type == TT_FIELD_INT && !tt_str_starts(*text, "0x")) {
        uint64_t number = 0;
        const size_t len = tt_front_decimal(*text, &number);
        if (len)
            return add_taken(field, tt_uint(number), len, text, fields);
    }
    tt_str rest = *text; /* a copy, so that the caller's may stay in registers */
    const bool taken = tt_take_field(field, &rest, fields);
    *text = rest;
    return taken;
}

static bool match_from(matcher *m, const tt_layout_field *field, tt_str text)
{
    for (; field != m->end; field++) {
        if (tt_field_is_open(field->type))
            return match_open(m, field, text);
        if (!take_closed(field, &text, m->fields) || !take_literal(&text, field->literal))
            return false;
    }
    return match_end(m, text);
}

bool tt_layout_match(const tt_layout *layout, tt_str payload, tt_fields *fields, tt_str *rest)
{
    matcher m = {layout->fields + layout->count, fields, rest, MAX_RETRIES};
    const size_t count = fields->count;
    const bool overflowed = fields->overflowed;
    if (take_literal(&payload, layout->prefix) && match_from(&m, layout->fields, payload))
        return true;
    fields->count = count;
    fields->overflowed = overflowed;
    return false;
}
