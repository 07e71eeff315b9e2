#include "analysis/model/events.h"

enum {
    FEW_EVENTS = 20000 /* are walked sooner than a thread starts */
};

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

size_t tt_analysis_threads(const tt_trace *trace)
{
    return trace->options.threads > 1 && trace->summary.events >= FEW_EVENTS ? 2 : 1;
}

tt_interval tt_trace_span(const tt_trace *trace)
{
    tt_interval span = {trace->capture_start_ns, trace->summary.end_ns};
    if (span.start_ns < trace->window_start_ns)
        span.start_ns = trace->window_start_ns;
    if (span.end_ns > trace->window_end_ns)
        span.end_ns = trace->window_end_ns;
    return span.start_ns <= span.end_ns ? span : (tt_interval){-1, -1};
}
