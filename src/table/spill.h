/*
 * Where sealed bytes are kept: in memory up to a budget, and past it in an unlinked temporary
 * file. The file is only appended to, and is mapped for reading, so a cell's text stays where it
 * is.
 */
#ifndef TT_TABLE_SPILL_H
#define TT_TABLE_SPILL_H

#include "base/store.h"

#include <sys/types.h>

/* Bytes that never change and hold no offsets into anything else. */
typedef struct {
    const void *data;
    uint32_t size;
    atomic_uint opened_in; /* the epoch in which it was last read; 0 if it is not in the file */
} tt_sealed;

typedef struct {
    const tt_allocator *alloc;
    const char *temp_dir;
    size_t budget;
    atomic_size_t usage; /* of the stores that count toward the budget */

    pthread_mutex_t lock;
    int file;
    pid_t file_owner;
    size_t file_len; /* up to the end of the last extent */
    size_t free_len; /* of that extent */
    tt_vector extents;
    atomic_uint epoch;   /* rises when the file's pages are evicted */
    size_t opened_bytes; /* in this epoch */
} tt_spill;

/* Both pointers are borrowed. */
void tt_spill_init(tt_spill *spill, const tt_allocator *alloc, size_t budget, const char *temp_dir);
void tt_spill_free(tt_spill *spill);

/* A store that counts toward the budget. Free it before the spill. */
void tt_spill_init_store(tt_spill *spill, tt_store *store);

/* Copies the bytes into the store or the file, aligned to 8. Thread-safe. */
tt_status tt_spill_keep(tt_spill *spill, tt_store *store, tt_str bytes, tt_sealed *sealed,
                        tt_error *err);

void tt_spill_count_read(tt_spill *spill, const tt_sealed *sealed);

/* The bytes, which stay valid. Reading through here keeps the file's resident pages few. */
static inline const void *tt_spill_open(tt_spill *spill, const tt_sealed *sealed)
{
    const unsigned epoch = atomic_load_explicit(&sealed->opened_in, memory_order_relaxed);
    if (epoch && epoch != atomic_load_explicit(&spill->epoch, memory_order_relaxed))
        tt_spill_count_read(spill, sealed);
    return sealed->data;
}

#endif
