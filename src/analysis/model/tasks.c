/* Following threads through wakeups, migrations and switches. */
#include "analysis/model/states.h"
#include "base/error.h"

enum {
    MOST_FIELDS = 5 /* the last only for a wakeup's name */
};

/* NULL for the idle task. */
static tt_task_state *find_task(const tt_player *player, int64_t tid, int64_t ts_ns)
{
    const tt_life *life = tt_life_at(player->census, tid, ts_ns);
    return life ? &player->tasks[life->thread.number] : NULL;
}

static bool is_cpu(int64_t number)
{
    return number >= 0 && number < TT_MAX_CPUS;
}

static tt_status skip_unreadable(tt_player *player)
{
    player->doubts[TT_DOUBT_UNREADABLE]++;
    return TT_OK;
}

static tt_status wake(tt_player *player, const tt_step *step, bool early, tt_error *err)
{
    enum {
        TID,
        TARGET_CPU,
        PRIO,
        WAKER,
        NAME
    };
    const int64_t ts_ns = step->ts_ns;
    if (tt_step_int(step, TID) == TT_UNKNOWN)
        return skip_unreadable(player);
    tt_task_state *task = find_task(player, tt_step_int(step, TID), ts_ns);
    if (!task)
        return TT_OK;

    /* sched_waking runs in the waker, while its sched_wakeup often runs in an interrupt. */
    if (!tt_is_waiting(task) && !(task->woken && task->woken_early && !early))
        task->waker_tid = tt_step_int(step, WAKER);
    task->woken = true;
    task->woken_early = early;
    task->woken_ns = ts_ns;
    if (player->listener.names_wakeups)
        task->woken_name = tt_value_str(tt_step_value(step, NAME));
    task->was_running = tt_is_running(task);
    if (task->was_running)
        return TT_OK;
    task->prio = tt_step_int(step, PRIO);
    if (!tt_is_waiting(task)) {
        const tt_status status = tt_end_state(player, task, ts_ns, TT_ENDS_SEEN, err);
        if (status != TT_OK)
            return status;
        tt_begin_state(task, TT_RUNNABLE, ts_ns);
    }
    const int64_t target = tt_step_int(step, TARGET_CPU);
    return tt_enqueue(player, task, is_cpu(target) ? (uint32_t)target : step->cpu, ts_ns, err);
}

static tt_status on_waking(void *player, const tt_step *step, tt_error *err)
{
    return wake(player, step, true, err);
}

static tt_status on_wakeup(void *player, const tt_step *step, tt_error *err)
{
    return wake(player, step, false, err);
}

static tt_status on_migration(void *player, const tt_step *step, tt_error *err)
{
    const int64_t tid = tt_step_int(step, 0);
    const int64_t cpu = tt_step_int(step, 1);
    if (tid == TT_UNKNOWN || !is_cpu(cpu))
        return skip_unreadable(player);
    tt_task_state *task = find_task(player, tid, step->ts_ns);
    return task && task->link.from ? tt_enqueue(player, task, (uint32_t)cpu, step->ts_ns, err)
                                   : TT_OK;
}

static tt_status on_blocked_reason(void *player, const tt_step *step, tt_error *err)
{
    enum {
        TID,
        IOWAIT,
        CALLER
    };
    (void)err;
    tt_task_state *task = find_task(player, tt_step_int(step, TID), step->ts_ns);
    if (!task)
        return TT_OK;
    task->io_wait = tt_step_int(step, IOWAIT);
    task->blocked_function = tt_step_value(step, CALLER);
    if (task->blocked_function.kind == TT_TEXT) {
        tt_str caller = tt_value_str(task->blocked_function); /* "wait_on_page+0x10/0x80" */
        task->blocked_function = tt_text(tt_str_take_until(&caller, '+'));
    }
    return TT_OK;
}

