/* The column of an ftrace line that tells of interrupts and preemption, such as "dNh2.". */
#ifndef TT_KERNEL_FLAGS_H
#define TT_KERNEL_FLAGS_H

#include "base/str.h"

enum {
    TT_FLAGS_ROOM = 5
};

/* A record's common_flags and common_preempt_count as today's kernels print them. */
tt_str tt_format_flags(unsigned flags, unsigned preempt_count, char out[TT_FLAGS_ROOM]);

/* The same for the kernel with this tt_kernel_version(). */
tt_str tt_format_flags_as(unsigned version, unsigned flags, unsigned preempt_count,
                          char out[TT_FLAGS_ROOM]);

#endif
