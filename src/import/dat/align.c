#include "import/dat/align.h"

#include "fields/field_types.h"

enum {
    MAX_STEPS = 1 << 16 /* so that backtracking on a hostile format ends soon */
};

typedef struct {
    const tt_layout *layout;
    tt_print_span *spans;
    tt_print_span *rest;
    size_t steps;
} aligner;

static bool add_item(tt_vector *items, const tt_allocator *alloc, tt_print_item item)
{
    tt_print_item *added = tt_vector_push(items, alloc, sizeof *added);
    if (added)
        *added = item;
    return added != NULL;
}

bool tt_list_print_items(const tt_format *format, tt_vector *items, const tt_allocator *alloc)
{
    for (size_t i = 0; i <= format->piece_count; i++) {
        const bool is_tail = i == format->piece_count;
        tt_str literal = is_tail ? format->tail : format->pieces[i].literal;
        if (i == 0)
            literal = tt_str_trim_start(literal);
        while (is_tail && (tt_str_ends(literal, "\n") || tt_str_ends(literal, " ")))
            literal.len--;
        for (size_t at = 0; at < literal.len; at++)
            if (!add_item(items, alloc, (tt_print_item){literal.ptr + at, NULL}))
                return false;
        if (!is_tail && !add_item(items, alloc, (tt_print_item){NULL, &format->pieces[i]}))
            return false;
    }
    return true;
}

static bool starts_with(tt_print_span span, bool (*test)(char))
{
    return span.begin != span.end && span.begin->character && test(*span.begin->character);
}

static bool take_literal(tt_print_span *span, tt_str literal)
{
    for (size_t i = 0; i < literal.len; i++, span->begin++) {
        if (span->begin == span->end)
            return tt_str_trim(tt_str_from(literal, i)).len == 0;
        if (!span->begin->character || *span->begin->character != literal.ptr[i])
            return false;
    }
    return true;
}

static bool may_hold_blanks(tt_field_type type)
{
    return (tt_field_is_open(type) && type != TT_FIELD_WORD) || type == TT_FIELD_ARRAY ||
           type == TT_FIELD_ARGS;
}

/* Whether the item can be more of a number, as the x of 0x%lx can and the comma of "%d," cannot. */
static bool continues_number(const tt_print_item *item)
{
    return !item->character || tt_is_hex_digit(*item->character) || *item->character == 'x' ||
           *item->character == '.' || *item->character == '-';
}

static bool may_take(tt_field_type type, tt_print_span rest)
{
    if (rest.begin == rest.end)
        return false;
    if (may_hold_blanks(type))
        return true;
    if (type == TT_FIELD_WORD || type == TT_FIELD_SYMBOL)
        return !starts_with(rest, tt_is_blank);
    return continues_number(rest.begin);
}

static bool align_from(aligner *a, size_t index, tt_print_span format)
{
    if (index == a->layout->count) {
        if (a->rest)
            *a->rest = format;
        return format.begin == format.end || (a->rest && starts_with(format, tt_is_blank));
    }
    const tt_layout_field *field = &a->layout->fields[index];
    const bool is_last = index + 1 == a->layout->count;
    if (!field->literal.len && !is_last)
        return false; /* only the values could tell where one field ends and the next starts */

    /* A field is as short as it can be, but the last is as long. */
    for (tt_print_span after = format; may_take(field->type, after) && ++a->steps < MAX_STEPS;) {
        after.begin++;
        if (!field->literal.len && may_take(field->type, after))
            continue;
        a->spans[index] = (tt_print_span){format.begin, after.begin};
        tt_print_span next = after;
        if (take_literal(&next, field->literal) && align_from(a, index + 1, next))
            return true;
    }
    return false;
}

bool tt_align_layout(const tt_layout *layout, tt_print_span format, tt_print_span *spans,
                     tt_print_span *rest)
{
    aligner a = {layout, spans, rest, 0};
    return take_literal(&format, layout->prefix) && align_from(&a, 0, format);
}

bool tt_take_print_pair(tt_print_span *rest, tt_str *key, const tt_piece **piece)
{
    if (!starts_with(*rest, tt_is_blank))
        return false;
    while (starts_with(*rest, tt_is_blank))
        rest->begin++;
    if (!starts_with(*rest, tt_is_letter))
        return false;
    *key = (tt_str){rest->begin->character, 0};
    for (; starts_with(*rest, tt_is_name_char); rest->begin++)
        key->len++;
    if (!take_literal(rest, tt_str_of("=")) || rest->begin == rest->end || !rest->begin->piece)
        return false;
    *piece = rest->begin++->piece;
    return true;
}
