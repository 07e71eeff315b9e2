/* Cutting each CPU's time at its gaps. */
#include "analysis/gaps.h"
#include "analysis/model/census.h"
#include "base/error.h"

enum {
    /* A CPU's events change writer this often with no switch only if sched_switch is off. */
    UNSWITCHED_CHANGES = 4
};

static int by_cpu_and_start(const void *left, const void *right)
{
    const tt_gap *a = left;
    const tt_gap *b = right;
    return a->cpu != b->cpu ? tt_compare_ints(a->cpu, b->cpu)
                            : tt_compare_ints(a->time.start_ns, b->time.start_ns);
}

/* gaps are in order of start. */
static bool join_losses(tt_census *census, const tt_vector *gaps)
{
    tt_interval *last = NULL;
    for (size_t i = 0; i < gaps->count; i++) {
        const tt_interval gap = ((const tt_gap *)gaps->items)[i].time;
        if (!last || gap.start_ns > last->end_ns) {
            last = tt_vector_push(&census->losses, census->trace->alloc, sizeof *last);
            if (!last)
                return false;
            *last = gap;
        } else if (gap.end_ns > last->end_ns) {
            last->end_ns = gap.end_ns;
        }
    }
    return true;
}

static bool add_stretch(tt_census *census, uint32_t cpu, tt_interval time)
{
    if (time.start_ns > time.end_ns)
        return true;
    tt_stretch *added = tt_vector_push(&census->stretches, census->trace->alloc, sizeof *added);
    if (added)
        *added = (tt_stretch){time, time, cpu, .prio = TT_UNKNOWN, .idle = TT_IDLE_UNKNOWN};
    return added != NULL;
}

/* gaps are by CPU. */
static bool cut_stretches(tt_census *census, const tt_vector *gaps)
{
    const tt_gap *list = gaps->items;
    const tt_trace *trace = census->trace;
    size_t next = 0;
    for (uint32_t cpu = 0; cpu < census->model.cpu_count; cpu++) {
        tt_census_cpu *own = &census->cpus[cpu];
        own->first_stretch = own->next_stretch = census->stretches.count;
        tt_interval rest = {trace->capture_start_ns, trace->summary.end_ns};
        for (; next < gaps->count && list[next].cpu == cpu; next++) {
            const tt_interval gap = list[next].time;
            const int64_t end_ns = gap.start_ns < rest.end_ns ? gap.start_ns : rest.end_ns;
            if (!add_stretch(census, cpu, (tt_interval){rest.start_ns, end_ns}))
                return false;
            if (gap.end_ns > rest.start_ns)
                rest.start_ns = gap.end_ns;
        }
        if (!add_stretch(census, cpu, rest))
            return false;
        own->end_stretch = census->stretches.count;
    }
    return true;
}

static int by_time(const void *left, const void *right)
{
    const tt_edge *a = left;
    const tt_edge *b = right;
    if (a->after_ns != b->after_ns)
        return tt_compare_ints(a->after_ns, b->after_ns);
    if (a->stretch != b->stretch)
        return a->stretch < b->stretch ? -1 : 1;
    return a->ends != b->ends ? a->ends - b->ends : a->of_switches - b->of_switches;
}

static bool add_edge(tt_census *census, tt_edge edge)
{
    tt_edge *added = tt_vector_push(&census->edges, census->trace->alloc, sizeof *added);
    if (added)
        *added = edge;
    return added != NULL;
}

static bool add_edges(tt_census *census, const tt_stretch *stretch, bool of_switches)
{
    const tt_interval time = of_switches ? stretch->switched : stretch->time;
    if (time.end_ns < time.start_ns)
        return true;
    /* A gap may be too short for the clock to show. Events at that time count as before it. */
    const bool touches = stretch != census->stretches.items && stretch[-1].cpu == stretch->cpu &&
                         stretch[-1].time.end_ns == time.start_ns;
    return add_edge(census, (tt_edge){time.start_ns - !touches, stretch, false, of_switches}) &&
           (time.end_ns == census->trace->summary.end_ns ||
            add_edge(census, (tt_edge){time.end_ns, stretch, true, of_switches}));
}

tt_status tt_find_stretches(tt_census *census, tt_error *err)
{
    const tt_trace *trace = census->trace;
    tt_vector gaps = {0};
    tt_status status = tt_find_gaps(trace, tt_trace_find(trace, tt_str_of("_lost")), &gaps, err);
    if (status == TT_OK && !join_losses(census, &gaps))
        status = tt_fail_memory(err);
    tt_vector_sort(&gaps, sizeof(tt_gap), by_cpu_and_start);
    if (status == TT_OK && !cut_stretches(census, &gaps))
        status = tt_fail_memory(err);
    tt_vector_free(&gaps, trace->alloc);
    return status;
}

