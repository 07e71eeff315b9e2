/* The corrections that a trace.dat asks for, from a ring buffer's clock to nanoseconds. */
#ifndef TT_IMPORT_DAT_CLOCK_H
#define TT_IMPORT_DAT_CLOCK_H

#include "base/alloc.h"
#include "import/dat/bytes.h"

/* Start from {0}. */
typedef struct {
    uint64_t offset;     /* in nanoseconds; a negative one wraps */
    uint32_t multiplier; /* with shift, the file's own rate for such a clock; else 0 */
    uint32_t shift;
    double hz; /* the user's rate for a clock that counts ticks, or 0 */
    bool interpolates;
    tt_vector samples;  /* of how a guest's clock differs from its host's, CPU after CPU */
    tt_vector cpu_ends; /* size_t: where each CPU's samples end */
} tt_dat_clock;

/* Reads a TIME_SHIFT option. False when out of memory. */
bool tt_dat_clock_read_samples(tt_dat_clock *clock, const tt_allocator *alloc, tt_bytes *option);

/* Whether the ring buffer's times need no converting. */
static inline bool tt_dat_clock_is_plain(const tt_dat_clock *clock)
{
    return !clock->offset && !clock->multiplier && !(clock->hz > 0) && !clock->cpu_ends.count;
}

/* Negative if the result is out of range. */
int64_t tt_dat_clock_convert(const tt_dat_clock *clock, uint32_t cpu, bool counts_ticks,
                             uint64_t time);

void tt_dat_clock_free(tt_dat_clock *clock, const tt_allocator *alloc);

#endif
