/* Timestamps as text. Neighbouring rows share their whole seconds, so those digits are kept. */
#ifndef TT_OUTPUT_TIME_TEXT_H
#define TT_OUTPUT_TIME_TEXT_H

#include "table/time.h"

/* Start from {0}. */
typedef struct {
    uint64_t start_ns;
    size_t len; /* 0 until it holds a second */
    char digits[TT_NUMBER_ROOM];
} tt_second_text;

/* Each needs TT_NUMBER_ROOM. This one writes the whole seconds, and leaves the rest in *ns. */
static inline char *tt_put_second(char *out, tt_second_text *second, uint64_t *ns)
{
    if (*ns - second->start_ns >= TT_NS_PER_SECOND || !second->len) {
        second->start_ns = *ns - *ns % TT_NS_PER_SECOND;
        second->len =
            (size_t)(tt_put_uint(second->digits, *ns / TT_NS_PER_SECOND) - second->digits);
    }
    *ns -= second->start_ns;
    memcpy(out, second->digits, 16);
    return out + second->len;
}

/* Time, from the integer's own digits unless it stepped. */
static inline char *tt_put_time(char *out, tt_second_text *second, int64_t ns, uint32_t steps)
{
    if (steps)
        return tt_put_real(out, tt_time_of(ns, steps));
    *out = '-'; /* in a stream, an event may be earlier than the first */
    uint64_t rest = (uint64_t)(ns < 0 ? -ns : ns);
    out = tt_put_second(out + (ns < 0), second, &rest);
    *out = '.';
    return tt_put_nanoseconds(out + 1, rest, true);
}

static inline char *tt_put_timestamp(char *out, tt_second_text *second, int64_t ns)
{
    uint64_t rest = (uint64_t)ns;
    if (rest < TT_NS_PER_SECOND)
        return tt_put_uint(out, rest);
    out = tt_put_second(out, second, &rest);
    return tt_put_nanoseconds(out, rest, false);
}

#endif
