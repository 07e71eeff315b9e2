#include "analysis/tracks/blind_spots.h"

#include "analysis/gaps.h"
#include "base/error.h"

static void raise_to(int64_t *ns, int64_t least_ns)
{
    if (*ns < least_ns)
        *ns = least_ns;
}

tt_status tt_blind_spots_start(tt_blind_spots *spots, const tt_trace *trace, tt_error *err)
{
    const tt_table *switches = tt_trace_find(trace, tt_str_of("sched_switch"));
    *spots = (tt_blind_spots){.has_switches = switches && switches->event_count};
    const tt_status status =
        tt_find_gaps(trace, tt_trace_find(trace, tt_str_of("_lost")), &spots->gaps, err);
    if (status != TT_OK || !spots->gaps.count)
        return status;
    spots->unsure_until_ns = tt_alloc_zeroed(trace->alloc, TT_MAX_CPUS, sizeof(int64_t));
    return spots->unsure_until_ns ? TT_OK : tt_fail_memory(err);
}

void tt_blind_spots_free(tt_blind_spots *spots, const tt_allocator *alloc)
{
    tt_vector_free(&spots->gaps, alloc);
    tt_free(alloc, spots->unsure_until_ns);
}

void tt_blind_spots_switch(tt_blind_spots *spots, uint32_t cpu, int64_t ts_ns)
{
    raise_to(&spots->unsure_until_ns[cpu], ts_ns);
}

int64_t tt_whole_since(tt_blind_spots *spots, int64_t ts_ns)
{
    const tt_gap *gaps = spots->gaps.items;
    for (; spots->next_gap < spots->gaps.count; spots->next_gap++) {
        const tt_gap *gap = &gaps[spots->next_gap];
        if (gap->time.start_ns >= ts_ns)
            break;
        raise_to(&spots->blind_until_ns, gap->time.end_ns);
        raise_to(&spots->unsure_until_ns[gap->cpu], gap->time.end_ns);
    }
    return spots->blind_until_ns < ts_ns ? spots->blind_until_ns : ts_ns;
}

bool tt_ran_in_sight(const tt_blind_spots *spots, uint32_t cpu, int64_t since_ns)
{
    return spots->has_switches && spots->unsure_until_ns[cpu] <= since_ns;
}
