#include "table/spill.h"

#include "base/file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    EXTENT_BYTES = 64 << 20, /* of the file, mapped at a time */
    MOST_RESIDENT = 64 << 20,
    FAULT_AROUND = 64 << 10, /* what the kernel maps beside a page that is read */
    NEVER_OPENED = 1,
};

typedef struct {
    char *start;
    size_t len;
} extent;

void tt_spill_init(tt_spill *spill, const tt_allocator *alloc, size_t budget, const char *temp_dir)
{
    *spill = (tt_spill){alloc, temp_dir, budget, .file = -1, .epoch = NEVER_OPENED + 1};
    pthread_mutex_init(&spill->lock, NULL);
}

void tt_spill_free(tt_spill *spill)
{
    if (!spill->alloc)
        return;
    const extent *extents = spill->extents.items;
    for (size_t i = 0; i < spill->extents.count; i++)
        munmap(extents[i].start, extents[i].len);
    tt_vector_free(&spill->extents, spill->alloc);
    if (spill->file >= 0)
        close(spill->file);
    pthread_mutex_destroy(&spill->lock);
}

void tt_spill_init_store(tt_spill *spill, tt_store *store)
{
    tt_store_init(store, spill->alloc);
    store->usage = &spill->usage;
}

/* After fork(), parent and child would append at the same offsets, so the child starts a file. */
static tt_status open_own_file(tt_spill *spill, tt_error *err)
{
    if (spill->file >= 0 && spill->file_owner == getpid())
        return TT_OK;
    if (spill->file >= 0)
        close(spill->file);
    spill->file = -1;
    spill->file_len = spill->free_len = 0;
    spill->file_owner = getpid();
    return tt_open_unlinked(spill->temp_dir, &spill->file, err);
}

static tt_status add_extent(tt_spill *spill, size_t size, tt_error *err)
{
    const size_t len = (size / EXTENT_BYTES + 1) * EXTENT_BYTES;
    extent *added = tt_vector_push(&spill->extents, spill->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    *added =
        (extent){mmap(NULL, len, PROT_READ, MAP_SHARED, spill->file, (off_t)spill->file_len), len};
    if (added->start == MAP_FAILED) {
        spill->extents.count--;
        return tt_fail_system(err, errno, "cannot map the temporary file in %s", spill->temp_dir);
    }
    spill->file_len += len;
    spill->free_len = len;
    return TT_OK;
}

static tt_status reserve(tt_spill *spill, size_t size, size_t *offset, const void **data,
                         tt_error *err)
{
    tt_status status = open_own_file(spill, err);
    if (status == TT_OK && size > spill->free_len)
        status = add_extent(spill, size, err);
    if (status != TT_OK)
        return status;
    const extent *last = (const extent *)spill->extents.items + spill->extents.count - 1;
    *data = last->start + last->len - spill->free_len;
    *offset = spill->file_len - spill->free_len;
    spill->free_len -= (size + 7) & ~(size_t)7;
    return TT_OK;
}

static tt_status write_to_file(tt_spill *spill, tt_str bytes, tt_sealed *sealed, tt_error *err)
{
    size_t offset = 0;
    pthread_mutex_lock(&spill->lock);
    const tt_status status = reserve(spill, bytes.len, &offset, &sealed->data, err);
    const int file = spill->file;
    pthread_mutex_unlock(&spill->lock);
    for (size_t done = 0; status == TT_OK && done < bytes.len;) {
        const ssize_t len =
            pwrite(file, bytes.ptr + done, bytes.len - done, (off_t)(offset + done));
        if (len < 0 && errno != EINTR)
            return tt_fail_system(err, errno, "cannot grow the temporary file in %s",
                                  spill->temp_dir);
        done += len > 0 ? (size_t)len : 0;
    }
    return status;
}

tt_status tt_spill_keep(tt_spill *spill, tt_store *store, tt_str bytes, tt_sealed *sealed,
                        tt_error *err)
{
    const bool spills = atomic_load(&spill->usage) + bytes.len > spill->budget;
    *sealed = (tt_sealed){NULL, (uint32_t)bytes.len, spills ? NEVER_OPENED : 0};
    if (bytes.len > UINT32_MAX)
        return tt_fail(err, TT_ERR_LIMIT, "a chunk of rows is larger than the limit of 4 GiB");
    if (spills)
        return write_to_file(spill, bytes, sealed, err);
    void *copy = tt_store_take(store, bytes.len);
    if (!copy)
        return tt_fail_memory(err);
    sealed->data = memcpy(copy, bytes.ptr, bytes.len);
    return TT_OK;
}

void tt_spill_count_read(tt_spill *spill, const tt_sealed *sealed)
{
    pthread_mutex_lock(&spill->lock);
    spill->opened_bytes += (size_t)sealed->size + FAULT_AROUND;
    if (spill->opened_bytes > MOST_RESIDENT) {
        /* Safe while other threads read there: an evicted page is faulted back from the file. */
        const extent *extents = spill->extents.items;
        for (size_t i = 0; i < spill->extents.count; i++)
            madvise(extents[i].start, extents[i].len, MADV_DONTNEED);
        spill->opened_bytes = sealed->size;
        atomic_fetch_add(&spill->epoch, 1);
    }
    atomic_store(&((tt_sealed *)sealed)->opened_in, atomic_load(&spill->epoch));
    pthread_mutex_unlock(&spill->lock);
}
