#include "export/row_printer.h"

#include "base/scan.h"
#include "export/time_text.h"

enum {
    MOST_TEXT_BYTES = 1 << 20,
    COPY_STRIDE = 64,
    USUAL_PIECES = 6, /* of an event table's line of CSV */
    KEY_BITS = 42,    /* of a tag */
};

/* One or two registers, by the CPU. */
typedef char half_stride __attribute__((vector_size(COPY_STRIDE / 2), aligned(1), may_alias));

tt_row_printer *tt_row_printer_new(const tt_allocator *alloc)
{
    tt_row_printer *printer = tt_alloc_zeroed(alloc, 1, sizeof *printer);
    if (printer)
        printer->out.alloc = printer->texts.alloc = printer->cells.alloc = printer->spans.alloc =
            alloc;
    return printer;
}

void tt_row_printer_free(tt_row_printer *printer)
{
    if (!printer)
        return;
    tt_buffer_free(&printer->texts);
    tt_buffer_free(&printer->cells);
    tt_buffer_free(&printer->spans);
    tt_buffer_free(&printer->out);
    tt_free(printer->out.alloc, printer);
}

static inline bool is_shared(tt_column_source source)
{
    return source == TT_SOURCE_CONTEXT || source == TT_SOURCE_FIELD;
}

/* A text's tag is this and its key. */
static uint64_t tag_of(const tt_line_piece *piece)
{
    return (2 * (piece->first + 1) + (piece->source == TT_SOURCE_FIELD)) << KEY_BITS;
}

/* Keys that are near get slots that are near, and so share lines of the CPU's cache. */
static inline uint32_t slot_of(uint64_t piece_tag, int64_t key)
{
    const uint32_t page = (uint32_t)key >> TT_PAGE_BITS;
    const uint32_t piece = (uint32_t)(piece_tag >> KEY_BITS) << 16;
    return (((page + piece) * 0x9e3779b1 >> 16) + (uint32_t)key) % TT_TEXT_SLOTS;
}

/* Fills in the spans that the cache has, and lists the other rows. */
TT_HOT_LOOP static void look_up_texts(const tt_row_printer *printer, const int64_t *keys,
                                      tt_text_span *restrict spans,
                                      tt_missing_texts *restrict missing)
{
    const uint64_t piece_tag = tag_of(missing->piece);
    const size_t rows = printer->group.count;
    uint32_t slots[TT_GROUP_ROWS];
    for (size_t row = 0; row < rows; row++)
        slots[row] = slot_of(piece_tag, keys[row]);
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++) {
        const tt_cached_text *slot = &printer->slots[slots[row]];
        spans[row] = slot->span;
        missing->rows[count] = (uint8_t)row;
        count += slot->tag != (piece_tag ^ (uint64_t)keys[row]);
    }
    missing->count = count;
}

/* Finds one piece's text for each row. */
static void find_texts(tt_row_printer *printer, const tt_line_piece *piece, tt_text_span *spans)
{
    const tt_row_group *group = &printer->group;
    const int64_t *keys =
        piece->source == TT_SOURCE_FIELD ? group->record_keys : group->context_keys;
    tt_missing_texts missing;
    missing.piece = piece;
    missing.count = group->count;
    for (size_t row = 0; row < TT_GROUP_ROWS; row++)
        missing.rows[row] = (uint8_t)row;
    if (printer->caches)
        look_up_texts(printer, keys, spans, &missing);
    if (!missing.count)
        return;

    for (size_t i = 0; i < missing.count; i++)
        missing.keys[i] = keys[missing.rows[i]];
    size_t start = printer->texts.len;
    printer->format(printer, &missing);
    printer->texts.failed |= printer->texts.len > UINT32_MAX;
    const uint64_t piece_tag = tag_of(piece);
    for (size_t i = 0; i < missing.count && !printer->texts.failed; start = missing.ends[i++]) {
        const tt_text_span span = {(uint32_t)start, (uint32_t)(missing.ends[i] - start)};
        spans[missing.rows[i]] = span;
        if (printer->caches)
            printer->slots[slot_of(piece_tag, missing.keys[i])] =
                (tt_cached_text){piece_tag ^ (uint64_t)missing.keys[i], span};
    }
}

