#include "base/store.h"

#include "base/spare.h"

#include <sys/mman.h>

enum {
    FIRST_REGION = 64 << 10,
    LARGEST_REGION = 16 << 20,
    FIRST_PIECE = 4 << 10,
    LARGEST_PIECE = 64 << 10,
};

typedef struct {
    char *start;
    size_t len;
    enum {
        FROM_ALLOCATOR,
        FROM_SYSTEM,
        FROM_SPARE
    } origin;
} region;

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

void tt_store_init(tt_store *store, const tt_allocator *alloc)
{
    *store = (tt_store){
        .alloc = alloc, .first_region_len = FIRST_REGION, .largest_region_len = LARGEST_REGION};
    pthread_mutex_init(&store->lock, NULL);
}

/* NULL before the first request. */
static region *last_region(const tt_store *store)
{
    return store->regions.count ? (region *)store->regions.items + store->regions.count - 1 : NULL;
}

static void free_region(const tt_store *store, region freed)
{
    if (freed.origin == FROM_SPARE)
        tt_spare_return(freed.start, freed.len);
    else if (freed.origin == FROM_SYSTEM)
        munmap(freed.start, freed.len);
    else
        tt_free(store->alloc, freed.start);
}

static void start_on(tt_store *store, region empty)
{
    store->free_start = empty.start + (0 - (uintptr_t)empty.start) % TT_CACHE_LINE;
    store->free_len = empty.len;
}

void tt_store_rewind(tt_store *store)
{
    if (!store->regions.count)
        return;
    region *regions = store->regions.items;
    for (size_t i = 0; i + 1 < store->regions.count; i++)
        free_region(store, regions[i]);
    regions[0] = regions[store->regions.count - 1];
    store->regions.count = 1;
    start_on(store, regions[0]);
    if (store->usage)
        atomic_fetch_sub(store->usage, store->taken);
    store->taken = 0;
}

void tt_store_free(tt_store *store)
{
    if (!store->alloc)
        return;
    tt_store_rewind(store);
    if (store->regions.count)
        free_region(store, *(region *)store->regions.items);
    tt_vector_free(&store->regions, store->alloc);
    pthread_mutex_destroy(&store->lock);
    store->alloc = NULL;
}

/* With room for at least len bytes from a cache line on. Its start is NULL when out of memory. */
static region new_region(const tt_store *store, size_t len)
{
    const bool may_map = !store->alloc->resize;
    if (may_map && store->borrows && len >= TT_SPARE_UNIT) {
        const size_t loan_len = round_up(len, TT_SPARE_UNIT);
        char *loan = tt_spare_borrow(loan_len);
        if (loan)
            return (region){loan, loan_len, FROM_SPARE};
    }
    /* Huge pages avoid most page faults, which otherwise cost a third of the parse. */
    if (may_map && len >= TT_HUGE_PAGE) {
        len = round_up(len, TT_HUGE_PAGE);
        return (region){tt_alloc_huge_pages(len), len, FROM_SYSTEM};
    }
    len = round_up(len, TT_CACHE_LINE);
    return (region){tt_alloc(store->alloc, len + TT_CACHE_LINE), len, FROM_ALLOCATOR};
}

static bool add_region(tt_store *store, size_t size)
{
    const region *last = last_region(store);
    size_t len = last ? 8 * last->len : store->first_region_len;
    len = len < store->largest_region_len ? len : store->largest_region_len;
    const region made = new_region(store, len > size ? len : size);
    if (!made.start)
        return false;
    region *added = tt_vector_push(&store->regions, store->alloc, sizeof made);
    if (!added) {
        free_region(store, made);
        return false;
    }
    *added = made;
    start_on(store, made);
    return true;
}

void tt_store_trim(tt_store *store)
{
    const size_t unused = store->free_len - store->free_len % TT_SPARE_UNIT;
    region *last = last_region(store);
    if (!unused || !last || last->origin != FROM_SPARE)
        return;
    store->free_len -= unused;
    last->len -= unused;
    tt_spare_return(last->start + last->len, unused);
}

void *tt_store_take(tt_store *store, size_t size)
{
    size = round_up(size ? size : 1, TT_CACHE_LINE);
    char *block = NULL;
    pthread_mutex_lock(&store->lock);
    if (size <= store->free_len || add_region(store, size)) {
        block = store->free_start;
        store->free_start += size;
        store->free_len -= size;
        store->taken += size;
        if (store->usage)
            atomic_fetch_add(store->usage, size);
    }
    pthread_mutex_unlock(&store->lock);
    return block;
}

void *tt_arena_refill(tt_arena *arena, size_t size)
{
    if (arena->piece_size < LARGEST_PIECE)
        arena->piece_size = arena->piece_size ? 2 * arena->piece_size : FIRST_PIECE;
    if (size > arena->piece_size / 4)
        return tt_store_take(arena->store, size);
    char *piece = tt_store_take(arena->store, arena->piece_size);
    if (!piece)
        return NULL;
    arena->next = piece + size;
    arena->left = arena->piece_size - size;
    return piece;
}

void *tt_arena_zeroed(tt_arena *arena, size_t count, size_t size)
{
    void *block = tt_arena_take(arena, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

char *tt_arena_copy(tt_arena *arena, tt_str text)
{
    char *copy = tt_arena_take(arena, text.len + 1);
    if (!copy)
        return NULL;
    if (text.len)
        memcpy(copy, text.ptr, text.len);
    copy[text.len] = '\0';
    return copy;
}