void tt_move_to_stretch(tt_census *census, tt_census_cpu *cpu, int64_t ts_ns)
{
    tt_stretch *all = census->stretches.items;
    while (cpu->next_stretch < cpu->end_stretch && all[cpu->next_stretch].time.end_ns < ts_ns)
        cpu->next_stretch++;
    tt_stretch *next = cpu->next_stretch < cpu->end_stretch ? &all[cpu->next_stretch] : NULL;
    cpu->stretch = next && next->time.start_ns <= ts_ns ? next : NULL;
    cpu->leaves_ns = cpu->stretch ? next->time.end_ns : next ? next->time.start_ns : INT64_MAX;
}

/* The first switch names who was running, unless that thread is known to have been elsewhere. */
void tt_stretch_add_switch(tt_stretch *stretch, const tt_life *leaving, int64_t prio, int64_t ts_ns)
{
    const int64_t start_ns = stretch->time.start_ns;
    if (!stretch->has_switch && stretch->changes >= UNSWITCHED_CHANGES) {
        stretch->switched.start_ns = ts_ns;
    } else if (!stretch->has_switch && leaving &&
               (leaving->thread.tid == TT_IDLE_TID ||
                (leaving->switched_ns < start_ns && leaving->thread.start_ns < start_ns))) {
        stretch->thread = &leaving->thread;
        stretch->prio = prio;
    }
    stretch->has_switch = true;
    stretch->changes = 0;
    stretch->steady_ns = ts_ns;
}

/* With no switch, the one thread that wrote all of a stretch's events held the CPU throughout. */
static bool ran_throughout(const tt_stretch *stretch)
{
    const tt_life *life = stretch->writer;
    if (!life || stretch->has_switch || stretch->changes)
        return false;
    return life->thread.tid == TT_IDLE_TID ||
           (life->switched_ns == TT_UNKNOWN && life->birth == TT_BIRTH_UNSEEN &&
            life->fate == TT_ALIVE);
}

/* If one CPU shows that it was off after the trace's last switch, it was off for quiet CPUs too. */
static int64_t when_switches_stop(const tt_census *census)
{
    for (size_t i = 0; i < census->stretches.count; i++) {
        const tt_stretch *stretch = (const tt_stretch *)census->stretches.items + i;
        if (stretch->has_switch && stretch->changes >= UNSWITCHED_CHANGES &&
            stretch->changed_ns > census->last_switch_ns)
            return census->last_switch_ns;
    }
    return INT64_MAX;
}

tt_status tt_settle_stretches(tt_census *census, tt_error *err)
{
    const int64_t stop_ns = when_switches_stop(census);
    for (size_t i = 0; i < census->stretches.count; i++) {
        tt_stretch *stretch = (tt_stretch *)census->stretches.items + i;
        if (!stretch->has_events)
            stretch->thread = &census->cpus[stretch->cpu].idle_task.thread;
        else if (ran_throughout(stretch))
            stretch->thread = &stretch->writer->thread;
        else if (stretch->changes >= UNSWITCHED_CHANGES)
            stretch->switched.end_ns = stretch->has_switch ? stretch->steady_ns : -1;
        if (stretch->switched.end_ns > stop_ns)
            stretch->switched.end_ns = stop_ns;
        census->partly_switched += stretch->switched.start_ns != stretch->time.start_ns ||
                                   stretch->switched.end_ns != stretch->time.end_ns;
        if (!stretch->has_idle_event)
            stretch->idle = stretch->has_events ? TT_AWAKE : TT_IDLE_AT_SOME_DEPTH;
        if (!add_edges(census, stretch, false) || !add_edges(census, stretch, true))
            return tt_fail_memory(err);
    }
    tt_vector_sort(&census->edges, sizeof(tt_edge), by_time);
    return TT_OK;
}

int64_t tt_first_loss(const tt_census *census, tt_interval time)
{
    const tt_interval *losses = census->losses.items;
    size_t low = 0;
    for (size_t high = census->losses.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (losses[middle].end_ns <= time.start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == census->losses.count || losses[low].start_ns >= time.end_ns)
        return TT_UNKNOWN;
    return tt_interval_clamp(time, losses[low].start_ns);
}

int64_t tt_model_lost_ns(const tt_model *model, uint32_t cpu, tt_interval span)
{
    if (cpu >= model->cpu_count)
        return 0;
    const tt_census *census = tt_census_of(model);
    const tt_stretch *all = census->stretches.items;
    int64_t lost_ns = tt_interval_length(span);
    for (size_t i = census->cpus[cpu].first_stretch; i < census->cpus[cpu].end_stretch; i++)
        lost_ns -= tt_interval_overlap(span, all[i].time);
    return lost_ns;
}
