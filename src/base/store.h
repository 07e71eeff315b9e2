/*
 * Memory that is freed all at once. Up to a budget it comes from the allocator. The rest is an
 * unlinked temporary file, mapped, so that readers follow the same pointers either way.
 */
#ifndef TT_BASE_STORE_H
#define TT_BASE_STORE_H

#include "base/alloc.h"
#include "base/str.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    TT_HUGE_PAGE = 2 << 20,
    TT_ROWS_PER_RELIEF = 64, /* for a loop that goes through the store in no fixed order */
};

typedef struct {
    const tt_allocator *alloc;
    size_t budget;
    const char *temp_dir;
    pthread_mutex_t lock;
    tt_vector regions;
    char *free_start;
    size_t free_len;
    size_t heap_bytes;
    size_t file_bytes;
    int file;
    int statm;          /* tells how much of the file is resident */
    size_t quiet_pages; /* what statm said when none was */
    atomic_bool parked; /* the file is in use */
    tt_error failure;   /* why the first failed request failed */
} tt_store;

/* A budget of SIZE_MAX never needs temp_dir. Both pointers are borrowed. */
void tt_store_init_mapped(tt_store *store, const tt_allocator *alloc, size_t budget,
                          const char *temp_dir);
void tt_store_init(tt_store *store, const tt_allocator *alloc);
void tt_store_free(tt_store *store);

/* Thread-safe. Aligned to a cache line and not zeroed. After NULL, return tt_store_failure(). */
void *tt_store_take(tt_store *store, size_t size);
tt_status tt_store_failure(tt_store *store, tt_error *err);

void tt_store_release_pages(tt_store *store);

static inline bool tt_store_is_parked(const tt_store *store)
{
    return atomic_load_explicit(&store->parked, memory_order_relaxed);
}

/* Readers call this now and then, so that the pages of the file they touched do not pile up. */
static inline void tt_store_relieve(tt_store *store)
{
    if (tt_store_is_parked(store))
        tt_store_release_pages(store);
}

/* One thread's small allocations from a store. Start from {.store = store}. */
typedef struct {
    tt_store *store;
    char *next;
    size_t left;
    size_t piece_size;
} tt_arena;

void *tt_arena_refill(tt_arena *arena, size_t size);

/* Aligned to 8 bytes and not zeroed. After NULL, return tt_arena_failure(). */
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

static inline tt_status tt_arena_failure(const tt_arena *arena, tt_error *err)
{
    return tt_store_failure(arena->store, err) == TT_ERR_IO ? TT_ERR_IO : TT_ERR_NOMEM;
}

#endif
