/* Timed entries in a list, which is put in order without moving them or taking more memory. */
#ifndef TT_TABLE_LOG_H
#define TT_TABLE_LOG_H

#include "base/store.h"

/* The first member of whatever is logged. */
typedef struct tt_log_entry {
    struct tt_log_entry *next;
    int64_t ts_ns;
} tt_log_entry;

/* Start from {0}. */
typedef struct {
    tt_log_entry *first;
    tt_log_entry *last;
} tt_log;

static inline void tt_log_append(tt_log *log, tt_log_entry *entry)
{
    entry->next = NULL;
    *(log->last ? &log->last->next : &log->first) = entry;
    log->last = entry;
}

/* Ties keep their order. store is where the entries lie. */
void tt_log_sort(tt_log *log, tt_store *store);

/* Steps along a log in a store. steps starts from 0. */
static inline tt_log_entry *tt_log_next(const tt_log_entry *entry, tt_store *store, size_t *steps)
{
    if (++*steps % 1024 == 0)
        tt_store_relieve(store);
    return entry->next;
}

#endif
