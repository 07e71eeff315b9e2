/* The model from the inside, and the steps that make it. */
#ifndef TT_ANALYSIS_MODEL_CENSUS_H
#define TT_ANALYSIS_MODEL_CENSUS_H

#include "analysis/model/dispatch.h"
#include "analysis/model/model.h"
#include "base/id_map.h"
#include "kernel/task_state.h"

/* The events of a birth, in the kernel's order. A trace may have any of them. */
typedef enum {
    TT_BIRTH_UNSEEN,
    TT_BIRTH_NEWTASK,
    TT_BIRTH_FORK,
    TT_BIRTH_WAKEUP,
} tt_birth;

typedef enum {
    TT_ALIVE,
    TT_EXITING,
    TT_DEAD_OR_PARKED,
    TT_DEAD,
} tt_fate;

/* Where an event names a thread. Only the last counts, so the text is read after the walk. */
typedef struct {
    const struct tt_naming_table *table; /* NULL for none */
    size_t row;
} tt_mention;

/* A thread, with the evidence about it. */
typedef struct tt_life {
    tt_thread thread;
    tt_mention named;              /* by a payload */
    tt_mention header;             /* of the last event that it wrote */
    tt_mention first_header;       /* for when the kernel had forgotten the id by its last */
    tt_mention earlier_header;     /* the last before `named` */
    const struct tt_life *forker;  /* or NULL */
    struct tt_life *first_sibling; /* the oldest thread that shares its process by clone() */
    int64_t switched_ns;           /* its last switch, in or out, or TT_UNKNOWN */
    int64_t told_pid;              /* from a line header or a list of processes */
    int64_t marker_pid;
    int64_t pid;
    uint32_t lives; /* in an id's first life, how many it has */
    uint8_t birth;  /* a tt_birth */
    uint8_t fate;   /* a tt_fate */
    bool has_lived; /* it has run, or been woken from a sleep */
    bool named_by_event;
} tt_life;

/* Besides TT_AWAKE and the kernel's idle states. */
enum {
    TT_IDLE_UNKNOWN = -3,
    TT_IDLE_AT_SOME_DEPTH = -2,
};

/* An exit from idle is -1, which some tools print as 4294967295. */
static inline int64_t tt_idle_state_of(int64_t state)
{
    return state < 0 || state == UINT32_MAX ? TT_AWAKE : state;
}

/* A time in which a CPU lost no events, and what its first events say of how it began. */
typedef struct {
    tt_interval time;
    /* The part of it in which sched_switch was on. If there is none, it ends before it starts. */
    tt_interval switched;
    uint32_t cpu;
    const tt_thread *thread; /* who was running at switched.start_ns, or NULL */
    int64_t prio;
    int64_t idle;

    /* During the walk. */
    const tt_life *writer; /* of the last event, or the thread that it switched to */
    int64_t steady_ns;     /* the last event before the first of the changes below */
    int64_t changed_ns;    /* the last of them */
    uint32_t changes;      /* of writer, since the last switch */
    bool has_events;
    bool has_switch;
    bool has_idle_event;
} tt_stretch;

/* A stretch, or its switched part, begins or ends once the events up to after_ns are played. */
typedef struct {
    int64_t after_ns;
    const tt_stretch *stretch;
    bool ends;
    bool of_switches;
} tt_edge;

typedef struct {
    tt_life idle_task;
    tt_life *current; /* of the last event, during the walk */
    size_t first_stretch;
    size_t end_stretch;
    size_t next_stretch; /* these three are for the walk */
    tt_stretch *stretch; /* of the last event, or NULL in a gap */
    int64_t leaves_ns;   /* when that may have changed */
} tt_census_cpu;

/* The public part comes first. */
typedef struct {
    tt_model model;
    tt_trace *trace; /* the root */
    tt_arena arena;
    tt_census_cpu *cpus;
    tt_vector lives;       /* tt_life * */
    tt_id_map lives_by_id; /* an id's latest life during the walk, and afterwards its first */
    tt_vector processes;   /* tt_process * */
    tt_id_map processes_by_leader;
    tt_arena cluster_arena;
    tt_vector clusters;  /* tt_cluster */
    tt_vector stretches; /* tt_stretch, by CPU and then by time */
    tt_vector edges;     /* tt_edge, in order */
    tt_vector losses;    /* tt_interval, in order: when any CPU was losing events */
    int64_t wanted_pid;  /* tt_options.process, if it is a number */
    int64_t last_switch_ns;
    size_t idle_sleeps; /* switches out of the idle task that say it went to sleep */
    bool idle_was_runnable;
    size_t stretches_with_idle;
    uint32_t partly_switched; /* stretches in which sched_switch was not on throughout */
    bool markers_are_plain;   /* none of them can stand for a signal's event */
    bool process_found;
    bool process_guessed;   /* only a thread of unknown process has that name or id */
    tt_life **recent_lives; /* the walk's cache by the low bits of an id, then each idle task */
} tt_census;

