/* Finding each thread's life and name, in one walk over all events. */
#include "analysis/model/census.h"
#include "base/error.h"

enum {
    CLONE_THREAD_FLAG = 0x10000,
    /* A second buffer instance may record a thread's last events this much later. */
    ECHO_NS = 100000,
    MOST_FIELDS = 6,
};

/* Every event has these bindings, and its own come after them. */
enum {
    HEADER_TID,
    HEADER_NAME,
    HEADER_PID,
    FIELDS
};

static bool is_same_text(tt_str a, tt_str b)
{
    return a.len == b.len && (a.ptr == b.ptr || tt_str_equal(a, b));
}

/* The life that a sign of an id belongs to. It is new if the last was over by died_before_ns. */
static tt_life *find_life(tt_census *census, int64_t tid, tt_value name, int64_t ts_ns,
                          int64_t died_before_ns)
{
    tt_life *life = tt_id_map_find(&census->lives_by_id, (uint64_t)tid);
    if (!life)
        return tt_add_life(census, tid, ts_ns);
    if (life->fate < TT_DEAD_OR_PARKED || life->thread.end_ns > died_before_ns)
        return life;
    if (life->fate == TT_DEAD || !is_same_text(life->thread.name, tt_value_str(name)))
        return tt_add_life(census, tid, ts_ns);
    life->fate = TT_ALIVE;
    life->thread.end_ns = TT_UNKNOWN;
    return life;
}

static void rename_life(tt_life *life, tt_value name)
{
    if (tt_is_thread_name(tt_value_str(name))) {
        life->thread.name = tt_value_str(name);
        life->named_by_event = true;
    }
}

/*
 * A header has the name that the id had when the trace was saved, and the latency format cuts it
 * to 8 letters. So it counts only when it changes, and never over a longer form of itself.
 */
static void read_header_name(tt_life *life, tt_value name)
{
    const tt_str text = tt_value_str(name);
    if (is_same_text(text, life->header_name) || !tt_is_thread_name(text))
        return;
    life->header_name = text;
    const tt_str known = life->thread.name;
    if (known.len < text.len || memcmp(known.ptr, text.ptr, text.len) != 0)
        rename_life(life, name);
}

static tt_census_cpu *cpu_of(tt_census *census, const tt_step *step)
{
    return &census->cpus[step->cpu < census->model.cpu_count ? step->cpu : census->model.cpu_count];
}

/* Leaves the event's thread, or NULL, in its CPU's `current`. */
static tt_status on_header(void *user, const tt_step *step, tt_error *err)
{
    tt_census *census = user;
    tt_census_cpu *cpu = cpu_of(census, step);
    const int64_t tid = tt_step_int(step, HEADER_TID);
    tt_life *life = cpu->current;
    if (tid <= TT_IDLE_TID) {
        life = tid == TT_IDLE_TID ? &cpu->idle_task : NULL;
    } else {
        const tt_value name = tt_step_value(step, HEADER_NAME);
        if (!life || life->thread.tid != tid || life->fate >= TT_DEAD_OR_PARKED)
            life = find_life(census, tid, name, step->ts_ns, step->ts_ns - ECHO_NS);
        if (!life)
            return tt_fail_memory(err);
        life->has_lived = true;
        read_header_name(life, name);
        if (tt_step_int(step, HEADER_PID) > 0)
            life->told_pid = tt_step_int(step, HEADER_PID);
    }
    cpu->current = life;

    tt_stretch *stretch = tt_current_stretch(census, cpu, step->ts_ns);
    if (stretch)
        tt_stretch_add_event(stretch, life, step->ts_ns);
    return TT_OK;
}

tt_leaving tt_true_leaving(const tt_census *census, tt_value state)
{
    const tt_leaving printed = tt_state_leaving(state);
    if (!tt_has_shifted_states(census))
        return printed;
    const tt_str letters = tt_value_str(tt_state_letters(state));
    if (tt_str_is(letters, "S"))
        return TT_LEAVES_RUNNABLE;
    if (tt_str_is(letters, "T"))
        return TT_LEAVES_BLOCKED;
    if (tt_str_is(letters, "P") || printed == TT_LEAVES_DEAD_OR_PARKED)
        return TT_LEAVES_DEAD;
    return printed == TT_LEAVES_DEAD ? TT_LEAVES_DEAD_OR_PARKED : TT_LEAVES_ASLEEP;
}

