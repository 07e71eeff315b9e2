/*
 * The layout of pages is that of the kernel's ring_buffer.c. libtraceevent's kbuffer is not used:
 * it trusts a page's lengths, and a call to it for each entry costs a sixth of a whole load.
 */
#include "import/dat/page.h"

#include "base/error.h"

enum {
    TIME_SIZE = 8,
    COMMIT_MASK = (1 << 27) - 1,
    LOSS_IS_COUNTED_BIT = 30,
    LOSS_BIT = 31,
    TIME_STAMP_BITS = 59,
    WORD = 4,
    TYPE_BITS = 5,
    DELTA_BITS = 27,
};

/* The types from 1 to 28 are records of that many words. The others have a second word. */
enum {
    LONG_RECORD = 0,  /* its length */
    PADDING = 29,     /* its length; a discarded record, or with no delta the page's unused rest */
    TIME_EXTEND = 30, /* the high bits of the delta */
    TIME_STAMP = 31,  /* the high bits of an absolute time */
};

/* A run while it is loaded. */
typedef struct {
    const tt_dat *dat;
    const tt_dat_stream *stream;
    tt_dat_pages *pages;
} scanner;

typedef struct {
    uint64_t time;
    tt_bytes entries;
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
static bool read_header(const scanner *s, const char *page, size_t size, page_header *header)
{
    tt_bytes bytes = tt_dat_bytes(s->dat, (tt_str){page, size});
    header->time = tt_bytes_number(&bytes, TIME_SIZE);
    const uint64_t commit = tt_bytes_number(&bytes, s->dat->long_size);
    const size_t header_size = size - bytes.rest.len;
    const size_t used = commit & COMMIT_MASK;
    if (bytes.ran_short || header_size + used > s->stream->page_size)
        return false;

    header->is_whole = used <= bytes.rest.len;
    header->entries = bytes;
    header->entries.rest.len = header->is_whole ? used : bytes.rest.len;
    header->after_loss = commit >> LOSS_BIT & 1;
    tt_bytes_take(&bytes, used);
    const uint64_t lost = tt_bytes_number(&bytes, s->dat->long_size);
    header->lost = (commit >> LOSS_IS_COUNTED_BIT & 1) && lost <= INT64_MAX ? lost : 0;
    return true;
}

static int64_t to_ns(const scanner *s, uint64_t time)
{
    return tt_dat_clock_convert(&s->dat->clock, s->stream->cpu, s->stream->counts_ticks, time);
}

/* One entry: a word with a type and a time delta, maybe a second word, and maybe a record. */
typedef struct {
    unsigned type;
    uint64_t delta;
    tt_str record;
} raw_entry;

static inline raw_entry take_entry(tt_bytes *entries)
{
    const uint32_t word = (uint32_t)tt_bytes_number(entries, WORD);
    raw_entry entry = {word % (1 << TYPE_BITS), word >> TYPE_BITS};
    if (entries->big_endian) /* they are bit-fields */
        entry = (raw_entry){word >> DELTA_BITS, word % (1 << DELTA_BITS)};
    if (entry.type != LONG_RECORD && entry.type < PADDING) {
        entry.record = tt_bytes_take(entries, (uint64_t)WORD * entry.type);
    } else if (entry.type > PADDING) {
        entry.delta |= tt_bytes_number(entries, WORD) << DELTA_BITS;
    } else if (entry.type == PADDING && !entry.delta) {
        tt_bytes_take(entries, entries->rest.len);
    } else { /* the length counts its own word */
        const uint64_t length = (tt_bytes_number(entries, WORD) + WORD - 1) / WORD * WORD;
        entry.record = tt_bytes_take(entries, length - WORD);
    }
    return entry;
}

static tt_status read_entries(const scanner *s, const page_header *header, tt_error *err)
{
    tt_vector *found = &s->pages->entries;
    const bool is_ns = tt_dat_clock_is_plain(&s->dat->clock);
    uint64_t time = header->time;
    for (tt_bytes entries = header->entries; entries.rest.len;) {
        const raw_entry raw = take_entry(&entries);
        if (entries.ran_short)
            return fail_page(s, err);
        if (raw.type == TIME_STAMP) /* it holds only the low bits */
            time = time >> TIME_STAMP_BITS << TIME_STAMP_BITS;
        time += raw.delta;
        if (raw.type >= PADDING)
            continue;
        tt_dat_entry *entry = found->count < found->capacity
                                  ? (tt_dat_entry *)found->items + found->count++
                                  : tt_vector_push(found, s->dat->alloc, sizeof *entry);
        if (!entry)
            return tt_fail_memory(err);
        *entry = (tt_dat_entry){is_ns ? (int64_t)time : to_ns(s, time),
                                (uint32_t)(raw.record.ptr - s->pages->bytes.data),
                                (uint32_t)raw.record.len};
    }
    return header->is_whole ? TT_OK : fail_page(s, err);
}

static tt_status read_page(const scanner *s, const char *page, size_t size, tt_error *err)
{
    page_header header;
    if (!read_header(s, page, size, &header))
        return fail_page(s, err);
    const tt_vector *entries = &s->pages->entries;
    const size_t first = entries->count;
    const tt_status status = read_entries(s, &header, err);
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
    loader->packed.alloc = pages->bytes.alloc = dat->alloc;
    pages->bytes.len = pages->entries.count = pages->losses.count = 0;
    pages->damage.status = TT_OK;

    const scanner s = {dat, (const tt_dat_stream *)dat->streams.items + stream, pages};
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
    if (loader->packed.alloc)
        tt_buffer_free(&loader->packed);
    tt_dat_unpacker_free(&loader->unpacker);
}

void tt_dat_pages_free(tt_dat_pages *pages, const tt_allocator *alloc)
{
    if (pages->bytes.alloc)
        tt_buffer_free(&pages->bytes);
    tt_vector_free(&pages->entries, alloc);
    tt_vector_free(&pages->losses, alloc);
}
