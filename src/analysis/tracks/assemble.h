/* Joining a trace's markers and track events into its track model. */
#ifndef TT_ANALYSIS_TRACKS_ASSEMBLE_H
#define TT_ANALYSIS_TRACKS_ASSEMBLE_H

#include "tracks/tracks.h"

/*
 * Walks the markers and track events together in time order, whatever the window, unless that was
 * done before. Afterwards the model has all slices and counter samples, and their tracks.
 */
tt_status tt_assemble_tracks(tt_trace *trace, tt_tracks **tracks, tt_error *err);

/* track_names.c. Gives each track its ids, its name and its process, unless that was done. */
tt_status tt_complete_tracks(tt_tracks *tracks, tt_error *err);

/* slice_tables.c */
tt_status tt_build_slices(tt_trace *trace, tt_error *err);
tt_status tt_build_annotations(tt_trace *trace, tt_error *err);

/* android_tables.c */
tt_status tt_build_frames(tt_trace *trace, tt_error *err);
tt_status tt_build_android_log(tt_trace *trace, tt_error *err);

/* tables.c. Notes how many oddities of each kind lie in the window. */
tt_status tt_note_oddities(tt_trace *trace, tt_tracks *tracks, tt_error *err);

#endif
