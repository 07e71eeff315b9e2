#include "export/csv_line.h"

#include "base/bytes16.h"
#include "base/scan.h"
#include "base/text.h"

#include <csv.h>

enum {
    LONGEST_PLAIN_TEXT = 128, /* a longer one is likely a call stack, which needs quotes */
    SHORT_END = 8192,         /* a power of two, so that numbers below it have no other bits */
    CELL_ROOM = LONGEST_PLAIN_TEXT + TT_VECTOR_BYTES, /* for a number or such a text, and a comma */
};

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

/* Doubles the quotes in what stands in the buffer from start on, and puts quotes around it. */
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

typedef struct {
    bool has_separator;
    bool has_quote;
    bool is_ascii;
} special_bytes;

TT_HOT_LOOP static special_bytes find_special_bytes(tt_str text)
{
    tt_hits separators = {0};
    tt_hits quotes = {0};
    tt_bytes16 bits = {0};
    for (size_t at = 0; at < text.len; at += TT_VECTOR_BYTES) {
        const tt_bytes16 bytes = tt_load_before(text.ptr + at, tt_str_end(text));
        separators |= tt_hits_of(bytes, ',') | tt_hits_of(bytes, '\n') | tt_hits_of(bytes, '\r');
        quotes |= tt_hits_of(bytes, '"');
        bits |= bytes;
    }
    return (special_bytes){!tt_all_hit(~separators), !tt_all_hit(~quotes), tt_all_hit(bits < 0x80)};
}

static void add_text(tt_buffer *out, tt_str text, const tt_csv_options *options)
{
    const size_t start = out->len;
    /* Some readers, libcsv among them, trim blanks that are not inside quotes. */
    const bool has_blank_edge =
        !text.len || tt_is_blank(text.ptr[0]) || tt_is_blank(text.ptr[text.len - 1]);
    const special_bytes found = find_special_bytes(text);
    /* libcsv goes byte by byte, which a long call stack with nothing to double can do without. */
    const bool is_wrapped = !found.has_quote && (has_blank_edge || found.has_separator);
    tt_buffer_add(out, (tt_str){"\"", is_wrapped});
    if (!options->verbatim && text.len && is_formula(text))
        tt_buffer_add_char(out, '\'');
    if (options->printable)
        add_printable(out, text);
    else if (options->verbatim || found.is_ascii)
        tt_buffer_add(out, text);
    else
        tt_buffer_add_utf8(out, text);
    tt_buffer_add(out, (tt_str){"\"", is_wrapped});
    if (found.has_quote && !out->failed)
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
static inline bool put_plain_text(char *out, tt_str text, bool is_padded)
{
    if (!text.len || text.len > LONGEST_PLAIN_TEXT)
        return false;
    size_t plain = 0;
    for (size_t run = TT_VECTOR_BYTES; run == TT_VECTOR_BYTES && plain < text.len; plain += run) {
        const tt_bytes16 bytes = is_padded ? tt_load16(text.ptr + plain)
                                           : tt_load_before(text.ptr + plain, tt_str_end(text));
        memcpy(out + plain, &bytes, sizeof bytes);
        run = tt_first_hit(~tt_hits_between(bytes, ' ', '~') | tt_hits_of(bytes, ',') |
                           tt_hits_of(bytes, '"'));
    }
    const char first = text.ptr[0];
    return (plain >= text.len) & (first > '-') & (first != '=') & (first != '@') &
           (tt_str_end(text)[-1] != ' ');
}

tt_value *tt_missing_cells(tt_row_printer *printer, const tt_missing_texts *missing)
{
    const size_t count = (missing->piece->end - missing->piece->first) * missing->count;
    tt_value *cells = (void *)tt_buffer_reserve(&printer->cells, count * sizeof *cells);
    printer->texts.failed |= !cells;
    return cells;
}

/* Makes room for a row's cells, if none needs quotes. Returns the end of the texts, or NULL. */
static inline char *make_room(tt_buffer *texts, const char *end, size_t columns)
{
    if (end)
        tt_buffer_commit(texts, end);
    return tt_buffer_reserve(texts, columns * CELL_ROOM);
}

/* A bit for each of the first columns whose cells are all null or short integers, as most are. */
static inline uint64_t find_short_columns(const tt_value *cells, size_t columns, size_t rows)
{
    uint64_t found = 0;
    for (size_t column = 0; column < columns && column < 64; column++, cells += rows) {
        uint64_t numbers = cells->u;
        unsigned kinds = cells->kind;
        for (size_t row = numbers < SHORT_END && kinds <= TT_INT ? 1 : rows; row < rows; row++) {
            numbers |= cells[row].u;
            kinds |= cells[row].kind;
        }
        found |= (uint64_t)(numbers < SHORT_END && kinds <= TT_INT) << column;
    }
    return found;
}

TT_HOT_LOOP static void format_cells(tt_row_printer *printer, tt_missing_texts *missing,
                                     const tt_csv_options *options, bool is_padded)
{
    tt_buffer *texts = &printer->texts;
    const size_t rows = missing->count;
    const size_t columns = missing->piece->end - missing->piece->first;
    const tt_value *const cells = (const void *)printer->cells.data;
    const uint64_t short_columns = rows ? find_short_columns(cells, columns, rows) : 0;
    char *out = NULL;
    for (size_t row = 0; row < rows && (out = make_room(texts, out, columns)); row++) {
        uint64_t are_short = short_columns;
        for (size_t i = row; i < columns * rows; i += rows, are_short >>= 1) {
            const tt_value *cell = &cells[i];
            /* Nulls come in no order, so they are printed too, and then written over. */
            if (are_short & 1) {
                out += (tt_put_short_uint(out, cell->u) - out) & -(ptrdiff_t)cell->kind;
            } else if (cell->kind <= TT_INT && cell->u < TT_EIGHT_DIGITS_END) {
                out += (tt_put_uint(out, cell->u) - out) & -(ptrdiff_t)cell->kind;
            } else if (cell->kind <= TT_INT) {
                out = cell->kind == TT_NULL ? out : tt_put_int(out, cell->i);
            } else if (!tt_value_has_text(*cell)) {
                out = tt_put_number(out, *cell);
            } else if (put_plain_text(out, tt_value_str(*cell), is_padded)) {
                out += cell->len;
            } else {
                tt_buffer_commit(texts, out);
                add_text(texts, tt_value_str(*cell), options);
                if (!(out = make_room(texts, NULL, columns)))
                    return;
            }
            *out++ = ',';
        }
        missing->ends[row] = (size_t)(out - texts->data);
    }
    if (out)
        tt_buffer_commit(texts, out);
}

void tt_format_csv_cells(tt_row_printer *printer, tt_missing_texts *missing,
                         const tt_csv_options *options, bool is_padded)
{
    format_cells(printer, missing, options, is_padded);
}
