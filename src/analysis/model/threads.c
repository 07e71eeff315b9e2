/* Finding each thread's life and name, in one walk over all events. */
#include "analysis/model/census.h"
#include "analysis/names.h"
#include "base/error.h"
#include "kernel/task_state.h"
#include "tracks/task_facts.h"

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

static tt_life *add_life(tt_census *census, int64_t tid, int64_t ts_ns)
{
    const tt_allocator *alloc = census->trace->alloc;
    tt_life *earlier = tt_id_map_find(&census->lives_by_id, (uint64_t)tid);
    tt_life *life = tt_arena_take(&census->arena, sizeof *life);
    if (!life || !tt_vector_push_pointer(&census->lives, alloc, life) ||
        !tt_id_map_set(&census->lives_by_id, alloc, (uint64_t)tid, life))
        return NULL;
    *life = (tt_life){
        .thread = {tid, tt_str_of(""), .number = (uint32_t)census->lives.count,
                   .start_ns = TT_UNKNOWN, .end_ns = TT_UNKNOWN, .first_ns = ts_ns,
                   .last_ns = INT64_MAX},
        .first_sibling = life,
        .switched_ns = TT_UNKNOWN,
        .told_pid = TT_UNKNOWN,
        .marker_pid = TT_UNKNOWN,
        .pid = TT_UNKNOWN,
    };
    if (earlier) {
        earlier->thread.last_ns = ts_ns;
        earlier->fate = TT_DEAD;
    }
    return life;
}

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
        return add_life(census, tid, ts_ns);
    if (life->fate < TT_DEAD_OR_PARKED || life->thread.end_ns > died_before_ns)
        return life;
    if (life->fate == TT_DEAD || !is_same_text(life->thread.name, tt_value_str(name)))
        return add_life(census, tid, ts_ns);
    life->fate = TT_ALIVE;
    life->thread.end_ns = TT_UNKNOWN;
    return life;
}

static bool is_name(tt_str name)
{
    return name.len && (name.ptr[0] != '<' || !tt_str_is(name, "<...>"));
}

