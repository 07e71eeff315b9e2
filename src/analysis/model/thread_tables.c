/* The tables of threads, and of what they did. */
#include "analysis/model/tables.h"
#include "base/relay.h"
#include "kernel/task_state.h"

/* An unknown start or end is open. */
static bool lives_in_window(const tt_trace *trace, int64_t start_ns, int64_t end_ns)
{
    return start_ns <= trace->window_end_ns &&
           (end_ns == TT_UNKNOWN || end_ns >= trace->window_start_ns);
}

tt_status tt_build_thread(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"tid", TT_TYPE_INT},      {"pid", TT_TYPE_INT},    {"name", TT_TYPE_TEXT},
        {"start_ns", TT_TYPE_INT}, {"end_ns", TT_TYPE_INT},
    };
    const tt_model *model = NULL;
    tt_builder builder;
    tt_status status = tt_trace_model(trace, &model, err);
    if (status == TT_OK)
        status = tt_builder_start(&builder, trace, "thread", columns,
                                  sizeof columns / sizeof *columns, err);
    for (size_t i = 0; status == TT_OK && i < model->thread_count; i++) {
        const tt_thread *thread = model->threads[i];
        const tt_value cells[] = {
            tt_int(thread->tid),
            thread->process ? tt_int(thread->process->pid) : tt_null(),
            tt_text_if_any(thread->name),
            tt_int_if_known(thread->start_ns),
            tt_int_if_known(thread->end_ns),
        };
        if (lives_in_window(trace, thread->start_ns, thread->last_ns))
            status = tt_builder_add_row(&builder, cells, err);
    }
    return status == TT_OK ? tt_builder_publish(&builder, NULL, err) : status;
}

tt_status tt_build_process(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"pid", TT_TYPE_INT}, {"name", TT_TYPE_TEXT},    {"parent_pid", TT_TYPE_INT},
        {"uid", TT_TYPE_INT}, {"start_ns", TT_TYPE_INT}, {"end_ns", TT_TYPE_INT},
    };
    const tt_model *model = NULL;
    tt_builder builder;
    tt_status status = tt_trace_model(trace, &model, err);
    if (status == TT_OK)
        status = tt_builder_start(&builder, trace, "process", columns,
                                  sizeof columns / sizeof *columns, err);
    for (size_t i = 0; status == TT_OK && i < model->process_count; i++) {
        const tt_process *process = model->processes[i];
        const tt_value cells[] = {
            tt_int(process->pid),
            tt_text_if_any(process->name),
            tt_int_if_known(process->parent_pid),
            tt_int_if_known(process->uid),
            tt_int_if_known(process->start_ns),
            tt_int_if_known(process->end_ns),
        };
        if (lives_in_window(trace, process->start_ns, process->end_ns))
            status = tt_builder_add_row(&builder, cells, err);
    }
    if (status != TT_OK)
        return status;
    const char *const lacking =
        "process is empty: set the option record-tgid, or enable task_newtask";
    return tt_publish_or_note(trace, &builder, model->process_count ? NULL : lacking, err);
}

/* Plays the trace on this thread, while another makes rows of what the listener relays. */
static tt_status play_into(tt_builder *builder, tt_trace *trace, tt_listener listener,
                           size_t item_size, tt_relay_taker *add_rows, tt_error *err)
{
    tt_relay relay = {trace->alloc, trace->options.threads, item_size, add_rows, builder};
    listener.user = &relay;
    tt_builder_texts_last(builder);
    return tt_relay_finish(&relay, tt_play(trace, &listener, err), err);
}

static tt_status add_state(tt_builder *builder, const tt_state *state, tt_error *err)
{
    static const char *const kinds[] = {
        [TT_RUNNING] = "running", [TT_RUNNABLE] = "runnable", [TT_PREEMPTED] = "preempted",
        [TT_BLOCKED] = "blocked", [TT_SLEEPING] = "sleeping",
    };
    const tt_value cells[] = {
        tt_int(state->time.start_ns),
        tt_int(tt_interval_length(state->time)),
        tt_int(state->thread->tid),
        tt_text_if_any(state->thread->name),
        tt_text(tt_str_of(kinds[state->kind])),
        tt_int_if_known(state->cpu),
        tt_int_if_known(state->waker_tid),
        tt_int_if_known(state->io_wait),
        state->blocked_function,
        tt_int(state->clipped),
    };
    return tt_builder_add_keyed(builder, state->time.start_ns, cells, err);
}

static tt_status add_states(void *builder, const void *states, size_t count, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t i = 0; i < count && status == TT_OK; i++)
        status = add_state(builder, (const tt_state *)states + i, err);
    return status;
}

static tt_status relay_state(void *relay, const tt_state *state, tt_error *err)
{
    return tt_relay_put(relay, state, sizeof *state, err);
}

