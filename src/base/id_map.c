#include "base/id_map.h"

enum {
    /* A collision costs a branch that is guessed wrong, so a map is sparse while that is cheap. */
    MOST_SPARSE_SLOTS = 4096
};

static bool is_full(const tt_id_map *map)
{
    return (map->slot_count < MOST_SPARSE_SLOTS ? 8 : 2) * map->count >= map->slot_count;
}

static bool grow(tt_id_map *map, const tt_allocator *alloc)
{
    tt_id_map grown = {.slot_count = map->slot_count ? 2 * map->slot_count : 16,
                       .count = map->count};
    grown.slots = tt_alloc_zeroed(alloc, grown.slot_count, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->slot_count; i++)
        if (map->slots[i].value)
            *tt_id_map_slot(&grown, map->slots[i].id) = map->slots[i];
    tt_free(alloc, map->slots);
    *map = grown;
    return true;
}

bool tt_id_map_set(tt_id_map *map, const tt_allocator *alloc, uint64_t id, void *value)
{
    if (is_full(map) && !grow(map, alloc))
        return false;
    tt_id_slot *slot = tt_id_map_slot(map, id);
    map->count += !slot->value;
    *slot = (tt_id_slot){id, value};
    return true;
}

void tt_id_map_remove(tt_id_map *map, uint64_t id)
{
    if (!tt_id_map_find(map, id))
        return;
    /* Later entries move back into the gap, unless that would put them before their home. */
    const size_t mask = map->slot_count - 1;
    size_t gap = (size_t)(tt_id_map_slot(map, id) - map->slots);
    for (size_t at = (gap + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - tt_id_map_home(map, map->slots[at].id)) & mask) >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap].value = NULL;
    map->count--;
}

void tt_id_map_free(tt_id_map *map, const tt_allocator *alloc)
{
    tt_free(alloc, map->slots);
    *map = (tt_id_map){0};
}
