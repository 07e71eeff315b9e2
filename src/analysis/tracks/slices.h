/* Pairing begins with ends, as events come in time order, into the rows of `slice`. */
#ifndef TT_ANALYSIS_TRACKS_SLICES_H
#define TT_ANALYSIS_TRACKS_SLICES_H

#include "tracks/tracks.h"

typedef struct {
    tt_tracks *tracks;
    struct tt_open_slice *spare;
    uint64_t unfinished;
    uint64_t unmatched_ends;
} tt_slicer;

tt_status tt_slicer_start(tt_slicer *slicer, tt_tracks *tracks, tt_error *err);

/* An async event with no cookie_scope is an instant on any idle track of its family. */
void tt_slicer_add(tt_slicer *slicer, const tt_slice_event *event);

/* Adds notes of what had no partner. */
tt_status tt_slicer_finish(tt_slicer *slicer, tt_error *err);

#endif