static void note_leaving(tt_census *census, tt_life *life, tt_value state, int64_t ts_ns)
{
    if (life->thread.tid == TT_IDLE_TID) {
        census->idle_was_runnable =
            census->idle_was_runnable || !tt_str_is(tt_value_str(tt_state_letters(state)), "S");
        census->idle_sleeps += !census->idle_was_runnable;
        return;
    }
    if (life->fate >= TT_DEAD_OR_PARKED)
        return;
    const tt_leaving leaving = tt_true_leaving(census, state);
    if (leaving == TT_LEAVES_DEAD || leaving == TT_LEAVES_DEAD_OR_PARKED)
        life->fate =
            leaving == TT_LEAVES_DEAD || life->fate == TT_EXITING ? TT_DEAD : TT_DEAD_OR_PARKED;
    if (life->fate != TT_ALIVE)
        life->thread.end_ns = ts_ns;
}

/* Finds and names one side of a switch, by the binding of its tid. It is NULL if that is missing.
 */
static bool find_side(tt_census *census, const tt_step *step, size_t binding,
                      int64_t died_before_ns, tt_life **life)
{
    const int64_t tid = tt_step_int(step, binding);
    const tt_value name = tt_step_value(step, binding + 1);
    *life = tid == TT_IDLE_TID ? &cpu_of(census, step)->idle_task : NULL;
    if (tid > TT_IDLE_TID)
        *life = find_life(census, tid, name, step->ts_ns, died_before_ns);
    if (*life) {
        rename_life(*life, name);
        (*life)->has_lived = true;
    }
    return *life || tid < TT_IDLE_TID;
}

static tt_status on_switch(void *user, const tt_step *step, tt_error *err)
{
    enum {
        PREV_TID = FIELDS,
        PREV_NAME,
        NEXT_TID,
        NEXT_NAME,
        PREV_STATE,
        PREV_PRIO
    };
    tt_census *census = user;
    const int64_t ts_ns = step->ts_ns;
    tt_life *prev = NULL;
    tt_life *next = NULL;
    if (!find_side(census, step, PREV_TID, ts_ns - ECHO_NS, &prev) ||
        !find_side(census, step, NEXT_TID, ts_ns, &next))
        return tt_fail_memory(err);
    tt_census_cpu *cpu = cpu_of(census, step);
    tt_stretch *stretch = tt_current_stretch(census, cpu, ts_ns);
    if (stretch) {
        tt_stretch_add_switch(stretch, prev, tt_step_int(step, PREV_PRIO), ts_ns);
        stretch->writer = next;
    }
    if (prev) {
        prev->switched_ns = ts_ns;
        note_leaving(census, prev, tt_step_value(step, PREV_STATE), ts_ns);
    }
    if (next)
        next->switched_ns = ts_ns;
    cpu->current = next;
    census->last_switch_ns = ts_ns;
    return TT_OK;
}

/* Most events below start with these. */
enum {
    TID = FIELDS,
    NAME,
    EXTRA
};

/* Finds and names the thread that an event is about. It is NULL if the event lacks a tid. */
static tt_status find_subject(tt_census *census, const tt_step *step, int64_t died_before_ns,
                              tt_life **life, tt_error *err)
{
    const int64_t tid = tt_step_int(step, TID);
    *life = NULL;
    if (tid <= TT_IDLE_TID)
        return TT_OK;
    *life = find_life(census, tid, tt_step_value(step, NAME), step->ts_ns, died_before_ns);
    if (!*life)
        return tt_fail_memory(err);
    rename_life(*life, tt_step_value(step, NAME));
    return TT_OK;
}

static tt_status on_wakeup(void *user, const tt_step *step, tt_error *err)
{
    tt_life *life = NULL;
    const tt_status status = find_subject(user, step, step->ts_ns, &life, err);
    if (life)
        life->has_lived = true;
    return status;
}