static tt_status tell_wakeup(const tt_player *player, const tt_task_state *task, int64_t end_ns,
                             bool unfinished, tt_error *err)
{
    const tt_interval span = player->span;
    const tt_wait wait = {
        .time = {task->woken_ns, end_ns < span.end_ns ? end_ns : span.end_ns},
        .thread = tt_thread_of(player, task),
        .name = task->woken_name.len ? task->woken_name : tt_thread_of(player, task)->name,
        .prio = task->prio,
        .cpu = task->cpu,
        .was_running = task->was_running,
        .unfinished = unfinished || end_ns > span.end_ns,
    };
    if (!player->listener.wait || end_ns < span.start_ns || task->woken_ns > span.end_ns ||
        (wait.unfinished && wait.was_running))
        return TT_OK;
    return player->listener.wait(player->listener.user, &wait, err);
}

/* It runs again with no wakeup, so it never slept, unless that wakeup may have been lost. */
static void settle_doubtful_sleep(const tt_player *player, tt_task_state *task, int64_t ts_ns)
{
    if (tt_first_loss(player->census, (tt_interval){task->since_ns, ts_ns}) != TT_UNKNOWN) {
        task->woken = false;
        return;
    }
    task->kind = task->may_be_preempted ? TT_PREEMPTED : TT_RUNNABLE;
    task->was_running = task->may_be_preempted || ts_ns == task->woken_ns;
}

/* Ends what the thread did before, and tells of the wakeup that this switch answers. */
static tt_status end_wait(tt_player *player, const tt_cpu_state *cpu, tt_task_state *task,
                          const tt_step *step, int64_t prio, tt_error *err)
{
    const int64_t ts_ns = step->ts_ns;
    if (tt_is_running(task)) { /* CPUs' clocks differ, or a switch is missing */
        task->woken = false;
        return tt_end_run(player, tt_player_cpu(player, task->cpu), ts_ns, TT_ENDS_CLIPPED, err);
    }
    if (task->link.from && !tt_is_waiting(task))
        settle_doubtful_sleep(player, task, ts_ns);
    if (task->woken && cpu->switched_since_ns > task->woken_ns) {
        player->doubts[TT_DOUBT_WAIT_IN_GAP]++;
        task->woken = false;
    }
    task->prio = prio;
    tt_status status = tt_dequeue(player, task, ts_ns, err);
    task->cpu = step->cpu;
    const bool seen = cpu->switched_since_ns <= task->since_ns || !tt_is_waiting(task);
    if (status == TT_OK)
        status = tt_end_state(player, task, ts_ns, seen ? TT_ENDS_SEEN : TT_ENDS_UNSEEN, err);
    if (status == TT_OK && task->woken)
        status = tell_wakeup(player, task, ts_ns, false, err);
    task->woken = false;
    return status;
}

/* run is the CPU's own, and has just been filled in. */
static tt_status begin_run(tt_player *player, tt_run *run, tt_error *err)
{
    if (run->thread->tid == TT_IDLE_TID)
        return TT_OK;
    tt_task_state *task = &player->tasks[run->thread->number];
    run->migrated = run->switched_in && task->has_run && task->last_cpu != run->cpu;
    task->has_run = true;
    task->cpu = task->last_cpu = run->cpu;
    tt_begin_state(task, TT_RUNNING, run->time.start_ns);
    return tt_flush_block(player, task, err);
}

enum {
    PREV_TID,
    PREV_STATE,
    NEXT_TID,
    NEXT_PRIO
};

