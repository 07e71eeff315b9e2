#include "analysis/model/states.h"

static tt_state state_of(const tt_thread *thread, tt_state_kind kind, tt_interval time)
{
    return (tt_state){time,
                      thread,
                      kind,
                      .cpu = TT_UNKNOWN,
                      .prio = TT_UNKNOWN,
                      .waker_tid = TT_UNKNOWN,
                      .io_wait = TT_UNKNOWN};
}

static tt_status tell_state(const tt_player *player, tt_state *state, tt_error *err)
{
    state->unfinished |= state->time.end_ns > player->span.end_ns;
    if (!(player->listener.states >> state->kind & 1) ||
        !tt_clip(player, &state->time, &state->clipped))
        return TT_OK;
    return player->listener.state(player->listener.user, state, err);
}

static bool is_busy(const tt_cpu_state *cpu)
{
    return cpu->run.thread && cpu->run.thread->tid != TT_IDLE_TID;
}

/* How long in the span the CPU has been running threads. Two readings give a wait's contention. */
static int64_t busy_clock(const tt_player *player, const tt_cpu_state *cpu, int64_t ts_ns)
{
    const tt_interval open = {cpu->run.time.start_ns, ts_ns};
    return cpu->busy_ns + (is_busy(cpu) ? tt_interval_overlap(player->span, open) : 0);
}

/* Completes the run where it is, since a copy of what was only just written is slow. */
static tt_status tell_run(const tt_player *player, tt_run *run, int64_t ts_ns, tt_state_end ending,
                          tt_error *err)
{
    run->time.end_ns =
        ending == TT_ENDS_UNSEEN || ts_ns < run->time.start_ns ? run->time.start_ns : ts_ns;
    const bool inferred = run->clipped;
    const bool unfinished = ending == TT_ENDS_UNFINISHED || run->time.end_ns > player->span.end_ns;
    run->clipped |= ending != TT_ENDS_SEEN;
    if (!tt_clip(player, &run->time, &run->clipped) || (inferred && !tt_interval_length(run->time)))
        return TT_OK;
    if (unfinished)
        run->end_state = tt_null();
    const tt_listener *listener = &player->listener;
    const tt_status status = listener->run ? listener->run(listener->user, run, err) : TT_OK;
    if (status != TT_OK || !(listener->states >> TT_RUNNING & 1) || run->thread->tid == TT_IDLE_TID)
        return status;
    tt_state state = state_of(run->thread, TT_RUNNING, run->time);
    state.clipped = run->clipped;
    state.unfinished = unfinished;
    state.cpu = run->cpu;
    return listener->state(listener->user, &state, err);
}

tt_status tt_end_run(tt_player *player, tt_cpu_state *cpu, int64_t ts_ns, tt_state_end ending,
                     tt_error *err)
{
    const tt_thread *thread = cpu->run.thread;
    if (!thread)
        return TT_OK;
    const int64_t busy_ns = busy_clock(player, cpu, ts_ns);
    if (busy_ns > cpu->busy_ns) {
        cpu->busy_ns = busy_ns;
        cpu->holder = thread;
        cpu->held = (tt_interval){cpu->run.time.start_ns, ts_ns};
    }
    if (thread->tid != TT_IDLE_TID)
        player->tasks[thread->number].known = false;
    const tt_status status = tell_run(player, &cpu->run, ts_ns, ending, err);
    cpu->run.thread = NULL;
    return status;
}

/* The last to hold the CPU is to blame if it took half of the time, and else the first. */
static const tt_thread *likely_blocker(const tt_cpu_state *cpu, const tt_task_state *task,
                                       tt_interval queued, int64_t contention_ns)
{
    const bool still = is_busy(cpu) && cpu->run.time.start_ns < queued.end_ns;
    const tt_interval last =
        still ? (tt_interval){cpu->run.time.start_ns, queued.end_ns} : cpu->held;
    if (task->first_holder && tt_interval_overlap(queued, last) < contention_ns / 2)
        return task->first_holder;
    return still ? cpu->run.thread : cpu->holder;
}

tt_status tt_dequeue(const tt_player *player, tt_task_state *task, int64_t ts_ns, tt_error *err)
{
    if (!task->link.from)
        return TT_OK;
    tt_link_remove(&task->link);
    const tt_cpu_state *cpu = tt_player_cpu(player, task->cpu);
    tt_queueing queued = {{task->queued_ns, ts_ns}, tt_thread_of(player, task), task->cpu};
    const int64_t contention_ns = busy_clock(player, cpu, ts_ns) - task->busy_mark_ns;
    bool clipped = false;
    if (!tt_clip(player, &queued.time, &clipped))
        return TT_OK;
    if (contention_ns > 0 && contention_ns >= task->contention_ns)
        task->blocker = likely_blocker(cpu, task, queued.time, contention_ns);
    task->contention_ns += contention_ns;
    const tt_listener *listener = &player->listener;
    return listener->queueing ? listener->queueing(listener->user, &queued, err) : TT_OK;
}

