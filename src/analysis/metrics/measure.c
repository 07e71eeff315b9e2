/* Measuring a trace. */
#include "analysis/metrics/probes.h"
#include "analysis/tracks/assemble.h"
#include "base/error.h"
#include "base/workers.h"

#include <inttypes.h>

/* What workers share out, in this order. */
enum {
    WAIT_PLAY,
    CPU_PLAY,
    SIGNAL_PLAY,
    SLICES,
    READINGS,
    JOBS,
};

enum {
    PLAYS = SIGNAL_PLAY + 1,
};

const char tt_metrics_needs[] = TT_MODEL_EVENTS " slice counter track frame";

/* Different threads write the three sums. */
typedef struct {
    _Alignas(TT_CACHE_LINE) tt_task_sums tasks;
    _Alignas(TT_CACHE_LINE) tt_cpu_sums cpus;
    _Alignas(TT_CACHE_LINE) tt_slice_sums slices;
    _Alignas(TT_CACHE_LINE) tt_probe *probe;
    tt_player *players[PLAYS];
    atomic_size_t plays_done;
} listening;

static tt_status on_run(void *user, const tt_run *run, tt_error *err)
{
    (void)err;
    listening *to = user;
    tt_tasks_on_run(&to->tasks, to->probe, run);
    tt_cpus_on_run(&to->cpus, to->probe, run);
    return TT_OK;
}

static tt_status on_state(void *user, const tt_state *state, tt_error *err)
{
    (void)err;
    listening *to = user;
    tt_tasks_on_state(&to->tasks, to->probe, state);
    return TT_OK;
}

static tt_status on_wait(void *user, const tt_wait *wait, tt_error *err)
{
    (void)err;
    tt_tasks_on_wait(&((listening *)user)->tasks, wait);
    return TT_OK;
}

static tt_status on_interrupt(void *user, const tt_interrupt_time *interrupt, tt_error *err)
{
    (void)err;
    listening *to = user;
    tt_cpus_on_interrupt(&to->cpus, to->probe, interrupt);
    return TT_OK;
}

static tt_status on_level(void *user, const tt_level *level, tt_error *err)
{
    listening *to = user;
    return tt_cpus_on_level(&to->cpus, to->probe, level, err);
}

/* No other job adds readings. */
static tt_status add_readings(tt_worker_pool *pool, listening *to, tt_error *err)
{
    static tt_status (*const from_tables[])(const tt_probe *, tt_error *) = {
        tt_add_counters, tt_add_events, tt_add_frames};
    tt_status status = TT_OK;
    for (size_t i = 0; i < sizeof from_tables / sizeof *from_tables && status == TT_OK; i++)
        status = from_tables[i](to->probe, err);
    if (status == TT_OK && tt_pool_await_ticket(pool, &to->plays_done, PLAYS)) {
        tt_add_cpus(&to->cpus, to->probe);
        tt_add_tasks(&to->tasks, to->probe);
    }
    return status;
}

static tt_status take_job(tt_worker_pool *pool, listening *to, size_t job, tt_error *err)
{
    if (job == SLICES)
        return tt_collect_slices(&to->slices, to->probe, err);
    if (job == READINGS)
        return add_readings(pool, to, err);
    tt_status status = tt_player_play(to->players[job], err);
    if (status == TT_OK && job == WAIT_PLAY)
        status = tt_tasks_sort(&to->tasks, err);
    if (status == TT_OK)
        tt_pool_next_ticket(pool, &to->plays_done);
    return status;
}

static tt_status play(tt_worker_pool *pool, void *user, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t job = 0; status == TT_OK && tt_pool_next_task(pool, JOBS, &job);)
        status = take_job(pool, user, job, err);
    return status;
}

/* The three plays share no sums, so they can run at once. Waits take as long as the other two. */
static tt_status play_all(listening *to, tt_error *err)
{
    tt_trace *trace = to->probe->trace;
    const tt_listener listeners[PLAYS] = {
        [WAIT_PLAY] = {to, .state = on_state, .wait = on_wait, .states = TT_WAITING_STATES},
        [CPU_PLAY] = {to, on_run, .interrupt = on_interrupt},
        [SIGNAL_PLAY] = {to, .level = on_level,
                         .signals = TT_ALL_SIGNALS & ~(1U << TT_SIGNAL_CLUSTER_IDLE)},
    };
    tt_status status = TT_OK;
    for (size_t i = 0; i < PLAYS && status == TT_OK; i++)
        status = tt_player_new(trace, &listeners[i], &to->players[i], err);
    if (status == TT_OK)
        status = tt_run_workers(tt_analysis_threads(trace), play, to, err);
    for (size_t i = 0; i < PLAYS; i++) {
        if (status == TT_OK)
            status = tt_player_add_notes(to->players[i], err);
        tt_player_free(to->players[i]);
    }
    return status;
}

