/* Grouping threads into processes, and finding the one that tt_options.process names. */
#include "analysis/model/census.h"
#include "analysis/names.h"
#include "base/error.h"
#include "base/number.h"

#include "tracks/task_facts.h"

/* A pid has a process for each life of the thread with that id, or just one if none was seen. */
static uint64_t key_of(const tt_census *census, int64_t pid, int64_t ts_ns)
{
    const tt_life *leader = tt_life_at(census, pid, ts_ns);
    return leader ? UINT64_C(1) << 63 | leader->thread.number : (uint64_t)pid;
}

const tt_process *tt_model_process(const tt_model *model, int64_t pid, int64_t ts_ns)
{
    const tt_census *census = tt_census_of(model);
    return pid > 0 ? tt_id_map_find(&census->processes_by_leader, key_of(census, pid, ts_ns))
                   : NULL;
}

static tt_process *find_process(tt_census *census, int64_t pid, int64_t ts_ns)
{
    const tt_allocator *alloc = census->trace->alloc;
    const uint64_t key = key_of(census, pid, ts_ns);
    tt_process *process = tt_id_map_find(&census->processes_by_leader, key);
    if (process)
        return process;
    process = tt_arena_take(&census->arena, sizeof *process);
    if (!process || !tt_vector_push_pointer(&census->processes, alloc, process) ||
        !tt_id_map_set(&census->processes_by_leader, alloc, key, process))
        return NULL;
    *process = (tt_process){pid, TT_UNKNOWN, TT_UNKNOWN, TT_UNKNOWN, TT_UNKNOWN, tt_str_of("")};
    return process;
}

static void offer_pid(tt_life *life, int64_t pid)
{
    if (life && life->pid == TT_UNKNOWN)
        life->pid = pid;
}

/* Threads that were cloned from one another share what is known of any of them. */
static void share_pids(tt_life *const *lives, size_t count)
{
    for (size_t i = 0; i < count; i++)
        offer_pid(lives[i]->first_sibling, lives[i]->pid);
    for (size_t i = 0; i < count; i++)
        offer_pid(lives[i], lives[i]->first_sibling->pid);
}

/*
 * The best evidence goes first. Headers give the process that an id had when the trace was saved,
 * so they are right for its last life. A marker may give a pid from inside a container.
 */
static void settle_pids(tt_census *census)
{
    tt_life *const *lives = census->lives.items;
    const size_t count = census->lives.count;
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || lives[i + 1]->thread.tid != lives[i]->thread.tid)
            offer_pid(lives[i], lives[i]->told_pid);
    share_pids(lives, count);
    for (size_t i = 0; i < count; i++) {
        offer_pid(lives[i], lives[i]->marker_pid);
        offer_pid(lives[i], lives[i]->told_pid);
    }
    for (size_t i = 0; i < count; i++)
        offer_pid(tt_life_at(census, lives[i]->pid, lives[i]->thread.first_ns), lives[i]->pid);
    share_pids(lives, count);
}

static bool add_threads(tt_census *census)
{
    tt_life *const *lives = census->lives.items;
    for (size_t i = 0; i < census->lives.count; i++) {
        tt_life *life = lives[i];
        if (life->pid == TT_UNKNOWN)
            continue;
        tt_process *process = find_process(census, life->pid, life->thread.first_ns);
        if (!process)
            return false;
        life->thread.process = process;
        if (life->pid != life->thread.tid)
            continue;
        process->name = life->thread.name;
        process->start_ns = life->thread.start_ns;
        process->end_ns = life->thread.end_ns;
        process->parent_pid = life->forker ? life->forker->pid : TT_UNKNOWN;
    }
    /* A process whose leader has exited lasts until its last thread does. */
    for (size_t i = 0; i < census->lives.count; i++) {
        const tt_thread *thread = &lives[i]->thread;
        tt_process *process = (tt_process *)thread->process;
        if (process && process->end_ns != TT_UNKNOWN && thread->end_ns > process->end_ns)
            process->end_ns = thread->end_ns;
    }
    return true;
}

static bool add_facts(tt_census *census)
{
    size_t count = 0;
    const tt_task_fact *facts = tt_task_facts(census->trace, &count);
    for (size_t i = 0; i < count; i++) {
        const tt_task_fact *fact = &facts[i];
        if (!fact->is_process || fact->pid <= 0)
            continue;
        tt_process *process = find_process(census, fact->pid, tt_fact_time(fact->ts_ns));
        if (!process)
            return false;
        if (fact->name.len)
            process->name = fact->name;
        if (fact->parent_pid != TT_UNKNOWN)
            process->parent_pid = fact->parent_pid;
        if (fact->uid != TT_UNKNOWN)
            process->uid = fact->uid;
    }
    return true;
}

