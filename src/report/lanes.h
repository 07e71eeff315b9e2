/*
 * Values over time, in bounded room. Intervals are kept exactly until there are too many. Then
 * neighbours that fit within a grain of time merge, keeping their mean and their extremes.
 */
#ifndef TT_REPORT_LANES_H
#define TT_REPORT_LANES_H

#include "analysis/model/events.h"

typedef enum {
    TT_LANE_RUN,          /* 1 while a task runs, else 0; labelled with the number of its name */
    TT_LANE_IDLE,         /* 1 in an idle state, else 0; labelled with the state */
    TT_LANE_CLUSTER_IDLE, /* likewise, numbered as the model's clusters */
    TT_LANE_OVERUTILIZED, /* 1 or 0 */
    TT_LANE_LOST,         /* 1 while events were lost */
    TT_LANE_FREQUENCY,    /* this and the rest are levels, where those above are shares of time */
    TT_LANE_UTIL,
    TT_LANE_CAPACITY,
    TT_LANE_TEMPERATURE,
    TT_LANE_EVENT_RATE,
    TT_LANE_KINDS,
} tt_lane_kind;

enum {
    TT_LANES_PER_KIND = 256,
    TT_MAX_PIECES = 80000,
    TT_NO_LABEL = -1,
    TT_SOME_IDLE_STATE = -2, /* the label of an idle CPU whose state is not known */
};

typedef struct {
    tt_interval time;
    int64_t known_ns; /* less than its length if it merged across a gap */
    double sum;       /* of value * nanoseconds */
    int64_t min;
    int64_t max;
    int64_t label; /* of the longest labelled interval in it */
    int64_t label_ns;
    int64_t tid; /* TT_NO_LABEL once merged */
} tt_piece;

/* Start from {.alloc = alloc}. */
typedef struct {
    const tt_allocator *alloc;
    int64_t grain_ns;
    size_t piece_count;
    tt_vector pieces[TT_LANE_KINDS][TT_LANES_PER_KIND]; /* tt_piece, in time order */
} tt_lanes;

/* An interval with one value and no label. */
tt_piece tt_piece_of(tt_interval time, int64_t value);

/* False when out of memory. */
bool tt_lanes_add(tt_lanes *lanes, tt_lane_kind kind, size_t lane, tt_piece piece);

/* Merges until at most limit pieces are left, or one in each lane. */
void tt_lanes_thin(tt_lanes *lanes, size_t limit);

void tt_lanes_free(tt_lanes *lanes);

#endif
