/* Memory from the caller's allocator. Nothing in the library calls malloc() itself. */
#ifndef TT_BASE_ALLOC_H
#define TT_BASE_ALLOC_H

#include <tracetab/base.h>

enum {
    TT_CACHE_LINE = 64,
    TT_HUGE_PAGE = 2 << 20,
};

/* These give NULL when out of memory, and never for a size of 0. */
void *tt_alloc(const tt_allocator *alloc, size_t size);
void *tt_alloc_zeroed(const tt_allocator *alloc, size_t count, size_t size);
void *tt_realloc(const tt_allocator *alloc, void *block, size_t size);
void tt_free(const tt_allocator *alloc, void *block);

/* From the system, not the allocator. len is a multiple of TT_HUGE_PAGE. Free with munmap(). */
void *tt_alloc_huge_pages(size_t len);

/* A growing array of one type. Start from {0}. Growth moves the items. */
typedef struct {
    void *items;
    size_t count;
    size_t capacity;
} tt_vector;

/* Appends a zeroed item and returns it, or NULL with the vector unchanged. */
void *tt_vector_push(tt_vector *vector, const tt_allocator *alloc, size_t item_size);

/* Grows the vector to at least count items, the new ones zeroed. */
bool tt_vector_extend(tt_vector *vector, const tt_allocator *alloc, size_t item_size, size_t count);

/* For a vector of pointers. */
bool tt_vector_push_pointer(tt_vector *vector, const tt_allocator *alloc, const void *pointer);

/* qsort(), which may not be given an empty vector's null pointer. */
void tt_vector_sort(tt_vector *vector, size_t item_size,
                    int (*compare)(const void *, const void *));

void tt_vector_free(tt_vector *vector, const tt_allocator *alloc);

/*
 * Copies a caller's options, which start with their size, over zeroes. first_size is the struct's
 * size in its first release, which a size of 0 stands for. A larger struct, from a later header,
 * may only have zeroes past out_size.
 */
tt_status tt_read_options(void *out, size_t out_size, size_t first_size, const void *options,
                          tt_error *err);

#endif
