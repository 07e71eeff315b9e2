/*
 * Noticing two recordings in one file: a CPU whose time starts again under a second header.
 * Per-CPU files joined end to end have several headers too, but each CPU is under one alone.
 */
#ifndef TT_IMPORT_FTRACE_RESTARTS_H
#define TT_IMPORT_FTRACE_RESTARTS_H

#include "base/id_map.h"
#include "table/trace.h"

/* What the workers share. Start from {trace}, with the lock set up. */
typedef struct {
    tt_trace *trace;
    pthread_mutex_t lock;
    tt_id_map waiting; /* the runs of blocks that came before their turn, by number */
    uint32_t next_block;
    uint64_t headers;
    tt_vector cpus;
} tt_restarts;

/* One worker's notes on its block: each CPU's first and last time between headers. */
typedef struct {
    tt_restarts *shared;
    tt_vector runs;
    size_t first_open;
    bool failed;
    uint64_t *ends; /* for each CPU, 1 more than its last time, or 0 if it has no open run */
} tt_cpu_runs;

tt_status tt_cpu_runs_init(tt_cpu_runs *runs, tt_restarts *shared, tt_error *err);
void tt_cpu_runs_free(tt_cpu_runs *runs);

void tt_cpu_runs_open(tt_cpu_runs *runs, uint32_t cpu, int64_t ts_ns);

static inline void tt_cpu_runs_add_event(tt_cpu_runs *runs, uint32_t cpu, int64_t ts_ns)
{
    if (!runs->ends[cpu])
        tt_cpu_runs_open(runs, cpu, ts_ns);
    runs->ends[cpu] = (uint64_t)ts_ns + 1;
}

void tt_cpu_runs_add_header(tt_cpu_runs *runs);

/* Blocks are judged in input order, whichever ends first. A restart makes the trace unreliable. */
tt_status tt_cpu_runs_end_block(tt_cpu_runs *runs, uint32_t number, tt_error *err);

void tt_restarts_free(tt_restarts *restarts);

#endif
