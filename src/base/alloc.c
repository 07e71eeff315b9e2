#include "base/alloc.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void *tt_realloc(const tt_allocator *alloc, void *block, size_t size)
{
    if (size == 0)
        size = 1;
    return alloc->resize ? alloc->resize(alloc->user, block, size) : realloc(block, size);
}

void *tt_alloc(const tt_allocator *alloc, size_t size)
{
    return tt_realloc(alloc, NULL, size);
}

void *tt_alloc_zeroed(const tt_allocator *alloc, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    /* Not calloc(): its untouched pages fault once when read and again when written. */
    void *block = tt_alloc(alloc, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

void tt_free(const tt_allocator *alloc, void *block)
{
    if (!alloc->resize)
        free(block);
    else if (block)
        alloc->resize(alloc->user, block, 0);
}

void *tt_alloc_huge_pages(size_t len)
{
    /* They must be aligned, so this maps a page too many and cuts off both ends. */
    char *mapped =
        mmap(NULL, len + TT_HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    const size_t before = (0 - (uintptr_t)mapped) % TT_HUGE_PAGE;
    if (before)
        munmap(mapped, before);
    munmap(mapped + before + len, TT_HUGE_PAGE - before);
    madvise(mapped + before, len, MADV_HUGEPAGE);
    return mapped + before;
}

bool tt_vector_extend(tt_vector *vector, const tt_allocator *alloc, size_t item_size, size_t count)
{
    if (count <= vector->count)
        return true;
    if (count > vector->capacity) {
        if (count > SIZE_MAX / 4 / item_size)
            return false;
        const size_t doubled = vector->capacity ? 2 * vector->capacity : 8;
        const size_t capacity = count > doubled ? count : doubled;
        void *grown = tt_realloc(alloc, vector->items, capacity * item_size);
        if (!grown)
            return false;
        vector->items = grown;
        vector->capacity = capacity;
    }
    memset((char *)vector->items + vector->count * item_size, 0,
           (count - vector->count) * item_size);
    vector->count = count;
    return true;
}

void *tt_vector_push(tt_vector *vector, const tt_allocator *alloc, size_t item_size)
{
    if (!tt_vector_extend(vector, alloc, item_size, vector->count + 1))
        return NULL;
    return (char *)vector->items + (vector->count - 1) * item_size;
}

bool tt_vector_push_pointer(tt_vector *vector, const tt_allocator *alloc, const void *pointer)
{
    void *item = tt_vector_push(vector, alloc, sizeof pointer);
    if (item)
        memcpy(item, &pointer, sizeof pointer);
    return item != NULL;
}

void tt_vector_sort(tt_vector *vector, size_t item_size, int (*compare)(const void *, const void *))
{
    if (vector->count > 1)
        qsort(vector->items, vector->count, item_size, compare);
}

void tt_vector_free(tt_vector *vector, const tt_allocator *alloc)
{
    tt_free(alloc, vector->items);
    *vector = (tt_vector){0};
}

tt_status tt_read_options(void *out, size_t out_size, size_t first_size, const void *options,
                          tt_error *err)
{
    memset(out, 0, out_size);
    if (!options)
        return TT_OK;
    const size_t size = *(const size_t *)options ? *(const size_t *)options : first_size;
    if (size % sizeof(size_t))
        return tt_fail(err, TT_ERR_ARGUMENT, "%zu is not the size of an options struct", size);
    for (size_t i = out_size; i < size; i++)
        if (((const char *)options)[i])
            return tt_fail(err, TT_ERR_ARGUMENT,
                           "an option is set that this version of the library lacks");
    memcpy(out, options, size < out_size ? size : out_size);
    return TT_OK;
}
