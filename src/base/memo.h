/*
 * Remembers what a pure function gave for keys that were seen lately. A new key takes the place
 * of an old one, so neither its size nor its cost depends on the input.
 */
#ifndef TT_BASE_MEMO_H
#define TT_BASE_MEMO_H

#include "base/hash.h"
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
    TT_MEMO_PADDING =
        16, /* zeroes after an entry's key, so that a vector may be read anywhere in it */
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

static inline uint32_t tt_memo_hash(tt_str key)
{
    return (uint32_t)tt_hash(key, 0);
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
    const char *entry = slot->entry ? (const char *)slot->entry : (const char *)slot;
    __builtin_prefetch(entry);
    __builtin_prefetch(entry + slot->len / 2);
    __builtin_prefetch(entry + slot->len);
}

/* The value, or NULL. */
static inline const void *tt_memo_find(const tt_memo *memo, tt_str key, uint32_t hash)
{
    const tt_memo_slot *slot = &memo->slots[hash % TT_MEMO_SLOTS];
    if (slot->hash != hash || slot->len != key.len || !slot->entry)
        return NULL;
    return memcmp(slot->entry->key, key.ptr, key.len) == 0 ? slot->entry->value : NULL;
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
