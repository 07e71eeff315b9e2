/* Time: a timestamp as a double of seconds, stepped up where it would not otherwise rise. */
#ifndef TT_TABLE_TIME_H
#define TT_TABLE_TIME_H

#include "base/number.h"

/* The double nearest to ns / 10^9, which is also what its digits read back as. */
static inline double tt_seconds_of(int64_t ns)
{
    if (ns < 1LL << 53)
        return (double)ns / TT_NS_PER_SECOND;
    /*
     * ns itself would be rounded. The fraction is off by at most 2^-54, and up here it lies either
     * on a tie between two doubles or over 2^-51 from one, so the sum rounds as the exact value
     * would.
     */
    const int64_t whole = ns / TT_NS_PER_SECOND;
    return (double)whole + (double)(ns % TT_NS_PER_SECOND) / TT_NS_PER_SECOND;
}

/* Below 1 s, each step is as large as one at 1 s. */
double tt_step_seconds(double seconds, uint32_t steps);

uint32_t tt_steps_below_one(double seconds, double previous);

/* The fewest steps that take ns above *time, the Time of the row before, which then moves on. */
static inline uint32_t tt_step_time(int64_t ns, double *time)
{
    const double seconds = tt_seconds_of(ns);
    if (seconds < 1) {
        const uint32_t steps = seconds > *time ? 0 : tt_steps_below_one(seconds, *time);
        *time = tt_step_seconds(seconds, steps);
        return steps;
    }
    /* Positive doubles are ordered as their bits are. Ties come at random, so there is no branch.
     */
    int64_t own = 0;
    int64_t previous = 0;
    memcpy(&own, &seconds, sizeof own);
    memcpy(&previous, time, sizeof previous);
    const int64_t next = own > previous ? own : previous + 1;
    memcpy(time, &next, sizeof next);
    return (uint32_t)(next - own);
}

static inline double tt_time_of(int64_t ns, uint32_t steps)
{
    const double seconds = tt_seconds_of(ns);
    return steps ? tt_step_seconds(seconds, steps) : seconds;
}

/* From a second to 52 days. */
static inline bool tt_is_usual_time(int64_t ns)
{
    return ns >= TT_NS_PER_SECOND && ns < 1LL << 52;
}

/* tt_time_of() for such a time, with no branch, and no conversion that vector code lacks. */
static inline double tt_usual_time_of(int64_t ns, int64_t steps)
{
    union {
        int64_t bits;
        double real;
    } number = {.real = 0x1p52};
    number.bits |= ns;
    number.real = (number.real - 0x1p52) / TT_NS_PER_SECOND;
    number.bits += steps;
    return number.real;
}

#endif
