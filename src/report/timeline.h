/* The lanes that the page draws over time: what CPUs ran, signals, losses and the rate of events.
 */
#ifndef TT_REPORT_TIMELINE_H
#define TT_REPORT_TIMELINE_H

#include "analysis/model/blame.h"
#include "report/lanes.h"
#include "report/page.h"

typedef struct {
    tt_trace *trace;
    tt_interval span;
    size_t strays; /* events in the window that lie outside the span */
    const tt_model *model;
    tt_player *player;
    tt_history *history; /* gets every run; or NULL */
    tt_lanes lanes;
    tt_map zones; /* the name of each temperature lane */
    bool lanes_left_out;
    tt_vector run_ns; /* int64_t, by the number of a task's name */
} tt_timeline;

/* Whether or not this succeeds, end with tt_timeline_free(). */
tt_status tt_timeline_new(tt_trace *trace, tt_history *history, tt_timeline **timeline,
                          tt_error *err);
void tt_timeline_free(tt_timeline *timeline);

/* Changes nothing in the trace, so another thread may be measuring it. */
tt_status tt_timeline_gather(tt_timeline *timeline, tt_error *err);

/* Adds the member "timeline", thinned until it takes at most about room bytes. */
void tt_page_add_timeline(tt_json *json, tt_timeline *timeline, size_t room);

#endif
