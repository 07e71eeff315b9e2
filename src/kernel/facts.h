/* What the kernel's numbers mean, for the readers that get them with no format file to say so. */
#ifndef TT_KERNEL_FACTS_H
#define TT_KERNEL_FACTS_H

#include "base/number.h"

enum {
    TT_TASK_STATE_ROOM = 32,
    TT_DEVICE_ROOM = 2 * TT_NUMBER_ROOM,
    TT_MINOR_BITS = 20, /* of the kernel's own dev_t; user space packs one differently */
};

/* 515 for a release such as "5.15.0-91-generic", or 0. A version of 0 always means unknown. */
unsigned tt_kernel_version(tt_str release);

/* A sched_switch's prev_state as that version prints it: "S", "D|K", "R+". */
tt_str tt_format_task_state(uint64_t bits, unsigned version, char out[TT_TASK_STATE_ROOM]);

/* "NET_RX" for 3, or NULL. */
const char *tt_softirq_name(uint64_t vector);

/* The vector of a name such as "NET_RX", old or new, or -1. */
int tt_softirq_vector(tt_str name);

static inline uint64_t tt_device_number(uint64_t major, uint64_t minor)
{
    return major << TT_MINOR_BITS | minor;
}

/* The kernel's dev_t as "8,1". */
tt_str tt_format_device(uint64_t device, char out[TT_DEVICE_ROOM]);

/* Whether a trace_clock, such as "x86-tsc", counts something other than nanoseconds. */
bool tt_clock_counts_ticks(tt_str name);

#endif
