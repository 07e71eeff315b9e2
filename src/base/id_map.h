/* The hash map, from numbers to pointers. For keys of any other kind, tt_map is built on it. */
#ifndef TT_BASE_ID_MAP_H
#define TT_BASE_ID_MAP_H

#include "base/alloc.h"

typedef struct {
    uint64_t id;
    void *value; /* NULL in an empty slot */
} tt_id_slot;

/* Start from {0}. */
typedef struct {
    tt_id_slot *slots;
    size_t slot_count;
    size_t count;
} tt_id_map;

static inline size_t tt_id_map_home(const tt_id_map *map, uint64_t id)
{
    /* Thread ids mostly count up, so neighbours stay together, in the same lines of the cache. */
    enum {
        NEIGHBOURS = 8
    };
    /* The address differs by run, so no file can be made to collide. */
    uint64_t mixed = (id / NEIGHBOURS ^ (uintptr_t)map->slots) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    return (size_t)((mixed >> 32) + id % NEIGHBOURS) & (map->slot_count - 1);
}

/* The id's slot, or the empty one where it belongs. The map must have slots. */
static inline tt_id_slot *tt_id_map_slot(const tt_id_map *map, uint64_t id)
{
    size_t at = tt_id_map_home(map, id);
    while (map->slots[at].value && map->slots[at].id != id)
        at = (at + 1) & (map->slot_count - 1);
    return &map->slots[at];
}

/* The value, or NULL. */
static inline void *tt_id_map_find(const tt_id_map *map, uint64_t id)
{
    return map->count ? tt_id_map_slot(map, id)->value : NULL;
}

/* Adds or replaces a value, which is not NULL. False when out of memory. */
bool tt_id_map_set(tt_id_map *map, const tt_allocator *alloc, uint64_t id, void *value);

void tt_id_map_remove(tt_id_map *map, uint64_t id);
void tt_id_map_free(tt_id_map *map, const tt_allocator *alloc);

/* Two 32-bit numbers as one id. */
static inline uint64_t tt_id_pair(int64_t high, int64_t low)
{
    return (uint64_t)high << 32 | (uint32_t)low;
}

#endif
