/* Bringing timestamps to the trace's clock, by the snapshots that came earlier in the file. */
#ifndef TT_IMPORT_PERFETTO_CLOCKS_H
#define TT_IMPORT_PERFETTO_CLOCKS_H

#include "base/wire.h"
#include "tracks/tracks.h"

enum {
    TT_CLOCK_FTRACE = 0, /* ours: a kernel clock that bundles align themselves */
    TT_CLOCK_REALTIME = 1,
    TT_CLOCK_MONOTONIC = 3,
    TT_CLOCK_MONOTONIC_RAW = 5,
    TT_CLOCK_BOOTTIME = 6,
};

/* Start from {.tracks = tracks, .trace_clock = TT_CLOCK_BOOTTIME}. */
typedef struct {
    tt_tracks *tracks;
    tt_id_map by_id;
    uint32_t trace_clock;
    bool settled;       /* the trace clock may no longer change */
    uint64_t unaligned; /* timestamps that stayed on their own clock */
} tt_clocks;

void tt_clocks_add_snapshot(tt_clocks *clocks, uint32_t sequence, const tt_message *snapshot);

/* Says what TT_CLOCK_FTRACE showed at a boot time. */
void tt_clocks_align_ftrace(tt_clocks *clocks, int64_t ftrace_ns, int64_t boot_ns);

/*
 * Nanoseconds on the trace's clock. TT_UNKNOWN if they are negative or too many, or if a
 * sequence's own clock has had no snapshot. It advances an incremental clock.
 */
int64_t tt_clocks_convert(tt_clocks *clocks, uint32_t sequence, uint32_t clock, uint64_t timestamp);

void tt_clocks_free(tt_clocks *clocks);

#endif
