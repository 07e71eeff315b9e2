/* The one matcher. Only open fields backtrack, and only so often, so its time is linear. */
#include "classes/field_types.h"

enum {
    MAX_RETRIES = 128
};

typedef struct {
    const tt_layout_field *end;
    tt_fields *fields;
    tt_str *rest;
    unsigned retries_left;
} matcher;

static bool take_literal(tt_str *text, tt_str literal)
{
    /* An editor may have trimmed the line, as when its last value is empty. */
    if (text->len < literal.len)
        literal =
            tt_str_trim_end(literal).len <= text->len ? (tt_str){literal.ptr, text->len} : literal;
    if (text->len < literal.len || memcmp(text->ptr, literal.ptr, literal.len) != 0)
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

static bool match_from(matcher *m, const tt_layout_field *field, tt_str text);

/* Whether the layout matches with this open field ending after len bytes. */
static bool match_open_as(matcher *m, const tt_layout_field *field, tt_str text, size_t len)
{
    tt_str after = tt_str_from(text, len);
    if (!take_literal(&after, field->literal))
        return false;
    const size_t count = m->fields->count;
    tt_str value = {text.ptr, len};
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

static bool match_from(matcher *m, const tt_layout_field *field, tt_str text)
{
    for (; field != m->end; field++) {
        if (tt_field_is_open(field->type))
            return match_open(m, field, text);
        if (!tt_take_field(field, &text, m->fields) || !take_literal(&text, field->literal))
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
