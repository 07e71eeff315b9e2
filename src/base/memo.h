/*
 * Remembers what a pure function gave for keys that were seen lately. A new key takes the place
 * of an old one, so neither its size nor its cost depends on the input.
 */
#ifndef TT_BASE_MEMO_H
#define TT_BASE_MEMO_H

#include "base/bytes16.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/store.h"

typedef struct {
    const void *value;
    char key[];
} tt_memo_entry;

typedef struct {
    uint32_t hash;
    uint32_t len;
    const tt_memo_entry *entry;
} tt_memo_slot;

enum {
    TT_MEMO_SLOTS = 16384,
    TT_MEMO_STRIDE = 4 * TT_VECTOR_BYTES,
    TT_MEMO_PADDING =
        16, /* zeroes after an entry's key, so that a vector may be read anywhere in it */
    TT_MEMO_TO_VALUE = 40, /* past the key's length; a value that is made next starts by there */
};

/* Start from zeroes, then set `off` from tt_options.no_caches. */
typedef struct {
    bool off; /* tt_memo_add() still copies its key, but remembers nothing */
    tt_memo_slot slots[TT_MEMO_SLOTS];
} tt_memo;

/* Forgets every entry, as is needed when their arena is freed. */
static inline void tt_memo_clear(tt_memo *memo)
{
    memset(memo->slots, 0, sizeof memo->slots);
}

/*
 * Keys come in all lengths and in no order, so a hash or a memcmp() that branches on the length
 * mostly guesses wrong. These take a key in strides of four words, each of sixteen bytes. In the
 * last stride the words overlap as far as they must, so a key of 16 to 64 bytes needs no branch.
 */
typedef struct {
    size_t words[4];
} tt_memo_stride;

static inline tt_memo_stride tt_memo_stride_at(size_t at)
{
    return (tt_memo_stride){{at, at + 16, at + 32, at + 48}};
}

static inline tt_memo_stride tt_memo_last_stride(size_t len)
{
    const size_t first = (len > TT_MEMO_STRIDE ? len : TT_MEMO_STRIDE) - TT_MEMO_STRIDE;
    const size_t last = len - 16;
    const size_t step = last < 16 ? last : 16;
    return (tt_memo_stride){{first, first + step, last - step, last}};
}

typedef uint32_t tt_memo_sums __attribute__((vector_size(TT_VECTOR_BYTES)));

/* A weak hash will do, since a collision only costs a slot. */
static inline tt_memo_sums tt_memo_sum(const char *key, tt_memo_stride stride)
{
    static const uint32_t factors[] = {0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f};
    tt_memo_sums sums = {0};
    for (size_t i = 0; i < 4; i++)
        sums += (tt_memo_sums)tt_load16(key + stride.words[i]) * factors[i];
    return sums;
}

static inline uint32_t tt_memo_hash(tt_str key)
{
    if (key.len < TT_VECTOR_BYTES)
        return (uint32_t)tt_hash(key, 0);
    tt_memo_sums sums = tt_memo_sum(key.ptr, tt_memo_last_stride(key.len));
    for (size_t at = 0; at + TT_MEMO_STRIDE < key.len; at += TT_MEMO_STRIDE)
        sums = (sums ^ sums >> 15) * 0x165667b1 + tt_memo_sum(key.ptr, tt_memo_stride_at(at));
    uint64_t halves[2];
    memcpy(halves, &sums, sizeof halves);
    const tt_uint128 product =
        (tt_uint128)(halves[0] + key.len + 0x2d358dccaa6c78a5) * (halves[1] + 0x8bb84b93962eacc9);
    return (uint32_t)(product >> 64) ^ (uint32_t)(product >> 32);
}

static inline tt_bytes16 tt_memo_differences(const char *a, const char *b, tt_memo_stride stride)
{
    tt_bytes16 differences = {0};
    for (size_t i = 0; i < 4; i++)
        differences |= tt_load16(a + stride.words[i]) ^ tt_load16(b + stride.words[i]);
    return differences;
}

/* kept is as long as the key. */
static inline bool tt_memo_keys_equal(const char *kept, tt_str key)
{
    if (key.len < TT_VECTOR_BYTES)
        return memcmp(kept, key.ptr, key.len) == 0;
    tt_bytes16 differences = tt_memo_differences(kept, key.ptr, tt_memo_last_stride(key.len));
    for (size_t at = 0; at + TT_MEMO_STRIDE < key.len; at += TT_MEMO_STRIDE)
        differences |= tt_memo_differences(kept, key.ptr, tt_memo_stride_at(at));
    return tt_all_hit(differences == 0);
}

/* The same, but with no work if the memo is off. */
static inline uint32_t tt_memo_hash_for(const tt_memo *memo, tt_str key)
{
    return memo->off ? 0 : tt_memo_hash(key);
}

/* For a batch of look-ups, fetch all the slots, then all the entries, so that the waits overlap. */
static inline void tt_memo_prefetch_slot(const tt_memo *memo, uint32_t hash)
{
    __builtin_prefetch(&memo->slots[hash % TT_MEMO_SLOTS]);
}

static inline void tt_memo_prefetch_entry(const tt_memo *memo, uint32_t hash)
{
    const tt_memo_slot *slot = &memo->slots[hash % TT_MEMO_SLOTS];
    /* NOLINTBEGIN(performance-no-int-to-ptr): an empty slot has no pointer to add to */
    const uintptr_t entry = (uintptr_t)slot->entry;
    __builtin_prefetch((const void *)entry);
    __builtin_prefetch((const void *)(entry + TT_MEMO_STRIDE));
    __builtin_prefetch((const void *)(entry + slot->len + TT_MEMO_TO_VALUE));
    /* NOLINTEND(performance-no-int-to-ptr) */
}

/* The value, or NULL. */
static inline const void *tt_memo_find(const tt_memo *memo, tt_str key, uint32_t hash)
{
    const tt_memo_slot *slot = &memo->slots[hash % TT_MEMO_SLOTS];
    if (slot->hash != hash || slot->len != key.len || !slot->entry)
        return NULL;
    return tt_memo_keys_equal(slot->entry->key, key) ? slot->entry->value : NULL;
}

/* Copies the key into the arena, or gives NULL. The entry counts once its value is set. */
static inline tt_memo_entry *tt_memo_add(tt_memo *memo, tt_arena *arena, tt_str key, uint32_t hash)
{
    tt_memo_entry *entry = tt_arena_take(arena, sizeof *entry + key.len + TT_MEMO_PADDING);
    if (!entry)
        return NULL;
    entry->value = NULL;
    memset(mempcpy(entry->key, key.ptr, key.len), 0, TT_MEMO_PADDING);
    if (!memo->off)
        memo->slots[hash % TT_MEMO_SLOTS] = (tt_memo_slot){hash, (uint32_t)key.len, entry};
    return entry;
}

#endif
