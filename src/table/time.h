/* Time: a timestamp as a double of seconds, stepped up where it would not otherwise rise. */
#ifndef TT_TABLE_TIME_H
#define TT_TABLE_TIME_H

#include "base/number.h"

double tt_seconds_of_long(int64_t ns);

/* The double nearest to ns / 10^9, which is also what its digits read back as. */
static inline double tt_seconds_of(int64_t ns)
{
    return ns < 1LL << 53 ? (double)ns / TT_NS_PER_SECOND : tt_seconds_of_long(ns);
}

/* Below 1 s, each step is as large as one at 1 s. */
double tt_step_seconds(double seconds, uint32_t steps);

/* The fewest steps that take seconds above previous, which is not below it. */
uint32_t tt_steps_above(double seconds, double previous);

static inline double tt_time_of(int64_t ns, uint32_t steps)
{
    const double seconds = tt_seconds_of(ns);
    return steps ? tt_step_seconds(seconds, steps) : seconds;
}

#endif
