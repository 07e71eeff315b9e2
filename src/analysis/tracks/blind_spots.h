/* Whether a marker may have been lost between two that were seen, as time goes on. */
#ifndef TT_ANALYSIS_TRACKS_BLIND_SPOTS_H
#define TT_ANALYSIS_TRACKS_BLIND_SPOTS_H

#include "table/trace.h"

typedef struct {
    tt_vector gaps; /* tt_gap; with none, nothing else need be called */
    size_t next_gap;
    int64_t blind_until_ns;   /* the latest end of a gap that has begun, on any CPU */
    int64_t *unsure_until_ns; /* for each CPU, its last switch or the end of its last gap */
    bool has_switches;
} tt_blind_spots;

/* Whether or not this succeeds, end with tt_blind_spots_free(). */
tt_status tt_blind_spots_start(tt_blind_spots *spots, const tt_trace *trace, tt_error *err);
void tt_blind_spots_free(tt_blind_spots *spots, const tt_allocator *alloc);

void tt_blind_spots_switch(tt_blind_spots *spots, uint32_t cpu, int64_t ts_ns);

/* The time from which no CPU has lost an event, up to ts_ns. */
int64_t tt_whole_since(tt_blind_spots *spots, int64_t ts_ns);

/* Whether one thread has run on this CPU since then, and none of the CPU's events were lost. */
bool tt_ran_in_sight(const tt_blind_spots *spots, uint32_t cpu, int64_t since_ns);

#endif
