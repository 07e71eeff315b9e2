/* The metrics of tasks, CPUs and thermal zones. */
#include "analysis/metrics/probes.h"
#include "base/error.h"
#include "base/number.h"

#include <math.h>

enum {
    IDLE_DEPTHS = TT_METRIC_IDLE3 - TT_METRIC_IDLE + 1,
    MILLI = 1000,
    SWITCHES_PER_CHANCE_MIGRATION = 25,
};

typedef struct {
    tt_series run_time;
    tt_series switches;
    tt_series migrations;
} task_sums;

/* Nothing but series, so that the whole trace's are the sum of the CPUs'. */
typedef enum {
    UNUSED, /* the idle task's time */
    BUSY,
    FREQUENCY,
    FREQUENCY_KNOWN,
    IRQ,
    SOFTIRQ,
    AWAKE,
    IDLE_STATE, /* one for each depth; the last takes the deeper ones too */
    CPU_SERIES = IDLE_STATE + IDLE_DEPTHS,
} cpu_series;

typedef struct {
    tt_series of[CPU_SERIES];
} cpu_sums;

typedef struct {
    bool seen;
    tt_ratio mean;
    int64_t max;
    int64_t max_at_ns;
} zone_sums;

static void *item_at(tt_vector *vector, const tt_allocator *alloc, size_t size, size_t index)
{
    if (index >= vector->count && !tt_vector_extend(vector, alloc, size, index + 1))
        return NULL;
    return (char *)vector->items + index * size;
}

static tt_status on_wait(void *user, const tt_wait *wait, tt_error *err)
{
    (void)err;
    tt_schedule_probe *probe = user;
    if (!wait->was_running)
        tt_samples_add(&probe->waits, (tt_sample){tt_interval_length(wait->time),
                                                  wait->time.start_ns, wait->name.number});
    return TT_OK;
}

static tt_status on_run(void *user, const tt_run *run, tt_error *err)
{
    tt_schedule_probe *probe = user;
    cpu_sums *cpu = item_at(&probe->cpus, probe->alloc, sizeof *cpu, run->cpu);
    if (!cpu)
        return tt_fail_memory(err);
    const bool idle = run->tid == TT_IDLE_TID;
    tt_series_add_time(&cpu->of[idle ? UNUSED : BUSY], probe->ruler, run->time, 1);
    if (idle)
        return TT_OK;

    task_sums *task = item_at(&probe->tasks, probe->alloc, sizeof *task, run->name.number);
    if (!task)
        return tt_fail_memory(err);
    const size_t part = tt_part_at(probe->ruler, run->time.start_ns);
    tt_series_add_time(&task->run_time, probe->ruler, run->time, 1);
    task->switches.parts[part] += run->switched_in;
    task->migrations.parts[part] += run->migrated;
    return TT_OK;
}

static void note_peak(zone_sums *zone, int64_t temperature, int64_t at_ns)
{
    if (zone->seen && temperature <= zone->max)
        return;
    zone->seen = true;
    zone->max = temperature;
    zone->max_at_ns = at_ns;
}

static tt_status on_temperature(tt_schedule_probe *probe, const tt_level *level, tt_error *err)
{
    zone_sums *zone = item_at(&probe->zones, probe->alloc, sizeof *zone, level->owner);
    if (!zone)
        return tt_fail_memory(err);
    tt_ratio_add_time(&zone->mean, probe->ruler, level->time, (double)level->value);
    note_peak(zone, level->value, level->time.start_ns);
    return TT_OK;
}

static cpu_series series_of(const tt_level *level)
{
    if (level->kind == TT_LEVEL_FREQUENCY)
        return FREQUENCY_KNOWN;
    if (level->kind != TT_LEVEL_IDLE)
        return level->kind == TT_LEVEL_IRQ ? IRQ : SOFTIRQ;
    if (level->value < 0)
        return AWAKE;
    return IDLE_STATE + (level->value < IDLE_DEPTHS ? (unsigned)level->value : IDLE_DEPTHS - 1);
}

