/* Items that are appended in any order, and read in order of time or another key. They spill. */
#ifndef TT_TABLE_LOG_H
#define TT_TABLE_LOG_H

#include "table/merger.h"
#include "table/trace.h"

/* Each item starts with its key, an int64_t. */
typedef struct {
    tt_store *store;
    size_t item_size;
    tt_vector spans; /* tt_span */
    char *next;
    size_t room; /* in items */
} tt_log;

static inline tt_log tt_log_of(tt_trace *trace, size_t item_size)
{
    return (tt_log){&trace->store, item_size};
}

static inline tt_status tt_log_failure(const tt_log *log, tt_error *err)
{
    return tt_store_failure(log->store, err);
}

bool tt_log_make_room(tt_log *log);

/* Room for an item, to fill before the next call. After NULL, return tt_log_failure(). */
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

/* Ends the adding; the log may be read again and again. End with tt_merger_free(). */
tt_merger tt_log_read(tt_log *log);

void tt_log_free(tt_log *log);

#endif
