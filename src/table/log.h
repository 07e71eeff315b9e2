/* Items that are added in any order, and read in order of time or another key. They spill. */
#ifndef TT_TABLE_LOG_H
#define TT_TABLE_LOG_H

#include "table/merger.h"
#include "table/trace.h"

/* Each item starts with its key, an int64_t. */
typedef struct {
    tt_spill *spill;
    size_t item_size;
    tt_buffer open; /* the items that are in no run yet */
    tt_vector runs; /* tt_sorted_run */
    tt_store store;
    tt_error failure;
} tt_log;

enum {
    TT_LOG_RUN_BYTES = 128 << 10
};

static inline tt_log tt_log_of(tt_trace *trace, size_t item_size)
{
    return (tt_log){&trace->spill, item_size, {trace->alloc}};
}

static inline tt_status tt_log_failure(const tt_log *log, tt_error *err)
{
    return log->failure.status ? tt_fail_as(err, &log->failure) : tt_fail_memory(err);
}

bool tt_log_seal(tt_log *log);

/* Room for an item, to fill before the next call. After NULL, return tt_log_failure(). */
static inline void *tt_log_add(tt_log *log, int64_t key)
{
    if (log->open.len >= TT_LOG_RUN_BYTES && !tt_log_seal(log))
        return NULL;
    char *item = tt_buffer_reserve(&log->open, log->item_size);
    if (item) {
        log->open.len += log->item_size;
        memcpy(item, &key, sizeof key);
    }
    return item;
}

size_t tt_log_count(const tt_log *log);

/* Reads what was added so far, as often as wanted. End with tt_merger_free() before adding more. */
tt_merger tt_log_read(tt_log *log);

/* A zeroed log is allowed. */
void tt_log_free(tt_log *log);

#endif
