#include "classes/format_layouts.h"

#include "base/error.h"
#include "kernel/expr.h"

/* Conversions that make one column, such as the two of "dev %d,%d". */
typedef struct {
    const tt_piece *first;
    const tt_piece *last;
} column;

typedef struct {
    const tt_format *format;
    bool loose; /* pointers may be "(null)" and the like, and arrays stay whole */
    bool could_be_looser;
    bool after_padding; /* the last column was padded on its right */
    tt_buffer source;
} writer;

static bool is_number(const tt_piece *piece)
{
    return tt_conversion_is_decimal(&piece->conversion) || tt_conversion_is_hex(&piece->conversion);
}

static bool shows_only(const tt_piece *piece, const tt_format_field *field)
{
    return field && piece->field == field && !piece->mixes_fields;
}

static bool is_element(const tt_piece *piece)
{
    const tt_expr *value = tt_expr_uncast(piece->value);
    return value->kind == TT_EXPR_INDEX && value->operands[0]->kind == TT_EXPR_FIELD &&
           value->operands[1]->kind == TT_EXPR_NUMBER;
}

/* Whether the expression gives one of some literals, and they all pass the test. */
static bool gives_only(const tt_expr *expr, bool (*test)(tt_str))
{
    if (expr->kind == TT_EXPR_CHOICE)
        return gives_only(expr->operands[1], test) && gives_only(expr->operands[2], test);
    return expr->kind == TT_EXPR_STRING && test(expr->text);
}

static bool cannot_continue_hex(tt_str text)
{
    return !text.len || !tt_is_hex_digit(text.ptr[0]);
}

static bool is_word(tt_str text)
{
    return tt_str_take_while(&text, tt_is_not_blank).len && !text.len;
}

/* Whether two values with nothing between them can be told apart: "%d%s" can, "%d%d" cannot. */
static bool shows_border(const tt_piece *left, const tt_piece *right)
{
    if (tt_conversion_is_decimal(&left->conversion))
        return !is_number(right);
    if (tt_conversion_is_hex(&left->conversion))
        return gives_only(right->value, cannot_continue_hex);
    return tt_conversion_is_decimal(&right->conversion);
}

static bool joins_previous(const tt_piece *piece)
{
    const tt_piece *previous = piece - 1;
    if (!piece->literal.len)
        return !shows_border(previous, piece);
    const bool punctuated = piece->literal.len == 1 && strchr(",:./", piece->literal.ptr[0]);
    return punctuated && shows_only(previous, piece->field) && shows_only(piece, piece->field) &&
           !tt_piece_is_plain(previous) && !tt_piece_is_plain(piece) &&
           !(is_element(piece) && piece->literal.ptr[0] == ',');
}

static column column_at(const tt_format *format, const tt_piece *first)
{
    column found = {first, first};
    while (found.last + 1 < format->pieces + format->piece_count && joins_previous(found.last + 1))
        found.last++;
    return found;
}

/* The word before the value, as in "key=", "key: 0x" or "key [". */
static tt_str printed_key(tt_str literal)
{
    literal.len -= tt_str_ends(literal, "0x") ? 2 : 0;
    while (literal.len && strchr(" \t=:[({'\"", literal.ptr[literal.len - 1]))
        literal.len--;
    size_t start = literal.len;
    while (start && tt_is_name_char(literal.ptr[start - 1]))
        start--;
    tt_str key = tt_str_from(literal, start);
    key.len = key.len && tt_is_letter(key.ptr[0]) ? key.len : 0;
    return key;
}

/* Whether the column may have its field's name: REC->pid may, but not REC->size >> 10. */
static bool owns_field(const tt_format *format, column shown)
{
    const tt_expr *value = tt_expr_uncast(shown.first->value);
    if (value->kind == TT_EXPR_FIELD)
        return true;
    const bool is_computed = value->kind == TT_EXPR_BINARY || value->kind == TT_EXPR_UNKNOWN;
    if ((is_computed && shown.first == shown.last) ||
        (shown.first->mixes_fields && !tt_expr_is_helper(value)))
        return false;
    for (const tt_piece *p = format->pieces; p < format->pieces + format->piece_count; p++)
        if ((p < shown.first || p > shown.last) && shows_only(p, shown.first->field))
            return false;
    return true;
}

