/*
 * The matcher that runs every layout. An open field, such as a task's name, ends at the first place
 * where its literal follows, and is made longer if the rest then fails. Retries are limited, so
 * that time stays linear in the payload.
 *
 * The functions here take the place where a field starts, and return where it ends or NULL.
 */
#include "fields/match.h"

#include "base/scan.h"
#include "fields/field_types.h"
#include "fields/plain_number.h"
#include "fields/token.h"

enum {
    MAX_RETRIES = 128
};

typedef struct {
    const char *end;
    const char *limit;
    tt_fields *fields;
} bounds;

/* An editor may have trimmed the line, as when its last value is empty. */
__attribute__((noinline)) static const char *after_trimmed_literal(tt_str text, tt_str literal)
{
    const bool matches = tt_str_trim_end(literal).len <= text.len &&
                         tt_str_equal(text, (tt_str){literal.ptr, text.len});
    return matches ? tt_str_end(text) : NULL;
}

static inline const char *after_literal(bounds b, const char *at, tt_str literal)
{
    if (!literal.len)
        return at;
    if ((size_t)(b.end - at) < literal.len)
        return after_trimmed_literal(tt_str_span(at, b.end), literal);
    if (literal.len > TT_VECTOR_BYTES)
        return memcmp(at, literal.ptr, literal.len) == 0 ? at + literal.len : NULL;
    const size_t same = tt_first_hit(tt_load_before(at, b.limit) != tt_load16(literal.ptr));
    return same >= literal.len ? at + literal.len : NULL;
}

/* The first place from start to last where the literal stands, which is not empty. */
static inline const char *find_literal(bounds b, const char *start, const char *last,
                                       tt_str literal)
{
    const char final = literal.ptr[literal.len - 1];
    if ((size_t)(b.end - start) >= literal.len) {
        const char *const last_whole = b.end - literal.len;
        const char *const stop = last < last_whole ? last : last_whole;
        for (const char *at = start;;) {
            /* Candidates have the literal's first and last bytes. */
            const size_t skipped =
                tt_first_hit(tt_hits_of(tt_load_before(at, b.limit), literal.ptr[0]) &
                             tt_hits_of(tt_load_before(at + literal.len - 1, b.limit), final));
            if (skipped > (size_t)(stop - at))
                break;
            at += skipped;
            if (skipped == TT_VECTOR_BYTES)
                continue;
            if (after_literal(b, at, literal))
                return at;
            if (at++ == stop)
                break;
        }
        start = last_whole + 1;
    }
    for (; tt_is_blank(final) && start <= last; start++)
        if (after_trimmed_literal(tt_str_span(start, b.end), literal))
            return start;
    return NULL;
}

__attribute__((noinline)) static const char *
read_any_field(const tt_layout_field *field, tt_str text, tt_fields *fields, tt_value *value)
{
    const char *start = text.ptr;
    if (!tt_field_is_array(field->type))
        return tt_take_scalar(field, &text, fields, value) ? text.ptr : NULL;
    tt_layout_field unnamed = *field;
    unnamed.name.len = 0;
    if (!tt_take_field(&unnamed, &text, fields))
        return NULL;
    *value = tt_text(tt_str_span(start, text.ptr));
    return text.ptr;
}

/* Reads an open field that ends at shortest or later. */
static inline const char *read_open(bounds b, const tt_layout_field *field, bool is_last,
                                    const char *start, const char *shortest, tt_value *value)
{
    const char *longest = b.end;
    if (field->type == TT_FIELD_WORD) {
        longest = tt_find_blank(start, b.end, b.limit);
        shortest += shortest == start;
    }
    if (shortest > longest)
        return NULL;
    const char *stop = is_last ? longest : shortest;
    if (field->literal.len && !(stop = find_literal(b, shortest, longest, field->literal)))
        return NULL;

    const tt_str text = tt_str_span(start, stop);
    if (field->type == TT_FIELD_TEXT ||
        (field->type == TT_FIELD_TASK && !tt_str_starts(text, "ARRAY[")) ||
        (field->type == TT_FIELD_WORD && tt_is_letter(*start)))
        *value = tt_text(text);
    else
        read_any_field(field, text, b.fields, value);
    return stop;
}

