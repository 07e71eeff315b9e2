/* The metrics of CPUs and clusters, and of the other signals. */
#include "analysis/metrics/probes.h"
#include "base/error.h"
#include "base/number.h"

#include <math.h>

enum {
    IDLE_DEPTHS = TT_METRIC_IDLE3 - TT_METRIC_IDLE + 1,
};

/* Nothing but times, so that the whole trace's are the sum of the CPUs'. */
typedef enum {
    SEEN, /* the span, less gaps */
    BUSY,
    UNUSED, /* the idle task's */
    IRQ,
    SOFTIRQ,
    IDLE_UNSURE, /* in an idle state whose depth the trace does not tell */
    IDLE_STATE,  /* one for each depth; the last takes the deeper ones too */
    CPU_TIMES = IDLE_STATE + IDLE_DEPTHS,
} cpu_time;

typedef struct {
    tt_series of[CPU_TIMES];
} cpu_times;

static const tt_level_metrics signal_metrics[TT_SIGNAL_USER + 1] = {
    [TT_SIGNAL_CPU_FREQUENCY] = {TT_METRIC_FREQUENCY, .scale = 1, .has_whole = true},
    [TT_SIGNAL_CPU_CAPACITY] = {TT_METRIC_CAPACITY, .scale = 1, .has_whole = true},
    [TT_SIGNAL_CPU_UTIL] = {TT_METRIC_CPU_UTIL, .scale = 1, .has_whole = true},
    [TT_SIGNAL_CPU_LOAD] = {TT_METRIC_CPU_LOAD, .scale = 1, .has_whole = true},
    [TT_SIGNAL_TASK_UTIL] = {TT_METRIC_TASK_UTIL, .scale = 1},
    [TT_SIGNAL_TASK_LOAD] = {TT_METRIC_TASK_LOAD, .scale = 1},
    [TT_SIGNAL_TEMPERATURE] = {TT_METRIC_TEMPERATURE_MEAN, TT_METRIC_TEMPERATURE_MAX, 1e-3, true},
    [TT_SIGNAL_CLUSTER_AWAKE] = {TT_METRIC_CLUSTER_AWAKE, .scale = 100},
    [TT_SIGNAL_USER] = {TT_METRIC_SIGNAL_MEAN, TT_METRIC_SIGNAL_MAX, 1},
};

tt_status tt_cpus_start(tt_cpu_sums *sums, const tt_probe *probe, tt_error *err)
{
    for (size_t i = 0; i <= TT_SIGNAL_USER; i++)
        sums->levels[i].keys.alloc = probe->trace->alloc;
    if (!tt_vector_extend(&sums->cpus, probe->trace->alloc, sizeof(cpu_times),
                          probe->model->cpu_count))
        return tt_fail_memory(err);
    for (uint32_t cpu = 0; cpu < probe->model->cpu_count; cpu++) {
        tt_interval time = {.end_ns = probe->span.start_ns};
        for (size_t part = 0; part < TT_PARTS; part++) {
            const int64_t left_ns = probe->span.end_ns - time.end_ns;
            time.start_ns = time.end_ns;
            time.end_ns += left_ns < probe->ruler.part_ns ? left_ns : probe->ruler.part_ns;
            tt_series_add(
                &((cpu_times *)sums->cpus.items)[cpu].of[SEEN], part,
                (double)(tt_interval_length(time) - tt_model_lost_ns(probe->model, cpu, time)));
        }
    }
    return TT_OK;
}

void tt_cpus_free(tt_cpu_sums *sums, const tt_allocator *alloc)
{
    tt_vector_free(&sums->cpus, alloc);
    tt_vector_free(&sums->slots, alloc);
    for (size_t i = 0; i <= TT_SIGNAL_USER; i++)
        tt_levels_free(&sums->levels[i]);
}

static void add_time(tt_cpu_sums *sums, const tt_probe *probe, uint64_t cpu, cpu_time which,
                     tt_interval time)
{
    const tt_vector *cpus = &sums->cpus;
    if (cpu < cpus->count)
        tt_series_add_time(&((cpu_times *)cpus->items)[cpu].of[which], probe->ruler, time, 1);
}

