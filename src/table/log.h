/* Timed items that are appended in any order, and read in time order. */
#ifndef TT_TABLE_LOG_H
#define TT_TABLE_LOG_H

#include "table/merger.h"

/* Start from {.store = store, .item_size = size}. Each item starts with its time. */
typedef struct {
    tt_store *store;
    size_t item_size;
    tt_vector spans; /* tt_span */
    char *next;
    size_t room; /* in items */
} tt_log;

bool tt_log_make_room(tt_log *log);

/* Room for an item, which the caller fills. After NULL, return tt_store_failure(). */
static inline void *tt_log_add(tt_log *log, int64_t ts_ns)
{
    if (!log->room && !tt_log_make_room(log))
        return NULL;
    tt_span *span = (tt_span *)log->spans.items + log->spans.count - 1;
    span->count++;
    span->min_ns = ts_ns < span->min_ns ? ts_ns : span->min_ns;
    log->room--;
    log->next += log->item_size;
    return log->next - log->item_size;
}

/* End with tt_merger_free(). */
tt_merger tt_log_read(const tt_log *log);

void tt_log_free(tt_log *log);

#endif
