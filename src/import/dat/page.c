/*
 * libtraceevent splits a page, but one entry at a time: its own loop trusts the page's lengths, so
 * that a damaged page makes it read out of bounds or never end.
 */
#include "import/dat/page.h"

#include "base/error.h"

#include <kbuffer.h>

enum {
    TIME_SIZE = 8,
    COMMIT_MASK = (1 << 27) - 1,
    LOSS_IS_COUNTED_BIT = 30,
    LOSS_BIT = 31,
    TIME_STAMP_BITS = 59,
};

/* A run while it is loaded. */
typedef struct {
    const tt_dat *dat;
    struct kbuffer *parser;
    const tt_dat_stream *stream;
    tt_dat_pages *pages;
} scanner;

typedef struct {
    uint64_t time;
    char *start; /* of the entries */
    char *end;
    bool after_loss;
    uint64_t lost;
    bool is_whole; /* else the file is cut inside the page */
} page_header;

static tt_status fail_page(const scanner *s, tt_error *err)
{
    return tt_fail(err, TT_ERR_DAMAGED, "a page of CPU %u in the trace.dat is damaged",
                   s->stream->cpu);
}

/* A page is a time, a long with its used size and two flags, the entries, and maybe a count. */
static bool read_header(const scanner *s, char *page, size_t size, page_header *header)
{
    tt_bytes bytes = tt_dat_bytes(s->dat, (tt_str){page, size});
    header->time = tt_bytes_number(&bytes, TIME_SIZE);
    const uint64_t commit = tt_bytes_number(&bytes, s->dat->long_size);
    const size_t header_size = size - bytes.rest.len;
    const size_t used = commit & COMMIT_MASK;
    if (bytes.ran_short || header_size + used > s->stream->page_size)
        return false;

    header->is_whole = used <= bytes.rest.len;
    header->start = page + header_size;
    header->end = header->start + (header->is_whole ? used : bytes.rest.len);
    header->after_loss = commit >> LOSS_BIT & 1;
    tt_bytes_take(&bytes, used);
    const uint64_t lost = tt_bytes_number(&bytes, s->dat->long_size);
    header->lost = (commit >> LOSS_IS_COUNTED_BIT & 1) && lost <= INT64_MAX ? lost : 0;
    return true;
}

static uint64_t advance(uint64_t time, const struct kbuffer_raw_info *entry)
{
    if (entry->type != KBUFFER_TYPE_TIME_STAMP)
        return time + entry->delta;
    /* An absolute time stamp holds only the low 59 bits. */
    return (time >> TIME_STAMP_BITS << TIME_STAMP_BITS) | entry->delta;
}

static int64_t to_ns(const scanner *s, uint64_t time)
{
    return tt_dat_clock_convert(&s->dat->clock, s->stream->cpu, s->stream->counts_ticks, time);
}

static tt_status read_entries(const scanner *s, char *page, const page_header *header,
                              tt_error *err)
{
    uint64_t time = header->time;
    tt_vector *entries = &s->pages->entries;
    for (struct kbuffer_raw_info raw = {.next = header->start}; (char *)raw.next < header->end;) {
        if (!kbuffer_raw_get(s->parser, page, &raw))
            return fail_page(s, err);
        if (raw.type == KBUFFER_TYPE_PADDING && raw.delta == 0)
            break; /* the rest of the page is unused */
        if (raw.length < 0 || (char *)raw.next > header->end)
            return fail_page(s, err);
        time = advance(time, &raw);
        if (raw.type >= KBUFFER_TYPE_PADDING)
            continue;
        tt_dat_entry *entry = entries->count < entries->capacity
                                  ? (tt_dat_entry *)entries->items + entries->count++
                                  : tt_vector_push(entries, s->dat->alloc, sizeof *entry);
        if (!entry)
            return tt_fail_memory(err);
        const char *record = (char *)raw.next - raw.length;
        *entry = (tt_dat_entry){to_ns(s, time), (uint32_t)(record - s->pages->bytes.data),
                                (uint32_t)raw.length};
    }
    return header->is_whole ? TT_OK : fail_page(s, err);
}

