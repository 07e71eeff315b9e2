#include "base/store.h"

#include "base/error.h"
#include "base/file.h"
#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    FIRST_REGION = 64 << 10,
    LARGEST_REGION = 16 << 20,
    RESIDENT_FILE_BYTES = 96 << 20,
    FILE_STEP = 64 << 10,
    FIRST_PIECE = 4 << 10,
    LARGEST_PIECE = 64 << 10,
};

typedef struct {
    char *start;
    size_t len;
    bool mapped;
} region;

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

void tt_store_init_mapped(tt_store *store, const tt_allocator *alloc, size_t budget,
                          const char *temp_dir)
{
    *store = (tt_store){.alloc = alloc, .budget = budget, .temp_dir = temp_dir};
    store->file = store->statm = -1;
    pthread_mutex_init(&store->lock, NULL);
}

void tt_store_init(tt_store *store, const tt_allocator *alloc)
{
    tt_store_init_mapped(store, alloc, SIZE_MAX, NULL);
}

void tt_store_free(tt_store *store)
{
    if (!store->alloc)
        return;
    const region *regions = store->regions.items;
    for (size_t i = 0; i < store->regions.count; i++) {
        if (regions[i].mapped)
            munmap(regions[i].start, regions[i].len);
        else
            tt_free(store->alloc, regions[i].start);
    }
    tt_vector_free(&store->regions, store->alloc);
    if (store->file >= 0)
        close(store->file);
    if (store->statm >= 0)
        close(store->statm);
    pthread_mutex_destroy(&store->lock);
    store->alloc = NULL;
}

/* The process's resident pages that files back, or SIZE_MAX with no /proc. */
static size_t resident_file_pages(const tt_store *store)
{
    char line[128];
    const ssize_t len = pread(store->statm, line, sizeof line, 0);
    if (len <= 0)
        return SIZE_MAX;
    tt_str fields = {line, (size_t)len};
    tt_str_take_until(&fields, ' ');
    tt_str_take_until(&fields, ' ');
    uint64_t pages = 0;
    return tt_take_uint(&fields, &pages) ? pages : SIZE_MAX;
}

static void release_pages(tt_store *store)
{
    const size_t pages = resident_file_pages(store);
    if (pages != SIZE_MAX &&
        pages < store->quiet_pages + RESIDENT_FILE_BYTES / (size_t)getpagesize())
        return;
    /* Safe while other threads read or write there: a shared mapping faults its pages back. */
    const region *regions = store->regions.items;
    for (size_t i = 0; i < store->regions.count; i++)
        if (regions[i].mapped)
            madvise(regions[i].start, regions[i].len, MADV_DONTNEED);
    store->quiet_pages = resident_file_pages(store);
}

void tt_store_release_pages(tt_store *store)
{
    pthread_mutex_lock(&store->lock);
    release_pages(store);
    pthread_mutex_unlock(&store->lock);
}

/*
 * Writing now makes a full disk an error here, and not a signal later. Small writes keep the page
 * cache's folios small; after posix_fallocate(), one touch would make megabytes resident.
 */
static tt_status grow_file(const tt_store *store, size_t len, tt_error *err)
{
    static const char zeroes[FILE_STEP];
    for (size_t done = 0; done < len;) {
        const size_t step = FILE_STEP - done % FILE_STEP;
        const ssize_t written =
            pwrite(store->file, zeroes, step, (off_t)(store->file_bytes + done));
        if (written < 0 && errno != EINTR)
            return tt_fail_system(err, errno, "cannot grow the temporary file in %s",
                                  store->temp_dir);
        done += written > 0 ? (size_t)written : 0;
    }
    return TT_OK;
}

static tt_status map_region(tt_store *store, size_t size, region *added, tt_error *err)
{
    if (store->file < 0) {
        const tt_status status = tt_open_unlinked(store->temp_dir, &store->file, err);
        if (status != TT_OK)
            return status;
        store->statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
        store->quiet_pages = resident_file_pages(store);
        atomic_store(&store->parked, true);
    }
    release_pages(store);

    const size_t len = round_up(size, LARGEST_REGION);
    const off_t offset = (off_t)store->file_bytes;
    const tt_status grown = grow_file(store, len, err);
    if (grown != TT_OK)
        return grown;
    void *start = mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_SHARED, store->file, offset);
    if (start == MAP_FAILED)
        return tt_fail_system(err, errno, "cannot map the temporary file in %s", store->temp_dir);

    if (len == LARGEST_REGION)
        madvise(start, len, MADV_POPULATE_WRITE); /* far quicker than a fault for each page */
    *added = (region){start, len, true};
    store->file_bytes += len;
    store->free_start = start;
    store->free_len = len;
    return TT_OK;
}

static tt_status allocate_region(tt_store *store, size_t len, region *added, tt_error *err)
{
    /* Huge pages spare most page faults, which otherwise cost a third of the parse. */
    const bool huge = len >= TT_HUGE_PAGE && !store->alloc->resize;
    const size_t alignment = huge ? TT_HUGE_PAGE : CACHE_LINE;
    len = round_up(len, alignment);
    char *start = tt_alloc(store->alloc, len + alignment);
    if (!start)
        return tt_fail_memory(err);

    *added = (region){start, len, false};
    store->heap_bytes += len;
    store->free_start = start + (round_up((uintptr_t)start, alignment) - (uintptr_t)start);
    store->free_len = len;
    if (huge)
        madvise(store->free_start, len, MADV_HUGEPAGE);
    return TT_OK;
}

static tt_status add_region(tt_store *store, size_t size, tt_error *err)
{
    size_t len = store->heap_bytes ? 8 * store->heap_bytes : FIRST_REGION;
    len = len < LARGEST_REGION ? len : LARGEST_REGION;
    len = len > size ? len : size;
    region *added = tt_vector_push(&store->regions, store->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    const bool fits = store->heap_bytes + len <= store->budget;
    return fits ? allocate_region(store, len, added, err) : map_region(store, size, added, err);
}

void *tt_store_take(tt_store *store, size_t size)
{
    size = round_up(size ? size : 1, CACHE_LINE);
    char *block = NULL;
    pthread_mutex_lock(&store->lock);
    if (size <= store->free_len || add_region(store, size, &store->failure) == TT_OK) {
        block = store->free_start;
        store->free_start += size;
        store->free_len -= size;
    }
    pthread_mutex_unlock(&store->lock);
    return block;
}

tt_status tt_store_failure(tt_store *store, tt_error *err)
{
    pthread_mutex_lock(&store->lock);
    const tt_status status =
        store->failure.status ? tt_fail_as(err, &store->failure) : tt_fail_memory(err);
    pthread_mutex_unlock(&store->lock);
    return status;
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
