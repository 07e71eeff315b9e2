#include "output/row_printer.h"

enum {
    PREFETCH_ROWS = 16
};

tt_row_printer *tt_row_printer_new(const tt_allocator *alloc)
{
    tt_row_printer *printer = tt_alloc_zeroed(alloc, 1, sizeof *printer);
    if (printer)
        printer->out.alloc = printer->cache.texts.alloc = alloc;
    return printer;
}

void tt_row_printer_free(tt_row_printer *printer)
{
    if (!printer)
        return;
    tt_buffer_free(&printer->cache.texts);
    tt_buffer_free(&printer->out);
    tt_free(printer->out.alloc, printer);
}

/* Makes room for size bytes at out, which may move. NULL when out of memory. */
static inline char *room_at(tt_buffer *buffer, char *out, size_t size)
{
    if (size < (size_t)(buffer->data + buffer->capacity - out))
        return out;
    tt_buffer_commit(buffer, out);
    return tt_buffer_grow(buffer, size);
}

static bool spell_into_cache(tt_row_printer *printer, uint32_t index, const tt_row *row,
                             const void *object, tt_cached_text *slot)
{
    tt_buffer *text =
        tt_text_cache_open(&printer->cache, slot, object, printer->first_part + index);
    printer->spell(printer, &printer->pieces[index], row, text);
    return tt_text_cache_close(&printer->cache, slot);
}

static inline char *put_shared(tt_row_printer *printer, uint32_t index, const tt_row *row,
                               const void *object, char *out)
{
    const uint32_t part = printer->first_part + index;
    tt_cached_text *slot = tt_text_cache_slot(&printer->cache, object, part);
    if (!tt_cached_text_is(slot, object, part) &&
        !spell_into_cache(printer, index, row, object, slot))
        return NULL;
    out = room_at(&printer->out, out, slot->len + TT_COPY_STRIDE);
    return out ? tt_put_cached_text(out, &printer->cache, slot) : NULL;
}

static inline char *put_piece(tt_row_printer *printer, uint32_t index, const tt_row *row, char *out)
{
    const tt_piece *piece = &printer->pieces[index];
    if (piece->source == TT_SOURCE_CONTEXT)
        return put_shared(printer, index, row, row->context, out);
    if (piece->source == TT_SOURCE_FIELD)
        return put_shared(printer, index, row, row->record, out);

    out = room_at(&printer->out, out, TT_NUMBER_ROOM + 2);
    if (!out)
        return NULL;
    const char after = piece->after;
    if (piece->source == TT_SOURCE_TIME)
        out = tt_put_time(out, row->ts_ns - printer->origin_ns, row->steps);
    else if (piece->source == TT_SOURCE_LINE)
        out = tt_put_uint(out, row->line);
    else
        out = tt_put_uint(out, (uint64_t)row->ts_ns);
    *out = after;
    return out + (after != 0);
}

bool tt_print_rows(tt_row_printer *printer, const tt_row *const *rows, size_t count)
{
    char *out = tt_buffer_reserve(&printer->out, 0);
    for (size_t r = 0; r < count && out; r++) {
        if (r + PREFETCH_ROWS < count)
            __builtin_prefetch(rows[r + PREFETCH_ROWS]);
        for (uint32_t i = 0; i < printer->piece_count && out; i++)
            out = put_piece(printer, i, rows[r], out);
    }
    if (out)
        tt_buffer_commit(&printer->out, out);
    return out != NULL;
}
