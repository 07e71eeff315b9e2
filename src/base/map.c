#include "base/map.h"

#include "base/hash.h"

tt_str tt_map_key(const tt_map *map, size_t number)
{
    const size_t *ends = map->key_ends.items;
    const size_t start = number ? ends[number - 1] : 0;
    return (tt_str){map->keys.data + start, ends[number] - start};
}

/* Sets *id to where the key is or belongs: its hash, or the next id if another key has that. */
static size_t look_up(const tt_map *map, tt_str key, uint64_t *id)
{
    for (*id = tt_hash(key, map->seed);; ++*id) {
        const size_t number = (uintptr_t)tt_id_map_find(&map->numbers, *id) - 1;
        if (number == TT_MAP_NONE || tt_str_equal(tt_map_key(map, number), key))
            return number;
    }
}

size_t tt_map_find(const tt_map *map, tt_str key)
{
    uint64_t id = 0;
    return map->count ? look_up(map, key, &id) : TT_MAP_NONE;
}

size_t tt_map_add(tt_map *map, tt_str key)
{
    if (!map->count) {
        map->seed = (uintptr_t)map; /* differs by run, so no file can be made to collide */
        map->keys.alloc = map->alloc;
    }
    uint64_t id = 0;
    const size_t number = look_up(map, key, &id);
    if (number != TT_MAP_NONE)
        return number;
    if (!tt_buffer_reserve(&map->keys, key.len) ||
        !tt_vector_extend(&map->key_ends, map->alloc, sizeof(size_t), map->count + 1) ||
        !tt_id_map_set(&map->numbers, map->alloc, id,
                       (void *)(map->count + 1))) /* NOLINT(performance-no-int-to-ptr) */
        return TT_MAP_NONE;
    tt_buffer_add(&map->keys, key);
    ((size_t *)map->key_ends.items)[map->count] = map->keys.len;
    return map->count++;
}

void tt_map_free(tt_map *map)
{
    if (map->keys.alloc) {
        tt_id_map_free(&map->numbers, map->alloc);
        tt_vector_free(&map->key_ends, map->alloc);
        tt_buffer_free(&map->keys);
    }
    *map = (tt_map){.alloc = map->alloc};
}