static tt_status on_level(void *user, const tt_level *level, tt_error *err)
{
    tt_schedule_probe *probe = user;
    if (level->kind == TT_LEVEL_TEMPERATURE)
        return on_temperature(probe, level, err);
    cpu_sums *cpu = item_at(&probe->cpus, probe->alloc, sizeof *cpu, level->owner);
    if (!cpu)
        return tt_fail_memory(err);
    tt_series_add_time(&cpu->of[series_of(level)], probe->ruler, level->time, 1);
    if (level->kind == TT_LEVEL_FREQUENCY)
        tt_series_add_time(&cpu->of[FREQUENCY], probe->ruler, level->time, (double)level->value);
    return TT_OK;
}

tt_status tt_schedule_probe_start(tt_schedule_probe *probe, tt_trace *trace, tt_error *err)
{
    *probe = (tt_schedule_probe){
        .alloc = trace->alloc,
        .before_window_ns = trace->window_start_ns > 0 ? trace->window_start_ns - 1 : -1,
        .span = tt_trace_span(trace),
        .ruler = tt_ruler_over(tt_trace_span(trace)),
        .has_runs = tt_count_events(trace, "sched_switch"),
        .has_waits = tt_has_wait_events(trace),
        .has_irqs = tt_count_events(trace, "irq_handler_entry") &&
                    tt_count_events(trace, "irq_handler_exit"),
        .has_softirqs =
            tt_count_events(trace, "softirq_entry") && tt_count_events(trace, "softirq_exit"),
    };
    const tt_listener listener = {probe, on_wait, on_run, .level = on_level,
                                  .level_kinds = (1U << TT_LEVEL_KINDS) - 1};
    const tt_status status =
        tt_samples_start(&probe->waits, trace, tt_count_events(trace, "sched_switch"), err);
    if (status != TT_OK)
        return status;
    /* A CPU that takes no interrupt has a time of 0 for them. */
    if (!tt_list_events(probe, trace) ||
        !tt_vector_extend(&probe->cpus, trace->alloc, sizeof(cpu_sums),
                          trace->summary.cpus < TT_MAX_CPUS ? trace->summary.cpus : TT_MAX_CPUS))
        return tt_fail_memory(err);
    return tt_replay_new(trace, &listener, &probe->replay, err);
}

void tt_schedule_probe_free(tt_schedule_probe *probe)
{
    tt_replay_free(probe->replay);
    tt_samples_free(&probe->waits);
    tt_vector_free(&probe->tasks, probe->alloc);
    tt_vector_free(&probe->zones, probe->alloc);
    tt_vector_free(&probe->cpus, probe->alloc);
    tt_vector_free(&probe->events, probe->alloc);
}

static void add_task(tt_sheet *sheet, tt_str key, const task_sums *task)
{
    const tt_series *const series[] = {&task->run_time, &task->switches, &task->migrations};
    const bool brief = key.len && tt_series_is_brief(&task->run_time);
    for (unsigned i = 0; i < sizeof series / sizeof(const tt_series *); i++) {
        tt_estimate sum = tt_estimate_sum(series[i]);
        /* A few migrations more or less are a matter of where tasks happened to start. */
        if (series[i] == &task->migrations)
            sum.noise =
                fmax(sum.noise, tt_series_total(&task->switches) / SWITCHES_PER_CHANCE_MIGRATION);
        if (brief)
            sum.noise = INFINITY;
        tt_sheet_add(sheet, TT_METRIC_RUN_TIME + i, key, sum);
    }
}

static void add_tasks(const tt_schedule_probe *probe, tt_sheet *sheet)
{
    task_sums all = {0};
    for (size_t i = 0; i < probe->tasks.count; i++) {
        const task_sums *task = (const task_sums *)probe->tasks.items + i;
        if (tt_series_total(&task->switches) + tt_series_total(&task->run_time) == 0)
            continue;
        add_task(sheet, tt_map_key(tt_replay_names(probe->replay), i), task);
        tt_series_add_series(&all.run_time, &task->run_time);
        tt_series_add_series(&all.switches, &task->switches);
        tt_series_add_series(&all.migrations, &task->migrations);
    }
    if (probe->has_runs)
        add_task(sheet, tt_str_of(""), &all);
}

/* The share that the series from part to last have of those from first to last. */
static tt_estimate share_of(const cpu_sums *cpu, cpu_series first, cpu_series part, cpu_series last)
{
    tt_ratio time = {0};
    for (cpu_series i = first; i <= last; i++) {
        tt_series_add_series(&time.base, &cpu->of[i]);
        if (i >= part)
            tt_series_add_series(&time.sum, &cpu->of[i]);
    }
    const tt_estimate share = tt_estimate_ratio(&time.sum, &time.base);
    return (tt_estimate){100 * share.value, 100 * share.noise};
}

