/* Texts by number, so that a cell can be a number while it waits for its chunk. */
#ifndef TT_TABLE_STRING_POOL_H
#define TT_TABLE_STRING_POOL_H

#include "base/buffer.h"

#include <stdint.h>

enum {
    TT_STRING_HASH_SLOTS = 4096,
    TT_STRING_SAMPLE_BITS = 10,
    TT_STRING_ADDRESS_BITS = 9,
};

/* A text's number, with bits of its hash that spare a look at most texts that differ. */
typedef struct {
    uint32_t tag;
    uint32_t number;
} tt_string_slot;

/* The number of a text that lasts, by its address. */
typedef struct {
    const char *text;
    uint32_t len;
    uint32_t number;
} tt_lasting_string;

/*
 * Start from zeroes, with the allocator in both buffers. A text is now and then kept twice, which
 * costs only room. In return the slots need no clearing: a stale one is just a guess that fails.
 */
typedef struct {
    tt_buffer bytes;
    tt_buffer places; /* tt_string_place */
    uint32_t count;
    bool texts_last; /* those that it is given stay as they are for as long as it is used */
    tt_lasting_string by_address[1 << TT_STRING_ADDRESS_BITS];
    tt_string_slot by_hash[TT_STRING_HASH_SLOTS];
    tt_string_slot by_sample[1 << TT_STRING_SAMPLE_BITS];
} tt_string_pool;

typedef struct {
    size_t start;
    uint32_t len;
    uint32_t chunk; /* for the encoder: the last chunk that took the text, and its index there */
    uint32_t index;
} tt_string_place;

static inline tt_string_place *tt_string_place_of(const tt_string_pool *pool, uint64_t number)
{
    return (tt_string_place *)(void *)pool->places.data + number;
}

static inline tt_str tt_pooled_string(const tt_string_pool *pool, uint64_t number)
{
    const tt_string_place *place = tt_string_place_of(pool, number);
    return (tt_str){pool->bytes.data + place->start, place->len};
}

static inline bool tt_slot_has_string(const tt_string_pool *pool, tt_string_slot slot, uint32_t tag,
                                      tt_str text)
{
    return slot.tag == tag && slot.number < pool->count &&
           tt_str_equal(text, tt_pooled_string(pool, slot.number));
}

uint32_t tt_string_pool_add(tt_string_pool *pool, tt_str text);

/* The text's number. If memory runs out, one of the buffers says so. */
static inline uint32_t tt_string_number(tt_string_pool *pool, tt_str text)
{
    if (pool->texts_last && text.len) {
        tt_lasting_string *known = &pool->by_address[(uintptr_t)text.ptr * 0x9e3779b97f4a7c15 >>
                                                     (64 - TT_STRING_ADDRESS_BITS)];
        if (known->text != text.ptr || known->len != text.len)
            *known =
                (tt_lasting_string){text.ptr, (uint32_t)text.len, tt_string_pool_add(pool, text)};
        return known->number;
    }
    if (!text.len)
        return tt_string_pool_add(pool, text);
    /* Most texts are a few task names, which their length and four bytes tell apart. */
    const uint8_t *bytes = (const uint8_t *)text.ptr;
    const size_t last = text.len - 1;
    const uint64_t sample = last << 32 | (uint64_t)bytes[0] << 24 |
                            (uint64_t)bytes[last * 3 / 4] << 16 |
                            (uint64_t)bytes[last - (last > 0)] << 8 | bytes[last];
    const uint32_t tag = (uint32_t)(sample * 0x9e3779b97f4a7c15 >> 32);
    tt_string_slot *guess = &pool->by_sample[tag >> (32 - TT_STRING_SAMPLE_BITS)];
    if (!tt_slot_has_string(pool, *guess, tag, text))
        *guess = (tt_string_slot){tag, tt_string_pool_add(pool, text)};
    return guess->number;
}

void tt_string_pool_clear(tt_string_pool *pool);

#endif