/* Ends the CPU's run. Sets leaving to the thread that now needs a state, or NULL. */
static tt_status switch_out(tt_player *player, tt_cpu_state *cpu, const tt_step *step,
                            tt_task_state **leaving, tt_error *err)
{
    const tt_thread *held = cpu->run.thread;
    const int64_t tid = tt_step_int(step, PREV_TID);
    if (held && (held->tid == tid || tid == TT_UNKNOWN)) {
        *leaving = held->tid == TT_IDLE_TID ? NULL : &player->tasks[held->number];
        if (*leaving)
            (*leaving)->prio = cpu->run.prio;
        cpu->run.end_state = tt_step_value(step, PREV_STATE);
        return tt_end_run(player, cpu, step->ts_ns, TT_ENDS_SEEN, err);
    }
    /* The thread that leaves was not known to be here, so a switch is missing. */
    player->doubts[TT_DOUBT_WRONG_TASK] += held != NULL;
    const tt_status status = tt_end_run(player, cpu, step->ts_ns, TT_ENDS_UNSEEN, err);
    tt_task_state *task = find_task(player, tid, step->ts_ns);
    *leaving = task && !tt_is_running(task) ? task : NULL;
    if (status != TT_OK || !*leaving)
        return status;
    task->was_running = task->has_run = true;
    task->last_cpu = step->cpu;
    return tt_end_state(player, task, step->ts_ns, TT_ENDS_UNSEEN, err);
}

static tt_status switch_in(tt_player *player, tt_cpu_state *cpu, const tt_step *step, tt_error *err)
{
    const int64_t tid = tt_step_int(step, NEXT_TID);
    const int64_t ts_ns = step->ts_ns;
    tt_task_state *task = tid == TT_IDLE_TID ? NULL : find_task(player, tid, ts_ns);
    if (!task && tid != TT_IDLE_TID)
        return skip_unreadable(player);
    const int64_t prio = tt_step_int(step, NEXT_PRIO);
    const bool has_state = task && (player->follows_waits || task->known);
    const tt_status status = has_state ? end_wait(player, cpu, task, step, prio, err) : TT_OK;
    if (status != TT_OK)
        return status;
    tt_run *run = &cpu->run;
    *run = (tt_run){
        .time = {ts_ns, ts_ns},
        .thread = task ? tt_thread_of(player, task) : cpu->idle_task,
        .cpu = step->cpu,
        .switched_in = ts_ns >= player->span.start_ns,
        .prio = prio,
    };
    return begin_run(player, run, err);
}

static tt_status put_aside(tt_player *player, tt_task_state *task, const tt_step *step,
                           bool woken_here, tt_error *err)
{
    const tt_value state = tt_step_value(step, PREV_STATE);
    const tt_leaving leaving = tt_true_leaving(player->census, state);
    if (leaving == TT_LEAVES_RUNNABLE) {
        tt_begin_state(task, TT_PREEMPTED, step->ts_ns);
        return tt_enqueue(player, task, step->cpu, step->ts_ns, err);
    }
    if (step->ts_ns >= tt_thread_of(player, task)->last_ns)
        return TT_OK;
    tt_begin_state(task, leaving == TT_LEAVES_BLOCKED ? TT_BLOCKED : TT_SLEEPING, step->ts_ns);
    /* Whether it is really waiting shows only later, so its time in the queue is counted. */
    task->may_be_preempted = tt_has_shifted_states(player->census) &&
                             tt_state_leaving(state) == TT_LEAVES_RUNNABLE &&
                             tt_step_int(step, NEXT_TID) != TT_IDLE_TID;
    return woken_here || task->may_be_preempted
               ? tt_enqueue(player, task, step->cpu, step->ts_ns, err)
               : TT_OK;
}

/* Under PREEMPT_RT a handler can be preempted. It goes on when its thread runs again. */
static tt_status swap_handlers(tt_player *player, const tt_cpu_state *cpu, const tt_step *step,
                               tt_task_state *leaving, tt_error *err)
{
    tt_handlers resumed = {0};
    if (cpu->run.thread && cpu->run.thread->tid != TT_IDLE_TID)
        resumed = player->tasks[cpu->run.thread->number].handlers;
    if (leaving)
        leaving->handlers = cpu->handlers;
    const bool any = resumed.hard | resumed.soft | cpu->handlers.hard | cpu->handlers.soft;
    return any ? tt_change_handlers(player, step, resumed, err) : TT_OK;
}

