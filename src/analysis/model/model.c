#include "analysis/model/census.h"
#include "base/error.h"
#include "base/workers.h"

static void free_census(void *state)
{
    tt_census *census = state;
    const tt_allocator *alloc = census->trace->alloc;
    tt_map_free(&census->model.names);
    tt_vector_free(&census->lives, alloc);
    tt_id_map_free(&census->lives_by_id, alloc);
    tt_vector_free(&census->processes, alloc);
    tt_id_map_free(&census->processes_by_leader, alloc);
    tt_vector_free(&census->clusters, alloc);
    tt_vector_free(&census->stretches, alloc);
    tt_vector_free(&census->edges, alloc);
    tt_vector_free(&census->losses, alloc);
    tt_free(alloc, census);
}

/* One more than the trace has stands for any other CPU that an event may mention. */
static tt_status add_cpus(tt_census *census, tt_error *err)
{
    const uint32_t declared = census->trace->summary.cpus;
    const uint32_t count = declared < TT_MAX_CPUS ? declared : TT_MAX_CPUS;
    census->cpus = tt_arena_zeroed(&census->arena, count + 1, sizeof *census->cpus);
    if (!census->cpus)
        return tt_fail_memory(err);
    census->model.cpu_count = count;
    for (uint32_t cpu = 0; cpu <= count; cpu++)
        census->cpus[cpu].idle_task.thread = (tt_thread){
            .tid = TT_IDLE_TID,
            .name = tt_str_of("swapper"),
            .number = UINT32_MAX,
            .start_ns = TT_UNKNOWN,
            .end_ns = TT_UNKNOWN,
            .last_ns = INT64_MAX,
            .chosen = true,
        };
    return TT_OK;
}

static tt_status take_a_walk(tt_worker_pool *pool, void *census, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t task = 0; status == TT_OK && tt_pool_next_task(pool, 2, &task);)
        status = task ? tt_find_clusters(census, err) : tt_find_threads(census, err);
    return status;
}

static tt_status find_threads_and_clusters(tt_census *census, tt_error *err)
{
    return tt_run_workers(tt_analysis_threads(census->trace), take_a_walk, census, err);
}

static tt_status take_census(tt_trace *root, tt_error *err)
{
    static tt_status (*const steps[])(tt_census *, tt_error *) = {
        add_cpus,         tt_find_stretches, find_threads_and_clusters, tt_settle_stretches,
        tt_index_threads, tt_find_processes};
    tt_census *census = tt_alloc(root->alloc, sizeof *census);
    if (!census)
        return tt_fail_memory(err);
    *census = (tt_census){.model.names.alloc = root->alloc,
                          .trace = root,
                          .arena.store = &root->store,
                          .cluster_arena.store = &root->store};
    tt_status status = TT_OK;
    for (size_t i = 0; i < sizeof steps / sizeof *steps && status == TT_OK; i++)
        status = steps[i](census, err);
    if (status == TT_OK)
        root->model = (tt_attachment){census, free_census};
    else
        free_census(census);
    return status;
}

tt_status tt_trace_model(tt_trace *trace, const tt_model **model, tt_error *err)
{
    tt_trace *root = trace->root;
    tt_trace_lock_builds(root);
    const tt_status status = root->model.state ? TT_OK : take_census(root, err);
    *model = root->model.state;
    tt_trace_unlock_builds(root);
    return status;
}

const tt_thread *tt_model_thread(const tt_model *model, int64_t tid, int64_t ts_ns)
{
    return (const tt_thread *)tt_life_at(tt_census_of(model), tid, ts_ns);
}
