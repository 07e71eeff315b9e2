#include "report/lanes.h"

tt_piece tt_piece_of(tt_interval time, int64_t value)
{
    const int64_t ns = tt_interval_length(time);
    return (tt_piece){time, ns, (double)value * (double)ns, value, value, TT_NO_LABEL, 0, 0};
}

/* Nothing is lost by joining these. */
static bool continues(const tt_piece *last, const tt_piece *next)
{
    return last->time.end_ns == next->time.start_ns && last->min == next->max &&
           last->max == next->min && last->label == next->label && last->tid == next->tid &&
           last->tid != TT_NO_LABEL;
}

static bool merge(tt_piece *last, const tt_piece *next, int64_t grain_ns)
{
    const bool exact = continues(last, next);
    if (!exact && next->time.end_ns - last->time.start_ns > grain_ns)
        return false;
    last->time.end_ns = next->time.end_ns;
    last->known_ns += next->known_ns;
    last->sum += next->sum;
    last->min = next->min < last->min ? next->min : last->min;
    last->max = next->max > last->max ? next->max : last->max;
    last->tid = exact ? last->tid : TT_NO_LABEL;
    if (next->label == last->label) {
        last->label_ns += next->label_ns;
    } else if (next->label_ns > last->label_ns) {
        last->label = next->label;
        last->label_ns = next->label_ns;
    }
    return true;
}

static void merge_lane(tt_lanes *lanes, tt_vector *lane)
{
    tt_piece *pieces = lane->items;
    size_t kept = 0;
    for (size_t i = 0; i < lane->count; i++)
        if (!kept || !merge(&pieces[kept - 1], &pieces[i], lanes->grain_ns))
            pieces[kept++] = pieces[i];
    lanes->piece_count -= lane->count - kept;
    lane->count = kept;
}

/* Each merge joins two neighbours that fit in the grain, so no finer grain can be enough. */
static int64_t least_useful_grain(const tt_lanes *lanes, size_t merges)
{
    size_t pairs[64] = {0}; /* by the bits in the length of both together */
    for (size_t kind = 0; kind < TT_LANE_KINDS; kind++) {
        for (size_t lane = 0; lane < TT_LANES_PER_KIND; lane++) {
            const tt_piece *pieces = lanes->pieces[kind][lane].items;
            for (size_t i = 1; i < lanes->pieces[kind][lane].count; i++) {
                const int64_t ns = pieces[i].time.end_ns - pieces[i - 1].time.start_ns;
                pairs[63 - __builtin_clzll((uint64_t)ns | 1)]++;
            }
        }
    }
    unsigned bits = 0;
    for (size_t fitting = pairs[0]; fitting < merges && bits < 61;)
        fitting += pairs[++bits];
    return INT64_C(2) << bits;
}

void tt_lanes_thin(tt_lanes *lanes, size_t limit)
{
    while (lanes->piece_count > limit && lanes->grain_ns < INT64_MAX) {
        const int64_t grain_ns = lanes->grain_ns;
        if (!grain_ns)
            lanes->grain_ns = least_useful_grain(lanes, lanes->piece_count - limit);
        else
            lanes->grain_ns = grain_ns < INT64_MAX / 2 ? 2 * grain_ns : INT64_MAX;
        for (size_t kind = 0; kind < TT_LANE_KINDS; kind++)
            for (size_t lane = 0; lane < TT_LANES_PER_KIND; lane++)
                merge_lane(lanes, &lanes->pieces[kind][lane]);
    }
}

bool tt_lanes_add(tt_lanes *lanes, tt_lane_kind kind, size_t lane, tt_piece piece)
{
    tt_vector *pieces = &lanes->pieces[kind][lane];
    tt_piece *last = pieces->count ? (tt_piece *)pieces->items + pieces->count - 1 : NULL;
    if (last && merge(last, &piece, lanes->grain_ns))
        return true;
    tt_piece *added = tt_vector_push(pieces, lanes->alloc, sizeof *added);
    if (!added)
        return false;
    *added = piece;
    if (++lanes->piece_count > TT_MAX_PIECES)
        tt_lanes_thin(lanes, TT_MAX_PIECES - TT_MAX_PIECES / 4);
    return true;
}

void tt_lanes_free(tt_lanes *lanes)
{
    for (size_t kind = 0; kind < TT_LANE_KINDS; kind++)
        for (size_t lane = 0; lane < TT_LANES_PER_KIND; lane++)
            tt_vector_free(&lanes->pieces[kind][lane], lanes->alloc);
}
