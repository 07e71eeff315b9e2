/* A run: items of one size, sorted by the int64_t key that each starts with, and sealed. */
#ifndef TT_TABLE_RUN_H
#define TT_TABLE_RUN_H

#include "base/buffer.h"
#include "table/spill.h"

typedef struct {
    tt_sealed items;
    uint32_t count;
    uint32_t descents; /* items that were added with a lower key than the one before */
    uint32_t tag;      /* the caller's */
    int64_t first_key;
    int64_t last_key;
} tt_sorted_run;

static inline int64_t tt_item_key(const char *item)
{
    int64_t key = 0;
    memcpy(&key, item, sizeof key);
    return key;
}

size_t tt_count_descents(tt_str items, size_t size);

/* Leaves a sorted copy of the items at the start of room. Ties keep their order. */
void tt_sort_items(const char *items, size_t count, size_t size, char *room);
size_t tt_sorting_room(size_t count, size_t size);

/* Makes a run of the buffer's items, one or more, and empties it. Ties keep their order. */
tt_status tt_seal_run(tt_spill *spill, tt_store *store, tt_buffer *items, size_t item_size,
                      tt_sorted_run *run, tt_error *err);

/* How many of the run's items have a key below this one. */
size_t tt_run_count_below(tt_spill *spill, const tt_sorted_run *run, size_t item_size, int64_t key);

#endif
