/* Following tasks through wakeups and switches. */
#include "analysis/names.h"
#include "analysis/schedule/state.h"
#include "base/error.h"

typedef struct {
    int64_t tid;
    tt_name name; /* the latest; it has no text until there is one */
    bool has_run;
    uint32_t last_cpu;
    bool woken; /* and not run since; the rest describes that wakeup */
    bool was_running;
    uint32_t queued_on;
    int64_t woken_ns;
    tt_name woken_name;
} task;

static task *task_at(const tt_replay *replay, size_t number)
{
    return (task *)replay->tasks.items + number;
}

static size_t add_task(tt_replay *replay, int64_t tid)
{
    const size_t number = tt_map_add(&replay->tids, tt_bytes_of(&tid, sizeof tid));
    if (number == TT_MAP_NONE ||
        !tt_vector_extend(&replay->tasks, replay->trace->alloc, sizeof(task), number + 1))
        return TT_MAP_NONE;
    task_at(replay, number)->tid = tid;
    return number;
}

/* The task's number, or TT_MAP_NONE when out of memory. */
static size_t find_task(tt_replay *replay, int64_t tid)
{
    uint32_t *guess = &replay->recent_tasks[(uint64_t)tid % TT_RECENT_TASKS];
    if (*guess < replay->tasks.count && task_at(replay, *guess)->tid == tid)
        return *guess;
    const size_t number = add_task(replay, tid);
    *guess = (uint32_t)number;
    return number;
}

static bool is_same_name(tt_str a, tt_str b)
{
    return a.len == b.len && (a.ptr == b.ptr || tt_str_equal(a, b));
}

/* Tasks seldom change their names, so a comparison spares most look-ups. */
static bool rename_task(tt_replay *replay, task *named, tt_value name)
{
    const tt_str text = tt_value_str(name);
    if (named->name.text.ptr && (name.kind == TT_NULL || is_same_name(named->name.text, text)))
        return true;
    const size_t number = tt_add_name(&replay->names, text);
    named->name = (tt_name){text, (uint32_t)number};
    return number != TT_MAP_NONE;
}

static bool is_on_cpu(const tt_replay *replay, const task *wanted)
{
    const tt_cpu_state *cpu = &replay->cpus[wanted->last_cpu];
    return wanted->has_run && cpu->has_run && cpu->run.tid == wanted->tid;
}

tt_status tt_on_wakeup(tt_replay *replay, const tt_step *row, tt_error *err)
{
    enum {
        PID,
        COMM,
        TARGET_CPU
    };
    int64_t tid = 0;
    if (!tt_field_int(row, PID, &tid))
        return tt_skip_unreadable(replay);
    if (tid == TT_IDLE_TID)
        return TT_OK;
    const size_t number = find_task(replay, tid);
    if (number == TT_MAP_NONE)
        return tt_fail_memory(err);

    task *woken = task_at(replay, number);
    if (!rename_task(replay, woken, tt_step_value(row, COMM)))
        return tt_fail_memory(err);
    woken->woken = true;
    woken->was_running = is_on_cpu(replay, woken);
    woken->woken_ns = row->ts_ns;
    woken->woken_name = woken->name;
    if (!tt_field_cpu(row, TARGET_CPU, &woken->queued_on))
        woken->queued_on = row->cpu;
    return TT_OK;
}

static bool lost_events_since(const tt_replay *replay, uint32_t cpu, int64_t ns)
{
    return replay->cpus[cpu].blind_until_ns > ns;
}

/* A waiting task may have run unseen on any CPU that it was queued on during a gap. */
static void doubt_wait(tt_replay *replay, task *waiting, uint32_t cpu)
{
    if (waiting->woken && lost_events_since(replay, cpu, waiting->woken_ns)) {
        waiting->woken = false;
        replay->doubts[TT_DOUBT_WAIT_IN_GAP]++;
    }
}

tt_status tt_on_migration(tt_replay *replay, const tt_step *row, tt_error *err)
{
    enum {
        PID,
        DEST_CPU
    };
    int64_t tid = 0;
    uint32_t cpu = 0;
    if (!tt_field_int(row, PID, &tid) || !tt_field_cpu(row, DEST_CPU, &cpu))
        return tt_skip_unreadable(replay);
    const size_t number = find_task(replay, tid);
    if (number == TT_MAP_NONE)
        return tt_fail_memory(err);
    task *moved = task_at(replay, number);
    doubt_wait(replay, moved, moved->queued_on);
    moved->queued_on = cpu;
    return TT_OK;
}

static tt_status end_run(tt_replay *replay, tt_cpu_state *cpu, int64_t end_ns, tt_error *err)
{
    tt_run *run = &cpu->run;
    cpu->has_run = false;
    run->time.end_ns = end_ns;
    if (!replay->listener.run || !tt_clip(replay->trace, &run->time))
        return TT_OK;
    if (run->time.end_ns < end_ns) {
        run->measured = true;
        run->end_state = tt_null();
    }
    return replay->listener.run(replay->listener.user, run, err);
}

