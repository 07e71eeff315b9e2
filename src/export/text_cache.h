/*
 * The text that was lately written for a context or a record. Rows share those, so most of a
 * row is copied from here, and its text is escaped once.
 */
#ifndef TT_EXPORT_TEXT_CACHE_H
#define TT_EXPORT_TEXT_CACHE_H

#include "base/buffer.h"

enum {
    TT_TEXT_CACHE_BITS = 12,
    TT_TEXT_CACHE_BYTES = 1 << 20,
    TT_COPY_STRIDE = 32,
};

typedef struct {
    const void *object;
    uint32_t part; /* tells apart the texts of one object */
    uint32_t start;
    uint32_t len;
} tt_cached_text;

/* Start from zeroes, with the allocator in texts. */
typedef struct {
    tt_buffer texts;
    tt_cached_text slots[1 << TT_TEXT_CACHE_BITS];
} tt_text_cache;

static inline void tt_text_cache_clear(tt_text_cache *cache)
{
    cache->texts.len = 0;
    memset(cache->slots, 0, sizeof cache->slots);
}

/* Where the text is if it is anywhere. */
static inline tt_cached_text *tt_text_cache_slot(tt_text_cache *cache, const void *object,
                                                 uint32_t part)
{
    const uint64_t hash = ((uintptr_t)object + part) * 0x9e3779b97f4a7c15;
    return &cache->slots[hash >> (64 - TT_TEXT_CACHE_BITS)];
}

static inline bool tt_cached_text_is(const tt_cached_text *slot, const void *object, uint32_t part)
{
    return (slot->object == object) & (slot->part == part);
}

#endif
