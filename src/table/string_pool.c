#include "table/string_pool.h"

#include "base/hash.h"

uint32_t tt_string_pool_add(tt_string_pool *pool, tt_str text)
{
    const uint32_t tag = (uint32_t)tt_hash(text, 0);
    tt_string_slot *slot = &pool->by_hash[tag % TT_STRING_HASH_SLOTS];
    if (tt_slot_has_string(pool, *slot, tag, text))
        return slot->number;
    const tt_string_place place = {pool->bytes.len, (uint32_t)text.len};
    tt_buffer_add(&pool->bytes, text);
    tt_buffer_add(&pool->places, (tt_str){(const char *)&place, sizeof place});
    if (pool->bytes.failed || pool->places.failed)
        return 0;
    *slot = (tt_string_slot){tag, pool->count};
    return pool->count++;
}

void tt_string_pool_clear(tt_string_pool *pool)
{
    pool->bytes.len = pool->places.len = 0;
    pool->count = 0;
    memset(pool->by_address, 0, sizeof pool->by_address);
}
