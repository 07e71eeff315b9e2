/*
 * A run is so short that the faults on its heap's small pages take a tenth of it. A huge page is
 * one fault, and is ten times as quick to get as the 512 small ones that it stands for.
 */
#include "heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    HUGE_HEAP = 32 << 20,
};

void put_heap_on_huge_pages(void)
{
#ifdef __GLIBC__
    static void *small_pages; /* before the first boundary; held so that nothing else gets them */
    /* All threads share one heap, which grows now and does not shrink again. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, HUGE_HEAP);
    mallopt(M_TRIM_THRESHOLD, HUGE_HEAP + HUGE_PAGE);
    char *heap = small_pages = malloc(HUGE_HEAP - HUGE_PAGE);
    if (heap) {
        const size_t to_boundary = HUGE_PAGE - (uintptr_t)heap % HUGE_PAGE;
        madvise(heap + to_boundary, HUGE_HEAP - HUGE_PAGE - to_boundary, MADV_HUGEPAGE);
        small_pages = realloc(small_pages, to_boundary);
    }
    /* Large blocks stay outside it, so that freeing one gives its memory back. */
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE / 8);
#endif
}
