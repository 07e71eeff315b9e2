#ifndef TT_ANALYSIS_TRACKS_ASSEMBLE_H
#define TT_ANALYSIS_TRACKS_ASSEMBLE_H

#include "tracks/tracks.h"

/*
 * Walks the trace's markers and track events together in time order, unless that was done
 * before. Afterwards the model has its slices, all counter samples and all tracks.
 */
tt_status tt_assemble_tracks(tt_trace *trace, tt_tracks **tracks, tt_error *err);

#endif
