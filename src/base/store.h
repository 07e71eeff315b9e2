/* Memory that is handed out piece by piece, and freed all at once. */
#ifndef TT_BASE_STORE_H
#define TT_BASE_STORE_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/str.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    /* For first_region_len: the second is then one huge page, which freeing gives back whole. */
    TT_SCRATCH_REGION = 256 << 10
};

typedef struct {
    const tt_allocator *alloc;
    atomic_size_t *usage; /* if set, kept up to date with `taken`, for a budget that stores share */
    size_t first_region_len; /* these three may be changed before the first request */
    size_t largest_region_len;
    bool borrows; /* from the spare memory, where it can */
    pthread_mutex_t lock;
    tt_vector regions;
    char *free_start; /* in the last of them */
    size_t free_len;
    size_t taken; /* bytes handed out */
} tt_store;

/* alloc is borrowed. */
void tt_store_init(tt_store *store, const tt_allocator *alloc);

/* A zeroed store is allowed, and so is one that was freed. */
void tt_store_free(tt_store *store);

/* Takes back all that was handed out, and keeps the largest region for reuse. */
void tt_store_rewind(tt_store *store);

/* For a store that is complete: returns what it has borrowed and not handed out. */
void tt_store_trim(tt_store *store);

/* Thread-safe. Aligned to a cache line and not zeroed. NULL when out of memory. */
void *tt_store_take(tt_store *store, size_t size);

/* One thread's small allocations from a store. Start from {.store = store}. */
typedef struct {
    tt_store *store;
    char *next;
    size_t left;
    size_t piece_size;
} tt_arena;

void *tt_arena_refill(tt_arena *arena, size_t size);

/* Aligned to 8 bytes and not zeroed. NULL when out of memory. */
static inline void *tt_arena_take(tt_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size >= arena->left)
        return tt_arena_refill(arena, size);
    void *block = arena->next;
    arena->next += size;
    arena->left -= size;
    return block;
}

void *tt_arena_zeroed(tt_arena *arena, size_t count, size_t size);

/* A copy with a terminator. */
char *tt_arena_copy(tt_arena *arena, tt_str text);

#endif
