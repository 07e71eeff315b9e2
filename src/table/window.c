/* A window is a range of each event table's rows, so taking another copies no cell. */
#include "table/trace.h"

static int64_t after_start(int64_t start_ns, int64_t offset_ns)
{
    int64_t sum = 0;
    return __builtin_add_overflow(start_ns, offset_ns, &sum) ? INT64_MAX : sum;
}

void tt_trace_narrow_window(tt_trace *trace, const tt_window *window, int64_t zero_ns)
{
    const int64_t start_ns = after_start(zero_ns, window->start_ns);
    const int64_t end_ns = after_start(zero_ns, window->end_ns);
    if (window->has_start && start_ns > trace->window_start_ns)
        trace->window_start_ns = start_ns;
    if (window->has_end && end_ns < trace->window_end_ns)
        trace->window_end_ns = end_ns;
}

void tt_trace_set_origin(tt_trace *trace, int64_t start_ns)
{
    tt_trace_narrow_window(trace, &trace->options.window, start_ns);
    tt_trace_narrow_window(trace, &trace->options.abs_window, 0);
    if (trace->capture_start_ns < start_ns)
        trace->capture_start_ns = start_ns;
    trace->time_origin_ns = trace->options.normalize_time ? start_ns : 0;
}

static tt_status fail_outside(const tt_summary *summary, tt_error *err)
{
    char start[TT_NUMBER_ROOM];
    char end[TT_NUMBER_ROOM];
    char length[TT_NUMBER_ROOM];
    *tt_put_seconds(start, summary->start_ns) = '\0';
    *tt_put_seconds(end, summary->end_ns) = '\0';
    *tt_put_seconds(length, summary->end_ns - summary->start_ns) = '\0';
    return tt_fail(
        err, TT_ERR_ARGUMENT,
        "the window lies outside the trace, which lasts %s s (%s to %s on its own clock)", length,
        start, end);
}

tt_status tt_trace_apply_window(tt_trace *trace, tt_error *err)
{
    const tt_summary *summary = &trace->summary;
    if (summary->events &&
        (trace->window_start_ns > summary->end_ns || trace->window_end_ns < summary->start_ns))
        return fail_outside(summary, err);
    if (trace->window_start_ns > trace->window_end_ns)
        return tt_fail(err, TT_ERR_ARGUMENT, "the windows have no time in common");
    tt_table *const *tables = trace->tables.items;
    for (size_t i = 0; i < trace->tables.count; i++)
        if (tables[i]->holds_events)
            tt_table_apply_window(tables[i]);
    return TT_OK;
}

static tt_status share_table(tt_trace *shared, const tt_table *table, tt_error *err)
{
    tt_table *copy = NULL;
    const tt_status status = tt_trace_add_table(shared, tt_str_of(table->name), &copy, err);
    if (status != TT_OK)
        return status;
    if (!table->is_derived) {
        *copy = *table;
        copy->trace = shared;
    }
    copy->is_pending = copy->is_derived = table->is_derived;
    copy->listing = table->listing;
    return TT_OK;
}

static tt_status share_contents(tt_trace *shared, const tt_trace *trace, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t i = 0; i < trace->tables.count && status == TT_OK; i++)
        status = share_table(shared, ((tt_table **)trace->tables.items)[i], err);
    for (size_t i = 0; i < trace->notes_of_load && status == TT_OK; i++) {
        const tt_note note = tt_trace_note(trace, i);
        status = tt_trace_note_is_detail(trace, i)
                     ? tt_trace_add_detail(shared, note.what, note.count, err)
                     : tt_trace_add_note(shared, note.what, note.count, err);
    }
    shared->notes_of_load = shared->notes.count;
    return status;
}

tt_status tt_trace_share(tt_trace *trace, tt_trace **shared, tt_error *err)
{
    const tt_status status = tt_trace_new(&trace->options, shared, err);
    if (status != TT_OK)
        return status;
    tt_trace *made = *shared;
    made->root = tt_trace_retain(trace->root);
    made->summary = trace->summary;
    made->window_start_ns = trace->window_start_ns;
    made->window_end_ns = trace->window_end_ns;
    made->time_origin_ns = trace->time_origin_ns;
    made->capture_start_ns = trace->capture_start_ns;
    made->binary = trace->binary;
    made->has_selection = trace->has_selection;
    made->has_nameless_events = trace->has_nameless_events;
    made->has_instances = trace->has_instances;
    return share_contents(made, trace, err);
}
