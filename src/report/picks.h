/* The slowest slices and the late frames, which a reader can pick to see what a thread did. */
#ifndef TT_REPORT_PICKS_H
#define TT_REPORT_PICKS_H

#include "report/details.h"

typedef enum {
    TT_THREAD_SLICES,
    TT_OTHER_SLICES, /* on async and custom tracks */
    TT_LATE_FRAMES,
    TT_PICK_LISTS,
} tt_pick_list;

typedef struct {
    tt_vector picks;
    int64_t least_rank; /* of the last, once the list is full */
    tt_map family_names;
    tt_vector families;
} tt_shortlist;

typedef struct {
    tt_trace *trace;
    const tt_model *model;
    tt_vector tracks; /* by id */
    tt_shortlist lists[TT_PICK_LISTS];
    size_t slice_count;
    size_t frame_count;
    size_t missed_count; /* frames that their app made late */
    size_t late_count;   /* frames that were late for any cause */
    tt_details details;
} tt_picks;

static inline tt_picks tt_picks_of(tt_trace *trace)
{
    return (tt_picks){.trace = trace, .details.alloc = trace->alloc};
}

/* Leaves the details ready for states, and may add notes to the trace. Whether or not this
 * succeeds, end with tt_picks_free(). */
tt_status tt_picks_find(tt_picks *picks, tt_error *err);
void tt_picks_free(tt_picks *picks);

/* Adds the members "picks" and "details". Times count from origin_ns. */
void tt_page_add_picks(tt_json *json, tt_picks *picks, int64_t origin_ns);

#endif
