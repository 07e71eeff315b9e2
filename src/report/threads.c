#include "report/threads.h"

#include "base/error.h"

static tt_status add_wait(tt_threads *self, tt_wait_kind kind, tt_point point, tt_error *err)
{
    const bool ok = !point.thread->chosen || tt_waits_add(self->waits, kind, &point);
    return ok ? TT_OK : tt_fail_memory(err);
}

static tt_status on_wait(void *user, const tt_wait *wait, tt_error *err)
{
    tt_threads *self = user;
    const tt_status status = self->meter ? tt_latency_meter_wait(self->meter, wait, err) : TT_OK;
    if (status != TT_OK || wait->was_running || wait->unfinished)
        return status;
    const tt_point point = {wait->time, wait->thread, wait->prio, wait->cpu,
                            .woken_as = wait->name};
    return add_wait(self, TT_AFTER_WAKEUP, point, err);
}

static tt_status on_state(void *user, const tt_state *state, tt_error *err)
{
    tt_threads *self = user;
    if (!tt_details_add_state(self->details, state))
        return tt_fail_memory(err);
    const bool preempted = state->kind == TT_PREEMPTED;
    if (!preempted && !(state->kind == TT_RUNNABLE && state->unfinished))
        return TT_OK;
    const tt_status status = self->meter ? tt_latency_meter_state(self->meter, state, err) : TT_OK;
    const tt_point point = {state->time, state->thread, state->prio, state->cpu, state->unfinished};
    return status == TT_OK
               ? add_wait(self, preempted ? TT_AFTER_PREEMPTION : TT_AFTER_WAKEUP, point, err)
               : status;
}

static tt_status on_queueing(void *user, const tt_queueing *queueing, tt_error *err)
{
    return tt_history_add_queueing(((tt_threads *)user)->history, queueing, err);
}

tt_status tt_threads_play(tt_threads *threads, tt_interval span, tt_error *err)
{
    tt_trace *trace = threads->trace;
    threads->waits = tt_waits_new(trace->alloc, span);
    if (!threads->waits)
        return tt_fail_memory(err);
    const tt_listener listener = {
        .user = threads,
        .state = on_state,
        .wait = on_wait,
        .queueing = threads->history ? on_queueing : NULL,
        .states = threads->details->looks.count ? TT_ALL_STATES : TT_WAITING_STATES,
        .names_wakeups = true,
    };
    tt_status status =
        tt_has_wait_events(trace) ? tt_latency_meter_new(trace, &threads->meter, err) : TT_OK;
    if (status == TT_OK)
        status = tt_play(trace, &listener, err);
    if (status == TT_OK &&
        !(tt_waits_finish(threads->waits) && tt_details_finish(threads->details)))
        status = tt_fail_memory(err);
    return status;
}

void tt_threads_free(tt_threads *threads)
{
    tt_latency_meter_free(threads->meter);
    tt_waits_free(threads->waits);
}

tt_status tt_threads_collect_history(const tt_threads *threads, tt_history *history, tt_error *err)
{
    const tt_vector *looks = &threads->details->blame;
    tt_vector waited = {0};
    const bool ok = tt_vector_extend(&waited, history->alloc, sizeof(tt_waited), looks->count) &&
                    tt_waits_list(threads->waits, &waited);
    for (size_t i = 0; ok && i < looks->count; i++) {
        const tt_blame *look = (const tt_blame *)looks->items + i;
        ((tt_waited *)waited.items)[i] = (tt_waited){look->thread, look->time};
    }
    const tt_status status =
        ok ? tt_history_collect(history, threads->trace, waited.items, waited.count, err)
           : tt_fail_memory(err);
    tt_vector_free(&waited, history->alloc);
    return status;
}