void tt_cpus_on_run(tt_cpu_sums *sums, const tt_probe *probe, const tt_run *run)
{
    add_time(sums, probe, run->cpu, run->thread->tid == TT_IDLE_TID ? UNUSED : BUSY, run->time);
}

void tt_cpus_on_interrupt(tt_cpu_sums *sums, const tt_probe *probe, const tt_interrupt_time *irq)
{
    add_time(sums, probe, irq->cpu, irq->soft ? SOFTIRQ : IRQ, irq->time);
}

static void on_idle(tt_cpu_sums *sums, const tt_probe *probe, const tt_level *level)
{
    const int64_t state = tt_int_or_unknown(level->value);
    const uint64_t cpu = (uint64_t)level->signal->cpu;
    if (state == TT_UNKNOWN)
        add_time(sums, probe, cpu, IDLE_UNSURE, level->time);
    else if (state >= 0)
        add_time(sums, probe, cpu,
                 IDLE_STATE + (state < IDLE_DEPTHS ? (unsigned)state : IDLE_DEPTHS - 1),
                 level->time);
}

/* A task's signals go by its name, and a user's by the signal's name and key: "fan_rpm 0". */
static size_t find_slot(tt_levels *levels, const tt_probe *probe, const tt_signal *signal)
{
    if (signal->kind != TT_SIGNAL_USER)
        return tt_levels_slot(
            levels, signal->thread ? tt_map_key(&probe->model->names, signal->thread->name_number)
                                   : signal->key);
    tt_buffer key = {.alloc = probe->trace->alloc};
    tt_buffer_add(&key, signal->name);
    tt_buffer_add_text(&key, signal->key.len ? " " : "");
    tt_buffer_add(&key, signal->key);
    const size_t slot = key.failed ? TT_MAP_NONE : tt_levels_slot(levels, tt_buffer_str(&key));
    tt_buffer_free(&key);
    return slot;
}

static tt_status on_other_signal(tt_cpu_sums *sums, const tt_probe *probe, const tt_level *level,
                                 double value, tt_error *err)
{
    const tt_signal *signal = level->signal;
    tt_levels *levels = &sums->levels[signal->kind];
    if (signal->number >= sums->slots.count &&
        !tt_vector_extend(&sums->slots, probe->trace->alloc, sizeof(size_t), signal->number + 1))
        return tt_fail_memory(err);
    size_t *slot = (size_t *)sums->slots.items + signal->number;
    if (!*slot)
        *slot = find_slot(levels, probe, signal) + 1;
    if (!*slot)
        return tt_fail_memory(err);
    tt_levels_add(levels, *slot - 1, probe->ruler, level->time,
                  signal->kind == TT_SIGNAL_CLUSTER_AWAKE ? value > 0 : value);
    return TT_OK;
}

tt_status tt_cpus_on_level(tt_cpu_sums *sums, const tt_probe *probe, const tt_level *level,
                           tt_error *err)
{
    const tt_signal *signal = level->signal;
    const bool of_a_task =
        signal->kind == TT_SIGNAL_TASK_UTIL || signal->kind == TT_SIGNAL_TASK_LOAD;
    double value = 0;
    if (signal->kind == TT_SIGNAL_CPU_IDLE)
        on_idle(sums, probe, level);
    else if (!tt_value_real(level->value, &value) ||
             (of_a_task && !(signal->thread && signal->thread->chosen)))
        return TT_OK;
    else if (signal->kind == TT_SIGNAL_OVERUTILIZED)
        tt_series_add_time(&sums->overutilized, probe->ruler, level->time, value != 0);
    else
        return on_other_signal(sums, probe, level, value, err);
    return TT_OK;
}

static tt_series sum_of(const cpu_times *cpu, cpu_time first, cpu_time end)
{
    tt_series sum = {0};
    for (cpu_time i = first; i < end; i++)
        tt_series_add_series(&sum, &cpu->of[i]);
    return sum;
}

static tt_series less(tt_series series, tt_series part)
{
    series.total = fmax(series.total - part.total, 0);
    for (size_t i = 0; i < TT_PARTS; i++)
        series.parts[i] -= part.parts[i];
    return series;
}

