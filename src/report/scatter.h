/*
 * The waits that the page plots. All are kept until there are too many. Then the longest stay, and
 * one in each cell of a grid over time and latency, so that a point that stands alone stays too.
 */
#ifndef TT_REPORT_SCATTER_H
#define TT_REPORT_SCATTER_H

#include "analysis/model/play.h"

enum {
    TT_MAX_POINTS = 30000,
    TT_LONGEST_WAITS = 1000,
    TT_GRID_COLUMNS = 8192, /* at its finest */
    TT_GRID_ROWS = 256,     /* four for each power of two */
};

/* Start from zeroes and the first two members. */
typedef struct {
    const tt_allocator *alloc;
    tt_interval span;
    int64_t longest_ns;
    int64_t outlier_ns; /* the shortest of the TT_LONGEST_WAITS longest, when last thinned */
    tt_vector waits;    /* tt_wait, in order of end */
    size_t columns;     /* 0 while all are kept */
    size_t ties;        /* kept for being exactly outlier_ns long */
    uint8_t taken[TT_GRID_COLUMNS][TT_GRID_ROWS / 8];
} tt_scatter;

/* False when out of memory. */
bool tt_scatter_add(tt_scatter *scatter, const tt_wait *wait);

/* Coarsens the grid until at most limit waits are left, or it has one column. */
void tt_scatter_thin(tt_scatter *scatter, size_t limit);

#endif
