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

typedef struct {
    uint64_t time;
    char *start;
    char *end;
    bool after_loss;
    tt_value lost;
    bool is_whole;
} page_header;

struct kbuffer *tt_dat_page_parser(const tt_dat *dat)
{
    return kbuffer_alloc(dat->long_size == 4 ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
                         dat->big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
}

static tt_status fail_page(const tt_dat_events *events, tt_error *err)
{
    return tt_fail(err, TT_ERR_DAMAGED, "a page of CPU %u in the trace.dat is damaged",
                   events->run->cpu);
}

static bool read_header(const tt_dat_events *events, char *page, size_t size, page_header *header)
{
    const tt_dat_kernel *kernel = &events->catalog->kernel;
    tt_bytes bytes = {{page, size}, kernel->big_endian};
    header->time = tt_bytes_number(&bytes, TIME_SIZE);
    const uint64_t commit = tt_bytes_number(&bytes, kernel->long_size);
    const size_t header_size = size - bytes.rest.len;
    const size_t used = commit & COMMIT_MASK;
    if (bytes.ran_short || header_size + used > events->run->page_size)
        return false;

    header->is_whole = used <= bytes.rest.len;
    header->start = page + header_size;
    header->end = header->start + (header->is_whole ? used : bytes.rest.len);
    header->after_loss = commit >> LOSS_BIT & 1;
    tt_bytes_take(&bytes, used);
    const uint64_t lost = tt_bytes_number(&bytes, kernel->long_size);
    header->lost = (commit >> LOSS_IS_COUNTED_BIT & 1) && lost ? tt_uint(lost) : tt_null();
    return true;
}

static uint64_t advance(uint64_t time, const struct kbuffer_raw_info *entry)
{
    if (entry->type != KBUFFER_TYPE_TIME_STAMP)
        return time + entry->delta;
    /* An absolute time has no room for the top bits. */
    return (time >> TIME_STAMP_BITS << TIME_STAMP_BITS) | entry->delta;
}

static tt_status report_loss(tt_dat_events *events, page_header *header, tt_error *err)
{
    if (!header->after_loss)
        return TT_OK;
    header->after_loss = false;
    return tt_dat_add_loss(events, header->time, header->lost, err);
}

static tt_status read_entries(tt_dat_events *events, struct kbuffer *parser, char *page,
                              page_header *header, tt_error *err)
{
    tt_status status = TT_OK;
    struct kbuffer_raw_info entry = {.next = header->start};
    while (status == TT_OK && (char *)entry.next < header->end) {
        if (!kbuffer_raw_get(parser, page, &entry))
            return fail_page(events, err);
        if (entry.type == KBUFFER_TYPE_PADDING && entry.delta == 0)
            break; /* the rest of the page is unused */
        if (entry.length < 0 || (char *)entry.next > header->end)
            return fail_page(events, err);
        header->time = advance(header->time, &entry);
        if (entry.type >= KBUFFER_TYPE_PADDING)
            continue;
        status = report_loss(events, header, err);
        if (status == TT_OK)
            status = tt_dat_add_event(events, header->time, (char *)entry.next - entry.length,
                                      (size_t)entry.length, err);
    }
    return status;
}

tt_status tt_dat_read_page(tt_dat_events *events, struct kbuffer *parser, char *page, size_t size,
                           tt_error *err)
{
    page_header header;
    if (!read_header(events, page, size, &header))
        return fail_page(events, err);
    tt_status status = read_entries(events, parser, page, &header, err);
    if (status == TT_OK)
        status = report_loss(events, &header, err);
    return status == TT_OK && !header.is_whole ? fail_page(events, err) : status;
}
