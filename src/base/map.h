/* Dense numbers for keys of any bytes: the first key added is 0, the next 1, and so on. */
#ifndef TT_BASE_MAP_H
#define TT_BASE_MAP_H

#include "base/buffer.h"
#include "base/id_map.h"

/* Start from {.alloc = alloc}. Keep values in a vector under the same numbers. */
typedef struct {
    const tt_allocator *alloc;
    size_t count;
    tt_id_map numbers; /* from a key's hash to its number plus one */
    uint64_t seed;
    tt_vector key_ends;
    tt_buffer keys;
} tt_map;

#define TT_MAP_NONE SIZE_MAX

/* The key's number, or TT_MAP_NONE. */
size_t tt_map_find(const tt_map *map, tt_str key);

/* The key's number, adding a copy of it if it is new. TT_MAP_NONE when out of memory. */
size_t tt_map_add(tt_map *map, tt_str key);

/* Valid until the next key is added. */
tt_str tt_map_key(const tt_map *map, size_t number);

void tt_map_free(tt_map *map);

/* An integer or a struct with no padding, as a key. */
static inline tt_str tt_bytes_of(const void *object, size_t size)
{
    return (tt_str){object, size};
}

#endif
