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
    tt_str name;      /* of a thread's end, empty unless it gives one */
    tt_str name_rest; /* what follows a bar within a begin's name; its ptr is NULL if none does */
    tt_str track;     /* of an async marker */
    bool has_cookie;
    uint64_t cookie;
    tt_value value;
} tt_marker;

/* What follows the pid: "C|412|queued|3|gfx" has "queued" and "3|gfx". A missing ptr is NULL. */
typedef struct {
    tt_str first;
    tt_str rest;
} tt_marker_parts;

/* pid may be TT_UNKNOWN. Sets the members that its kind has, and they point into the parts. */
void tt_read_marker_parts(tt_marker *marker, char letter, int64_t pid,
                          const tt_marker_parts *parts);

/* The result points into text. */
tt_marker tt_parse_marker(tt_str text);

/* As much of a begin's name as an end repeats: "draw" of "draw|args". */
tt_str tt_marker_short_name(tt_str name);

/* Whether an end's name looks like a slip for a begin's, as "comit" does for "commit". */
bool tt_marker_is_misspelt(tt_str end, tt_str begin);

#endif
