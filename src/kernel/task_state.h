/* What the prev_state of a sched_switch says of the thread that leaves the CPU. */
#ifndef TT_KERNEL_TASK_STATE_H
#define TT_KERNEL_TASK_STATE_H

#include "table/value.h"

typedef enum {
    TT_LEAVES_RUNNABLE,
    TT_LEAVES_BLOCKED,
    TT_LEAVES_ASLEEP,
    TT_LEAVES_DEAD,
    TT_LEAVES_DEAD_OR_PARKED, /* "x" or 64: dead before Linux 4.14, and parked since */
} tt_leaving;

/* The state is letters, such as "R+" or "D|K", or in a raw report a number. */
tt_leaving tt_state_leaving(tt_value state);

/* Letters for a number that means the same on every kernel. Any other state stays as it is. */
tt_value tt_state_letters(tt_value state);

#endif
