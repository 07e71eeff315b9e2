/* Pairing begins with ends, as events come in time order, into the model's log of slices. */
#ifndef TT_ANALYSIS_TRACKS_SLICES_H
#define TT_ANALYSIS_TRACKS_SLICES_H

#include "tracks/tracks.h"

/* Start from {.tracks = tracks}. Failures set tracks->failed. */
typedef struct {
    tt_tracks *tracks;
    struct tt_open_slice *spare;
    int64_t next_id;
} tt_slicer;

/*
 * Returns the id of the slice that the event begins or ends, or TT_UNKNOWN. The text of its name
 * must last as long as the trace, but not the cell.
 */
int64_t tt_slicer_add(tt_slicer *slicer, const tt_slice_event *event);

/* Logs the slices that are still open. */
void tt_slicer_finish(tt_slicer *slicer);

#endif
