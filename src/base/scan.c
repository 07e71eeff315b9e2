#include "base/scan.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum {
    STRIDE = 64,
    ESCAPE = '\033',
};

static uint32_t *find_portable(tt_str text, size_t start, uint32_t *out, bool *is_odd)
{
    const tt_str rest = tt_str_from(text, start);
    *is_odd |= rest.len && (memchr(rest.ptr, '\0', rest.len) || memchr(rest.ptr, ESCAPE, rest.len));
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

__attribute__((target("avx2"))) static uint32_t *find_vector(tt_str text, size_t at, uint32_t *out,
                                                             bool *is_odd)
{
    const __m256i newline = _mm256_set1_epi8('\n');
    const __m256i escape = _mm256_set1_epi8(ESCAPE);
    __m256i least = escape; /* of each byte, and of its difference from an escape */
    for (; at + STRIDE <= text.len; at += STRIDE) {
        const __m256i low = _mm256_loadu_si256((const void *)(text.ptr + at));
        const __m256i high = _mm256_loadu_si256((const void *)(text.ptr + at + STRIDE / 2));
        const uint64_t low_hits = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, newline));
        const uint64_t high_hits = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, newline));
        out = put_offsets(out, at, low_hits | high_hits << 32);
        const __m256i apart = _mm256_min_epu8(low ^ escape, high ^ escape);
        least = _mm256_min_epu8(least, _mm256_min_epu8(apart, _mm256_min_epu8(low, high)));
    }
    *is_odd = _mm256_movemask_epi8(_mm256_cmpeq_epi8(least, _mm256_setzero_si256())) != 0;
    return find_portable(text, at, out, is_odd);
}

tt_isa tt_best_isa(void)
{
    return __builtin_cpu_supports("avx2") ? TT_ISA_AVX2 : TT_ISA_PORTABLE;
}

#elif defined(__aarch64__)

static uint32_t *find_vector(tt_str text, size_t at, uint32_t *out, bool *is_odd)
{
    /* NEON has no movemask: each hit keeps one bit, and pairwise sums pack eight into a byte. */
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    const uint8x16_t newline = vdupq_n_u8('\n');
    const uint8x16_t escape = vdupq_n_u8(ESCAPE);
    uint8x16_t least = escape; /* of each byte, and of its difference from an escape */
    for (; at + STRIDE <= text.len; at += STRIDE) {
        uint8x16_t hits[4];
        for (size_t i = 0; i < 4; i++) {
            const uint8x16_t bytes = vld1q_u8((const uint8_t *)text.ptr + at + 16 * i);
            hits[i] = vandq_u8(vceqq_u8(bytes, newline), bits);
            least = vminq_u8(least, vminq_u8(bytes, veorq_u8(bytes, escape)));
        }
        const uint8x16_t sums = vpaddq_u8(vpaddq_u8(hits[0], hits[1]), vpaddq_u8(hits[2], hits[3]));
        out = put_offsets(out, at, vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0));
    }
    *is_odd = vminvq_u8(least) == 0;
    return find_portable(text, at, out, is_odd);
}

tt_isa tt_best_isa(void)
{
    return TT_ISA_NEON;
}

#else

static uint32_t *find_vector(tt_str text, size_t at, uint32_t *out, bool *is_odd)
{
    return find_portable(text, at, out, is_odd);
}

tt_isa tt_best_isa(void)
{
    return TT_ISA_PORTABLE;
}

#endif

tt_line_scan tt_scan_lines(tt_isa isa, tt_str text, size_t start, uint32_t *offsets)
{
    bool is_odd = false;
    const uint32_t *end = isa == TT_ISA_PORTABLE ? find_portable(text, start, offsets, &is_odd)
                                                 : find_vector(text, start, offsets, &is_odd);
    return (tt_line_scan){(size_t)(end - offsets), is_odd};
}
