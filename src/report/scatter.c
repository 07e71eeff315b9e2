#include "report/scatter.h"

#include <stdlib.h>

static unsigned row_of(uint64_t ns)
{
    if (ns < 4)
        return (unsigned)ns;
    const unsigned octave = 63 - (unsigned)__builtin_clzll(ns);
    return 4 * octave + (unsigned)(ns >> (octave - 2) & 3);
}

static bool admit(tt_scatter *scatter, const tt_point *point)
{
    const int64_t ns = tt_interval_length(point->time);
    if (!scatter->columns || point->pinned || ns > scatter->outlier_ns ||
        (ns == scatter->outlier_ns && scatter->ties++ < TT_LONGEST_WAITS))
        return true;

    const int64_t column_ns = tt_interval_length(scatter->span) / (int64_t)scatter->columns;
    const uint64_t column =
        (uint64_t)(point->time.end_ns - scatter->span.start_ns) / ((uint64_t)column_ns + 1);
    const unsigned row = row_of((uint64_t)ns);
    uint8_t *cells = &scatter->taken[column % TT_GRID_COLUMNS][row / 8];
    const bool is_first = !(*cells >> row % 8 & 1);
    *cells |= (uint8_t)(1U << row % 8);
    return is_first;
}

static int longest_first(const void *left, const void *right)
{
    return tt_compare_ints(*(const int64_t *)right, *(const int64_t *)left);
}

/* The greatest length that TT_LONGEST_WAITS points reach, which never falls. */
static int64_t shortest_outlier(const tt_scatter *scatter)
{
    int64_t lengths[2 * TT_LONGEST_WAITS];
    size_t count = 0;
    int64_t least_ns = scatter->outlier_ns;
    for (size_t i = 0; i < scatter->points.count; i++) {
        lengths[count] = tt_interval_length(((const tt_point *)scatter->points.items)[i].time);
        count += lengths[count] > least_ns;
        const bool is_last = i + 1 == scatter->points.count;
        if (count == sizeof lengths / sizeof *lengths || (is_last && count >= TT_LONGEST_WAITS)) {
            qsort(lengths, count, sizeof *lengths, longest_first);
            count = TT_LONGEST_WAITS;
            least_ns = lengths[count - 1];
        }
    }
    return least_ns;
}

void tt_scatter_thin(tt_scatter *scatter, size_t limit)
{
    tt_point *points = scatter->points.items;
    if (scatter->points.count > limit)
        scatter->outlier_ns = shortest_outlier(scatter);
    while (scatter->points.count > limit && scatter->columns != 1) {
        scatter->columns = scatter->columns ? scatter->columns / 2 : TT_GRID_COLUMNS;
        scatter->ties = 0;
        memset(scatter->taken, 0, sizeof scatter->taken);
        size_t kept = 0;
        for (size_t i = 0; i < scatter->points.count; i++)
            if (admit(scatter, &points[i]))
                points[kept++] = points[i];
        scatter->points.count = kept;
    }
}

bool tt_scatter_add(tt_scatter *scatter, const tt_point *point)
{
    if (!admit(scatter, point))
        return true;
    tt_point *added = tt_vector_push(&scatter->points, scatter->alloc, sizeof *added);
    if (!added)
        return false;
    *added = *point;
    tt_scatter_thin(scatter, scatter->limit);
    return true;
}
