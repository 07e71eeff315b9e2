#include "analysis/model/events.h"

#include "table/walk.h"

const tt_table *tt_find_events(const tt_trace *trace, const char *table)
{
    const tt_table *found = tt_trace_find(trace, tt_str_of(table));
    return found && found->holds_events && found->event_count ? found : NULL;
}

uint64_t tt_count_events(const tt_trace *trace, const char *table)
{
    const tt_table *found = tt_find_events(trace, table);
    return found ? found->event_count : 0;
}

bool tt_has_wait_events(const tt_trace *trace)
{
    return tt_count_events(trace, "sched_switch") &&
           (tt_count_events(trace, "sched_waking") || tt_count_events(trace, "sched_wakeup") ||
            tt_count_events(trace, "sched_wakeup_new"));
}

/* systrace adds a clock sync marker at 0.000000, which is boot and not the start of the capture. */
static int64_t capture_start(const tt_trace *trace)
{
    if (trace->capture_start_ns > trace->summary.start_ns)
        return trace->capture_start_ns;
    static const char sync[] = "trace_event_clock_sync";
    static const tt_binding text = {"string", TT_AS_VALUE};
    int64_t start_ns = trace->summary.start_ns;
    tt_walk *walk = NULL;
    const bool has_markers = tt_count_events(trace, "tracing_mark_write") ||
                             tt_count_events(trace, "print") || tt_count_events(trace, sync);
    if (start_ns == 0 && has_markers && tt_walk_new(trace, &walk, NULL) == TT_OK &&
        tt_walk_add_rest(walk, &text, 1, NULL, NULL) == TT_OK) {
        const tt_step *step = tt_walk_next(walk);
        const bool stray = step && (tt_str_find(tt_value_str(tt_step_value(step, 0)), sync) ||
                                    strcmp(step->source->table->name, sync) == 0);
        step = stray ? tt_walk_next(walk) : NULL;
        start_ns = step ? step->ts_ns : start_ns;
    }
    tt_walk_free(walk);
    return start_ns;
}

tt_interval tt_trace_span(const tt_trace *trace)
{
    tt_interval span = {capture_start(trace), trace->summary.end_ns};
    if (span.start_ns < trace->window_start_ns)
        span.start_ns = trace->window_start_ns;
    if (span.end_ns > trace->window_end_ns)
        span.end_ns = trace->window_end_ns;
    return span.start_ns <= span.end_ns ? span : (tt_interval){-1, -1};
}