/* The decoder numbers the names that repeat. */
static void write_name(writer *w, column shown)
{
    const tt_piece *piece = shown.first;
    const tt_str key = printed_key(piece->literal);
    const bool element = shown.first == shown.last && is_element(piece);
    if (piece->field && (element || !key.len || owns_field(w->format, shown)))
        tt_buffer_add(&w->source, tt_format_column(piece->field));
    else
        tt_buffer_add(&w->source, key.len ? key : tt_str_of("value"));
    if (element)
        tt_buffer_add_int(&w->source,
                          (uint16_t)tt_expr_uncast(piece->value)->operands[1]->number.bits);
}

static const char *choose_type(writer *w, column shown)
{
    const tt_piece *piece = shown.first;
    if (shown.last == piece + 1 && piece->field && piece->field->is_device)
        return "dev";
    if (shown.first != shown.last || (piece->field && tt_format_is_probe_address(piece->field)))
        return "text";
    if (tt_conversion_is_decimal(&piece->conversion))
        return "int";
    if (tt_conversion_is_address(&piece->conversion)) {
        w->could_be_looser = true;
        return w->loose ? "word" : "hex";
    }
    if (tt_conversion_is_hex(&piece->conversion) || tt_str_starts(piece->conversion.extension, "a"))
        return "hex";
    if (piece->value->kind == TT_EXPR_ARRAY) {
        w->could_be_looser = true;
        return w->loose ? "text" : "array";
    }
    return gives_only(piece->value, is_word) ? "word" : "text";
}

static void write_literal(writer *w, tt_str literal)
{
    /* After "%-8s ", the literal blank comes before the padding, so that it ends the text field. */
    if (w->after_padding) {
        tt_buffer_add(&w->source, tt_str_take_while(&literal, tt_is_blank));
        tt_buffer_add_text(&w->source, "{_:blanks}");
    }
    for (size_t i = 0; i < literal.len; i++) {
        tt_buffer_add_char(&w->source, literal.ptr[i]);
        if (literal.ptr[i] == '{' || literal.ptr[i] == '}')
            tt_buffer_add_char(&w->source, literal.ptr[i]);
    }
}

static bool pads_with_blanks(const tt_conversion *conversion, bool on_the_right)
{
    return conversion->width != TT_NOT_GIVEN && !conversion->extension.len &&
           conversion->left_aligned == on_the_right && (on_the_right || !conversion->zero_padded);
}

static void write_column(writer *w, column shown)
{
    const tt_conversion *conversion = &shown.first->conversion;
    const char *type = choose_type(w, shown);
    tt_str literal = shown.first->literal;
    if (shown.first == w->format->pieces)
        literal = tt_str_trim_start(literal);
    /* A prefix that gives the base is a part of the value. */
    if (tt_conversion_is_hex(conversion) && tt_str_ends(literal, "0x"))
        literal.len -= 2;
    else if (conversion->type == 'o' && tt_str_ends(literal, "0"))
        literal.len--;
    write_literal(w, literal);

    if (pads_with_blanks(conversion, false) || conversion->sign == ' ' ||
        (w->loose && tt_conversion_is_address(conversion)))
        tt_buffer_add_text(&w->source, "{_:blanks}");
    tt_buffer_add_char(&w->source, '{');
    write_name(w, shown);
    tt_buffer_printf(&w->source, ":%s}", type);
    w->after_padding = pads_with_blanks(&shown.last->conversion, true);
}

static tt_status write_layout(writer *w, tt_arena *arena, tt_vector *sources, tt_error *err)
{
    const tt_format *format = w->format;
    for (const tt_piece *piece = format->pieces; piece < format->pieces + format->piece_count;) {
        const column shown = column_at(format, piece);
        write_column(w, shown);
        piece = shown.last + 1;
    }
    tt_str tail = format->tail;
    while (tail.len && (tt_is_blank(tail.ptr[tail.len - 1]) || tt_str_ends(tail, "\n")))
        tail.len--;
    write_literal(w, tail);
    if (w->source.failed)
        return tt_fail_memory(err);

    const char *copy = tt_arena_copy(arena, tt_buffer_str(&w->source));
    if (!copy)
        return tt_fail_memory(err);
    tt_str *added = tt_vector_push(sources, arena->store->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    *added = (tt_str){copy, w->source.len};
    return TT_OK;
}

tt_status tt_format_layouts(tt_arena *arena, const tt_format *format, tt_vector *sources,
                            tt_error *err)
{
    tt_status status = TT_OK;
    for (bool loose = false, wanted = format->has_print; wanted && status == TT_OK; loose = true) {
        writer w = {format, loose, .source.alloc = arena->store->alloc};
        status = write_layout(&w, arena, sources, err);
        wanted = !loose && w.could_be_looser;
        tt_buffer_free(&w.source);
    }
    return status;
}
