#include "table/string_pool.h"

#include "base/hash.h"

uint32_t tt_string_pool_add(tt_string_pool *pool, tt_str text)
{
    uint32_t *slot = &pool->by_hash[tt_hash(text, 0) % TT_STRING_HASH_SLOTS];
    if (*slot < pool->count && tt_str_equal(text, tt_pooled_string(pool, *slot)))
        return *slot;
    const tt_string_place place = {pool->bytes.len, (uint32_t)text.len};
    tt_buffer_add(&pool->bytes, text);
    tt_buffer_add(&pool->places, (tt_str){(const char *)&place, sizeof place});
    if (pool->bytes.failed || pool->places.failed)
        return 0;
    return *slot = pool->count++;
}

void tt_string_pool_clear(tt_string_pool *pool)
{
    pool->bytes.len = pool->places.len = 0;
    pool->count = 0;
}
