#include "table/log.h"

enum {
    FIRST_SPAN_ITEMS = 32,
    DOUBLINGS = 6,
};

bool tt_log_make_room(tt_log *log)
{
    const size_t count = (size_t)FIRST_SPAN_ITEMS
                         << (log->spans.count < DOUBLINGS ? log->spans.count : DOUBLINGS);
    char *items = tt_store_take(log->store, count * log->item_size);
    tt_span *span = items ? tt_vector_push(&log->spans, log->store->alloc, sizeof *span) : NULL;
    if (!span)
        return false;
    *span = (tt_span){.items = items, .min_ns = INT64_MAX};
    log->next = items;
    log->room = count;
    return true;
}

tt_merger tt_log_read(tt_log *log)
{
    tt_merger merger = {.store = log->store, .item_size = log->item_size};
    for (size_t i = 0; i < log->spans.count; i++)
        tt_merger_add(&merger, ((const tt_span *)log->spans.items)[i]);
    return merger;
}

void tt_log_free(tt_log *log)
{
    tt_vector_free(&log->spans, log->store->alloc);
}