static tt_status on_switch(void *user, const tt_step *step, tt_error *err)
{
    tt_player *player = user;
    tt_cpu_state *cpu = tt_player_cpu(player, step->cpu);
    const tt_thread *held = cpu->run.thread;
    /* Two buffer instances may both record one switch. */
    if (player->trace->has_instances && held && held->tid == tt_step_int(step, NEXT_TID))
        return TT_OK;
    tt_task_state *leaving = NULL;
    tt_status status = switch_out(player, cpu, step, &leaving, err);
    if (status == TT_OK)
        status = switch_in(player, cpu, step, err);
    if (status == TT_OK && player->listener.interrupt)
        status = swap_handlers(player, cpu, step, leaving, err);
    if (status != TT_OK || !player->follows_waits || !leaving || tt_is_running(leaving))
        return status;
    return put_aside(player, leaving, step, leaving->woken && held == tt_thread_of(player, leaving),
                     err);
}

tt_status tt_begin_task_stretch(tt_player *player, const tt_stretch *stretch, tt_error *err)
{
    const tt_thread *thread = stretch->thread;
    const int64_t ts_ns = stretch->switched.start_ns;
    player->cpus[stretch->cpu].switched_since_ns = ts_ns;
    if (!player->tasks || !thread || player->cpus[stretch->cpu].run.thread)
        return TT_OK;
    if (thread->tid != TT_IDLE_TID) {
        tt_task_state *task = &player->tasks[thread->number];
        if (tt_is_running(task))
            return TT_OK;
        player->doubts[TT_DOUBT_WAIT_IN_GAP] += task->woken && tt_is_waiting(task);
        task->woken = false;
        const tt_status status = tt_end_state(player, task, ts_ns, TT_ENDS_UNSEEN, err);
        if (status != TT_OK)
            return status;
    }
    tt_run *run = &player->cpus[stretch->cpu].run;
    *run = (tt_run){{ts_ns, ts_ns}, thread, stretch->cpu, .clipped = true, .prio = stretch->prio};
    return begin_run(player, run, err);
}

tt_status tt_end_task_stretch(tt_player *player, const tt_stretch *stretch, tt_error *err)
{
    tt_cpu_state *cpu = &player->cpus[stretch->cpu];
    const tt_thread *held = cpu->run.thread;
    const int64_t end_ns = stretch->switched.end_ns;
    cpu->switched_since_ns = INT64_MAX;
    player->doubts[TT_DOUBT_RUN_IN_GAP] += held && end_ns == stretch->time.end_ns;
    if (held && held->tid != TT_IDLE_TID) {
        player->tasks[held->number].woken = false;
        player->tasks[held->number].handlers = (tt_handlers){0};
    }
    tt_status status = tt_end_run(player, cpu, end_ns, TT_ENDS_CLIPPED, err);
    while (cpu->queue && status == TT_OK)
        status = tt_end_state(player, (tt_task_state *)cpu->queue, end_ns, TT_ENDS_CLIPPED, err);
    return status;
}

static tt_status finish_task(tt_player *player, tt_task_state *task, int64_t end_ns, tt_error *err)
{
    const tt_thread *thread = tt_thread_of(player, task);
    /* A thread that has gone without its last switch was not waiting all that time. */
    if (thread->last_ns < end_ns &&
        (tt_is_waiting(task) ? thread->last_ns > task->since_ns : thread->end_ns == TT_UNKNOWN))
        return tt_end_state(player, task, thread->last_ns, TT_ENDS_UNSEEN, err);
    if (thread->last_ns < end_ns && !tt_is_waiting(task))
        return tt_end_state(player, task, thread->last_ns, TT_ENDS_CLIPPED, err);
    const tt_status status =
        task->woken && tt_is_waiting(task) ? tell_wakeup(player, task, end_ns, true, err) : TT_OK;
    return status == TT_OK ? tt_end_state(player, task, end_ns, TT_ENDS_UNFINISHED, err) : status;
}

