/*
 * The text that was lately written for a context or a record. Rows share those, so most of a
 * row is copied from here, and its text is escaped once.
 */
#ifndef TT_OUTPUT_TEXT_CACHE_H
#define TT_OUTPUT_TEXT_CACHE_H

#include "base/buffer.h"

enum {
    TT_TEXT_CACHE_BITS = 12,
    TT_TEXT_CACHE_BYTES = 1 << 20,
    TT_COPY_STRIDE = 64,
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

/* If the slot holds something else, fill it between tt_text_cache_open() and _close(). */
static inline tt_cached_text *tt_text_cache_slot(tt_text_cache *cache, const void *object,
                                                 uint32_t part)
{
    const uint64_t hash = ((uintptr_t)object + part) * 0x9e3779b97f4a7c15;
    return &cache->slots[hash >> (64 - TT_TEXT_CACHE_BITS)];
}

static inline bool tt_cached_text_is(const tt_cached_text *slot, const void *object, uint32_t part)
{
    return slot->object == object && slot->part == part;
}

/* Returns the buffer to append the text to. */
static inline tt_buffer *tt_text_cache_open(tt_text_cache *cache, tt_cached_text *slot,
                                            const void *object, uint32_t part)
{
    if (cache->texts.len > TT_TEXT_CACHE_BYTES)
        tt_text_cache_clear(cache);
    *slot = (tt_cached_text){object, part, (uint32_t)cache->texts.len, 0};
    return &cache->texts;
}

/* False when out of memory. */
static inline bool tt_text_cache_close(tt_text_cache *cache, tt_cached_text *slot)
{
    slot->len = (uint32_t)cache->texts.len - slot->start;
    return tt_buffer_reserve(&cache->texts, TT_COPY_STRIDE) && !cache->texts.failed;
}

/* Copies in whole strides, so out needs room for the text and one stride more. */
static inline char *tt_put_cached_text(char *out, const tt_text_cache *cache,
                                       const tt_cached_text *slot)
{
    const char *text = cache->texts.data + slot->start;
    const size_t len = slot->len;
    memcpy(out, text, TT_COPY_STRIDE);
    for (size_t done = TT_COPY_STRIDE; done < len; done += TT_COPY_STRIDE)
        memcpy(out + done, text + done, TT_COPY_STRIDE);
    return out + len;
}

#endif