static void rename_life(tt_life *life, tt_value name)
{
    if (is_name(tt_value_str(name))) {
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
    if (is_same_text(text, life->header_name) || !is_name(text))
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
    if (stretch && !stretch->has_switch) {
        stretch->has_events = true;
        stretch->has_several_threads |= life && stretch->thread && stretch->thread != &life->thread;
        stretch->thread = life ? &life->thread : stretch->thread;
    }
    return TT_OK;
}

/* The first switch names who was running, unless that thread is known to have been elsewhere. */
static void open_stretch(tt_stretch *stretch, const tt_life *leaving, int64_t prio)
{
    const int64_t start_ns = stretch->time.start_ns;
    const bool fits =
        leaving && (leaving->thread.tid == TT_IDLE_TID ||
                    (leaving->switched_ns < start_ns && leaving->thread.start_ns < start_ns));
    stretch->has_switch = true;
    stretch->thread = fits ? &leaving->thread : NULL;
    stretch->prio = prio;
}

static void note_switch_out(tt_life *life, tt_value state, int64_t ts_ns)
{
    const tt_leaving leaving = tt_state_leaving(state);
    if (life->fate >= TT_DEAD_OR_PARKED)
        return;
    if (leaving == TT_LEAVES_DEAD || leaving == TT_LEAVES_DEAD_OR_PARKED)
        life->fate =
            leaving == TT_LEAVES_DEAD || life->fate == TT_EXITING ? TT_DEAD : TT_DEAD_OR_PARKED;
    if (life->fate != TT_ALIVE)
        life->thread.end_ns = ts_ns;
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
    tt_census_cpu *cpu = cpu_of(census, step);
    for (size_t side = PREV_TID; side <= NEXT_TID; side += NEXT_TID - PREV_TID) {
        const int64_t tid = tt_step_int(step, side);
        const tt_value name = tt_step_value(step, side + 1);
        const bool leaves = side == PREV_TID;
        tt_life *life = tid == TT_IDLE_TID ? &cpu->idle_task : NULL;
        if (tid > TT_IDLE_TID) {
            life = find_life(census, tid, name, step->ts_ns, step->ts_ns - (leaves ? ECHO_NS : 0));
            if (!life)
                return tt_fail_memory(err);
        }
        tt_stretch *stretch = leaves ? tt_current_stretch(census, cpu, step->ts_ns) : NULL;
        if (stretch && !stretch->has_switch)
            open_stretch(stretch, life, tt_step_int(step, PREV_PRIO));
        if (!life)
            continue;
        rename_life(life, name);
        life->switched_ns = step->ts_ns;
        life->has_lived = true;
        if (leaves && tid != TT_IDLE_TID)
            note_switch_out(life, tt_step_value(step, PREV_STATE), step->ts_ns);
        cpu->current = life;
    }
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
    if (!under_way && !(life = add_life(census, tid, step->ts_ns)))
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

static tt_status walk_events(tt_census *census, tt_error *err)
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

static bool add_listed_threads(tt_census *census)
{
    size_t count = 0;
    const tt_task_fact *facts = tt_task_facts(census->trace, &count);
    for (size_t i = 0; i < count; i++) {
        const tt_task_fact *fact = &facts[i];
        if (!fact->is_process && fact->tid > TT_IDLE_TID &&
            !tt_id_map_find(&census->lives_by_id, (uint64_t)fact->tid) &&
            !add_life(census, fact->tid, tt_fact_time(fact->ts_ns)))
            return false;
    }
    return true;
}

static int by_tid_and_age(const void *left, const void *right)
{
    const tt_thread *a = *(const tt_thread *const *)left;
    const tt_thread *b = *(const tt_thread *const *)right;
    return a->tid != b->tid ? tt_compare_ints(a->tid, b->tid)
                            : tt_compare_ints(a->number, b->number);
}

/* From here on tt_model_thread() works. */
static void index_lives(tt_census *census)
{
    tt_vector_sort(&census->lives, sizeof(tt_life *), by_tid_and_age);
    tt_life **lives = census->lives.items;
    tt_life *first = NULL;
    for (size_t i = 0; i < census->lives.count; i++) {
        tt_thread *thread = &lives[i]->thread;
        thread->number = (uint32_t)i;
        if (thread->end_ns != TT_UNKNOWN)
            thread->last_ns = thread->end_ns;
        if (!first || first->thread.tid != thread->tid) {
            first = lives[i];
            tt_id_map_slot(&census->lives_by_id, (uint64_t)thread->tid)->value = first;
        }
        first->lives++;
    }
    census->model.threads = census->lives.items;
    census->model.thread_count = census->lives.count;
}

/* A list repeats old names, so an event's is the better one. A process's is the last resort. */
static void read_facts(tt_census *census)
{
    size_t count = 0;
    const tt_task_fact *facts = tt_task_facts(census->trace, &count);
    for (size_t i = 0; i < count; i++) {
        const tt_task_fact *fact = &facts[i];
        tt_life *life = tt_life_at(census, fact->tid, tt_fact_time(fact->ts_ns));
        if (!life)
            continue;
        if (fact->pid > 0)
            life->told_pid = fact->pid;
        if (is_name(fact->name) && !life->named_by_event &&
            (!fact->is_process || !life->thread.name.len))
            life->thread.name = fact->name;
    }
}

static bool number_name(tt_census *census, tt_thread *thread)
{
    const size_t number = tt_add_name(&census->model.names, thread->name);
    thread->name_number = (uint32_t)number;
    return number != TT_MAP_NONE;
}

tt_status tt_find_threads(tt_census *census, tt_error *err)
{
    const tt_status status = walk_events(census, err);
    if (status != TT_OK)
        return status;
    tt_settle_stretches(census);
    bool ok = add_listed_threads(census);
    if (ok) {
        index_lives(census);
        read_facts(census);
    }
    for (size_t i = 0; i < census->lives.count && ok; i++)
        ok = number_name(census, &((tt_life **)census->lives.items)[i]->thread);
    for (uint32_t cpu = 0; cpu <= census->model.cpu_count && ok; cpu++)
        ok = number_name(census, &census->cpus[cpu].idle_task.thread);
    return ok ? TT_OK : tt_fail_memory(err);
}

tt_life *tt_life_at(const tt_census *census, int64_t tid, int64_t ts_ns)
{
    tt_life *first = tt_id_map_find(&census->lives_by_id, (uint64_t)tid);
    if (!first || first->lives == 1)
        return first;
    tt_life *const *lives = (tt_life *const *)census->lives.items + first->thread.number;
    size_t low = 0;
    for (size_t high = first->lives; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (lives[middle]->thread.first_ns <= ts_ns)
            low = middle;
        else
            high = middle;
    }
    return lives[low];
}
