/* Joining a trace's markers and track events into its track model, and making tables of that. */
#ifndef TT_ANALYSIS_TRACKS_ASSEMBLE_H
#define TT_ANALYSIS_TRACKS_ASSEMBLE_H

#include "analysis/model/model.h"
#include "tracks/tracks.h"

bool tt_has_markers(const tt_trace *trace);

/*
 * Walks the markers and track events together in time order, whatever the window, unless that was
 * done before. Afterwards the model has all slices and counter samples, and their tracks.
 */
tt_status tt_assemble_tracks(tt_trace *trace, tt_tracks **tracks, tt_error *err);

/* The same, on another thread while this one runs tt_trace_model(). */
tt_status tt_model_and_tracks(tt_trace *trace, const tt_model **model, tt_error *err);

/* track_names.c. Gives each track its ids, its name and its process, unless that was done. */
tt_status tt_complete_tracks(tt_tracks *tracks, tt_error *err);

/*
 * Each makes a table of an assembled model, for the trace's window, and does not publish it. They
 * may run at the same time.
 */
typedef tt_status tt_track_table_maker(tt_trace *trace, tt_tracks *tracks, const tt_table **table,
                                       tt_error *err);
tt_track_table_maker tt_make_slice_table;
tt_track_table_maker tt_make_annotation_table;

/* android_tables.c */
tt_status tt_build_frames(tt_trace *trace, tt_error *err);
tt_status tt_build_android_log(tt_trace *trace, tt_error *err);

#endif