/* Newer kernels give no pid when a thread renames itself. */
static tt_status on_rename(void *user, const tt_step *step, tt_error *err)
{
    tt_life *life = cpu_of(user, step)->current;
    if (tt_step_int(step, TID) != TT_UNKNOWN)
        return find_subject(user, step, step->ts_ns, &life, err);
    if (life && life->thread.tid != TT_IDLE_TID)
        rename_life(life, tt_step_value(step, NAME));
    return TT_OK;
}

static tt_status on_birth(tt_census *census, const tt_step *step, tt_birth stage, tt_error *err)
{
    const int64_t tid = tt_step_int(step, TID);
    if (tid <= TT_IDLE_TID)
        return TT_OK;
    tt_life *life = tt_id_map_find(&census->lives_by_id, (uint64_t)tid);
    const bool under_way = life && life->fate == TT_ALIVE &&
                           (!life->has_lived || (life->birth && life->birth < stage));
    if (!under_way && !(life = tt_add_life(census, tid, step->ts_ns)))
        return tt_fail_memory(err);
    if (life->birth == TT_BIRTH_UNSEEN)
        life->thread.start_ns = life->thread.first_ns;
    life->birth = (uint8_t)stage;
    rename_life(life, tt_step_value(step, NAME));

    const tt_life *forker = cpu_of(census, step)->current;
    if (forker && forker != life && forker->thread.tid != TT_IDLE_TID)
        life->forker = forker;
    const tt_value flags = stage == TT_BIRTH_NEWTASK ? tt_step_value(step, EXTRA) : tt_null();
    if (flags.kind != TT_INT && flags.kind != TT_HEX)
        return TT_OK;
    if (!(flags.u & CLONE_THREAD_FLAG))
        life->pid = tid;
    else if (life->forker)
        life->first_sibling = life->forker->first_sibling;
    return TT_OK;
}

static tt_status on_newtask(void *user, const tt_step *step, tt_error *err)
{
    return on_birth(user, step, TT_BIRTH_NEWTASK, err);
}

static tt_status on_fork(void *user, const tt_step *step, tt_error *err)
{
    return on_birth(user, step, TT_BIRTH_FORK, err);
}

static tt_status on_first_wakeup(void *user, const tt_step *step, tt_error *err)
{
    return on_birth(user, step, TT_BIRTH_WAKEUP, err);
}

/* After an exec a thread leads its process. One that did not before has taken the leader's id. */
static tt_status on_exec(void *user, const tt_step *step, tt_error *err)
{
    tt_census *census = user;
    tt_life *life = NULL;
    const tt_status status = find_subject(census, step, step->ts_ns, &life, err);
    tt_life *before = tt_id_map_find(&census->lives_by_id, (uint64_t)tt_step_int(step, EXTRA));
    if (life)
        life->pid = life->thread.tid;
    if (life && before && before != life && before->fate != TT_DEAD) {
        before->fate = TT_DEAD;
        before->thread.end_ns = step->ts_ns;
        before->pid = life->pid;
    }
    return status;
}

/* The thread goes on running for a while, and each switch out of it moves its end. */
static tt_status on_exit_begun(void *user, const tt_step *step, tt_error *err)
{
    tt_life *life = NULL;
    const tt_status status = find_subject(user, step, step->ts_ns - ECHO_NS, &life, err);
    if (life && life->fate == TT_ALIVE) {
        life->fate = TT_EXITING;
        life->thread.end_ns = step->ts_ns;
    }
    return status;
}

static tt_status on_free(void *user, const tt_step *step, tt_error *err)
{
    tt_life *life = NULL;
    const tt_status status = find_subject(user, step, INT64_MIN, &life, err);
    if (life && life->fate == TT_ALIVE)
        life->thread.end_ns = step->ts_ns;
    if (life)
        life->fate = TT_DEAD;
    return status;
}

/* "B|412|draw" names its writer's process. Counters and async slices often name another. */
static tt_status on_marker(void *user, const tt_step *step, tt_error *err)
{
    (void)err;
    tt_life *life = cpu_of(user, step)->current;
    const int64_t pid = tt_step_int(step, FIELDS);
    if (life && life->marker_pid == TT_UNKNOWN && pid > 0 &&
        tt_str_is(tt_value_str(tt_step_value(step, FIELDS + 1)), "B"))
        life->marker_pid = pid;
    return TT_OK;
}

