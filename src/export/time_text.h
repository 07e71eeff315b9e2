/*
 * Timestamps as text. Neighbouring rows share their whole seconds, and a row's Time and __ts_ns
 * share all their digits, so the last ones are kept.
 */
#ifndef TT_EXPORT_TIME_TEXT_H
#define TT_EXPORT_TIME_TEXT_H

#include "table/time.h"

/* Start from {0}. */
typedef struct {
    uint64_t ns;
    tt_fraction fraction;
    uint64_t second_ns;
    size_t second_len; /* 0 until it holds a time */
    char second[TT_NUMBER_ROOM];
} tt_time_text;

/* Each needs TT_NUMBER_ROOM. This one writes the whole seconds, and leaves the rest in last. */
static inline char *tt_put_second(char *out, tt_time_text *last, uint64_t ns)
{
    if (ns - last->second_ns >= TT_NS_PER_SECOND || !last->second_len) {
        last->second_ns = ns - ns % TT_NS_PER_SECOND;
        last->second_len =
            (size_t)(tt_put_uint(last->second, ns / TT_NS_PER_SECOND) - last->second);
    }
    if (ns != last->ns)
        last->fraction = tt_fraction_of((uint32_t)(ns - last->second_ns));
    last->ns = ns;
    memcpy(out, last->second, 16);
    return out + last->second_len;
}

/* The column Time, such as 81.000250. Only after a tie does it need a double's digits. */
static inline char *tt_put_time(char *out, tt_time_text *last, int64_t ns, uint32_t steps)
{
    if (steps)
        return tt_put_real(out, tt_time_of(ns, steps));
    if (ns < 0) { /* a clock marker, or in a stream an event before the first */
        *out++ = '-';
        ns = -ns;
    }
    out = tt_put_second(out, last, (uint64_t)ns);
    *out = '.';
    return tt_put_fraction(out + 1, last->fraction, true);
}

static inline char *tt_put_timestamp(char *out, tt_time_text *last, int64_t ns)
{
    if (ns < TT_NS_PER_SECOND)
        return tt_put_uint(out, (uint64_t)ns);
    out = tt_put_second(out, last, (uint64_t)ns);
    return tt_put_fraction(out, last->fraction, false);
}

#endif
