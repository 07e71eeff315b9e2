#ifndef TT_BASE_HASH_H
#define TT_BASE_HASH_H

#include "base/str.h"

#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t tt_hash(tt_str key, uint64_t seed)
{
    return XXH3_64bits_withSeed(key.ptr, key.len, seed);
}

#endif
