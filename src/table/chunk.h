/*
 * A chunk: some columns of equal length in one block of bytes, with offsets in place of pointers.
 *
 * A cell is a number and a form. The number is kept in 0, 1, 2, 4 or 8 bytes, as its distance from
 * the column's base: 1200, 1203 and 1150 take a byte each. For text it is an index into the
 * chunk's strings. The form is the cell's kind, and for hex its digits and case. Most columns have
 * one form and perhaps a validity mask; one that mixes numbers and words has a form for each cell.
 */
#ifndef TT_TABLE_CHUNK_H
#define TT_TABLE_CHUNK_H

#include "base/alloc.h"
#include "table/value.h"

enum {
    TT_CHUNK_ROWS = 2048, /* at most */
    TT_FORM_HEX = 0x80,   /* any other form is a tt_kind */
    TT_FORM_UPPER_CASE = 0x40,
    TT_FORM_DIGITS = 0x3f,
    TT_CHUNK_PADDING =
        16, /* after the last string or number, so that readers may load whole words */
};

static inline uint8_t tt_form_of(const tt_value *cell)
{
    if (cell->kind != TT_HEX)
        return cell->kind;
    return (uint8_t)(TT_FORM_HEX | (cell->upper_case ? TT_FORM_UPPER_CASE : 0) |
                     (cell->len < TT_FORM_DIGITS ? cell->len : TT_FORM_DIGITS));
}

/* Each `_at` is an offset from the start of the chunk, or 0 for a part that is not there. */
typedef struct {
    uint64_t base;
    uint32_t numbers_at;
    uint32_t forms_at;
    uint32_t validity_at; /* a bit for each cell, set unless it is null */
    uint8_t width;
    uint8_t form;
} tt_chunk_column;

typedef struct {
    uint32_t rows;
    uint32_t column_count;
    uint32_t strings_at;     /* the bytes of all strings, end to end */
    uint32_t string_ends_at; /* uint32_t: 0, then where each string ends */
    tt_chunk_column columns[];
} tt_chunk;

/* One column, ready for reading. */
typedef struct {
    const uint8_t *numbers;
    uint64_t base;
    uint64_t mask;
    const uint8_t *forms;
    const uint8_t *validity;
    const char *strings;
    const uint32_t *string_ends;
    uint32_t width;
    uint8_t form;
    bool is_uniform; /* every cell has that form */
} tt_column_view;

static inline tt_column_view tt_chunk_view(const tt_chunk *chunk, size_t index)
{
    const uint8_t *start = (const uint8_t *)chunk;
    const tt_chunk_column *column = &chunk->columns[index];
    return (tt_column_view){
        .numbers = start + column->numbers_at,
        .base = column->base,
        .mask = column->width == 8 ? UINT64_MAX : (1ULL << 8 * column->width) - 1,
        .forms = column->forms_at ? start + column->forms_at : NULL,
        .validity = column->validity_at ? start + column->validity_at : NULL,
        .strings = (const char *)start + chunk->strings_at,
        .string_ends = (const void *)(start + chunk->string_ends_at),
        .width = column->width,
        .form = column->form,
        .is_uniform = !column->forms_at && !column->validity_at,
    };
}

static inline uint64_t tt_view_number(const tt_column_view *view, size_t row)
{
    uint64_t word = 0;
    memcpy(&word, view->numbers + (size_t)((uint32_t)row * view->width), sizeof word);
    return view->base + (word & view->mask);
}

static inline unsigned tt_view_form(const tt_column_view *view, size_t row)
{
    if (view->is_uniform)
        return view->form;
    return view->forms ? view->forms[row]
                       : view->form * ((unsigned)view->validity[row / 8] >> row % 8 & 1U);
}

/* For a form with text, the text is still to be set. */
static inline tt_value tt_cell_of_form(unsigned form, uint64_t number)
{
    if (form & TT_FORM_HEX)
        return (tt_value){.u = number,
                          .len = form & TT_FORM_DIGITS,
                          .kind = TT_HEX,
                          .upper_case = form & TT_FORM_UPPER_CASE};
    return (tt_value){.u = form == TT_NULL ? 0 : number, .kind = (uint8_t)form};
}

static inline tt_value tt_view_text(const tt_column_view *view, unsigned form, uint64_t number)
{
    const uint32_t *ends = &view->string_ends[number];
    return (tt_value){
        .text = view->strings + ends[0], .len = ends[1] - ends[0], .kind = (uint8_t)form};
}

static inline tt_value tt_view_cell(const tt_column_view *view, size_t row)
{
    const unsigned form = tt_view_form(view, row);
    const uint64_t number = tt_view_number(view, row);
    return form == TT_TEXT || form == TT_DECIMAL ? tt_view_text(view, form, number)
                                                 : tt_cell_of_form(form, number);
}

static inline tt_value tt_chunk_cell(const tt_chunk *chunk, size_t column, size_t row)
{
    const tt_column_view view = tt_chunk_view(chunk, column);
    return tt_view_cell(&view, row);
}

/* Makes a validity mask of flags that are 0 or 1, and returns how many are 1. */
size_t tt_pack_bits(const void *flags, size_t count, uint8_t *bits);

/* Widens the numbers of count cells, from row first on. */
void tt_view_read_numbers(const tt_column_view *column, size_t first, size_t count,
                          int64_t *numbers);

/* Asks the CPU to fetch the numbers of those of these cells that the chunk has. */
static inline void tt_chunk_prefetch(const tt_chunk *chunk, size_t column, size_t first,
                                     size_t count)
{
    const tt_column_view view = tt_chunk_view(chunk, column);
    const size_t end = first + count < chunk->rows ? first + count : chunk->rows;
    for (size_t at = first * view.width; at < end * view.width; at += TT_CACHE_LINE)
        __builtin_prefetch(view.numbers + at);
}

static inline void tt_chunk_read_numbers(const tt_chunk *chunk, size_t column, size_t first,
                                         size_t count, int64_t *numbers)
{
    const tt_column_view view = tt_chunk_view(chunk, column);
    tt_view_read_numbers(&view, first, count, numbers);
}

#endif
