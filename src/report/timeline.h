/* All that the page draws over time. */
#ifndef TT_REPORT_TIMELINE_H
#define TT_REPORT_TIMELINE_H

#include "analysis/model/blame.h"
#include "analysis/model/latency.h"
#include "report/lanes.h"
#include "report/waits.h"

typedef struct {
    tt_trace *trace;
    tt_interval span;
    size_t strays; /* events in the window that lie outside the span */
    const tt_model *model;
    tt_player *player;
    tt_latency_meter *meter; /* NULL if the trace lacks the events */
    bool keeps_history;
    tt_history history;
    tt_lanes lanes;
    tt_waits waits;
    tt_map zones; /* the name of each temperature lane */
    bool lanes_left_out;
    tt_vector run_ns; /* int64_t, by the number of a task's name */
} tt_timeline;

/* Whether or not this succeeds, end with tt_timeline_free(). */
tt_status tt_timeline_new(tt_trace *trace, tt_timeline **timeline, tt_error *err);
void tt_timeline_free(tt_timeline *timeline);

/* Changes nothing in the trace, so another thread may be measuring it. */
tt_status tt_timeline_gather(tt_timeline *timeline, tt_error *err);

/* Makes the history fit to explain its own waits, and these tt_blame too. */
tt_status tt_timeline_complete_history(tt_timeline *timeline, const tt_vector *others,
                                       tt_error *err);

/* Adds the member "timeline", thinned until it takes at most about room bytes. */
void tt_page_add_timeline(tt_json *json, tt_timeline *timeline, size_t room);

#endif
