/* The metrics of tasks: how long they ran, and how long they waited for a CPU. */
#include "analysis/metrics/probes.h"
#include "base/error.h"

#include <math.h>

/* Where a task lands decides whether some of its turns end in preemption. */
static const double chance_preemptions = 0.05;

/* All the threads of one name. */
typedef struct {
    tt_series run_time;
    tt_series switches;
    tt_series migrations;
    tt_series contention;
    tt_worst longest_run;
    tt_worst longest_wait; /* from a wakeup, finished or not */
    tt_worst longest_runnable;
    tt_worst longest_preemption;
    tt_worst most_contended;
    bool seen;
} task;

tt_status tt_tasks_start(tt_task_sums *sums, const tt_probe *probe, tt_error *err)
{
    /* A switch ends each finished wait, and begins each preemption. */
    const size_t switches = tt_count_events(probe->trace, "sched_switch");
    if (!tt_vector_extend(&sums->tasks, probe->trace->alloc, sizeof(task),
                          probe->model->names.count))
        return tt_fail_memory(err);
    const tt_status status = tt_samples_start(&sums->waits, probe->trace, switches, err);
    return status == TT_OK ? tt_samples_start(&sums->preemptions, probe->trace, switches, err)
                           : status;
}

void tt_tasks_free(tt_task_sums *sums, const tt_allocator *alloc)
{
    tt_vector_free(&sums->tasks, alloc);
    tt_samples_free(&sums->waits);
    tt_samples_free(&sums->preemptions);
}

/* NULL for a thread that statistics leave out. */
static task *task_of(tt_task_sums *sums, const tt_thread *thread)
{
    if (thread->tid == TT_IDLE_TID || !thread->chosen)
        return NULL;
    task *own = (task *)sums->tasks.items + thread->name_number;
    own->seen = true;
    return own;
}

void tt_tasks_on_run(tt_task_sums *sums, const tt_probe *probe, const tt_run *run)
{
    task *own = task_of(sums, run->thread);
    if (!own)
        return;
    const size_t part = tt_part_at(probe->ruler, run->time.start_ns);
    tt_series_add_time(&own->run_time, probe->ruler, run->time, 1);
    tt_series_add(&own->switches, part, run->switched_in);
    tt_series_add(&own->migrations, part, run->migrated);
    tt_note_worst(&own->longest_run, (tt_worst){tt_interval_length(run->time), run->time.start_ns});
}

void tt_tasks_on_wait(tt_task_sums *sums, const tt_wait *wait)
{
    task *own = wait->was_running ? NULL : task_of(sums, wait->thread);
    if (!own)
        return;
    const int64_t ns = tt_interval_length(wait->time);
    tt_note_worst(&own->longest_wait, (tt_worst){ns, wait->time.start_ns});
    if (!wait->unfinished)
        tt_samples_add(&sums->waits,
                       (tt_sample){ns, wait->time.start_ns, wait->thread->name_number});
}

void tt_tasks_on_state(tt_task_sums *sums, const tt_probe *probe, const tt_state *state)
{
    task *own = task_of(sums, state->thread);
    if (!own)
        return;
    const tt_worst wait = {tt_interval_length(state->time), state->time.start_ns,
                           state->contention_ns ? state->blocker : NULL};
    const bool preempted = state->kind == TT_PREEMPTED;
    tt_note_worst(preempted ? &own->longest_preemption : &own->longest_runnable, wait);
    if (preempted)
        tt_samples_add(&sums->preemptions,
                       (tt_sample){wait.ns, wait.at_ns, state->thread->name_number});
    if (!state->contention_ns)
        return;
    tt_series_add(&own->contention, tt_part_at(probe->ruler, wait.at_ns),
                  (double)state->contention_ns);
    tt_note_worst(&own->most_contended, (tt_worst){state->contention_ns, wait.at_ns, wait.blocker});
}

static void add_waits(const tt_probe *probe, const char *key, const task *own, tt_sorted waits)
{
    const tt_durations all = tt_estimate_durations(waits, probe->ruler);
    const double stall_ns = TT_STALLS * probe->stall_ns;
    tt_worst worst = own->longest_wait;
    worst.blocker = own->longest_runnable.blocker;
    if (waits.count || worst.ns || !key[0])
        tt_probe_add(probe, TT_METRIC_LATENCY_COUNT, key, all.count);
    if (waits.count) {
        tt_add_duration(probe, TT_METRIC_LATENCY_MEAN, key, all.mean, waits.count, stall_ns, worst);
        tt_add_duration(probe, TT_METRIC_LATENCY_P50, key, all.p50, waits.count, stall_ns, worst);
        tt_add_duration(probe, TT_METRIC_LATENCY_P99, key, all.p99, waits.count, stall_ns, worst);
    }
    if (waits.count || worst.ns)
        tt_add_duration(probe, TT_METRIC_LATENCY_MAX, key, tt_estimate_constant((double)worst.ns),
                        waits.count, stall_ns, worst);
}

/*
 * For a sum of waits. A task that hardly runs, such as a kernel worker, is woken on whichever CPU
 * is busy and waits there by design, so its sum tells nothing. Its longest wait is still judged.
 */