static const char *read_form(tt_str form, tt_str text, tt_value *value)
{
    const size_t len = tt_match_form(form, text);
    if (len == TT_NO_MATCH)
        return NULL;
    text.len = len;
    *value = len && tt_is_letter(*text.ptr) ? tt_text(text) : tt_value_by_look(text);
    return text.ptr + len;
}

/* The commonest cases are done here, and the others by field_types.c. */
static inline const char *read_closed(bounds b, const tt_layout_field *field, const char *start,
                                      tt_value *value)
{
    const tt_str text = tt_str_span(start, b.end);
    if (field->type == TT_FIELD_FORM) {
        const bool is_number = field->choices.len == 1 && *field->choices.ptr == TT_TOKEN_NUMBER;
        const size_t len = is_number ? tt_front_plain_number(text, b.limit, value) : 0;
        return len ? start + len : read_form(field->choices, text, value);
    }
    uint64_t number = 0;
    if (field->type == TT_FIELD_INT || field->type == TT_FIELD_INT32) {
        const size_t len = tt_front_decimal(text, b.limit, &number);
        const bool is_minus_one = field->type == TT_FIELD_INT32 && number == UINT32_MAX;
        *value = tt_int(is_minus_one ? -1 : (int64_t)number);
        if (len && len < TT_VECTOR_BYTES && (len == text.len || start[len] != 'x'))
            return start + len;
    } else if (field->type == TT_FIELD_HEX) {
        const size_t len = tt_front_hex(text, b.limit, &number);
        *value = tt_hex(number);
        if (len && (len == text.len || !tt_is_name_char(start[len])))
            return start + len;
    } else if (field->type == TT_FIELD_ONE_OF && text.len &&
               field->choices.len <= TT_VECTOR_BYTES) {
        *value = tt_text((tt_str){start, 1}); /* the first field of every marker */
        const size_t found = tt_first_hit(tt_hits_of(tt_load16(field->choices.ptr), *start));
        return found < field->choices.len ? start + 1 : NULL;
    }
    return read_any_field(field, text, b.fields, value);
}

static inline bool matches_end(tt_str text, tt_str *rest)
{
    const tt_str trimmed = tt_str_trim_start(text);
    if (rest)
        *rest = trimmed;
    return trimmed.len == 0 || (rest && trimmed.len < text.len);
}

/* An open field that was read, and could be longer. */
typedef struct {
    const tt_layout_field *field;
    tt_value *value;
    const char *start;
    const char *stop;
} choice;

static inline bool read_layout(const tt_layout *layout, const char *start, bounds b,
                               tt_value *values, tt_str *rest)
{
    const tt_layout_field *const end = layout->fields + layout->count;
    const tt_layout_field *field = layout->fields;
    choice choices[TT_MAX_FIELDS];
    choice *next_choice = choices;
    unsigned retries_left = MAX_RETRIES;

    const char *at = after_literal(b, start, layout->prefix);
    for (const char *shortest = at; at;) {
        const char *next = NULL;
        if (field == end) {
            if (matches_end(tt_str_span(at, b.end), rest))
                return true;
        } else if (tt_field_is_open(field->type)) {
            const char *stop = read_open(b, field, field + 1 == end, at, shortest, values);
            if (stop) {
                *next_choice++ = (choice){field, values, at, stop};
                next =
                    (size_t)(b.end - stop) < field->literal.len ? b.end : stop + field->literal.len;
            }
        } else if ((next = read_closed(b, field, at, values))) {
            next = after_literal(b, next, field->literal);
        }

        if (next) {
            values += field->name.len != 0;
            field++;
            at = shortest = next;
        } else if (next_choice != choices && --retries_left) {
            const choice retried = *--next_choice;
            field = retried.field;
            values = retried.value;
            at = retried.start;
            shortest = retried.stop + 1;
        } else {
            return false;
        }
    }
    return false;
}

/* The matcher is compiled twice, since most text is padded, and then no load needs a check. */
TT_HOT_LOOP __attribute__((flatten)) static bool
read_subject(const tt_layout *layout, const tt_subject *subject, tt_value *values, tt_str *rest)
{
    const char *const start = subject->text.ptr;
    const char *const end = tt_str_end(subject->text);
    if (subject->limit - end >= TT_VECTOR_BYTES)
        return read_layout(layout, start, (bounds){end, NULL, subject->fields}, values, rest);
    return read_layout(layout, start, (bounds){end, subject->limit, subject->fields}, values, rest);
}