tt_status tt_enqueue(tt_player *player, tt_task_state *task, uint32_t cpu, int64_t ts_ns,
                     tt_error *err)
{
    if (task->link.from && task->cpu == cpu)
        return TT_OK;
    tt_cpu_state *state = tt_player_cpu(player, cpu);
    if (state->switched_since_ns == INT64_MAX)
        return tt_end_state(player, task, ts_ns, TT_ENDS_CLIPPED, err);
    const tt_status status = tt_dequeue(player, task, ts_ns, err);
    tt_link_add(&state->queue, &task->link);
    task->cpu = cpu;
    task->queued_ns = ts_ns;
    task->busy_mark_ns = busy_clock(player, state, ts_ns);
    task->first_holder =
        is_busy(state) && ts_ns >= player->span.start_ns ? state->run.thread : NULL;
    return status;
}

static tt_status tell_block(const tt_player *player, tt_task_state *task, tt_state_end ending,
                            tt_error *err)
{
    if (!task->holds_block)
        return TT_OK;
    task->holds_block = false;
    tt_state state = state_of(tt_thread_of(player, task), TT_BLOCKED, task->blocked);
    state.clipped = task->block_clipped;
    state.unfinished = ending == TT_ENDS_UNFINISHED && task->kind == TT_BLOCKED;
    state.io_wait = task->io_wait;
    state.blocked_function = task->blocked_function;
    return tell_state(player, &state, err);
}

static tt_status tell_wait(const tt_player *player, tt_task_state *task, tt_state *state,
                           tt_error *err)
{
    const int64_t seen_ns = tt_interval_overlap(player->span, state->time);
    state->cpu = task->cpu;
    state->prio = task->prio;
    state->waker_tid = task->kind == TT_RUNNABLE ? task->waker_tid : TT_UNKNOWN;
    state->contention_ns = task->contention_ns < seen_ns ? task->contention_ns : seen_ns;
    state->blocker = state->contention_ns ? task->blocker : NULL;
    return tell_state(player, state, err);
}

tt_status tt_end_state(tt_player *player, tt_task_state *task, int64_t ts_ns, tt_state_end ending,
                       tt_error *err)
{
    if (!task->known)
        return TT_OK;
    const bool waited = tt_is_waiting(task);
    tt_status status = tt_dequeue(player, task, ts_ns, err);
    tt_state state =
        state_of(tt_thread_of(player, task), task->kind,
                 (tt_interval){task->since_ns, ts_ns < task->since_ns ? task->since_ns : ts_ns});
    state.clipped = ending != TT_ENDS_SEEN;
    state.unfinished = ending == TT_ENDS_UNFINISHED;

    /* A sleeper may have been woken and run on any CPU that lost events. */
    if (ending == TT_ENDS_UNSEEN || (!waited && player->census->losses.count)) {
        const int64_t loss_ns = tt_first_loss(player->census, state.time);
        if (loss_ns != TT_UNKNOWN || ending == TT_ENDS_UNSEEN) {
            state.time.end_ns = loss_ns == TT_UNKNOWN ? state.time.start_ns : loss_ns;
            state.clipped = true;
            state.unfinished = false;
        }
    }
    const bool seen =
        tt_interval_length(state.time) || !(task->newborn || (state.clipped && !state.unfinished));
    if (seen && task->kind == TT_BLOCKED) {
        task->holds_block = true;
        task->blocked = state.time;
        task->block_clipped = state.clipped;
    }
    if (status == TT_OK && (waited || ending != TT_ENDS_SEEN))
        status = tell_block(player, task, ending, err);
    if (status == TT_OK && seen && task->kind != TT_BLOCKED)
        status = waited ? tell_wait(player, task, &state, err) : tell_state(player, &state, err);

    if (ending == TT_ENDS_CLIPPED) {
        player->doubts[TT_DOUBT_WAIT_IN_GAP] += task->woken && player->census->losses.count;
        task->woken = false;
    }
    task->known = task->newborn = false;
    task->contention_ns = 0;
    return status;
}

tt_status tt_flush_block(const tt_player *player, tt_task_state *task, tt_error *err)
{
    const tt_status status = tell_block(player, task, TT_ENDS_SEEN, err);
    task->io_wait = TT_UNKNOWN;
    task->blocked_function = tt_null();
    return status;
}
