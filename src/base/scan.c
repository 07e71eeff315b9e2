#include "base/scan.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum {
    STRIDE = 64
};

static uint32_t *find_portable(tt_str text, size_t start, uint32_t *out)
{
    for (size_t at = start; at < text.len; at++) {
        const char *found = memchr(text.ptr + at, '\n', text.len - at);
        if (!found)
            break;
        at = (size_t)(found - text.ptr);
        *out++ = (uint32_t)at;
    }
    return out;
}

/* A stride seldom has two newlines, so the first is written with no branch, there or not. */
static inline uint32_t *put_offsets(uint32_t *out, size_t start, uint64_t hits)
{
    *out = (uint32_t)start + (uint32_t)__builtin_ctzll(hits | 1ULL << 63);
    out += hits != 0;
    for (hits &= hits - 1; hits; hits &= hits - 1)
        *out++ = (uint32_t)start + (uint32_t)__builtin_ctzll(hits);
    return out;
}

#if defined(__x86_64__)

__attribute__((target("avx2"))) static uint32_t *find_vector(tt_str text, uint32_t *out)
{
    const __m256i newline = _mm256_set1_epi8('\n');
    size_t at = 0;
    for (; at + STRIDE <= text.len; at += STRIDE) {
        const __m256i low = _mm256_loadu_si256((const void *)(text.ptr + at));
        const __m256i high = _mm256_loadu_si256((const void *)(text.ptr + at + STRIDE / 2));
        const uint64_t low_hits = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, newline));
        const uint64_t high_hits = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, newline));
        out = put_offsets(out, at, low_hits | high_hits << 32);
    }
    return find_portable(text, at, out);
}

tt_isa tt_best_isa(void)
{
    return __builtin_cpu_supports("avx2") ? TT_ISA_AVX2 : TT_ISA_PORTABLE;
}

#elif defined(__aarch64__)

static uint32_t *find_vector(tt_str text, uint32_t *out)
{
    /* NEON has no movemask: each hit keeps one bit, and pairwise sums pack eight into a byte. */
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    const uint8x16_t newline = vdupq_n_u8('\n');
    size_t at = 0;
    for (; at + STRIDE <= text.len; at += STRIDE) {
        uint8x16_t hits[4];
        for (size_t i = 0; i < 4; i++)
            hits[i] = vandq_u8(vceqq_u8(vld1q_u8((const uint8_t *)text.ptr + at + 16 * i), newline),
                               bits);
        const uint8x16_t sums = vpaddq_u8(vpaddq_u8(hits[0], hits[1]), vpaddq_u8(hits[2], hits[3]));
        out = put_offsets(out, at, vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0));
    }
    return find_portable(text, at, out);
}

tt_isa tt_best_isa(void)
{
    return TT_ISA_NEON;
}

#else

static uint32_t *find_vector(tt_str text, uint32_t *out)
{
    return find_portable(text, 0, out);
}

tt_isa tt_best_isa(void)
{
    return TT_ISA_PORTABLE;
}

#endif

size_t tt_find_newlines(tt_isa isa, tt_str text, uint32_t *offsets)
{
    const uint32_t *end =
        isa == TT_ISA_PORTABLE ? find_portable(text, 0, offsets) : find_vector(text, offsets);
    return (size_t)(end - offsets);
}
