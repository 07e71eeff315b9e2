/*
 * The print format is printed once, with a token in place of each conversion, and matched with
 * the class's layouts. The tokens in a column tell which conversions it is made of.
 */
#include "import/dat/class_plan.h"

#include "base/error.h"
#include "base/number.h"

/* A token is this and four digits, so that it passes for a decimal, hex or text. */
static const char token_start[] = "98765";

enum {
    TOKEN_DIGITS = 4
};

static void print_tokens(const tt_format *format, tt_buffer *sample)
{
    for (size_t i = 0; i < format->piece_count; i++) {
        tt_buffer_add(sample, format->pieces[i].literal);
        tt_buffer_printf(sample, "%s%0*zu", token_start, TOKEN_DIGITS, i);
    }
    tt_buffer_add(sample, format->tail);
    while (tt_str_ends(tt_buffer_str(sample), "\n"))
        sample->len--;
}

/* Takes text up to the end of its next token, or gives NULL. */
static const tt_piece *take_token(tt_str *text, const tt_format *format, tt_str *before)
{
    const char *start = tt_str_find(*text, token_start);
    if (!start)
        return NULL;
    const tt_str rest = tt_str_span(start + sizeof token_start - 1, tt_str_end(*text));
    tt_str digits = {rest.ptr, TOKEN_DIGITS};
    uint64_t index = 0;
    if (rest.len < TOKEN_DIGITS || !tt_take_uint(&digits, &index) || digits.len ||
        index >= format->piece_count)
        return NULL;
    *before = tt_str_span(text->ptr, start);
    *text = tt_str_from(rest, TOKEN_DIGITS);
    return &format->pieces[index];
}

static tt_field_type declared_type(const tt_layout *layout, tt_str column)
{
    for (size_t i = 0; i < layout->count; i++)
        if (tt_str_equal(layout->fields[i].name, column))
            return layout->fields[i].type;
    return TT_FIELD_AUTO;
}

static bool is_number_as_declared(const tt_conversion *conversion, tt_field_type type)
{
    if (type == TT_FIELD_INT || type == TT_FIELD_INT32)
        return tt_conversion_is_decimal(conversion);
    return (type == TT_FIELD_HEX || type == TT_FIELD_ARGS) && tt_conversion_is_hex(conversion);
}

/* False if the column is not made of whole conversions. Its text may lie in scratch. */
static bool find_pieces(const tt_format *format, const tt_layout *layout, const tt_field *column,
                        tt_number_text *scratch, tt_cell *cell)
{
    const tt_field_type type = declared_type(layout, column->name);
    tt_str text = {NULL, 0};
    text.ptr = tt_value_text(column->value, scratch, &text.len);
    if (!text.ptr)
        return false;
    if (type == TT_FIELD_HEX || type == TT_FIELD_ARGS)
        tt_str_take(&text, "0x");
    *cell = (tt_cell){TT_CELL_PRINTED, column->name, column->element};
    cell->first = take_token(&text, format, &cell->prefix);
    tt_str between;
    for (const tt_piece *piece = cell->first; piece; piece = take_token(&text, format, &between))
        cell->last = piece;
    if (!cell->first)
        return false;
    cell->suffix = text;
    cell->starts_payload = cell->first == format->pieces && !tt_str_trim(cell->first->literal).len;
    cell->typed_by_look = type == TT_FIELD_AUTO || type == TT_FIELD_WORD;
    if (cell->first == cell->last && !cell->prefix.len && !cell->suffix.len &&
        is_number_as_declared(&cell->first->conversion, type))
        cell->kind = TT_CELL_ARGUMENT;
    return cell->kind == TT_CELL_ARGUMENT || cell->element == TT_SCALAR;
}

static tt_status plan_columns(tt_dat_plan *plan, const tt_layout *layout, const tt_fields *columns,
                              tt_error *err)
{
    tt_arena *arena = columns->arena;
    tt_cell *cells = tt_arena_zeroed(arena, columns->count, sizeof *cells);
    if (!cells || columns->arena_failed)
        return tt_arena_failure(arena, err);
    for (size_t i = 0; i < columns->count; i++) {
        tt_number_text scratch;
        if (!find_pieces(&plan->format, layout, &columns->items[i], &scratch, &cells[i]))
            return TT_OK;
        cells[i].prefix.ptr = tt_arena_copy(arena, cells[i].prefix);
        cells[i].suffix.ptr = tt_arena_copy(arena, cells[i].suffix);
        if (!cells[i].prefix.ptr || !cells[i].suffix.ptr)
            return tt_arena_failure(arena, err);
    }
    plan->kind = TT_PLAN_CELLS;
    plan->cells = cells;
    plan->cell_count = columns->count;
    return TT_OK;
}

tt_status tt_dat_plan_class(tt_dat_plan *plan, const tt_class *event_class, tt_arena *arena,
                            tt_error *err)
{
    plan->kind = TT_PLAN_PAYLOAD;
    if (event_class->role != TT_ROLE_ORDINARY || event_class->pattern)
        return TT_OK;
    const tt_allocator *alloc = arena->store->alloc;
    tt_buffer sample = {.alloc = alloc};
    print_tokens(&plan->format, &sample);
    tt_fields *columns = tt_alloc_zeroed(alloc, 1, sizeof *columns);
    tt_status status = columns && !sample.failed ? TT_OK : tt_fail_memory(err);
    for (size_t i = 0; status == TT_OK && i < event_class->spec.layout_count; i++) {
        const tt_layout *layout = &event_class->layouts[i];
        columns->arena = arena;
        if (tt_layout_match(layout, tt_str_trim(tt_buffer_str(&sample)), columns, NULL)) {
            status = plan_columns(plan, layout, columns, err);
            break;
        }
    }
    tt_free(alloc, columns);
    tt_buffer_free(&sample);
    return status;
}
