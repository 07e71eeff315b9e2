/* The corrections that a trace.dat asks for, from a ring buffer's clock to nanoseconds. */
#ifndef TT_IMPORT_DAT_CLOCK_H
#define TT_IMPORT_DAT_CLOCK_H

#include "base/alloc.h"
#include "import/dat/bytes.h"

/* Start from {0}. */
typedef struct {
    uint64_t offset;     /* wraps, so it may be negative */
    uint32_t multiplier; /* 0 unless the clock counts cycles */
    uint32_t shift;
    bool interpolates;
    tt_vector samples;  /* of how a guest's clock differs from its host's, CPU after CPU */
    tt_vector cpu_ends; /* size_t: where each CPU's samples end */
} tt_dat_clock;

/* Reads a TIME_SHIFT option. False when out of memory. */
bool tt_dat_clock_read_samples(tt_dat_clock *clock, const tt_allocator *alloc, tt_bytes *option);

/* Above INT64_MAX if the result is out of range. */
uint64_t tt_dat_clock_convert(const tt_dat_clock *clock, uint32_t cpu, uint64_t time);

void tt_dat_clock_free(tt_dat_clock *clock, const tt_allocator *alloc);

#endif