/* "surfaceflinger" also names "/system/bin/surfaceflinger". */
static bool is_wanted(const tt_census *census, int64_t id, tt_str name)
{
    const char *wanted = census->trace->options.process;
    const char *slash = tt_str_starts(name, "/") ? memrchr(name.ptr, '/', name.len) : NULL;
    return id == census->wanted_pid || tt_str_is(name, wanted) ||
           (slash && tt_str_is(tt_str_span(slash + 1, tt_str_end(name)), wanted));
}

static void choose(tt_census *census)
{
    const char *wanted = census->trace->options.process;
    tt_str digits = tt_str_of(wanted ? wanted : "");
    if (!tt_take_int(&digits, &census->wanted_pid) || digits.len)
        census->wanted_pid = TT_UNKNOWN;

    tt_process *const *processes = census->processes.items;
    tt_life *const *lives = census->lives.items;
    for (size_t i = 0; i < census->processes.count; i++) {
        processes[i]->chosen = !wanted || is_wanted(census, processes[i]->pid, processes[i]->name);
        census->process_found |= processes[i]->chosen;
    }
    for (size_t i = 0; wanted && i < census->lives.count; i++) {
        const tt_thread *thread = &lives[i]->thread;
        if (lives[i]->pid == thread->tid && is_wanted(census, thread->tid, thread->name))
            ((tt_process *)thread->process)->chosen = census->process_found = true;
    }
    /* Where the trace tells of no such process, a thread may be its leader all the same. */
    for (size_t i = 0; i < census->lives.count; i++) {
        tt_thread *thread = &lives[i]->thread;
        const tt_thread *oldest = &lives[i]->first_sibling->thread;
        if (!wanted || thread->process) {
            thread->chosen = !wanted || thread->process->chosen;
        } else if (is_wanted(census, oldest->tid, oldest->name)) {
            thread->chosen = true;
            census->process_guessed = true;
        }
    }
}

static int by_pid_and_start(const void *left, const void *right)
{
    const tt_process *a = *(const tt_process *const *)left;
    const tt_process *b = *(const tt_process *const *)right;
    if (a->pid != b->pid)
        return tt_compare_ints(a->pid, b->pid);
    /* With no births seen, the one that has not ended comes last. */
    const int by_end =
        ((uint64_t)a->end_ns > (uint64_t)b->end_ns) - ((uint64_t)a->end_ns < (uint64_t)b->end_ns);
    return a->start_ns != b->start_ns ? tt_compare_ints(a->start_ns, b->start_ns) : by_end;
}

tt_status tt_find_processes(tt_census *census, tt_error *err)
{
    settle_pids(census);
    if (!add_threads(census) || !add_facts(census))
        return tt_fail_memory(err);
    tt_vector_sort(&census->processes, sizeof(tt_process *), by_pid_and_start);
    census->model.processes = census->processes.items;
    census->model.process_count = census->processes.count;
    choose(census);
    return TT_OK;
}

bool tt_model_is_chosen(const tt_model *model, int64_t pid, int64_t tid, int64_t ts_ns)
{
    const tt_census *census = tt_census_of(model);
    if (!census->trace->options.process || (pid != TT_UNKNOWN && pid == census->wanted_pid))
        return true;
    const tt_process *process = tt_model_process(model, pid, ts_ns);
    if (process)
        return process->chosen;
    const tt_thread *thread = tt_model_thread(model, pid == TT_UNKNOWN ? tid : pid, ts_ns);
    return thread && thread->chosen;
}

static tt_status fail_as_thread(const tt_thread *thread, tt_error *err)
{
    const tt_process *process = thread->process;
    return tt_fail(err, TT_ERR_NOT_FOUND,
                   "%.*s-%lld is not a process, but a thread of the process %lld \"%.*s\"",
                   tt_str_quoted_len(thread->name), thread->name.ptr, (long long)thread->tid,
                   (long long)process->pid, tt_str_quoted_len(process->name), process->name.ptr);
}

tt_status tt_model_expect_process(const tt_model *model, tt_error *err)
{
    const tt_census *census = tt_census_of(model);
    const char *wanted = census->trace->options.process;
    if (!wanted || census->process_found || census->process_guessed)
        return TT_OK;
    tt_buffer names = {.alloc = census->trace->alloc};
    for (size_t i = 0; i < model->process_count; i++)
        tt_add_candidate(&names, model->processes[i]->name);
    for (size_t i = 0; i < model->thread_count; i++) {
        const tt_thread *thread = model->threads[i];
        if (!thread->process) {
            tt_add_candidate(&names, thread->name);
        } else if (is_wanted(census, thread->tid, thread->name)) {
            tt_buffer_free(&names);
            return fail_as_thread(thread, err);
        }
    }
    const char *what =
        model->process_count
            ? "the trace has no process"
            : "the trace tells of no processes (set the option record-tgid), and has no thread";
    return tt_fail_near(&names, what, wanted, err);
}
