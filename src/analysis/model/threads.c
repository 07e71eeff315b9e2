/* Finding each thread's life and name, in one walk over all events. */
#include "analysis/model/census.h"
#include "base/error.h"

enum {
    CLONE_THREAD_FLAG = 0x10000,
    ECHO_NS = 100000,
    MOST_FIELDS = 3,
    RECENT_LIVES = 1024,
};

/* Every event has this binding, and its own come after it. */
enum {
    HEADER_TID,
    FIELDS
};

/* A column of names. Each handler is given one, and a switch's is the first of two. */
typedef struct tt_naming_table {
    tt_census *census;
    const tt_table *table;
    size_t column;
} naming_table;

/* A walked table. */
typedef struct {
    naming_table header;
    naming_table names[2];
    tt_event_handler *handle; /* NULL if only its headers are read */
} source;

static tt_mention mention_in(const naming_table *names, const tt_step *step)
{
    return (tt_mention){names, tt_step_table_row(step)};
}

/* The row counts from the table's first, whatever the window. */
static tt_value cell_of(const tt_table *table, size_t row, size_t column)
{
    return column == TT_NO_COLUMN ? tt_null()
                                  : tt_table_cell(table, row - table->first_row, column);
}

static tt_value named_cell_of(const tt_table *table, size_t row, const char *column)
{
    return cell_of(table, row, tt_table_column(table, column));
}

/* Empty if it gives none. */
static tt_str name_in(tt_mention mention)
{
    const naming_table *names = mention.table;
    const tt_str name =
        tt_value_str(names ? cell_of(names->table, mention.row, names->column) : tt_null());
    return tt_is_thread_name(name) ? name : tt_str_of("");
}

/*
 * A header has the name that the id had when the trace was saved, and the latency format cuts it
 * to 8 letters. So it counts only if it changed after the last payload's name, and is no shorter
 * form of that.
 */
static tt_str last_name(const tt_life *life)
{
    const tt_str named = name_in(life->named);
    const tt_str header = name_in(life->header);
    const bool is_cut = header.len <= named.len && memcmp(named.ptr, header.ptr, header.len) == 0;
    return is_cut || (named.len && tt_str_equal(header, name_in(life->earlier_header))) ? named
                                                                                        : header;
}

static void rename_life(tt_life *life, tt_mention name)
{
    life->named = name;
    life->earlier_header = life->header;
}

/* The life that a sign of an id belongs to. It is new if the last was over by died_before_ns. */
static tt_life *find_life(tt_mention sign, int64_t tid, int64_t ts_ns, int64_t died_before_ns)
{
    tt_census *census = sign.table->census;
    tt_life *life = tt_id_map_find(&census->lives_by_id, (uint64_t)tid);
    if (!life)
        return tt_add_life(census, tid, ts_ns);
    if (!census->trace->options.no_caches)
        census->recent_lives[tid % RECENT_LIVES] = life;
    if (life->fate < TT_DEAD_OR_PARKED || life->thread.end_ns > died_before_ns)
        return life;
    if (life->fate == TT_DEAD || !tt_str_equal(last_name(life), name_in(sign)))
        return tt_add_life(census, tid, ts_ns);
    life->fate = TT_ALIVE;
    life->thread.end_ns = TT_UNKNOWN;
    return life;
}

/* A second buffer instance may record a thread's last events again, a little later. */
static int64_t before_echo(const tt_census *census, int64_t ts_ns)
{
    return census->trace->has_instances ? ts_ns - ECHO_NS : ts_ns - 1;
}

static size_t cpu_number(const tt_census *census, const tt_step *step)
{
    return step->cpu < census->model.cpu_count ? step->cpu : census->model.cpu_count;
}

static tt_census_cpu *cpu_of(tt_census *census, const tt_step *step)
{
    return &census->cpus[cpu_number(census, step)];
}

static inline bool is_living(const tt_life *life, int64_t tid)
{
    return life->thread.tid == tid && life->fate < TT_DEAD_OR_PARKED;
}

