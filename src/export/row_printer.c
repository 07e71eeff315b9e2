#include "export/row_printer.h"

#include "export/time_text.h"

enum {
    MOST_TEXT_BYTES = 1 << 20,
    COPY_STRIDE = 64,
    KEY_BITS = 42, /* of a tag */
};

typedef struct {
    size_t start;
    size_t len;
} span;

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

static inline bool is_shared(const tt_line_piece *piece)
{
    return piece->source == TT_SOURCE_CONTEXT || piece->source == TT_SOURCE_FIELD;
}

/* A text's tag is this and its key. */
static uint64_t tag_of(const tt_line_piece *piece)
{
    return (2 * (piece->first + 1) + (piece->source == TT_SOURCE_FIELD)) << KEY_BITS;
}

static inline tt_cached_text *slot_of(tt_row_printer *printer, uint64_t tag)
{
    /* Keys that are near get slots that are near, and so share lines of the CPU's cache. */
    const uint64_t page_hash = (tag >> TT_PAGE_BITS) * 0x9e3779b97f4a7c15 >> 40;
    return &printer->slots[(page_hash + tag) % TT_TEXT_SLOTS];
}

/* Finds one piece's text for each row, and returns their total length. */
static size_t find_texts(tt_row_printer *printer, const tt_line_piece *piece, span *spans)
{
    const tt_row_group *group = &printer->group;
    const int64_t *keys =
        piece->source == TT_SOURCE_FIELD ? group->record_keys : group->context_keys;
    const bool caches = printer->caches;
    tt_missing_texts missing;
    memset(missing.rows, 0, sizeof missing.rows);
    size_t count = 0;
    size_t total = 0;
    const uint64_t piece_tag = tag_of(piece);
    for (size_t row = 0, rows = group->count; row < rows; row++) {
        const uint64_t tag = piece_tag ^ (uint64_t)keys[row];
        const tt_cached_text slot = *slot_of(printer, tag);
        const size_t found = caches & (slot.tag == tag);
        spans[row] = (span){slot.start, slot.len};
        total += found * slot.len;
        missing.rows[count] = (uint8_t)row;
        count += 1 - found;
    }
    if (!count)
        return total;

    for (size_t i = 0; i < count; i++)
        missing.keys[i] = keys[missing.rows[i]];
    missing.piece = piece;
    missing.count = count;
    size_t start = printer->texts.len;
    printer->format(printer, &missing);
    if (printer->texts.failed)
        return 0;
    total += printer->texts.len - start;
    for (size_t i = 0; i < count; start = missing.ends[i++]) {
        const uint64_t tag = piece_tag ^ (uint64_t)missing.keys[i];
        spans[missing.rows[i]] = (span){start, missing.ends[i] - start};
        if (caches && missing.ends[i] <= UINT32_MAX)
            *slot_of(printer, tag) =
                (tt_cached_text){tag, (uint32_t)start, (uint32_t)(missing.ends[i] - start)};
    }
    return total;
}

/* Copies in whole strides, so both sides need one stride to spare. */
static inline char *put_text(char *out, const char *text, size_t len)
{
    memcpy(out, text, COPY_STRIDE);
    for (size_t done = COPY_STRIDE; done < len; done += COPY_STRIDE)
        memcpy(out + done, text + done, COPY_STRIDE);
    return out + len;
}

static char *put_lines(const tt_row_printer *printer, const span *spans, char *out)
{
    const tt_row_group *group = &printer->group;
    const tt_line_piece *const begin = printer->pieces;
    const tt_line_piece *const end = begin + printer->piece_count;
    const char *const texts = printer->texts.data;
    const int64_t origin_ns = printer->origin_ns;
    tt_time_text time = {0};
    for (size_t row = 0, count = group->count; row < count; row++) {
        const char *const line = out;
        const span *next = &spans[row];
        for (const tt_line_piece *piece = begin; piece != end; piece++) {
            if (is_shared(piece)) {
                out = put_text(out, texts + next->start, next->len);
                next += TT_GROUP_ROWS;
                continue;
            }
            if (piece->source == TT_SOURCE_TIME)
                out = tt_put_time(out, &time, group->ts_ns[row] - origin_ns,
                                  (uint32_t)group->steps[row]);
            else if (piece->source == TT_SOURCE_LINE)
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

bool tt_print_group(tt_row_printer *printer)
{
    span *spans = (void *)tt_buffer_reserve(&printer->spans,
                                            printer->piece_count * TT_GROUP_ROWS * sizeof *spans);
    if (!spans)
        return false;
    if (printer->texts.len > MOST_TEXT_BYTES) {
        printer->texts.len = 0;
        memset(printer->slots, 0, sizeof printer->slots);
    }
    const size_t kept_len = printer->texts.len;
    size_t room = COPY_STRIDE + printer->group.count * printer->piece_count * (TT_NUMBER_ROOM + 2);
    span *next = spans;
    for (const tt_line_piece *piece = printer->pieces;
         piece != printer->pieces + printer->piece_count; piece++) {
        if (is_shared(piece)) {
            room += find_texts(printer, piece, next);
            next += TT_GROUP_ROWS;
        }
    }
    char *out = tt_buffer_reserve(&printer->out, room);
    if (!out || !tt_buffer_reserve(&printer->texts, COPY_STRIDE) || printer->texts.failed)
        return false;
    tt_buffer_commit(&printer->out, put_lines(printer, spans, out));
    if (!printer->caches)
        printer->texts.len = kept_len;
    return true;
}
