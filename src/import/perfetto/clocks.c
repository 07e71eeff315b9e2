#include "import/perfetto/clocks.h"

enum {
    SNAPSHOT_CLOCKS = 1,
    SNAPSHOT_PRIMARY = 2,
    CLOCK_ID = 1,
    CLOCK_TIMESTAMP = 2,
    CLOCK_IS_INCREMENTAL = 3,
    CLOCK_MULTIPLIER = 4,
    LONGEST_CHAIN = 8,
};

typedef struct {
    uint32_t id;
    bool incremental;
    uint64_t multiplier;
    uint64_t total;
    tt_vector anchors; /* anchor, by time */
} clock_state;

/* From own_ns on, adding the offset gives the time on a clock that is nearer the trace's. */
typedef struct {
    int64_t own_ns;
    int64_t offset_ns;
    const clock_state *target;
} anchor;

typedef struct {
    clock_state *clock;
    int64_t ns;
} reading;

static bool is_private(uint32_t id)
{
    return id >= 64 && id < 128;
}

static uint64_t clock_key(uint32_t sequence, uint32_t id)
{
    return tt_id_pair(is_private(id) ? sequence : 0, id);
}

static clock_state *find_or_add(tt_clocks *clocks, uint32_t sequence, uint32_t id)
{
    clock_state *clock = tt_id_map_find(&clocks->by_id, clock_key(sequence, id));
    if (clock)
        return clock;
    clock = tt_tracks_take(clocks->tracks, sizeof *clock);
    if (clock)
        *clock = (clock_state){.id = id, .multiplier = 1};
    return tt_tracks_index(clocks->tracks, &clocks->by_id, clock_key(sequence, id), clock);
}

static void add_anchor(tt_clocks *clocks, reading own, reading target)
{
    if (!own.clock || !target.clock || own.clock == target.clock)
        return;
    /* A clock that was set back starts afresh from there. */
    tt_vector *anchors = &own.clock->anchors;
    while (anchors->count && ((anchor *)anchors->items)[anchors->count - 1].own_ns >= own.ns)
        anchors->count--;
    anchor *added = tt_vector_push(anchors, clocks->tracks->trace->alloc, sizeof *added);
    if (added)
        *added = (anchor){own.ns, target.ns - own.ns, target.clock};
    clocks->tracks->failed |= !added;
}

/* The last at or before ns, else the first. */
static const anchor *anchor_for(const clock_state *clock, int64_t ns)
{
    const anchor *anchors = clock->anchors.items;
    size_t low = 0;
    size_t high = clock->anchors.count - 1;
    if (anchors[high].own_ns <= ns)
        return &anchors[high];
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        *(anchors[middle].own_ns <= ns ? &low : &high) = middle;
    }
    return &anchors[low];
}

/* Takes *ns as far towards the trace's clock as snapshots allow. False if they do not reach it. */
static bool follow_chain(const tt_clocks *clocks, const clock_state *clock, int64_t *ns)
{
    for (size_t hop = 0; clock->id != clocks->trace_clock; hop++) {
        if (hop == LONGEST_CHAIN || !clock->anchors.count)
            return false;
        const anchor *step = anchor_for(clock, *ns);
        if (__builtin_add_overflow(*ns, step->offset_ns, ns))
            *ns = TT_UNKNOWN;
        if (*ns == TT_UNKNOWN)
            break;
        clock = step->target;
    }
    return true;
}

static reading read_clock(tt_clocks *clocks, uint32_t sequence, const tt_message *message)
{
    const uint64_t multiplier = tt_message_uint(message, CLOCK_MULTIPLIER);
    clock_state *clock =
        find_or_add(clocks, sequence, (uint32_t)tt_message_uint(message, CLOCK_ID));
    if (!clock)
        return (reading){0};
    clock->incremental = tt_message_uint(message, CLOCK_IS_INCREMENTAL) != 0;
    clock->multiplier = multiplier ? multiplier : 1;
    clock->total = tt_message_uint(message, CLOCK_TIMESTAMP);
    reading result = {.clock = clock};
    return __builtin_mul_overflow(clock->total, clock->multiplier, &result.ns) ? (reading){0}
                                                                               : result;
}

/* How well a clock would serve the others of its snapshot as their way to the trace's clock. */
static int merit(const tt_clocks *clocks, reading candidate)
{
    if (!candidate.clock)
        return 0;
    if (candidate.clock->id == clocks->trace_clock)
        return 4;
    if (is_private(candidate.clock->id))
        return 1;
    return follow_chain(clocks, candidate.clock, &candidate.ns) ? 3 : 2;
}

void tt_clocks_add_snapshot(tt_clocks *clocks, uint32_t sequence, const tt_message *snapshot)
{
    if (!clocks->settled && tt_message_uint(snapshot, SNAPSHOT_PRIMARY)) {
        clocks->trace_clock = (uint32_t)tt_message_uint(snapshot, SNAPSHOT_PRIMARY);
        clocks->settled = true;
    }
    tt_message clock;
    reading best = {0};
    for (tt_repeated each = tt_message_each(snapshot, SNAPSHOT_CLOCKS);
         tt_next_message(&each, &clock);) {
        const reading candidate = read_clock(clocks, sequence, &clock);
        if (merit(clocks, candidate) > merit(clocks, best))
            best = candidate;
    }
    for (tt_repeated each = tt_message_each(snapshot, SNAPSHOT_CLOCKS);
         tt_next_message(&each, &clock);)
        add_anchor(clocks, read_clock(clocks, sequence, &clock), best);
}

void tt_clocks_align_ftrace(tt_clocks *clocks, int64_t ftrace_ns, int64_t boot_ns)
{
    if (ftrace_ns > 0 && boot_ns > 0)
        add_anchor(clocks, (reading){find_or_add(clocks, 0, TT_CLOCK_FTRACE), ftrace_ns},
                   (reading){find_or_add(clocks, 0, TT_CLOCK_BOOTTIME), boot_ns});
}

int64_t tt_clocks_convert(tt_clocks *clocks, uint32_t sequence, uint32_t clock, uint64_t timestamp)
{
    clock_state *state = tt_id_map_find(&clocks->by_id, clock_key(sequence, clock));
    if (!state && is_private(clock))
        return TT_UNKNOWN;
    if (state && state->incremental)
        timestamp = state->total += timestamp;
    int64_t ns = 0;
    if (__builtin_mul_overflow(timestamp, state ? state->multiplier : 1, &ns))
        return TT_UNKNOWN;
    clocks->unaligned += state ? !follow_chain(clocks, state, &ns) : clock != clocks->trace_clock;
    return ns < 0 ? TT_UNKNOWN : ns;
}

void tt_clocks_free(tt_clocks *clocks)
{
    const tt_allocator *alloc = clocks->tracks->trace->alloc;
    for (size_t i = 0; i < clocks->by_id.slot_count; i++) {
        clock_state *clock = clocks->by_id.slots[i].value;
        if (clock)
            tt_vector_free(&clock->anchors, alloc);
    }
    tt_id_map_free(&clocks->by_id, alloc);
}
