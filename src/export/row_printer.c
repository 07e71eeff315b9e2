#include "export/row_printer.h"

#include "export/time_text.h"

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

static inline const void *shared_object(const tt_row *row, bool record)
{
    return record ? (const void *)row->record : row->context;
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
    for (size_t r = 0; r < count; r++) {
        const void *object = shared_object(rows[r], of_record);
        const tt_cached_text *slot = tt_text_cache_slot(cache, object, part);
        const bool found = tt_cached_text_is(slot, object, part);
        spans[r] = (span){slot->start, slot->len};
        missing[missing_count] = (uint8_t)r;
        missing_count += !found;
    }
    for (size_t i = 0; i < missing_count; i++) {
        const char *object = shared_object(rows[missing[i]], of_record);
        __builtin_prefetch(object);
        __builtin_prefetch(object + 64);
        __builtin_prefetch(object + 128);
    }
    for (size_t i = 0; i < missing_count; i++) {
        const tt_row *row = rows[missing[i]];
        const void *object = shared_object(row, of_record);
        tt_cached_text *slot = tt_text_cache_slot(cache, object, part);
        if (!tt_cached_text_is(slot, object, part)) {
            const size_t start = cache->texts.len;
            printer->spell(printer, piece, row, &cache->texts);
            *slot = (tt_cached_text){object, part, (uint32_t)start,
                                     (uint32_t)(cache->texts.len - start)};
        }
        spans[missing[i]] = (span){slot->start, slot->len};
    }
    size_t total = 0;
    for (size_t r = 0; r < count; r++)
        total += spans[r].len;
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

/* Meanwhile fetches the rows that stand `ahead` places further on. */
static char *put_lines(tt_row_printer *printer, const tt_row *const *rows, size_t count,
                       size_t ahead, const span *spans, char *out)
{
    const tt_piece *const end = printer->pieces + printer->piece_count;
    const tt_piece *const begin = printer->pieces;
    const char *const texts = printer->cache.texts.data;
    const int64_t origin_ns = printer->origin_ns;
    tt_time_text time = {0};
    for (size_t r = 0; r < count; r++) {
        const tt_row row = *rows[r];
        __builtin_prefetch(rows[r + ahead]);
        const span *next = &spans[r];
        for (const tt_piece *piece = begin; piece != end; piece++) {
            const char after = piece->after;
            if (is_shared(piece)) {
                out = put_text(out, texts + next->start, next->len);
                next += count;
                continue;
            }
            if (piece->source == TT_SOURCE_TIME)
                out = tt_put_time(out, &time, row.ts_ns - origin_ns, row.steps);
            else if (piece->source == TT_SOURCE_LINE)
                out = tt_put_uint(out, row.line);
            else
                out = tt_put_timestamp(out, &time, row.ts_ns);
            *out = after;
            out += after != 0;
        }
    }
    return out;
}

static bool print_group(tt_row_printer *printer, const tt_row *const *rows, size_t count,
                        size_t ahead, span *spans)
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
    tt_buffer_commit(&printer->out, put_lines(printer, rows, count, ahead, spans, out));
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
        if (!print_group(printer, rows + first, end - first,
                         end + GROUP_ROWS <= count ? GROUP_ROWS : 0, spans))
            return false;
    }
    return true;
}