static tt_status add_played(tt_probe *probe, tt_error *err)
{
    listening to = {.probe = probe};
    tt_status status = tt_tasks_start(&to.tasks, probe, err);
    if (status == TT_OK)
        status = tt_cpus_start(&to.cpus, probe, err);
    if (status == TT_OK)
        status = play_all(&to, err);
    if (status == TT_OK)
        tt_add_slices(&to.slices);
    tt_slices_free(&to.slices);
    tt_tasks_free(&to.tasks);
    tt_cpus_free(&to.cpus, probe->trace->alloc);
    return status;
}

/* Fills why with the cause and the remedy, or returns TT_OK. */
static tt_status find_loss(const tt_summary *summary, tt_error *why)
{
    static const char again[] = "capture it again with a larger buffer";
    if (summary->unreliable)
        return tt_fail(why, TT_ERR_DAMAGED, "the trace cannot be trusted: %s", summary->unreliable);
    if (summary->uncounted_losses)
        return tt_fail(why, TT_ERR_DAMAGED, "the trace lost an unknown number of events; %s",
                       again);
    if (summary->lost_events)
        return tt_fail(why, TT_ERR_DAMAGED, "the trace lost %" PRIu64 " event%s; %s",
                       summary->lost_events, summary->lost_events == 1 ? "" : "s", again);
    if (summary->damage)
        return tt_fail(why, TT_ERR_DAMAGED, "the trace is incomplete: %s; copy or capture it again",
                       summary->damage);
    if (summary->unparsed)
        return tt_fail(why, TT_ERR_DAMAGED,
                       "the trace has %" PRIu64 " unreadable line%s; see the table _unparsed",
                       summary->unparsed, summary->unparsed == 1 ? "" : "s");
    if (summary->may_be_cut)
        return tt_fail(why, TT_ERR_DAMAGED,
                       "the trace may be cut: its last line has no newline, or it has fewer events "
                       "than its header counts; copy it again");
    return TT_OK;
}

static tt_trouble find_trouble(const tt_summary *summary, tt_metrics *metrics)
{
    if (summary->counts_ticks)
        return (tt_trouble){"the trace's clock counts ticks, not nanoseconds; give its rate with "
                            "--clock-hz (tt_options.clock_hz)"};
    tt_error why;
    if (find_loss(summary, &why) == TT_OK)
        return (tt_trouble){0};
    return (tt_trouble){tt_metrics_keep(metrics, tt_str_of(why.message)), .is_loss = true};
}

static tt_status take_readings(tt_trace *trace, tt_metrics *metrics, tt_error *err)
{
    tt_probe probe = {trace, .metrics = metrics, .span = tt_trace_span(trace)};
    probe.ruler = tt_ruler_over(probe.span);
    tt_status status = tt_model_and_tracks(trace, &probe.model, err);
    if (status == TT_OK)
        status = tt_model_expect_process(probe.model, err);
    if (status != TT_OK)
        return status;
    metrics->cpus = probe.model->cpu_count;
    metrics->may_have_more_cpus = !trace->root->has_header;
    tt_probe_add(&probe, TT_METRIC_DURATION, "",
                 tt_estimate_constant((double)tt_interval_length(probe.span)));
    status = add_played(&probe, err);
    metrics->trouble = find_trouble(tt_trace_summary(trace), metrics);
    return status;
}

tt_status tt_metrics_measure(tt_trace *trace, tt_metrics **metrics, tt_error *err)
{
    if (metrics)
        *metrics = NULL;
    if (!trace || !metrics)
        return tt_fail_null(err, __func__);
    tt_metrics *made = NULL;
    tt_status status = tt_metrics_new(&trace->options, &made, err);
    if (status == TT_OK)
        status = take_readings(trace, made, err);
    return tt_metrics_finish(made, status, metrics, err);
}