static tt_status read_page(const scanner *s, char *page, size_t size, tt_error *err)
{
    page_header header;
    if (!read_header(s, page, size, &header))
        return fail_page(s, err);
    const tt_vector *entries = &s->pages->entries;
    const size_t first = entries->count;
    const tt_status status = read_entries(s, page, &header, err);
    if (!header.after_loss)
        return status;
    tt_dat_loss *loss = tt_vector_push(&s->pages->losses, s->dat->alloc, sizeof *loss);
    if (!loss)
        return tt_fail_memory(err);
    loss->stream = (size_t)(s->stream - (const tt_dat_stream *)s->dat->streams.items);
    loss->ns = first < entries->count ? ((const tt_dat_entry *)entries->items)[first].ns
                                      : to_ns(s, header.time);
    loss->count = header.lost;
    return status;
}

static tt_status keep_damage(tt_dat_pages *pages, tt_status status, const tt_error *err)
{
    if (status == TT_ERR_DAMAGED && pages->damage.status == TT_OK)
        pages->damage = *err;
    return status == TT_ERR_DAMAGED ? TT_OK : status;
}

/* Those from this byte on. */
static tt_status read_pages(const scanner *s, size_t start, tt_error *err)
{
    const tt_buffer *bytes = &s->pages->bytes;
    const size_t page_size = s->stream->page_size;
    tt_status status = TT_OK;
    for (size_t at = start; at < bytes->len && status == TT_OK; at += page_size) {
        const size_t size = bytes->len - at < page_size ? bytes->len - at : page_size;
        status = keep_damage(s->pages, read_page(s, bytes->data + at, size, err), err);
    }
    return status;
}

static tt_status read_chunks(const scanner *s, tt_dat_loader *loader, tt_error *err)
{
    tt_buffer *bytes = &s->pages->bytes;
    tt_bytes chunks = tt_dat_bytes(s->dat, tt_buffer_str(&loader->packed));
    tt_status status = TT_OK;
    while (chunks.rest.len && status == TT_OK) {
        const size_t start = bytes->len;
        status = keep_damage(s->pages,
                             tt_dat_unpack(s->dat, &loader->unpacker, &chunks, bytes, err), err);
        if (status == TT_OK)
            status = read_pages(s, start, err);
    }
    return status;
}

tt_status tt_dat_load(tt_dat_loader *loader, size_t stream, size_t run, tt_dat_pages *pages,
                      tt_error *err)
{
    const tt_dat *dat = loader->dat;
    if (!loader->parser)
        loader->parser =
            kbuffer_alloc(dat->long_size == 4 ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
                          dat->big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
    if (!loader->parser)
        return tt_fail_memory(err);
    loader->packed.alloc = pages->bytes.alloc = dat->alloc;
    pages->bytes.len = pages->entries.count = pages->losses.count = 0;
    pages->damage.status = TT_OK;

    const scanner s = {dat, loader->parser, (const tt_dat_stream *)dat->streams.items + stream,
                       pages};
    const tt_dat_extent extent = ((const tt_dat_extent *)dat->runs.items)[run];
    tt_buffer *stored = extent.compressed ? &loader->packed : &pages->bytes;
    const tt_status status =
        keep_damage(pages, tt_dat_read(dat, extent.offset, extent.size, stored, err), err);
    if (status != TT_OK)
        return status;
    return extent.compressed ? read_chunks(&s, loader, err) : read_pages(&s, 0, err);
}

void tt_dat_loader_free(tt_dat_loader *loader)
{
    if (loader->parser) {
        kbuffer_free(loader->parser);
        tt_buffer_free(&loader->packed);
    }
    tt_dat_unpacker_free(&loader->unpacker);
}

void tt_dat_pages_free(tt_dat_pages *pages, const tt_allocator *alloc)
{
    if (pages->bytes.alloc)
        tt_buffer_free(&pages->bytes);
    tt_vector_free(&pages->entries, alloc);
    tt_vector_free(&pages->losses, alloc);
}
