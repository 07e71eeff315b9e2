/* The list of threads: adding to it, completing it from lists of processes, and looking one up. */
#include "analysis/model/census.h"
#include "analysis/names.h"
#include "base/error.h"
#include "tracks/task_facts.h"

tt_life *tt_add_life(tt_census *census, int64_t tid, int64_t ts_ns)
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

static bool add_listed_threads(tt_census *census)
{
    size_t count = 0;
    const tt_task_fact *facts = tt_task_facts(census->trace, &count);
    for (size_t i = 0; i < count; i++) {
        const tt_task_fact *fact = &facts[i];
        if (!fact->is_process && fact->tid > TT_IDLE_TID &&
            !tt_id_map_find(&census->lives_by_id, (uint64_t)fact->tid) &&
            !tt_add_life(census, fact->tid, tt_fact_time(fact->ts_ns)))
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
        if (tt_is_thread_name(fact->name) && !life->named_by_event &&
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

tt_status tt_index_threads(tt_census *census, tt_error *err)
{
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

tt_life *tt_life_of_reused_id(const tt_census *census, const tt_life *first, int64_t ts_ns)
{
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