/* Copies in whole strides, so both sides need one stride to spare. */
static inline char *put_text(char *out, const char *text, size_t len)
{
    size_t done = 0;
    do {
        const half_stride *from = (const void *)(text + done);
        half_stride *to = (void *)(out + done);
        to[0] = from[0];
        to[1] = from[1];
        done += COPY_STRIDE;
    } while (__builtin_expect(done < len, 0));
    return out + len;
}

/* It is inlined so that, where the pieces are constants, the loop over them is unrolled. */
__attribute__((always_inline)) static inline char *
put_lines(const tt_row_printer *printer, const tt_line_piece *pieces, size_t piece_count, char *out)
{
    const tt_row_group *group = &printer->group;
    const tt_text_span *const spans = (const void *)printer->spans.data;
    const char *const texts = printer->texts.data;
    const int64_t origin_ns = printer->origin_ns;
    tt_time_text time = {0};
    for (size_t row = 0, count = group->count; row < count; row++) {
        const char *const line = out;
        const tt_text_span *next = &spans[row];
#pragma GCC unroll 6
        for (size_t i = 0; i < piece_count; i++) {
            if (is_shared(pieces[i].source)) {
                out = put_text(out, texts + next->start, next->len);
                next += TT_GROUP_ROWS;
                continue;
            }
            if (pieces[i].source == TT_SOURCE_TIME)
                out = tt_put_time(out, &time, group->ts_ns[row] - origin_ns,
                                  (uint32_t)group->steps[row]);
            else if (pieces[i].source == TT_SOURCE_LINE)
                out = tt_put_uint(out, (uint64_t)group->lines[row]);
            else
                out = tt_put_timestamp(out, &time, group->ts_ns[row]);
            *out++ = ',';
        }
        if (out == line + 1) /* one null, and readers drop a blank line */
            out = mempcpy(out - 1, "\"\",", 3);
        out[-1] = '\n';
    }
    return out;
}

TT_HOT_LOOP static char *put_group(const tt_row_printer *printer, char *out)
{
    static const tt_line_piece usual[USUAL_PIECES] = {
        {TT_SOURCE_TIME}, {TT_SOURCE_CONTEXT}, {TT_SOURCE_LINE},
        {TT_SOURCE_TS},   {TT_SOURCE_CONTEXT}, {TT_SOURCE_FIELD},
    };
    bool is_usual = printer->piece_count == USUAL_PIECES;
    for (size_t i = 0; is_usual && i < USUAL_PIECES; i++)
        is_usual = printer->pieces[i].source == usual[i].source;
    return is_usual ? put_lines(printer, usual, USUAL_PIECES, out)
                    : put_lines(printer, printer->pieces, printer->piece_count, out);
}

bool tt_print_group(tt_row_printer *printer)
{
    tt_text_span *spans = (void *)tt_buffer_reserve(
        &printer->spans, printer->piece_count * TT_GROUP_ROWS * sizeof *spans);
    if (!spans)
        return false;
    if (printer->texts.len > MOST_TEXT_BYTES) {
        printer->texts.len = 0;
        memset(printer->slots, 0, sizeof printer->slots);
    }
    const size_t kept_len = printer->texts.len;
    const size_t rows = printer->group.count;
    size_t room = COPY_STRIDE + rows * printer->piece_count * (TT_NUMBER_ROOM + 2);
    for (size_t i = 0; i < printer->piece_count; i++) {
        if (!is_shared(printer->pieces[i].source))
            continue;
        find_texts(printer, &printer->pieces[i], spans);
        if (printer->texts.failed)
            return false;
        for (size_t row = 0; row < rows; row++)
            room += spans[row].len;
        spans += TT_GROUP_ROWS;
    }
    char *out = tt_buffer_reserve(&printer->out, room);
    if (!out || !tt_buffer_reserve(&printer->texts, COPY_STRIDE))
        return false;
    tt_buffer_commit(&printer->out, put_group(printer, out));
    if (!printer->caches)
        printer->texts.len = kept_len;
    return true;
}