static double summed_stall(const tt_probe *probe, const char *key, const task *own, double stall_ns)
{
    const double least_ns = TT_LEAST_SHARE_OF_LENGTH * (double)tt_interval_length(probe->span);
    return key[0] && own->run_time.total < least_ns ? INFINITY : stall_ns;
}

/* A task that was never preempted has zeroes, so that a rule about it can pass. */
static void add_preemptions(const tt_probe *probe, const char *key, const task *own,
                            tt_sorted sorted)
{
    const tt_durations all = tt_estimate_durations(sorted, probe->ruler);
    const double stall_ns = TT_STALLS * probe->stall_ns;
    const tt_worst worst = own->longest_preemption;
    const size_t count = sorted.count;
    tt_add_duration(probe, TT_METRIC_PREEMPTION_COUNT, key, all.count, count,
                    chance_preemptions * own->switches.total, worst);
    tt_add_duration(probe, TT_METRIC_PREEMPTION_TOTAL, key, all.total, count,
                    summed_stall(probe, key, own, probe->stall_ns), worst);
    tt_add_duration(probe, TT_METRIC_PREEMPTION_P99, key, all.p99, count, stall_ns, worst);
    tt_add_duration(probe, TT_METRIC_PREEMPTION_MAX, key, tt_estimate_constant((double)worst.ns),
                    count, stall_ns, worst);
}

static void add_task(const tt_probe *probe, const char *key, const task *own, tt_sorted waits,
                     tt_sorted preemptions)
{
    if (tt_has_wait_events(probe->trace))
        add_waits(probe, key, own, waits);
    add_preemptions(probe, key, own, preemptions);
    tt_add_duration(probe, TT_METRIC_CONTENTION, key, tt_estimate_sum(&own->contention), 0,
                    summed_stall(probe, key, own, 0), own->most_contended);
    tt_add_duration(probe, TT_METRIC_RUN_TIME, key, tt_estimate_sum(&own->run_time), 0, 0,
                    own->longest_run);
    tt_probe_add(probe, TT_METRIC_SWITCHES, key, tt_estimate_sum(&own->switches));
    tt_probe_add(probe, TT_METRIC_MIGRATIONS, key, tt_estimate_sum(&own->migrations));
}

static task all_tasks(const tt_task_sums *sums)
{
    task all = {0};
    for (size_t i = 0; i < sums->tasks.count; i++) {
        const task *own = (const task *)sums->tasks.items + i;
        tt_series_add_series(&all.run_time, &own->run_time);
        tt_series_add_series(&all.switches, &own->switches);
        tt_series_add_series(&all.migrations, &own->migrations);
        tt_series_add_series(&all.contention, &own->contention);
        tt_note_worst(&all.longest_run, own->longest_run);
        tt_note_worst(&all.longest_wait, own->longest_wait);
        tt_note_worst(&all.longest_runnable, own->longest_runnable);
        tt_note_worst(&all.longest_preemption, own->longest_preemption);
        tt_note_worst(&all.most_contended, own->most_contended);
    }
    return all;
}

/* By how much the longest of some samples passes their median. */
static double excess_of(tt_sorted sorted)
{
    if (!sorted.count)
        return 0;
    return (double)(tt_sorted_at(sorted, sorted.count - 1)->ns -
                    tt_sorted_at(sorted, tt_percentile_rank(sorted.count, 50) - 1)->ns);
}

typedef struct {
    const char *key;
    size_t number;
} task_name;

static int by_key(const void *left, const void *right)
{
    return strcmp(((const task_name *)left)->key, ((const task_name *)right)->key);
}

/* In order of name, so that one sort serves every metric. */
static void add_each_task(tt_task_sums *sums, const tt_probe *probe)
{
    const task *tasks = sums->tasks.items;
    tt_vector names = {0};
    for (size_t i = 0; i < sums->tasks.count && !probe->metrics->failed; i++) {
        if (!tasks[i].seen)
            continue;
        task_name *name = tt_vector_push(&names, probe->trace->alloc, sizeof *name);
        probe->metrics->failed = !name;
        if (name)
            *name = (task_name){
                tt_metrics_keep(probe->metrics, tt_map_key(&probe->model->names, i)), i};
    }
    tt_vector_sort(&names, sizeof(task_name), by_key);
    for (size_t i = 0; i < names.count; i++) {
        const task_name name = ((const task_name *)names.items)[i];
        add_task(probe, name.key, &tasks[name.number],
                 tt_samples_or_none(&sums->waits, name.number),
                 tt_samples_or_none(&sums->preemptions, name.number));
    }
    tt_vector_free(&names, probe->trace->alloc);
}

tt_status tt_tasks_sort(tt_task_sums *sums, tt_error *err)
{
    const tt_status status = tt_samples_sort(&sums->waits, err);
    return status == TT_OK ? tt_samples_sort(&sums->preemptions, err) : status;
}

void tt_add_tasks(tt_task_sums *sums, tt_probe *probe)
{
    if (!tt_count_events(probe->trace, "sched_switch"))
        return;
    const tt_sorted waits = tt_samples_all(&sums->waits);
    const tt_sorted preemptions = tt_samples_all(&sums->preemptions);
    /* What held one task up by chance may hold up any. */
    probe->stall_ns = fmax(excess_of(waits), excess_of(preemptions));
    const task all = all_tasks(sums);
    add_task(probe, "", &all, waits, preemptions);
    add_each_task(sums, probe);
}
