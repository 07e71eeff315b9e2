/* The metrics of tasks: how long they ran, and how long they waited for a CPU. */
#include "analysis/metrics/probes.h"
#include "base/error.h"

#include <math.h>

/* Where a task lands decides whether some of its turns end in preemption. */
static const double chance_preemptions = 0.05;

/* These two are of all the threads of one name. */
typedef struct tt_task_runs {
    tt_series time;
    tt_series switches;
    tt_series migrations;
    tt_worst longest;
    bool seen;
} task_runs;

typedef struct tt_task_waits {
    tt_series contention;
    tt_worst longest_wait; /* from a wakeup, finished or not */
    tt_worst longest_runnable;
    tt_worst longest_preemption;
    tt_worst most_contended;
    bool seen;
} task_waits;

typedef struct {
    task_runs runs;
    task_waits waits;
} task;

static void *take_zeroed(tt_store *store, size_t size)
{
    void *block = tt_store_take(store, size);
    return block ? memset(block, 0, size) : NULL;
}

tt_status tt_tasks_start(tt_task_sums *sums, const tt_probe *probe, tt_error *err)
{
    const size_t names = probe->model->names.count;
    tt_spill_init_store(&probe->trace->root->spill, &sums->store);
    sums->runs = take_zeroed(&sums->store, names * sizeof *sums->runs);
    sums->task_waits = take_zeroed(&sums->store, names * sizeof *sums->task_waits);
    if (!sums->runs || !sums->task_waits)
        return tt_fail_memory(err);
    /* A switch ends each finished wait, and begins each preemption. */
    const size_t switches = tt_count_events(probe->trace, "sched_switch");
    const tt_status status = tt_samples_start(&sums->waits, probe->trace, switches, err);
    return status == TT_OK ? tt_samples_start(&sums->preemptions, probe->trace, switches, err)
                           : status;
}

void tt_tasks_free(tt_task_sums *sums)
{
    tt_store_free(&sums->store);
    tt_samples_free(&sums->waits);
    tt_samples_free(&sums->preemptions);
}

static bool is_counted(const tt_thread *thread)
{
    return thread->tid != TT_IDLE_TID && thread->chosen;
}

/* NULL for a thread that statistics leave out. */
static task_waits *waits_of(tt_task_sums *sums, const tt_thread *thread)
{
    if (!is_counted(thread))
        return NULL;
    task_waits *own = &sums->task_waits[thread->name_number];
    own->seen = true;
    return own;
}

void tt_tasks_on_run(tt_task_sums *sums, const tt_probe *probe, const tt_run *run)
{
    if (!is_counted(run->thread))
        return;
    task_runs *own = &sums->runs[run->thread->name_number];
    own->seen = true;
    const size_t part = tt_part_at(probe->ruler, run->time.start_ns);
    tt_series_add_time(&own->time, probe->ruler, run->time, 1);
    tt_series_add(&own->switches, part, run->switched_in);
    tt_series_add(&own->migrations, part, run->migrated);
    tt_note_worst(&own->longest, (tt_worst){tt_interval_length(run->time), run->time.start_ns});
}

void tt_tasks_on_wait(tt_task_sums *sums, const tt_wait *wait)
{
    task_waits *own = wait->was_running ? NULL : waits_of(sums, wait->thread);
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
    task_waits *own = waits_of(sums, state->thread);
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
    tt_worst worst = own->waits.longest_wait;
    worst.blocker = own->waits.longest_runnable.blocker;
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
    return key[0] && own->runs.time.total < least_ns ? INFINITY : stall_ns;
}

/* A task that was never preempted has zeroes, so that a rule about it can pass. */
static void add_preemptions(const tt_probe *probe, const char *key, const task *own,
                            tt_sorted sorted)
{
    const tt_durations all = tt_estimate_durations(sorted, probe->ruler);
    const double stall_ns = TT_STALLS * probe->stall_ns;
    const tt_worst worst = own->waits.longest_preemption;
    const size_t count = sorted.count;
    tt_add_duration(probe, TT_METRIC_PREEMPTION_COUNT, key, all.count, count,
                    chance_preemptions * own->runs.switches.total, worst);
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
    tt_add_duration(probe, TT_METRIC_CONTENTION, key, tt_estimate_sum(&own->waits.contention), 0,
                    summed_stall(probe, key, own, 0), own->waits.most_contended);
    tt_add_duration(probe, TT_METRIC_RUN_TIME, key, tt_estimate_sum(&own->runs.time), 0, 0,
                    own->runs.longest);
    tt_probe_add(probe, TT_METRIC_SWITCHES, key, tt_estimate_sum(&own->runs.switches));
    tt_probe_add(probe, TT_METRIC_MIGRATIONS, key, tt_estimate_sum(&own->runs.migrations));
}

static task all_tasks(const tt_task_sums *sums, size_t names)
{
    task all = {0};
    for (size_t i = 0; i < names; i++) {
        const task *own = &(task){sums->runs[i], sums->task_waits[i]};
        tt_series_add_series(&all.runs.time, &own->runs.time);
        tt_series_add_series(&all.runs.switches, &own->runs.switches);
        tt_series_add_series(&all.runs.migrations, &own->runs.migrations);
        tt_series_add_series(&all.waits.contention, &own->waits.contention);
        tt_note_worst(&all.runs.longest, own->runs.longest);
        tt_note_worst(&all.waits.longest_wait, own->waits.longest_wait);
        tt_note_worst(&all.waits.longest_runnable, own->waits.longest_runnable);
        tt_note_worst(&all.waits.longest_preemption, own->waits.longest_preemption);
        tt_note_worst(&all.waits.most_contended, own->waits.most_contended);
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
    tt_vector names = {0};
    for (size_t i = 0; i < probe->model->names.count && !probe->metrics->failed; i++) {
        if (!sums->runs[i].seen && !sums->task_waits[i].seen)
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
        add_task(probe, name.key, &(task){sums->runs[name.number], sums->task_waits[name.number]},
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
    const task all = all_tasks(sums, probe->model->names.count);
    add_task(probe, "", &all, waits, preemptions);
    add_each_task(sums, probe);
}
