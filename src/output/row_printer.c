#include "output/row_printer.h"

#include "output/time_text.h"

enum {
    GROUP_ROWS = 64
};

tt_row_printer *tt_row_printer_new(const tt_allocator *alloc)
{
    tt_row_printer *printer = tt_alloc_zeroed(alloc, 1, sizeof *printer);
    if (printer)
        printer->out.alloc = printer->spans.alloc = printer->cache.texts.alloc = alloc;
    return printer;
}

void tt_row_printer_free(tt_row_printer *printer)
{
    if (!printer)
        return;
    tt_buffer_free(&printer->cache.texts);
    tt_buffer_free(&printer->spans);
    tt_buffer_free(&printer->out);
    tt_free(printer->out.alloc, printer);
}

typedef struct {
    uint32_t start;
    uint32_t len;
} span;

static inline bool is_shared(const tt_piece *piece)
{
    return piece->source == TT_SOURCE_CONTEXT || piece->source == TT_SOURCE_FIELD;
}

/*
 * Finds one piece's text in the cache for each row, and returns their total length. What is not
 * there is fetched from memory for all the rows at once, and only then spelled.
 */
static size_t find_texts(tt_row_printer *printer, uint32_t index, const tt_row *const *rows,
                         size_t count, span *spans)
{
    tt_text_cache *cache = &printer->cache;
    const tt_piece *piece = &printer->pieces[index];
    const uint32_t part = printer->first_part + index;
    const bool of_record = piece->source == TT_SOURCE_FIELD;
    uint8_t missing[GROUP_ROWS + 1];
    size_t missing_count = 0;
    size_t total = 0;
    for (size_t r = 0; r < count; r++) {
        const void *object = of_record ? (const void *)rows[r]->record : rows[r]->context;
        const tt_cached_text *slot = tt_text_cache_slot(cache, object, part);
        const bool found = tt_cached_text_is(slot, object, part);
        const char *wanted = found ? cache->texts.data + slot->start : object;
        __builtin_prefetch(wanted);
        spans[r] = (span){slot->start, slot->len};
        total += found ? slot->len : 0;
        missing[missing_count] = (uint8_t)r;
        missing_count += !found;
    }
    for (size_t i = 0; i < missing_count; i++) {
        const tt_row *row = rows[missing[i]];
        __builtin_prefetch((of_record ? (const char *)row->record : (const char *)row->context) +
                           64);
    }
    for (size_t i = 0; i < missing_count; i++) {
        const tt_row *row = rows[missing[i]];
        const void *object = of_record ? (const void *)row->record : row->context;
        tt_cached_text *slot = tt_text_cache_slot(cache, object, part);
        if (!tt_cached_text_is(slot, object, part)) {
            const size_t start = cache->texts.len;
            printer->spell(printer, piece, row, &cache->texts);
            *slot = (tt_cached_text){object, part, (uint32_t)start,
                                     (uint32_t)(cache->texts.len - start)};
        }
        spans[missing[i]] = (span){slot->start, slot->len};
        total += slot->len;
    }
    return total;
}

/* Copies in whole strides, so both sides need one stride to spare. */
static inline char *put_text(char *out, const char *text, size_t len)
{
    memcpy(out, text, TT_COPY_STRIDE);
    for (size_t done = TT_COPY_STRIDE; done < len; done += TT_COPY_STRIDE)
        memcpy(out + done, text + done, TT_COPY_STRIDE);
    return out + len;
}

static char *put_lines(tt_row_printer *printer, const tt_row *const *rows, size_t count,
                       const span *spans, char *out)
{
    const tt_piece *const end = printer->pieces + printer->piece_count;
    const tt_piece *const begin = printer->pieces;
    const char *const texts = printer->cache.texts.data;
    const int64_t origin_ns = printer->origin_ns;
    tt_second_text time_second = {0};
    tt_second_text ts_second = {0};
    for (size_t r = 0; r < count; r++) {
        const tt_row row = *rows[r];
        const span *next = &spans[r];
        for (const tt_piece *piece = begin; piece != end; piece++) {
            const char after = piece->after;
            if (is_shared(piece)) {
                out = put_text(out, texts + next->start, next->len);
                next += count;
                continue;
            }
            if (piece->source == TT_SOURCE_TIME)
                out = tt_put_time(out, &time_second, row.ts_ns - origin_ns, row.steps);
            else if (piece->source == TT_SOURCE_LINE)
                out = tt_put_uint(out, row.line);
            else
                out = tt_put_timestamp(out, &ts_second, row.ts_ns);
            *out = after;
            out += after != 0;
        }
    }
    return out;
}

static bool print_group(tt_row_printer *printer, const tt_row *const *rows, size_t count,
                        span *spans)
{
    tt_text_cache *cache = &printer->cache;
    if (cache->texts.len > TT_TEXT_CACHE_BYTES)
        tt_text_cache_clear(cache);
    size_t room = TT_COPY_STRIDE;
    span *next = spans;
    for (uint32_t i = 0; i < printer->piece_count; i++) {
        if (is_shared(&printer->pieces[i])) {
            room += find_texts(printer, i, rows, count, next);
            next += count;
        } else {
            room += count * (TT_NUMBER_ROOM + 2);
        }
    }
    char *out = tt_buffer_reserve(&printer->out, room);
    if (!out || !tt_buffer_reserve(&cache->texts, TT_COPY_STRIDE) || cache->texts.failed)
        return false;
    tt_buffer_commit(&printer->out, put_lines(printer, rows, count, spans, out));
    return true;
}

bool tt_print_rows(tt_row_printer *printer, const tt_row *const *rows, size_t count)
{
    span *spans = (void *)tt_buffer_reserve(&printer->spans, (size_t)printer->piece_count *
                                                                 GROUP_ROWS * sizeof *spans);
    if (!spans)
        return false;
    for (size_t first = 0; first < count; first += GROUP_ROWS) {
        const size_t end = count - first < GROUP_ROWS ? count : first + GROUP_ROWS;
        for (size_t r = end; r < count && r < end + GROUP_ROWS; r++)
            __builtin_prefetch(rows[r]);
        if (!print_group(printer, rows + first, end - first, spans))
            return false;
    }
    return true;
}
