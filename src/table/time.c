#include "table/time.h"

#include <float.h>

static uint64_t bits_of(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

double tt_step_seconds(double seconds, uint32_t steps)
{
    if (seconds > -2 && seconds < 1)
        return seconds + steps * DBL_EPSILON;
    const uint64_t bits = seconds < 0 ? bits_of(seconds) - steps : bits_of(seconds) + steps;
    memcpy(&seconds, &bits, sizeof seconds);
    return seconds;
}

uint32_t tt_steps_below_one(double seconds, double previous)
{
    if (seconds <= -2) /* clock markers, when Time counts from the first event */
        return (uint32_t)(bits_of(seconds) - bits_of(previous)) + 1;
    uint32_t steps = (uint32_t)((previous - seconds) / DBL_EPSILON);
    while (tt_step_seconds(seconds, steps) <= previous)
        steps++;
    return steps;
}