bool tt_layout_read(const tt_layout *layout, const tt_subject *subject, tt_value *values,
                    tt_str *rest)
{
    return read_subject(layout, subject, values, rest);
}

void tt_layout_add_fields(const tt_layout *layout, const tt_value *values, tt_fields *fields)
{
    for (const tt_layout_field *field = layout->fields; field != layout->fields + layout->count;
         field++) {
        if (!field->name.len)
            continue;
        tt_str text = tt_value_str(*values);
        if (tt_field_is_array(field->type))
            tt_take_field(field, &text, fields);
        else
            tt_fields_add(fields, field->name, *values, (int)field->place - 1);
        values++;
    }
}

bool tt_layout_match(const tt_layout *layout, tt_str payload, tt_fields *fields, tt_str *rest)
{
    const tt_subject subject = {payload, tt_str_end(payload), fields};
    tt_value values[TT_MAX_FIELDS + 1];
    if (!tt_layout_read(layout, &subject, values, rest))
        return false;
    tt_layout_add_fields(layout, values, fields);
    return true;
}

/* The last eight bytes of text, with zeroes before a shorter one. */
static inline uint64_t last_bytes(tt_str text)
{
    uint64_t bytes = 0;
    if (text.len >= sizeof bytes)
        memcpy(&bytes, tt_str_end(text) - sizeof bytes, sizeof bytes);
    for (size_t i = 0; text.len < sizeof bytes && i < text.len; i++)
        bytes = bytes >> 8 | (uint64_t)(uint8_t)text.ptr[i] << 56;
    return bytes;
}

static bool ends_in_key(tt_str text)
{
    return tt_str_ends(text, "=") || tt_str_ends(text, ":");
}

void tt_layout_set_ending(tt_layout *layout)
{
    const size_t count = layout->count;
    const tt_layout_field *last = count ? &layout->fields[count - 1] : NULL;
    tt_str literal = tt_str_trim_end(last ? last->literal : layout->prefix);
    bool is_key = false;
    if (last && !literal.len && (last->type == TT_FIELD_INT || last->type == TT_FIELD_INT32)) {
        const tt_str before = count > 1 ? last[-1].literal : layout->prefix;
        is_key = ends_in_key(before);
        literal = is_key ? before : literal;
    }
    const size_t len = literal.len < 8 ? literal.len : 8;
    layout->ending =
        (tt_ending){last_bytes(literal), len ? UINT64_MAX << 8 * (8 - len) : 0, is_key};
}

/* What stands before the digits at the end of text. */
static inline tt_str before_last_number(tt_str text)
{
    while (text.len) {
        /* A byte's top bit is set unless it is a digit. */
        const uint64_t bytes = last_bytes(text) ^ 0x3030303030303030;
        const uint64_t others =
            (bytes | ((bytes & 0x7f7f7f7f7f7f7f7f) + 0x7676767676767676)) & 0x8080808080808080;
        text.len -= others ? (size_t)__builtin_clzll(others) / 8 : 8;
        if (others)
            break;
    }
    return text;
}

const tt_layout *tt_choose_layout(const tt_layout *layouts, size_t count, const tt_subject *subject,
                                  tt_value *values, tt_str *rest)
{
    const tt_str text = tt_str_trim_end(subject->text);
    const tt_str key = before_last_number(text);
    const bool has_key = ends_in_key(key);
    const uint64_t endings[] = {last_bytes(text), last_bytes(key)};
    *rest = (tt_str){NULL, 0};
    for (size_t i = 0; i < count; i++) {
        const tt_ending ending = layouts[i].ending;
        const bool may_match =
            (endings[ending.is_key] & ending.mask) == ending.bytes || (ending.is_key && !has_key);
        if (may_match && tt_layout_read(&layouts[i], subject, values, NULL))
            return &layouts[i];
    }
    for (size_t i = 0; i < count; i++)
        if (tt_layout_read(&layouts[i], subject, values, rest))
            return &layouts[i];
    return NULL;
}