/*
 * The living thread with this id if it was met lately, or for 0 the CPU's idle task. Else NULL.
 * Idle tasks come and go in no order, so they take the same path as threads, with no branch.
 */
static inline tt_life *recent_life(const tt_census *census, const tt_step *step, int64_t tid)
{
    const size_t idle_slot = RECENT_LIVES + cpu_number(census, step);
    tt_life *life =
        census->recent_lives[(uint64_t)tid % RECENT_LIVES + (tid == TT_IDLE_TID) * idle_slot];
    return is_living(life, tid) ? life : NULL;
}

/* Leaves the event's thread, or NULL, in its CPU's `current`. False when out of memory. */
static inline bool read_header(tt_census *census, const naming_table *names, const tt_step *step)
{
    tt_census_cpu *cpu = cpu_of(census, step);
    const int64_t tid = tt_step_int(step, HEADER_TID);
    const tt_mention header = mention_in(names, step);
    tt_life *life = cpu->current;
    if (!life || !is_living(life, tid))
        life = recent_life(census, step, tid);
    if (!life && tid > TT_IDLE_TID &&
        !(life = find_life(header, tid, step->ts_ns, before_echo(census, step->ts_ns))))
        return false;
    if (life) {
        life->has_lived = true;
        life->header = header;
        if (!life->first_header.table)
            life->first_header = header;
    }
    cpu->current = life;

    tt_stretch *stretch = tt_current_stretch(census, cpu, step->ts_ns);
    if (stretch)
        tt_stretch_add_event(stretch, life, step->ts_ns);
    return true;
}

