#include "import/ftrace/restarts.h"

#include "base/error.h"

#include <stdio.h>

enum {
    HEADER = TT_MAX_CPUS /* in place of a run's CPU */
};

typedef struct {
    uint32_t cpu;
    uint64_t first_ns;
    uint64_t end_ns; /* 1 more than the last */
} run;

typedef struct {
    size_t count;
    run runs[];
} waiting_block;

typedef struct {
    uint64_t end_ns;
    uint64_t headers; /* that came before its last event */
} cpu_state;

tt_status tt_cpu_runs_init(tt_cpu_runs *runs, tt_restarts *shared, tt_error *err)
{
    *runs = (tt_cpu_runs){shared};
    runs->ends = tt_alloc_zeroed(shared->trace->alloc, TT_MAX_CPUS, sizeof *runs->ends);
    return runs->ends ? TT_OK : tt_fail_memory(err);
}

void tt_cpu_runs_free(tt_cpu_runs *runs)
{
    tt_vector_free(&runs->runs, runs->shared->trace->alloc);
    tt_free(runs->shared->trace->alloc, runs->ends);
}

void tt_cpu_runs_open(tt_cpu_runs *runs, uint32_t cpu, int64_t ts_ns)
{
    run *added = tt_vector_push(&runs->runs, runs->shared->trace->alloc, sizeof *added);
    if (added)
        *added = (run){cpu, (uint64_t)ts_ns};
    runs->failed |= !added;
}

static void close_runs(tt_cpu_runs *runs)
{
    for (run *items = runs->runs.items; runs->first_open < runs->runs.count; runs->first_open++) {
        run *open = &items[runs->first_open];
        open->end_ns = runs->ends[open->cpu];
        runs->ends[open->cpu] = 0;
    }
}

void tt_cpu_runs_add_header(tt_cpu_runs *runs)
{
    close_runs(runs);
    tt_cpu_runs_open(runs, HEADER, 0);
    runs->first_open = runs->runs.count;
}

static tt_status judge_run(tt_restarts *restarts, run next, tt_error *err)
{
    if (next.cpu == HEADER) {
        restarts->headers++;
        return TT_OK;
    }
    if (!tt_vector_extend(&restarts->cpus, restarts->trace->alloc, sizeof(cpu_state), next.cpu + 1))
        return tt_fail_memory(err);
    cpu_state *cpu = (cpu_state *)restarts->cpus.items + next.cpu;
    const bool restarted = cpu->headers != restarts->headers && next.first_ns < cpu->end_ns;
    *cpu = (cpu_state){next.end_ns, restarts->headers};
    if (!restarted)
        return TT_OK;
    char why[128];
    (void)snprintf(
        why, sizeof why,
        "CPU %u's time starts again under a second header, as when two traces are joined",
        next.cpu);
    return tt_trace_set_unreliable(restarts->trace, why, err);
}

static tt_status judge_waiting(tt_restarts *restarts, tt_error *err)
{
    tt_status status = TT_OK;
    waiting_block *block = NULL;
    while (status == TT_OK && (block = tt_id_map_find(&restarts->waiting, restarts->next_block))) {
        for (size_t i = 0; i < block->count && status == TT_OK; i++)
            status = judge_run(restarts, block->runs[i], err);
        tt_id_map_remove(&restarts->waiting, restarts->next_block++);
        tt_free(restarts->trace->alloc, block);
    }
    return status;
}

tt_status tt_cpu_runs_end_block(tt_cpu_runs *runs, uint32_t number, tt_error *err)
{
    tt_restarts *restarts = runs->shared;
    const tt_allocator *alloc = restarts->trace->alloc;
    close_runs(runs);
    const size_t size = runs->runs.count * sizeof(run);
    waiting_block *block = runs->failed ? NULL : tt_alloc(alloc, sizeof *block + size);
    if (!block)
        return tt_fail_memory(err);
    block->count = runs->runs.count;
    if (size)
        memcpy(block->runs, runs->runs.items, size);
    runs->runs.count = runs->first_open = 0;

    pthread_mutex_lock(&restarts->lock);
    const bool added = tt_id_map_set(&restarts->waiting, alloc, number, block);
    const tt_status status = added ? judge_waiting(restarts, err) : tt_fail_memory(err);
    pthread_mutex_unlock(&restarts->lock);
    if (!added)
        tt_free(alloc, block);
    return status;
}

void tt_restarts_free(tt_restarts *restarts)
{
    const tt_allocator *alloc = restarts->trace->alloc;
    for (size_t i = 0; i < restarts->waiting.slot_count; i++)
        tt_free(alloc, restarts->waiting.slots[i].value);
    tt_id_map_free(&restarts->waiting, alloc);
    tt_vector_free(&restarts->cpus, alloc);
    pthread_mutex_destroy(&restarts->lock);
}