static inline const tt_census *tt_census_of(const tt_model *model)
{
    return (const tt_census *)model;
}

/* threads.c: walks all events for lives, names and the beginnings of stretches. */
tt_status tt_find_threads(tt_census *census, tt_error *err);

/*
 * Some kernels from 4.14 to 4.19 print each prev_state as the next one: R as S, S as D, D as T, and
 * I as R+. It shows in the idle task, which never sleeps.
 */
static inline bool tt_has_shifted_states(const tt_census *census)
{
    return census->idle_sleeps >= 4 && !census->idle_was_runnable;
}

/* Allows for that. Such a kernel's "R+" may also be a preemption, but counts as asleep here. */
tt_leaving tt_shifted_leaving(tt_value state);

static inline tt_leaving tt_true_leaving(const tt_census *census, tt_value state)
{
    return tt_has_shifted_states(census) ? tt_shifted_leaving(state) : tt_state_leaving(state);
}

/* lives.c */

/* Ends any earlier life of the id. NULL when out of memory. */
tt_life *tt_add_life(tt_census *census, int64_t tid, int64_t ts_ns);

/* The kernel prints "<...>" for a name that it has forgotten. */
static inline bool tt_is_thread_name(tt_str name)
{
    return name.len && (name.ptr[0] != '<' || !tt_str_is(name, "<...>"));
}

tt_status tt_index_threads(tt_census *census, tt_error *err);

tt_life *tt_life_of_reused_id(const tt_census *census, const tt_life *first, int64_t ts_ns);

/* tt_model_thread() from the inside. */
static inline tt_life *tt_life_at(const tt_census *census, int64_t tid, int64_t ts_ns)
{
    tt_life *first = tt_id_map_find(&census->lives_by_id, (uint64_t)tid);
    return !first || first->lives == 1 ? first : tt_life_of_reused_id(census, first, ts_ns);
}

/* A list of processes that has no time is taken to be from the trace's end. */
static inline int64_t tt_fact_time(int64_t ts_ns)
{
    return ts_ns ? ts_ns : INT64_MAX;
}

/* processes.c */
tt_status tt_find_processes(tt_census *census, tt_error *err);

/* clusters.c: it uses no field that tt_find_threads() writes, so both may run at once. */
tt_status tt_find_clusters(tt_census *census, tt_error *err);

/* stretches.c */
tt_status tt_find_stretches(tt_census *census, tt_error *err);

void tt_move_to_stretch(tt_census *census, tt_census_cpu *cpu, int64_t ts_ns);

/* The CPU's stretch at a time that never goes back, or NULL in a gap. */
static inline tt_stretch *tt_current_stretch(tt_census *census, tt_census_cpu *cpu, int64_t ts_ns)
{
    if (ts_ns >= cpu->leaves_ns)
        tt_move_to_stretch(census, cpu, ts_ns);
    return cpu->stretch;
}

/* These two learn from each event of a stretch. writer and leaving may be NULL. */
static inline void tt_stretch_add_event(tt_stretch *stretch, const tt_life *writer, int64_t ts_ns)
{
    stretch->has_events = true;
    if (writer != stretch->writer && writer) {
        stretch->changes += stretch->writer != NULL;
        stretch->changed_ns = stretch->writer ? ts_ns : stretch->changed_ns;
        stretch->writer = writer;
    }
    stretch->steady_ns = stretch->changes ? stretch->steady_ns : ts_ns;
}

void tt_stretch_add_switch(tt_stretch *stretch, const tt_life *leaving, int64_t prio,
                           int64_t ts_ns);

/* After the walk: settles what the stretches' events left open, and lists the edges. */
tt_status tt_settle_stretches(tt_census *census, tt_error *err);

/* Where in this time some CPU first lost events, or TT_UNKNOWN if none did. */
int64_t tt_first_loss(const tt_census *census, tt_interval time);

#endif