tt_leaving tt_shifted_leaving(tt_value state)
{
    const tt_leaving printed = tt_state_leaving(state);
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
    if (census->idle_was_runnable && life->fate == TT_ALIVE &&
        tt_state_leaving(state) < TT_LEAVES_DEAD) /* as nearly always */
        return;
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

/* Finds and names one side of a switch. It is NULL if its tid is missing. */
static inline bool find_side(const naming_table *names, const tt_step *step, int64_t tid,
                             int64_t died_before_ns, tt_life **life)
{
    tt_census_cpu *cpu = cpu_of(names->census, step);
    const tt_mention name = mention_in(names, step);
    *life = recent_life(names->census, step, tid);
    if (!*life && tid > TT_IDLE_TID)
        *life = cpu->current && cpu->current->thread.tid == tid /* the header has found it */
                    ? cpu->current
                    : find_life(name, tid, step->ts_ns, died_before_ns);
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
        NEXT_TID,
        PREV_STATE
    };
    const naming_table *names = user;
    tt_census *census = names->census;
    const int64_t ts_ns = step->ts_ns;
    tt_life *prev = NULL;
    tt_life *next = NULL;
    if (!find_side(&names[0], step, tt_step_int(step, PREV_TID), before_echo(census, ts_ns),
                   &prev) ||
        !find_side(&names[1], step, tt_step_int(step, NEXT_TID), ts_ns, &next))
        return tt_fail_memory(err);
    tt_census_cpu *cpu = cpu_of(census, step);
    tt_stretch *stretch = tt_current_stretch(census, cpu, ts_ns);
    if (stretch) {
        const tt_value prio =
            stretch->has_switch ? tt_null()
                                : named_cell_of(names->table, tt_step_table_row(step), "prev_prio");
        tt_stretch_add_switch(stretch, prev, tt_int_or_unknown(prio), ts_ns);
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
    EXTRA
};

/* Finds and names the thread that an event is about. It is NULL if the event lacks a tid. */
static inline tt_status find_subject(const naming_table *names, const tt_step *step,
                                     int64_t died_before_ns, tt_life **life, tt_error *err)
{
    const int64_t tid = tt_step_int(step, TID);
    *life = NULL;
    if (tid <= TT_IDLE_TID)
        return TT_OK;
    *life = recent_life(names->census, step, tid);
    if (!*life && !(*life = find_life(mention_in(names, step), tid, step->ts_ns, died_before_ns)))
        return tt_fail_memory(err);
    if (names->column != TT_NO_COLUMN)
        rename_life(*life, mention_in(names, step));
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
    const naming_table *names = user;
    tt_life *life = cpu_of(names->census, step)->current;
    if (tt_step_int(step, TID) != TT_UNKNOWN)
        return find_subject(user, step, step->ts_ns, &life, err);
    if (life && life->thread.tid != TT_IDLE_TID)
        rename_life(life, mention_in(names, step));
    return TT_OK;
}

static tt_status on_birth(const naming_table *names, const tt_step *step, tt_birth stage,
                          tt_error *err)
{
    tt_census *census = names->census;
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
    rename_life(life, mention_in(names, step));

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
    const tt_census *census = ((const naming_table *)user)->census;
    tt_life *life = NULL;
    const tt_status status = find_subject(user, step, step->ts_ns, &life, err);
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
    const naming_table *names = user;
    tt_life *life = NULL;
    const tt_status status =
        find_subject(names, step, before_echo(names->census, step->ts_ns), &life, err);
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
    const naming_table *names = user;
    tt_life *life = cpu_of(names->census, step)->current;
    const int64_t pid = tt_step_int(step, FIELDS);
    if (life && life->marker_pid == TT_UNKNOWN && pid > 0 &&
        tt_str_is(tt_value_str(tt_step_value(step, FIELDS + 1)), "B"))
        life->marker_pid = pid;
    return TT_OK;
}

static tt_status on_idle(void *user, const tt_step *step, tt_error *err)
{
    (void)err;
    tt_census *census = ((const naming_table *)user)->census;
    const int64_t cpu = tt_step_int(step, FIELDS);
    const int64_t state = tt_step_int(step, FIELDS + 1);
    if (cpu < 0 || cpu >= census->model.cpu_count || state == TT_UNKNOWN)
        return TT_OK;
    tt_stretch *stretch = tt_current_stretch(census, &census->cpus[cpu], step->ts_ns);
    if (!stretch || stretch->has_idle_event)
        return TT_OK;
    stretch->has_idle_event = true;
    if (++census->stretches_with_idle == census->stretches.count)
        ((source *)step->source->tag)->handle = NULL; /* the rest can tell nothing */
    if (tt_idle_state_of(state) != TT_AWAKE)
        stretch->idle = TT_AWAKE;
    else if (!stretch->has_switch) /* else cpu_idle was enabled late */
        stretch->idle = TT_IDLE_AT_SOME_DEPTH;
    return TT_OK;
}

typedef struct {
    const char *table;
    tt_event_handler *handle;
    tt_binding fields[MOST_FIELDS];
    const char *names[2];
} subscription;

static const subscription events[] = {
    {"sched_switch",
     on_switch,
     {{"prev_pid"}, {"next_pid"}, {"prev_state", TT_AS_VALUE}},
     {"prev_comm", "next_comm"}},
    {"sched_waking", on_wakeup, {{"pid"}}, {"comm"}},
    {"sched_wakeup", on_wakeup, {{"pid"}}, {"comm"}},
    {"sched_wakeup_new", on_first_wakeup, {{"pid"}}, {"comm"}},
    {"task_newtask", on_newtask, {{"pid"}, {"clone_flags", TT_AS_VALUE}}, {"comm"}},
    {"sched_process_fork", on_fork, {{"child_pid"}}, {"child_comm"}},
    {"task_rename", on_rename, {{"pid"}}, {"newcomm"}},
    {"sched_process_exec", on_exec, {{"pid"}, {"old_pid"}}},
    {"sched_process_exit", on_exit_begun, {{"pid"}}, {"comm"}},
    {"sched_process_free", on_free, {{"pid"}}, {"comm"}},
    {"tracing_mark_write", on_marker, {{"pid"}, {"event", TT_AS_VALUE}}},
    {"print", on_marker, {{"pid"}, {"event", TT_AS_VALUE}}},
    {"cpu_idle", on_idle, {{"cpu_id"}, {"state"}}},
};

static tt_status add_table(tt_census *census, tt_walk *walk, const tt_table *table, tt_error *err)
{
    static const subscription headers_only = {0};
    const subscription *wanted = &headers_only;
    /* Even a switch that was not parsed shows that sched_switch was on. */
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        if (strcmp(table->name, events[i].table) == 0 &&
            (!table->skipped || events[i].handle == on_switch))
            wanted = &events[i];

    source *own = tt_arena_take(&census->arena, sizeof *own);
    if (!own)
        return tt_fail_memory(err);
    *own = (source){{census, table, tt_table_column(table, "__comm")}, .handle = wanted->handle};
    for (size_t i = 0; i < 2; i++)
        own->names[i] = (naming_table){census, table,
                                       wanted->names[i] ? tt_table_column(table, wanted->names[i])
                                                        : TT_NO_COLUMN};
    tt_binding bindings[FIELDS + MOST_FIELDS] = {{"__pid"}};
    memcpy(&bindings[FIELDS], wanted->fields, sizeof wanted->fields);
    return tt_walk_add(walk, table, bindings, tt_count_bindings(bindings, FIELDS + MOST_FIELDS),
                       own, err);
}

static tt_status walk_events(tt_census *census, tt_error *err)
{
    const tt_trace *trace = census->trace;
    tt_walk *walk = NULL;
    tt_status status = tt_walk_new(trace, &walk, err);
    for (size_t i = 0; i < trace->tables.count && status == TT_OK; i++) {
        const tt_table *table = ((const tt_table *const *)trace->tables.items)[i];
        if (table->holds_events && table->event_count)
            status = add_table(census, walk, table, err);
    }
    for (const tt_step *step = NULL; status == TT_OK && (step = tt_walk_next(walk));) {
        source *own = (source *)step->source->tag;
        if (!read_header(census, &own->header, step))
            status = tt_fail_memory(err);
        else if (own->handle)
            status = own->handle(own->names, step, err);
    }
    tt_walk_free(walk);
    return status;
}

static int64_t pid_in(tt_mention header)
{
    const tt_value pid =
        header.table ? named_cell_of(header.table->table, header.row, "__tgid") : tt_null();
    return tt_int_or_unknown(pid) > 0 ? pid.i : TT_UNKNOWN;
}

static void read_mentions(tt_life *life)
{
    tt_str name = last_name(life);
    if (!name.len && !life->named.table)
        name = name_in(life->first_header);
    life->named_by_event = name.len;
    if (name.len)
        life->thread.name = name;
    life->told_pid = pid_in(life->header);
    if (life->told_pid == TT_UNKNOWN)
        life->told_pid = pid_in(life->first_header);
}

tt_status tt_find_threads(tt_census *census, tt_error *err)
{
    const size_t slots = RECENT_LIVES + census->model.cpu_count + 1;
    census->recent_lives = (tt_life **)tt_arena_take(&census->arena, slots * sizeof(tt_life *));
    if (!census->recent_lives)
        return tt_fail_memory(err);
    for (size_t i = 0; i < slots; i++) /* an idle task is also what no other id matches */
        census->recent_lives[i] = &census->cpus[i < RECENT_LIVES ? 0 : i - RECENT_LIVES].idle_task;
    const tt_status status = walk_events(census, err);
    if (status != TT_OK)
        return status;
    for (size_t i = 0; i < census->lives.count; i++)
        read_mentions(((tt_life **)census->lives.items)[i]);
    for (uint32_t cpu = 0; cpu < census->model.cpu_count; cpu++) {
        tt_life *idle = &census->cpus[cpu].idle_task; /* its headers only say "<idle>" */
        idle->header = idle->first_header = idle->earlier_header = (tt_mention){0};
        read_mentions(idle);
    }
    return TT_OK;
}
