/*
 * The points of a plot of waits. All are kept until there are too many. Then the longest stay, and
 * one in each cell of a grid over time and length, so that a point that stands alone stays too.
 */
#ifndef TT_REPORT_SCATTER_H
#define TT_REPORT_SCATTER_H

#include "analysis/model/model.h"

enum {
    TT_LONGEST_WAITS = 1000,
    TT_GRID_COLUMNS = 8192, /* at its finest */
    TT_GRID_ROWS = 256,     /* four for each power of two */
};

typedef struct {
    tt_interval time;
    const tt_thread *thread;
    int64_t prio; /* or TT_UNKNOWN */
    int64_t cpu;  /* likewise */
    bool unfinished;
    bool pinned;     /* no thinning drops it */
    bool explained;  /* the page tells what held the CPU meanwhile */
    uint32_t place;  /* of a task's worst wait: where it is in the plot, from 1; or 0 */
    tt_str woken_as; /* the name in its wakeup, which a later exec may change; or empty */
} tt_point;

/* Start from zeroes and the first three members. */
typedef struct {
    const tt_allocator *alloc;
    tt_interval span;
    size_t limit;
    int64_t outlier_ns; /* the shortest of the TT_LONGEST_WAITS longest, when last thinned */
    tt_vector points;   /* tt_point */
    size_t columns;     /* 0 while all are kept */
    size_t ties;        /* kept for being exactly outlier_ns long */
    uint8_t taken[TT_GRID_COLUMNS][TT_GRID_ROWS / 8];
} tt_scatter;

/* False when out of memory. */
bool tt_scatter_add(tt_scatter *scatter, const tt_point *point);

/* Coarsens the grid until at most limit points are left, or it has one column. */
void tt_scatter_thin(tt_scatter *scatter, size_t limit);

#endif