tt_status tt_build_thread_state(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"start_ns", TT_TYPE_INT},  {"dur_ns", TT_TYPE_INT},  {"tid", TT_TYPE_INT},
        {"name", TT_TYPE_TEXT},     {"state", TT_TYPE_TEXT},  {"cpu", TT_TYPE_INT},
        {"waker_tid", TT_TYPE_INT}, {"io_wait", TT_TYPE_INT}, {"blocked_function", TT_TYPE_TEXT},
        {"clipped", TT_TYPE_INT},
    };
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, trace, "thread_state", columns,
                                        sizeof columns / sizeof *columns, err);
    const tt_listener listener = {.state = relay_state, .states = TT_ALL_STATES};
    if (status == TT_OK)
        status = play_into(&builder, trace, listener, sizeof(tt_state), add_states, err);
    if (status != TT_OK)
        return status;
    const char *lacking = NULL;
    if (!tt_count_events(trace, "sched_switch"))
        lacking = "thread_state is empty: enable " TT_ENABLE_WAITS;
    else if (!tt_has_wait_events(trace))
        lacking = "thread_state counts waits for a CPU as sleep: enable sched_wakeup";
    return tt_publish_or_note(trace, &builder, lacking, err);
}

static tt_status add_run(tt_builder *builder, const tt_run *run, tt_error *err)
{
    const tt_value cells[] = {
        tt_int(run->time.start_ns),
        tt_int(tt_interval_length(run->time)),
        tt_int(run->cpu),
        tt_int(run->thread->tid),
        tt_text_if_any(run->thread->name),
        tt_int_if_known(run->prio),
        tt_state_letters(run->end_state),
        tt_int(run->clipped),
    };
    return tt_builder_add_keyed(builder, run->time.start_ns, cells, err);
}

static tt_status add_runs(void *builder, const void *runs, size_t count, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t i = 0; i < count && status == TT_OK; i++)
        status = add_run(builder, (const tt_run *)runs + i, err);
    return status;
}

static tt_status relay_run(void *relay, const tt_run *run, tt_error *err)
{
    return tt_relay_put(relay, run, sizeof *run, err);
}

tt_status tt_build_sched_slice(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"start_ns", TT_TYPE_INT},   {"dur_ns", TT_TYPE_INT},  {"cpu", TT_TYPE_INT},
        {"tid", TT_TYPE_INT},        {"name", TT_TYPE_TEXT},   {"prio", TT_TYPE_INT},
        {"end_state", TT_TYPE_TEXT}, {"clipped", TT_TYPE_INT},
    };
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, trace, "sched_slice", columns,
                                        sizeof columns / sizeof *columns, err);
    const tt_listener listener = {.run = relay_run};
    if (status == TT_OK)
        status = play_into(&builder, trace, listener, sizeof(tt_run), add_runs, err);
    if (status != TT_OK)
        return status;
    const char *const lacking = "sched_slice is empty: enable " TT_ENABLE_RUNS;
    return tt_publish_or_note(trace, &builder,
                              tt_count_events(trace, "sched_switch") ? NULL : lacking, err);
}

static tt_status add_wait(tt_builder *builder, const tt_wait *wait, tt_error *err)
{
    const tt_value cells[] = {
        tt_int(wait->time.start_ns),
        tt_int(wait->time.end_ns),
        tt_int(tt_interval_length(wait->time)),
        tt_text_if_any(wait->name),
        tt_int(wait->thread->tid),
        tt_int_if_known(wait->prio),
        tt_int(wait->cpu),
        tt_int(wait->was_running),
    };
    return tt_builder_add_keyed(builder, wait->time.start_ns, cells, err);
}

static tt_status add_waits(void *builder, const void *waits, size_t count, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t i = 0; i < count && status == TT_OK; i++)
        status = add_wait(builder, (const tt_wait *)waits + i, err);
    return status;
}

static tt_status relay_wait(void *relay, const tt_wait *wait, tt_error *err)
{
    return wait->unfinished ? TT_OK : tt_relay_put(relay, wait, sizeof *wait, err);
}

tt_status tt_build_sched_latency(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"start_ns", TT_TYPE_INT}, {"end_ns", TT_TYPE_INT},      {"latency_ns", TT_TYPE_INT},
        {"name", TT_TYPE_TEXT},    {"tid", TT_TYPE_INT},         {"prio", TT_TYPE_INT},
        {"cpu", TT_TYPE_INT},      {"was_running", TT_TYPE_INT},
    };
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, trace, "sched_latency", columns,
                                        sizeof columns / sizeof *columns, err);
    const tt_listener listener = {.wait = relay_wait, .names_wakeups = true};
    if (status == TT_OK)
        status = play_into(&builder, trace, listener, sizeof(tt_wait), add_waits, err);
    if (status != TT_OK)
        return status;
    const char *const lacking = "sched_latency is empty: enable " TT_ENABLE_WAITS;
    return tt_publish_or_note(trace, &builder, tt_has_wait_events(trace) ? NULL : lacking, err);
}
