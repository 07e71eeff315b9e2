#include "report/scatter.h"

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

static size_t count_at_least(const tt_vector *points, int64_t ns)
{
    size_t count = 0;
    for (size_t i = 0; i < points->count; i++)
        count += tt_interval_length(((const tt_point *)points->items)[i].time) >= ns;
    return count;
}

/* The greatest length that TT_LONGEST_WAITS points reach, found by a binary search. */
static int64_t shortest_outlier(const tt_scatter *scatter)
{
    int64_t ns = 0;
    for (int64_t bit = INT64_C(1) << 62; bit; bit >>= 1)
        if (bit <= scatter->longest_ns &&
            count_at_least(&scatter->points, ns | bit) >= TT_LONGEST_WAITS)
            ns |= bit;
    return ns;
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
    if (tt_interval_length(point->time) > scatter->longest_ns)
        scatter->longest_ns = tt_interval_length(point->time);
    tt_scatter_thin(scatter, scatter->limit);
    return true;
}
