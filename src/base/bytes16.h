/*
 * Sixteen bytes of text, tested at once. The compiler turns the comparisons into SSE2 or NEON,
 * which every x86-64 and arm64 CPU has. Only the reading of hits differs by CPU.
 */
#ifndef TT_BASE_BYTES16_H
#define TT_BASE_BYTES16_H

#include "base/str.h"

#include <stdint.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum {
    TT_VECTOR_BYTES = 16
};

typedef uint8_t tt_bytes16 __attribute__((vector_size(TT_VECTOR_BYTES)));

/* What comparing a vector gives: -1 for each byte that passes, else 0. */
typedef int8_t tt_hits __attribute__((vector_size(TT_VECTOR_BYTES)));

/* All sixteen bytes must be readable. */
static inline tt_bytes16 tt_load16(const char *at)
{
    tt_bytes16 vector;
    memcpy(&vector, at, sizeof vector);
    return vector;
}

/* Nothing is read from limit on: those bytes are 0. A NULL limit is for text that is padded. */
__attribute__((nonnull(1))) static inline tt_bytes16 tt_load_before(const char *at,
                                                                    const char *limit)
{
    if (__builtin_expect(!limit || limit - at >= TT_VECTOR_BYTES, 1))
        return tt_load16(at);
    /* Two loads that overlap take any length up to twice theirs. */
    const size_t len = at < limit ? (size_t)(limit - at) : 0;
    uint64_t low = 0;
    uint64_t high = 0;
    if (len >= 8) {
        memcpy(&low, at, 8);
        memcpy(&high, limit - 8, 8);
        high = high >> 8 >> 8 * (15 - len);
    } else if (len >= 4) {
        uint32_t words[2];
        memcpy(&words[0], at, 4);
        memcpy(&words[1], limit - 4, 4);
        low = words[0] | (uint64_t)words[1] << 8 * (len - 4);
    } else {
        for (size_t i = 0; i < len; i++)
            low |= (uint64_t)(uint8_t)at[i] << 8 * i;
    }
    typedef uint64_t halves __attribute__((vector_size(TT_VECTOR_BYTES)));
    return (tt_bytes16)(halves){low, high};
}

/* Defines the answer: the place of the first hit, or TT_VECTOR_BYTES. */
static inline size_t tt_first_hit_portable(tt_hits hits)
{
    size_t at = 0;
    while (at < TT_VECTOR_BYTES && !hits[at])
        at++;
    return at;
}

static inline size_t tt_first_hit(tt_hits hits)
{
#if defined(__SSE2__)
    return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)hits) |
                                   1U << TT_VECTOR_BYTES);
#elif defined(__aarch64__)
    /* NEON has no movemask, but a narrowing shift leaves four bits of each byte. */
    const uint64_t nibbles =
        vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16((uint16x8_t)hits, 4)), 0);
    return nibbles ? (size_t)__builtin_ctzll(nibbles) / 4 : TT_VECTOR_BYTES;
#else
    return tt_first_hit_portable(hits);
#endif
}

static inline bool tt_all_hit(tt_hits hits)
{
#if defined(__SSE2__)
    return _mm_movemask_epi8((__m128i)hits) == 0xffff;
#else
    return tt_first_hit(~hits) == TT_VECTOR_BYTES;
#endif
}

static inline tt_hits tt_hits_of(tt_bytes16 vector, char c)
{
    return vector == (uint8_t)c;
}

static inline tt_hits tt_hits_between(tt_bytes16 vector, char first, char last)
{
    return vector - (uint8_t)first <= (uint8_t)(last - first);
}

static inline tt_hits tt_blank_hits(tt_bytes16 vector)
{
    return tt_hits_of(vector, ' ') | tt_hits_of(vector, '\t');
}

/* The first blank from at on, or end. */
static inline const char *tt_find_blank(const char *at, const char *end, const char *limit)
{
    for (size_t found = TT_VECTOR_BYTES; found == TT_VECTOR_BYTES && at < end; at += found)
        found = tt_first_hit(tt_blank_hits(tt_load_before(at, limit)));
    return at < end ? at : end;
}

#endif