static tt_status on_idle(void *user, const tt_step *step, tt_error *err)
{
    (void)err;
    tt_census *census = user;
    const int64_t cpu = tt_step_int(step, FIELDS);
    const int64_t state = tt_step_int(step, FIELDS + 1);
    if (cpu < 0 || cpu >= census->model.cpu_count || state == TT_UNKNOWN)
        return TT_OK;
    tt_stretch *stretch = tt_current_stretch(census, &census->cpus[cpu], step->ts_ns);
    if (!stretch || stretch->has_idle_event)
        return TT_OK;
    stretch->has_idle_event = true;
    if (tt_idle_state_of(state) != TT_AWAKE)
        stretch->idle = TT_AWAKE;
    else if (!stretch->has_switch) /* else cpu_idle was enabled late */
        stretch->idle = TT_IDLE_AT_SOME_DEPTH;
    return TT_OK;
}

static const struct {
    const char *table;
    tt_event_handler *handle;
    tt_binding fields[MOST_FIELDS];
} events[] = {
    {"sched_switch",
     on_switch,
     {{"prev_pid"},
      {"prev_comm", TT_AS_VALUE},
      {"next_pid"},
      {"next_comm", TT_AS_VALUE},
      {"prev_state", TT_AS_VALUE},
      {"prev_prio"}}},
    {"sched_waking", on_wakeup, {{"pid"}, {"comm", TT_AS_VALUE}}},
    {"sched_wakeup", on_wakeup, {{"pid"}, {"comm", TT_AS_VALUE}}},
    {"sched_wakeup_new", on_first_wakeup, {{"pid"}, {"comm", TT_AS_VALUE}}},
    {"task_newtask", on_newtask, {{"pid"}, {"comm", TT_AS_VALUE}, {"clone_flags", TT_AS_VALUE}}},
    {"sched_process_fork", on_fork, {{"child_pid"}, {"child_comm", TT_AS_VALUE}}},
    {"task_rename", on_rename, {{"pid"}, {"newcomm", TT_AS_VALUE}}},
    {"sched_process_exec", on_exec, {{"pid"}, {"comm", TT_AS_VALUE}, {"old_pid"}}},
    {"sched_process_exit", on_exit_begun, {{"pid"}, {"comm", TT_AS_VALUE}}},
    {"sched_process_free", on_free, {{"pid"}, {"comm", TT_AS_VALUE}}},
    {"tracing_mark_write", on_marker, {{"pid"}, {"event", TT_AS_VALUE}}},
    {"print", on_marker, {{"pid"}, {"event", TT_AS_VALUE}}},
    {"cpu_idle", on_idle, {{"cpu_id"}, {"state"}}},
};

static tt_status subscribe(tt_census *census, tt_dispatch *dispatch, tt_error *err)
{
    static const tt_binding header[FIELDS] = {{"__pid"}, {"__comm", TT_AS_VALUE}, {"__tgid"}};
    const tt_trace *trace = census->trace;
    tt_status status = TT_OK;
    for (size_t i = 0; i < trace->tables.count && status == TT_OK; i++) {
        const tt_table *table = ((const tt_table *const *)trace->tables.items)[i];
        if (table->holds_events && table->event_count)
            status = tt_dispatch_subscribe(dispatch, table, header, FIELDS, on_header, census, err);
    }
    for (size_t i = 0; i < sizeof events / sizeof *events && status == TT_OK; i++) {
        const tt_table *table = tt_find_events(trace, events[i].table);
        if (table && (!table->skipped || events[i].handle == on_switch))
            status = tt_dispatch_subscribe(dispatch, table, events[i].fields,
                                           tt_count_bindings(events[i].fields, MOST_FIELDS),
                                           events[i].handle, census, err);
    }
    return status;
}

tt_status tt_find_threads(tt_census *census, tt_error *err)
{
    tt_dispatch dispatch;
    tt_status status = tt_dispatch_init(&dispatch, census->trace, &census->arena, err);
    if (status == TT_OK)
        status = subscribe(census, &dispatch, err);
    if (status == TT_OK)
        status = tt_dispatch_start(&dispatch, INT64_MIN, err);
    if (status == TT_OK)
        status = tt_dispatch_until(&dispatch, INT64_MAX, err);
    tt_dispatch_free(&dispatch);
    return status;
}
