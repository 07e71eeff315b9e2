/* Reading one atrace marker, such as "B|412|draw" or "C|412|queued|3". */
#ifndef TT_ANALYSIS_TRACKS_MARKER_H
#define TT_ANALYSIS_TRACKS_MARKER_H

#include "tracks/tracks.h"

typedef enum {
    TT_MARKER_TEXT,      /* any other text */
    TT_MARKER_MALFORMED, /* it starts as a marker does, but lacks a part */
    TT_MARKER_THREAD,
    TT_MARKER_ASYNC,
    TT_MARKER_COUNTER,
} tt_marker_kind;

typedef struct {
    tt_marker_kind kind;
    tt_slice_phase phase;
    int64_t pid;
    tt_str name;
    tt_str track; /* of an async marker */
    bool has_cookie;
    int64_t cookie;
    tt_value value;
} tt_marker;

/* The result points into text. */
tt_marker tt_parse_marker(tt_str text);

#endif
