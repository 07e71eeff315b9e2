/* Clocks that count ticks, such as x86-tsc, whose rate only the user knows. */
#ifndef TT_IMPORT_TICKS_H
#define TT_IMPORT_TICKS_H

#include "base/number.h"

/* Rounded down, and exact for a whole number of hertz. With no rate, ticks stand for nanoseconds.
 */
static inline int64_t tt_ns_of_ticks(int64_t ticks, double clock_hz)
{
    if (!(clock_hz > 0))
        return ticks;
    const double rough = (double)ticks * TT_NS_PER_SECOND / clock_hz;
    if (rough >= 9e18)
        return INT64_MAX;
    if (clock_hz > 9e9 || clock_hz != (double)(int64_t)clock_hz)
        return (int64_t)rough;
    const int64_t hz = (int64_t)clock_hz;
    return ticks / hz * TT_NS_PER_SECOND + ticks % hz * TT_NS_PER_SECOND / hz;
}

#endif
