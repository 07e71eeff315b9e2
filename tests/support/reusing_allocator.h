/*
 * An allocator that hands a freed block out again at once, after scribbling on it. A cache that
 * knows things by their address then gives wrong answers, which the C library's seldom shows.
 */
#ifndef TT_TESTS_REUSING_ALLOCATOR_H
#define TT_TESTS_REUSING_ALLOCATOR_H

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tracetab/base.h>

typedef struct reused_block {
    struct reused_block *next_free;
    size_t size;
} reused_block;

static inline void *resize_and_reuse(void *user, void *block, size_t size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static reused_block *free_blocks[64]; /* by the bits in their size */
    (void)user;
    reused_block *old = block ? (reused_block *)block - 1 : NULL;
    reused_block *made = NULL;
    pthread_mutex_lock(&lock);
    if (size) {
        const int bits = 64 - __builtin_clzll(size);
        made = free_blocks[bits];
        free_blocks[bits] = made ? made->next_free : NULL;
        made = made ? made : malloc(sizeof *made + ((size_t)1 << bits));
        if (!made)
            abort();
        made->size = size;
    }
    if (old) {
        if (made)
            memcpy(made + 1, block, old->size < size ? old->size : size);
        memset(block, 0x5a, old->size < 4096 ? old->size : 4096);
        reused_block **list = &free_blocks[64 - __builtin_clzll(old->size)];
        old->next_free = *list;
        *list = old;
    }
    pthread_mutex_unlock(&lock);
    return made ? made + 1 : NULL;
}

static const tt_allocator reusing_allocator = {resize_and_reuse, NULL};

#endif
