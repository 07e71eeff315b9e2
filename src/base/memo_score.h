/* How well a memo does for one kind of key, and so whether it is worth using for that kind. */
#ifndef TT_BASE_MEMO_SCORE_H
#define TT_BASE_MEMO_SCORE_H

#include <stdbool.h>
#include <stdint.h>

/* Start from zeroes. A key for which the memo was not used counts as a miss. */
typedef struct {
    uint64_t hits;
    uint64_t misses;
} tt_memo_score;

/* Keys that seldom repeat use the memo only now and then, in case that changes. */
static inline bool tt_memo_pays(tt_memo_score score)
{
    enum {
        FREE_MISSES = 256,
        MISSES_PER_HIT = 8,
        SAMPLE_EVERY = 16,
    };
    return score.misses < FREE_MISSES + MISSES_PER_HIT * score.hits ||
           score.misses % SAMPLE_EVERY == 0;
}

#endif