tt_status tt_abandon_run(tt_replay *replay, uint32_t cpu, int64_t end_ns, tt_error *err)
{
    tt_cpu_state *state = &replay->cpus[cpu];
    if (!state->has_run)
        return TT_OK;
    const int64_t start_ns = state->run.time.start_ns;
    return end_run(replay, state, end_ns > start_ns ? end_ns : start_ns, err);
}

enum {
    PREV_PID,
    PREV_STATE,
    NEXT_PID,
    NEXT_COMM,
    NEXT_PRIO
};

/* The task that leaves was not known to be there: the trace has just begun, or missed a switch. */
static tt_status switch_out_stranger(tt_replay *replay, uint32_t cpu, int64_t tid, tt_error *err)
{
    const size_t number = find_task(replay, tid);
    if (number == TT_MAP_NONE)
        return tt_fail_memory(err);
    task *stranger = task_at(replay, number);
    stranger->was_running = true;
    stranger->has_run = true;
    stranger->last_cpu = cpu;
    replay->doubts[TT_DOUBT_WRONG_TASK] += replay->cpus[cpu].has_run;
    return tt_abandon_run(replay, cpu, 0, err);
}

static tt_status switch_out(tt_replay *replay, const tt_step *row, tt_error *err)
{
    tt_cpu_state *cpu = &replay->cpus[row->cpu];
    int64_t tid = 0;
    if (tt_field_int(row, PREV_PID, &tid) && !(cpu->has_run && cpu->run.tid == tid))
        return switch_out_stranger(replay, row->cpu, tid, err);
    if (!cpu->has_run)
        return TT_OK;
    cpu->run.measured = true;
    cpu->run.end_state = tt_step_value(row, PREV_STATE);
    return end_run(replay, cpu, row->ts_ns, err);
}

static tt_status end_wait(tt_replay *replay, task *waiting, const tt_run *run, tt_error *err)
{
    doubt_wait(replay, waiting, waiting->queued_on);
    doubt_wait(replay, waiting, run->cpu);
    const bool wanted = waiting->woken && run->switched_in;
    waiting->woken = false;
    if (!wanted)
        return TT_OK;
    const tt_wait wait = {
        .time = {waiting->woken_ns, run->time.start_ns},
        .name = waiting->woken_name.text.len ? waiting->woken_name : run->name,
        .tid = run->tid,
        .prio = run->prio,
        .cpu = run->cpu,
        .was_running = waiting->was_running,
    };
    return replay->listener.wait(replay->listener.user, &wait, err);
}

static tt_status switch_in(tt_replay *replay, const tt_step *row, int64_t tid, tt_error *err)
{
    const size_t number = find_task(replay, tid);
    if (number == TT_MAP_NONE)
        return tt_fail_memory(err);
    task *next = task_at(replay, number);
    const uint32_t cpu = row->cpu;
    tt_cpu_state *state = &replay->cpus[cpu];

    /* The idle tasks share a tid, but each has a name of its own. */
    if (tid == TT_IDLE_TID)
        next->name = state->idle_name;
    if (!rename_task(replay, next, tt_step_value(row, NEXT_COMM)))
        return tt_fail_memory(err);
    if (tid == TT_IDLE_TID)
        state->idle_name = next->name;

    const bool in_window = tt_trace_in_window(replay->trace, row->ts_ns);
    state->has_run = true;
    state->run = (tt_run){
        .time = {row->ts_ns, row->ts_ns},
        .name = next->name,
        .tid = tid,
        .cpu = cpu,
        .switched_in = in_window,
        .migrated = in_window && tid != TT_IDLE_TID && next->has_run && next->last_cpu != cpu,
    };
    if (!tt_field_int(row, NEXT_PRIO, &state->run.prio))
        state->run.prio = 0;
    next->has_run = true;
    next->last_cpu = cpu;
    return next->woken ? end_wait(replay, next, &state->run, err) : TT_OK;
}

tt_status tt_on_switch(tt_replay *replay, const tt_step *row, tt_error *err)
{
    const tt_cpu_state *cpu = tt_replay_cpu(replay, row->cpu);
    int64_t tid = 0;
    if (!tt_field_int(row, NEXT_PID, &tid)) {
        replay->doubts[TT_DOUBT_UNREADABLE]++;
        return tt_abandon_run(replay, row->cpu, row->ts_ns, err);
    }
    /* Two buffer instances may both record one switch. */
    if (replay->trace->has_instances && cpu->has_run && cpu->run.tid == tid)
        return TT_OK;
    const tt_status status = switch_out(replay, row, err);
    return status == TT_OK ? switch_in(replay, row, tid, err) : status;
}
