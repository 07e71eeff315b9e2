/* What a trace tells of its tasks outside its events, as a list of processes does. */
#ifndef TT_TRACKS_TASK_FACTS_H
#define TT_TRACKS_TASK_FACTS_H

#include "table/trace.h"

/* An id that is not told is TT_UNKNOWN. */
typedef struct {
    int64_t ts_ns; /* when it was told, or 0 */
    int64_t tid;
    int64_t pid;
    int64_t parent_pid;
    int64_t uid;
    tt_str name;     /* may be empty */
    bool is_process; /* tid is pid, and name is the process's, which its main thread's may not be */
    size_t order;    /* set when it is added */
} tt_task_fact;

/* Copies the fact and its name, unless it repeats the last one of that id. Not thread-safe. */
tt_status tt_add_task_fact(tt_trace *trace, const tt_task_fact *fact, tt_error *err);

/* All of them, in order of time. They last as long as the trace. */
const tt_task_fact *tt_task_facts(const tt_trace *trace, size_t *count);

/* An importer that gives its facts times calls this after the last. */
void tt_sort_task_facts(tt_trace *trace);

#endif