tt_status tt_finish_tasks(tt_player *player, tt_error *err)
{
    if (!player->tasks)
        return TT_OK;
    const tt_model *model = &player->census->model;
    const int64_t end_ns = player->trace->summary.end_ns;
    tt_status status = TT_OK;
    for (uint32_t cpu = 0; cpu <= model->cpu_count && status == TT_OK; cpu++)
        status = tt_end_run(player, &player->cpus[cpu], end_ns, TT_ENDS_UNFINISHED, err);
    for (size_t i = 0; i < model->thread_count && status == TT_OK; i++)
        status = finish_task(player, &player->tasks[i], end_ns, err);
    return status;
}

static bool add_tasks(tt_player *player)
{
    const tt_model *model = &player->census->model;
    player->tasks = tt_arena_zeroed(&player->arena, model->thread_count + 1, sizeof *player->tasks);
    for (size_t i = 0; player->tasks && i < model->thread_count; i++) {
        tt_task_state *task = &player->tasks[i];
        task->prio = task->io_wait = TT_UNKNOWN;
        task->newborn = model->threads[i]->start_ns >= player->trace->capture_start_ns;
        if (task->newborn)
            tt_begin_state(task, TT_SLEEPING, model->threads[i]->start_ns);
    }
    return player->tasks != NULL;
}

tt_status tt_follow_tasks(tt_player *player, tt_error *err)
{
    enum {
        RUNS = 1,
        WAITS = 2,
        BLOCKS = 4,
        HANDLERS = 8
    };
    static const struct {
        const char *table;
        unsigned serves;
        tt_event_handler *handle;
        tt_binding fields[MOST_FIELDS];
    } events[] = {
        {"sched_switch",
         RUNS | WAITS | HANDLERS,
         on_switch,
         {{"prev_pid"}, {"prev_state", TT_AS_VALUE}, {"next_pid"}, {"next_prio"}}},
        {"sched_waking",
         WAITS,
         on_waking,
         {{"pid"}, {"target_cpu"}, {"prio"}, {"__pid"}, {"comm", TT_AS_VALUE}}},
        {"sched_wakeup",
         WAITS,
         on_wakeup,
         {{"pid"}, {"target_cpu"}, {"prio"}, {"__pid"}, {"comm", TT_AS_VALUE}}},
        {"sched_wakeup_new",
         WAITS,
         on_wakeup,
         {{"pid"}, {"target_cpu"}, {"prio"}, {"__pid"}, {"comm", TT_AS_VALUE}}},
        {"sched_migrate_task", WAITS, on_migration, {{"pid"}, {"dest_cpu"}}},
        {"sched_blocked_reason",
         BLOCKS,
         on_blocked_reason,
         {{"pid"}, {"iowait"}, {"caller", TT_AS_VALUE}}},
    };
    const tt_listener *listener = &player->listener;
    const unsigned wanted =
        (listener->run ? RUNS : 0U) | (listener->interrupt ? HANDLERS : 0U) |
        (listener->wait || listener->queueing || listener->states ? WAITS : 0U) |
        (listener->states >> TT_BLOCKED & 1 ? BLOCKS : 0U);
    if (!wanted || !tt_find_events(player->trace, "sched_switch"))
        return TT_OK;
    player->follows_waits = wanted & WAITS;
    player->doubts[TT_DOUBT_SWITCHES_OFF] = player->census->partly_switched;
    tt_status status = add_tasks(player) ? TT_OK : tt_fail_memory(err);
    for (size_t i = 0; i < sizeof events / sizeof *events && status == TT_OK; i++) {
        if (events[i].serves & wanted && events[i].serves != BLOCKS)
            status = tt_expect_selected(player->trace, events[i].table, err);
        if (events[i].serves & wanted && status == TT_OK)
            status = tt_dispatch_subscribe(
                &player->dispatch, tt_find_events(player->trace, events[i].table), events[i].fields,
                tt_count_bindings(events[i].fields, MOST_FIELDS - !listener->names_wakeups),
                events[i].handle, player, err);
    }
    return status;
}
