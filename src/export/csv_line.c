#include "export/csv_line.h"

#include "base/text.h"

#include <csv.h>

tt_status tt_read_csv_options(tt_csv_options *out, const tt_csv_options *options, tt_error *err)
{
    const tt_status status =
        tt_read_options(out, sizeof *out, offsetof(tt_csv_options, printable), options, err);
    out->size = sizeof *out;
    for (size_t i = 0; status == TT_OK && i < out->column_count; i++)
        if (!out->columns || !out->columns[i])
            return tt_fail(err, TT_ERR_ARGUMENT, "the name of a CSV column is NULL");
    return status;
}

bool tt_plan_csv_line(const tt_vector *columns, tt_vector *pieces, const tt_allocator *alloc)
{
    tt_line_piece *piece = NULL;
    for (size_t i = 0; i < columns->count; i++) {
        const tt_column *column = (const tt_column *)columns->items + i;
        /* __instance stands alone, so that a context's pieces are the same in every table. */
        const bool may_join =
            column->source == TT_SOURCE_FIELD ||
            (column->source == TT_SOURCE_CONTEXT && column->index != TT_CONTEXT_INSTANCE);
        if (!piece || piece->source != column->source || !may_join) {
            piece = tt_vector_push(pieces, alloc, sizeof *piece);
            if (!piece)
                return false;
            *piece = (tt_line_piece){column->source, i};
        }
        piece->end = i + 1;
    }
    return true;
}

static bool is_formula(tt_str text)
{
    const char first = text.ptr[0];
    if (first == '=' || first == '@' || first == '\t' || first == '\r')
        return true;
    if ((first != '+' && first != '-') || tt_str_is(text, "-"))
        return false;
    double number = 0;
    text = tt_str_from(text, 1);
    return tt_str_starts(text, "-") || !tt_parse_real(text, &number);
}

/* Quotes what stands in the buffer from start on. */
static void quote(tt_buffer *out, size_t start)
{
    const size_t len = out->len - start;
    char *room = tt_buffer_reserve(out, 2 * len + 2);
    if (!room)
        return;
    const size_t quoted = csv_write(room, 2 * len + 2, out->data + start, len);
    memmove(out->data + start, room, quoted);
    out->len = start + quoted;
}

static void add_printable(tt_buffer *out, tt_str text)
{
    const size_t room = 4 * text.len + 1;
    char *printable = tt_buffer_reserve(out, room);
    if (printable) {
        tt_printable(text.ptr, text.len, printable, room);
        out->len += strlen(printable);
    }
}

static void add_text(tt_buffer *out, tt_str text, const tt_csv_options *options)
{
    const size_t start = out->len;
    /* Some readers, libcsv among them, trim blanks that are not inside quotes. */
    bool needs_quotes =
        !text.len || tt_is_blank(text.ptr[0]) || tt_is_blank(text.ptr[text.len - 1]);
    for (const char *c = text.ptr; c != tt_str_end(text); c++)
        needs_quotes |= (*c == ',') | (*c == '"') | (*c == '\n') | (*c == '\r');
    if (!options->verbatim && text.len && is_formula(text))
        tt_buffer_add_char(out, '\'');
    if (options->printable)
        add_printable(out, text);
    else if (options->verbatim)
        tt_buffer_add(out, text);
    else
        tt_buffer_add_utf8(out, text);
    if (needs_quotes && !out->failed)
        quote(out, start);
}

void tt_add_csv_header(tt_buffer *out, const tt_vector *columns, const tt_csv_options *options)
{
    for (size_t i = 0; i < columns->count; i++) {
        add_text(out, tt_str_of(((const tt_column *)columns->items)[i].name), options);
        tt_buffer_add_char(out, i + 1 < columns->count ? ',' : '\n');
    }
}

/* Copies text that every option leaves as it is, and returns false for any other. */
static inline bool put_plain_text(char *restrict out, tt_str text)
{
    if (!text.len || text.ptr[0] <= '-' || text.ptr[0] == '=' || text.ptr[0] == '@' ||
        text.ptr[text.len - 1] == ' ')
        return false;
    unsigned char is_special = 0;
    for (size_t i = 0; i < text.len; i++) {
        const unsigned char c = (unsigned char)text.ptr[i];
        out[i] = (char)c;
        is_special |= (c < ' ') | (c > '~') | (c == ',') | (c == '"');
    }
    return !is_special;
}

tt_value *tt_missing_cells(tt_row_printer *printer, const tt_missing_texts *missing)
{
    const size_t count = (missing->piece->end - missing->piece->first) * missing->count;
    tt_value *cells = (void *)tt_buffer_reserve(&printer->cells, count * sizeof *cells);
    printer->texts.failed |= !cells;
    return cells;
}

static inline void add_cell(tt_buffer *out, const tt_value *cell, const tt_csv_options *options)
{
    char *next = tt_buffer_reserve(out, TT_NUMBER_ROOM + 1 + (size_t)cell->len);
    if (!next)
        return;
    if (cell->kind == TT_INT) {
        next = tt_put_int(next, cell->i);
    } else if (!tt_value_has_text(*cell)) {
        next = tt_put_number(next, *cell);
    } else if (put_plain_text(next, tt_value_str(*cell))) {
        next += cell->len;
    } else {
        add_text(out, tt_value_str(*cell), options);
        tt_buffer_add_char(out, ',');
        return;
    }
    *next = ',';
    tt_buffer_commit(out, next + 1);
}

void tt_format_csv_cells(tt_row_printer *printer, tt_missing_texts *missing,
                         const tt_csv_options *options)
{
    const size_t rows = missing->count;
    const tt_value *cells = (const void *)printer->cells.data;
    const tt_value *end = cells + (missing->piece->end - missing->piece->first) * rows;
    for (size_t row = 0; row < rows; row++) {
        for (const tt_value *column = cells; column != end; column += rows)
            add_cell(&printer->texts, &column[row], options);
        missing->ends[row] = printer->texts.len;
    }
}
