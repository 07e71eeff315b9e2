#include "base/map.h"

#include "base/hash.h"

struct tt_map_slot {
    uint32_t hash;
    uint32_t number_plus_one;
};

tt_str tt_map_key(const tt_map *map, size_t number)
{
    const size_t *ends = map->key_ends.items;
    const size_t start = number ? ends[number - 1] : 0;
    return (tt_str){map->keys.data + start, ends[number] - start};
}

/* The key's slot, or the empty one where it belongs. */
static struct tt_map_slot *find_slot(const tt_map *map, tt_str key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct tt_map_slot *slot = &map->slots[at & (map->slot_count - 1)];
        if (!slot->number_plus_one ||
            (slot->hash == hash && tt_str_equal(tt_map_key(map, slot->number_plus_one - 1), key)))
            return slot;
    }
}

static bool grow(tt_map *map)
{
    const size_t count = map->slot_count ? 2 * map->slot_count : 32;
    if (count > UINT32_MAX)
        return false;
    struct tt_map_slot *slots = tt_alloc_zeroed(map->alloc, count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < map->slot_count; i++) {
        if (!map->slots[i].number_plus_one)
            continue;
        size_t at = map->slots[i].hash;
        while (slots[at & (count - 1)].number_plus_one)
            at++;
        slots[at & (count - 1)] = map->slots[i];
    }
    if (!map->slots) {
        map->seed = (uintptr_t)slots; /* differs by run, so no file can be made to collide */
        map->keys.alloc = map->alloc;
    }
    tt_free(map->alloc, map->slots);
    map->slots = slots;
    map->slot_count = count;
    return true;
}

size_t tt_map_find(const tt_map *map, tt_str key)
{
    if (!map->count)
        return TT_MAP_NONE;
    const uint32_t found = find_slot(map, key, (uint32_t)tt_hash(key, map->seed))->number_plus_one;
    return found ? found - 1 : TT_MAP_NONE;
}

size_t tt_map_add(tt_map *map, tt_str key)
{
    if (2 * map->count >= map->slot_count && !grow(map))
        return TT_MAP_NONE;
    const uint32_t hash = (uint32_t)tt_hash(key, map->seed);
    struct tt_map_slot *slot = find_slot(map, key, hash);
    if (slot->number_plus_one)
        return slot->number_plus_one - 1;

    if (!tt_buffer_reserve(&map->keys, key.len))
        return TT_MAP_NONE;
    size_t *end = tt_vector_push(&map->key_ends, map->alloc, sizeof *end);
    if (!end)
        return TT_MAP_NONE;
    tt_buffer_add(&map->keys, key);
    *end = map->keys.len;
    *slot = (struct tt_map_slot){hash, (uint32_t)++map->count};
    return map->count - 1;
}

void tt_map_free(tt_map *map)
{
    if (map->slots) {
        tt_free(map->alloc, map->slots);
        tt_vector_free(&map->key_ends, map->alloc);
        tt_buffer_free(&map->keys);
    }
    *map = (tt_map){.alloc = map->alloc};
}
