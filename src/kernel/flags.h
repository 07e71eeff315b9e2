#ifndef TT_KERNEL_FLAGS_H
#define TT_KERNEL_FLAGS_H

#include "base/str.h"

enum {
    TT_FLAGS_ROOM = 5
};

/* A record's common_flags and common_preempt_count as Linux 5.15 and later print them. */
tt_str tt_format_flags(unsigned flags, unsigned preempt_count, char out[TT_FLAGS_ROOM]);

#endif
