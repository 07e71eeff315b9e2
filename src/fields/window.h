/*
 * Sixteen bytes of a payload, tested at once. The compiler turns the comparisons into SSE2 or NEON,
 * which every x86-64 and arm64 CPU has. Only tt_first_hit() differs by CPU.
 */
#ifndef TT_FIELDS_WINDOW_H
#define TT_FIELDS_WINDOW_H

#include "base/str.h"

#include <stdint.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum {
    TT_WINDOW = 16
};

typedef uint8_t tt_window __attribute__((vector_size(TT_WINDOW)));

/* What comparing a window gives: -1 for each byte that passes, else 0. */
typedef int8_t tt_hits __attribute__((vector_size(TT_WINDOW)));

/* All sixteen bytes must be readable. */
static inline tt_window tt_whole_window(const char *at)
{
    tt_window window;
    memcpy(&window, at, sizeof window);
    return window;
}

/* Nothing is read from limit on: those bytes are 0. */
static inline tt_window tt_window_at(const char *at, const char *limit)
{
    if (__builtin_expect(limit - at >= TT_WINDOW, 1))
        return tt_whole_window(at);
    char padded[TT_WINDOW] = {0};
    for (size_t i = 0; at + i < limit; i++)
        padded[i] = at[i];
    return tt_whole_window(padded);
}

/* Defines the answer: the place of the first hit, or TT_WINDOW. */
static inline size_t tt_first_hit_portable(tt_hits hits)
{
    size_t at = 0;
    while (at < TT_WINDOW && !hits[at])
        at++;
    return at;
}

static inline size_t tt_first_hit(tt_hits hits)
{
#if defined(__SSE2__)
    return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)hits) | 1U << TT_WINDOW);
#elif defined(__aarch64__)
    /* NEON has no movemask, but a narrowing shift leaves four bits of each byte. */
    const uint64_t nibbles =
        vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16((uint16x8_t)hits, 4)), 0);
    return nibbles ? (size_t)__builtin_ctzll(nibbles) / 4 : TT_WINDOW;
#else
    return tt_first_hit_portable(hits);
#endif
}

static inline tt_hits tt_hits_of(tt_window window, char c)
{
    return window == (uint8_t)c;
}

static inline tt_hits tt_hits_between(tt_window window, char first, char last)
{
    return window - (uint8_t)first <= (uint8_t)(last - first);
}

static inline tt_hits tt_blank_hits(tt_window window)
{
    return tt_hits_of(window, ' ') | tt_hits_of(window, '\t');
}

/* The first blank from at on, or end. */
static inline const char *tt_find_blank(const char *at, const char *end, const char *limit)
{
    for (size_t found = TT_WINDOW; found == TT_WINDOW && at < end; at += found)
        found = tt_first_hit(tt_blank_hits(tt_window_at(at, limit)));
    return at < end ? at : end;
}

#endif
