/* What the prev_state of a sched_switch says of the thread that leaves the CPU. */
#ifndef TT_KERNEL_TASK_STATE_H
#define TT_KERNEL_TASK_STATE_H

#include "table/value.h"

typedef enum {
    TT_LEAVES_ASLEEP,
    TT_LEAVES_RUNNABLE,
    TT_LEAVES_BLOCKED,
    TT_LEAVES_DEAD,
    TT_LEAVES_DEAD_OR_PARKED, /* "x" or 64: dead before Linux 4.14, and parked since */
} tt_leaving;

tt_leaving tt_numbered_state_leaving(tt_value state);

/* The state is letters, such as "R+" or "D|K", or in a raw report a number. */
static inline tt_leaving tt_state_leaving(tt_value state)
{
    static const uint8_t by_first_letter[256] = {
        ['R'] = TT_LEAVES_RUNNABLE, ['D'] = TT_LEAVES_BLOCKED,        ['X'] = TT_LEAVES_DEAD,
        ['Z'] = TT_LEAVES_DEAD,     ['x'] = TT_LEAVES_DEAD_OR_PARKED,
    };
    const tt_str letters = tt_value_str(state);
    if (!letters.len)
        return tt_numbered_state_leaving(state);
    const tt_leaving leaving = by_first_letter[(uint8_t)letters.ptr[0]];
    const char last = letters.ptr[letters.len - 1];
    /* "D|N" is how kernels before 4.14 print an idle kernel thread. */
    if (last == 'N' && leaving == TT_LEAVES_BLOCKED)
        return TT_LEAVES_ASLEEP;
    return last == '+' ? TT_LEAVES_RUNNABLE : leaving;
}

/* Letters for a number that means the same on every kernel. Any other state stays as it is. */
tt_value tt_state_letters(tt_value state);

#endif
