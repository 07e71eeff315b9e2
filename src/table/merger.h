/*
 * Reading timed items in time order, without moving them. They nearly always lie in a few long
 * runs that are in order, such as one for each CPU, so the runs are merged.
 */
#ifndef TT_TABLE_MERGER_H
#define TT_TABLE_MERGER_H

#include "base/store.h"

/* One item or more, side by side. Each starts with its time, an int64_t. */
typedef struct {
    const void *items;
    uint32_t count;
    uint32_t tag; /* the caller's */
    int64_t min_ns;
} tt_span;

/* Start from {.store = store, .item_size = size}, add all the spans, then read. */
typedef struct {
    tt_store *store; /* where the items lie */
    size_t item_size;
    bool failed;  /* out of memory */
    uint32_t tag; /* of the span that the last item came from */
    tt_vector waiting;
    size_t admitted;
    tt_vector heap;
    size_t steps;
} tt_merger;

void tt_merger_add(tt_merger *merger, tt_span span);

/* Ties come as they were added. NULL after the last item, and after a failure. */
const void *tt_merger_next(tt_merger *merger);

void tt_merger_free(tt_merger *merger);

#endif