static void add_share(const tt_probe *probe, tt_metric_id id, const char *key, tt_series part,
                      tt_series whole)
{
    tt_probe_add(probe, id, key, tt_estimate_ratio(&part, &whole, 100));
}

static bool has_pair(const tt_probe *probe, const char *entry, const char *exit)
{
    return tt_count_events(probe->trace, entry) && tt_count_events(probe->trace, exit);
}

static void add_cpu(const tt_probe *probe, const char *key, const cpu_times *cpu)
{
    const tt_series seen = cpu->of[SEEN];
    if (tt_count_events(probe->trace, "sched_switch")) {
        add_share(probe, TT_METRIC_BUSY, key, cpu->of[BUSY], seen);
        add_share(probe, TT_METRIC_UNKNOWN, key, less(seen, sum_of(cpu, BUSY, UNUSED + 1)), seen);
    }
    if (tt_count_events(probe->trace, "cpu_idle")) {
        const tt_series idle = sum_of(cpu, IDLE_UNSURE, CPU_TIMES);
        add_share(probe, TT_METRIC_AWAKE, key, less(seen, idle), seen);
        add_share(probe, TT_METRIC_IDLE, key, idle, seen);
        for (unsigned depth = 1; depth < IDLE_DEPTHS; depth++)
            add_share(probe, TT_METRIC_IDLE + depth, key,
                      sum_of(cpu, IDLE_STATE + depth, CPU_TIMES), less(seen, cpu->of[IDLE_UNSURE]));
    }
    if (has_pair(probe, "irq_handler_entry", "irq_handler_exit"))
        tt_probe_add(probe, TT_METRIC_IRQ_TIME, key, tt_estimate_sum(&cpu->of[IRQ]));
    if (has_pair(probe, "softirq_entry", "softirq_exit"))
        tt_probe_add(probe, TT_METRIC_SOFTIRQ_TIME, key, tt_estimate_sum(&cpu->of[SOFTIRQ]));
}

/* A cluster is a list of CPUs like any that a rule gives, so its readings come from theirs. */
static void add_cluster(const tt_probe *probe, const tt_metric_spec *spec, const char *key)
{
    tt_reading_room room;
    tt_metrics_sort(probe->metrics, spec);
    tt_reading *reading = (tt_reading *)tt_metrics_look_up(probe->metrics, spec, key, &room);
    if (reading == &room.reading)
        reading = tt_metrics_add(probe->metrics, spec, key, room.estimate);
    if (reading)
        reading->is_cluster = true;
}

void tt_add_cpus(const tt_cpu_sums *sums, const tt_probe *probe)
{
    cpu_times all = {0};
    for (size_t i = 0; i < sums->cpus.count; i++) {
        const cpu_times *cpu = (const cpu_times *)sums->cpus.items + i;
        char key[TT_NUMBER_ROOM];
        add_cpu(probe, tt_metrics_keep(probe->metrics, tt_str_span(key, tt_put_uint(key, i))), cpu);
        for (cpu_time which = 0; which < CPU_TIMES; which++)
            tt_series_add_series(&all.of[which], &cpu->of[which]);
    }
    add_cpu(probe, "", &all);
    for (size_t i = 0; i <= TT_SIGNAL_USER; i++)
        tt_add_levels(probe, &sums->levels[i], signal_metrics[i]);
    if (tt_count_events(probe->trace, "sched_overutilized") ||
        tt_count_events(probe->trace, "lisa__sched_overutilized")) {
        tt_series span = {0};
        tt_series_add_time(&span, probe->ruler, probe->span, 1);
        add_share(probe, TT_METRIC_OVERUTILIZED, "", sums->overutilized, span);
    }
    for (size_t i = 0; i < probe->model->cluster_count; i++) {
        const char *key = tt_metrics_keep(probe->metrics, probe->model->clusters[i].key);
        for (size_t id = 0; id < TT_METRIC_KINDS; id++)
            if (tt_catalog[id].key == TT_KEY_CPU)
                add_cluster(probe, &tt_catalog[id], key);
    }
}