static void add_cpu(const tt_schedule_probe *probe, tt_sheet *sheet, tt_str key,
                    const cpu_sums *cpu)
{
    tt_sheet_add(sheet, TT_METRIC_BUSY, key, share_of(cpu, UNUSED, BUSY, BUSY));
    tt_sheet_add(sheet, TT_METRIC_FREQUENCY, key,
                 tt_estimate_ratio(&cpu->of[FREQUENCY], &cpu->of[FREQUENCY_KNOWN]));
    for (unsigned depth = 0; depth < IDLE_DEPTHS; depth++)
        tt_sheet_add(sheet, TT_METRIC_IDLE + depth, key,
                     share_of(cpu, AWAKE, IDLE_STATE + depth, CPU_SERIES - 1));
    if (probe->has_irqs)
        tt_sheet_add(sheet, TT_METRIC_IRQ_TIME, key, tt_estimate_sum(&cpu->of[IRQ]));
    if (probe->has_softirqs)
        tt_sheet_add(sheet, TT_METRIC_SOFTIRQ_TIME, key, tt_estimate_sum(&cpu->of[SOFTIRQ]));
}

static void add_cpus(const tt_schedule_probe *probe, tt_sheet *sheet)
{
    cpu_sums all = {0};
    for (size_t i = 0; i < probe->cpus.count; i++) {
        const cpu_sums *cpu = (const cpu_sums *)probe->cpus.items + i;
        char key[TT_NUMBER_ROOM];
        add_cpu(probe, sheet, tt_str_span(key, tt_put_uint(key, i)), cpu);
        for (cpu_series series = 0; series < CPU_SERIES; series++)
            tt_series_add_series(&all.of[series], &cpu->of[series]);
    }
    add_cpu(probe, sheet, tt_str_of(""), &all);
}

static void add_zone(tt_sheet *sheet, tt_str key, const zone_sums *zone)
{
    if (!zone->seen)
        return;
    tt_estimate mean = tt_estimate_ratio(&zone->mean.sum, &zone->mean.base);
    if (isnan(mean.value))
        mean.value = (double)zone->max; /* its one reading is the trace's last event */
    const double values[] = {mean.value, (double)zone->max};
    const double noises[] = {mean.noise, fmax(mean.noise, ((double)zone->max - mean.value) / 4)};
    for (unsigned i = 0; i < 2; i++) {
        tt_reading *reading = tt_sheet_add(sheet, TT_METRIC_TEMPERATURE_MEAN + i, key,
                                           (tt_estimate){values[i] / MILLI, noises[i] / MILLI});
        if (reading)
            reading->worst_at_ns = zone->max_at_ns;
    }
}

static void add_zones(const tt_schedule_probe *probe, tt_sheet *sheet)
{
    zone_sums all = {0};
    for (size_t i = 0; i < probe->zones.count; i++) {
        const zone_sums *zone = (const zone_sums *)probe->zones.items + i;
        if (!zone->seen)
            continue;
        add_zone(sheet, tt_map_key(tt_replay_names(probe->replay), i), zone);
        tt_series_add_series(&all.mean.sum, &zone->mean.sum);
        tt_series_add_series(&all.mean.base, &zone->mean.base);
        note_peak(&all, zone->max, zone->max_at_ns);
    }
    add_zone(sheet, tt_str_of(""), &all);
}

tt_status tt_schedule_probe_run(tt_schedule_probe *probe, tt_sheet *sheet, tt_error *err)
{
    const tt_status status = tt_play_and_count(probe, err);
    if (status != TT_OK)
        return status;
    add_tasks(probe, sheet);
    add_cpus(probe, sheet);
    add_zones(probe, sheet);
    tt_add_events(probe, sheet);
    if (probe->has_waits && !probe->waits.count)
        tt_sheet_add(sheet, TT_METRIC_LATENCY_COUNT, tt_str_of(""), (tt_estimate){0});
    return tt_add_samples(sheet, TT_METRIC_LATENCY_COUNT, &probe->waits,
                          tt_replay_names(probe->replay), probe->ruler, err);
}
