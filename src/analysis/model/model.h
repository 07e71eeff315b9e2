/*
 * What holds for a whole trace, whatever the window: its threads, processes and clusters. It is
 * made once and never changes, so any thread may read it. play.h tells what they were doing.
 */
#ifndef TT_ANALYSIS_MODEL_MODEL_H
#define TT_ANALYSIS_MODEL_MODEL_H

#include "analysis/model/events.h"

/* Throughout, an unknown integer is TT_UNKNOWN and an unknown name is empty. */
typedef struct {
    int64_t pid;
    int64_t parent_pid;
    int64_t uid;
    int64_t start_ns;
    int64_t end_ns;
    tt_str name;
    bool chosen; /* tt_options.process is unset, or names it */
} tt_process;

/* One life of a thread id. Each CPU's idle task is one too, with tid 0, but is not listed. */
typedef struct {
    int64_t tid;
    tt_str name;               /* the last that it had */
    uint32_t name_number;      /* in tt_model.names */
    uint32_t number;           /* below tt_model.thread_count, but for an idle task */
    const tt_process *process; /* or NULL */
    int64_t start_ns;          /* when it was forked */
    int64_t end_ns;            /* when it exited */
    int64_t first_ns;          /* its first sign */
    int64_t last_ns;           /* end_ns, or when its id was reused, or INT64_MAX */
    bool chosen;               /* tt_options.process is unset, or names its process */
} tt_thread;

typedef struct {
    tt_str key;           /* such as "0,3-5" */
    const uint32_t *cpus; /* rising; some may be beyond tt_model.cpu_count */
    size_t cpu_count;
} tt_cluster;

typedef struct {
    const tt_thread *const *threads; /* by tid, then in order of time */
    size_t thread_count;
    const tt_process *const *processes; /* likewise */
    size_t process_count;
    tt_map names;               /* of threads, as tt_add_name() writes them */
    const tt_cluster *clusters; /* given, or else inferred; given ones may overlap */
    size_t cluster_count;
    uint32_t cpu_count;
} tt_model;

/* Makes the model on first use. It lasts as long as the trace. */
tt_status tt_trace_model(tt_trace *trace, const tt_model **model, tt_error *err);

/* The life that an id had at that time, or else its first. NULL for 0 and for an unknown id. */
const tt_thread *tt_model_thread(const tt_model *model, int64_t tid, int64_t ts_ns);
const tt_process *tt_model_process(const tt_model *model, int64_t pid, int64_t ts_ns);

/* Whether statistics count what belongs to a pid or a tid. Either may be TT_UNKNOWN. */
bool tt_model_is_chosen(const tt_model *model, int64_t pid, int64_t tid, int64_t ts_ns);

/* TT_ERR_NOT_FOUND, with near names, if tt_options.process names nothing in the trace. */
tt_status tt_model_expect_process(const tt_model *model, tt_error *err);

/* How much of the span a CPU's gaps take. Shares are of the span less this. */
int64_t tt_model_lost_ns(const tt_model *model, uint32_t cpu, tt_interval span);

#endif
