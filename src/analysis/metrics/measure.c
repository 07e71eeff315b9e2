/* Measuring a trace. */
#include "analysis/metrics/probes.h"
#include "analysis/names.h"
#include "base/error.h"
#include "base/workers.h"

enum {
    EVENTS_PER_THREAD = 20000 /* with fewer, starting one costs more than it saves */
};

tt_status tt_metrics_prepare(tt_parser *parser, tt_error *err)
{
    return tt_need_tables(parser,
                          TT_WAIT_EVENTS " " TT_FREQUENCY_EVENTS " " TT_IDLE_EVENTS
                                         " " TT_THERMAL_EVENTS " slice",
                          err);
}

tt_status tt_add_samples(tt_sheet *sheet, tt_metric_id count, tt_samples *samples,
                         const tt_map *names, tt_ruler ruler, tt_error *err)
{
    const tt_status status = tt_samples_sort(samples, err);
    if (status != TT_OK || !samples->count)
        return status;
    const tt_durations all = tt_estimate_durations(tt_samples_all(samples), ruler, 0);
    tt_sheet_add_durations(sheet, count, tt_str_of(""), &all);

    /* What held one task up may hold up any, while a slice's length is its own affair. */
    const double outlier_ns = tt_catalog[count].key == TT_KEY_TASK ? 2 * all.max.value : 0;
    for (size_t i = 0; i < samples->group_count; i++) {
        const tt_sorted own = tt_samples_of(samples, i);
        if (!own.count)
            continue;
        const tt_durations durations = tt_estimate_durations(own, ruler, outlier_ns);
        tt_sheet_add_durations(sheet, count, tt_map_key(names, i), &durations);
    }
    return TT_OK;
}

/* A slice that never ends has no duration, and is left out. */
static bool collect_slices(const tt_table *slices, tt_samples *samples, tt_map *names)
{
    const size_t start_field = tt_table_field(slices, "start_ns");
    const size_t duration_field = tt_table_field(slices, "dur_ns");
    const size_t name_field = tt_table_field(slices, "name");
    for (size_t i = 0; i < slices->row_count; i++) {
        const tt_record *slice = tt_table_row(slices, i)->record;
        const tt_value duration = tt_record_field(slice, duration_field);
        if (duration.kind != TT_INT || duration.i < 0)
            continue;
        const size_t name = tt_add_name(names, tt_value_str(tt_record_field(slice, name_field)));
        if (name == TT_MAP_NONE)
            return false;
        tt_samples_add(samples, (tt_sample){duration.i, tt_record_field(slice, start_field).i,
                                            (uint32_t)name});
    }
    return true;
}

tt_status tt_probe_slices(tt_trace *trace, tt_sheet *sheet, tt_error *err)
{
    const tt_table *slices = NULL;
    tt_status status = tt_trace_table(trace, "slice", &slices, err);
    if (status != TT_OK || !slices->row_count)
        return status;
    tt_samples samples;
    tt_map names = {.alloc = trace->alloc};
    status = tt_samples_start(&samples, trace, slices->row_count, err);
    if (status == TT_OK && !collect_slices(slices, &samples, &names))
        status = tt_fail_memory(err);
    if (status == TT_OK)
        status = tt_add_samples(sheet, TT_METRIC_SLICE_COUNT, &samples, &names,
                                tt_ruler_over(tt_trace_span(trace)), err);
    tt_samples_free(&samples);
    tt_map_free(&names);
    return status;
}

typedef struct {
    const tt_table *table;
    uint64_t counts[TT_PARTS];
} event_counts;

static void count_events(const tt_trace *trace, event_counts *tables)
{
    const tt_ruler ruler = tt_ruler_over(tt_trace_span(trace));
    size_t part = 0;
    int64_t part_start_ns = ruler.start_ns;
    tt_cursor cursor = {.trace = trace};
    for (const tt_row *row = NULL; (row = tt_cursor_next(&cursor));) {
        if (!tt_trace_in_window(trace, row->ts_ns))
            continue;
        for (; row->ts_ns - part_start_ns >= ruler.part_ns && part + 1 < TT_PARTS; part++)
            part_start_ns += ruler.part_ns;
        const tt_shape *shape = row->record->shape;
        tables[shape->table_id].table = shape->table;
        tables[shape->table_id].counts[part]++;
    }
}

tt_status tt_probe_events(const tt_trace *trace, size_t table_count, tt_sheet *sheet, tt_error *err)
{
    event_counts *tables = tt_alloc_zeroed(trace->alloc, table_count, sizeof *tables);
    if (!tables)
        return tt_fail_memory(err);
    count_events(trace, tables);

    tt_series all = {0};
    for (size_t i = 0; i < table_count; i++) {
        const tt_table *table = tables[i].table;
        if (!table)
            continue;
        tt_series own;
        for (size_t part = 0; part < TT_PARTS; part++)
            own.parts[part] = (double)tables[i].counts[part];
        tt_series_add_series(&all, &own);
        tt_reading *reading = tt_sheet_add(sheet, TT_METRIC_EVENT_COUNT, tt_str_of(table->name),
                                           tt_estimate_sum(&own));
        if (table->word && strcmp(table->word, table->name) != 0)
            tt_sheet_set_alias(sheet, reading, table->word);
    }
    tt_free(trace->alloc, tables);

    const double duration_ns = (double)tt_interval_length(tt_trace_span(trace));
    tt_sheet_add(sheet, TT_METRIC_DURATION, tt_str_of(""), (tt_estimate){duration_ns, 0});
    tt_sheet_add(sheet, TT_METRIC_EVENT_COUNT, tt_str_of(""), tt_estimate_sum(&all));
    return TT_OK;
}

/* The longest first. */
typedef enum {
    PROBE_SCHEDULE,
    PROBE_SLICES,
    PROBE_EVENTS,
    PROBES,
} probe_id;

typedef struct {
    tt_trace *trace;
    size_t table_count;
    tt_schedule_probe schedule;
    tt_sheet sheets[PROBES];
} measuring;

static tt_status run_probes(tt_crew *crew, void *user, tt_error *err)
{
    measuring *job = user;
    tt_status status = TT_OK;
    for (size_t probe = 0; status == TT_OK && tt_crew_next_task(crew, PROBES, &probe);) {
        tt_sheet *sheet = &job->sheets[probe];
        if (probe == PROBE_SCHEDULE)
            status = tt_schedule_probe_run(&job->schedule, sheet, err);
        else if (probe == PROBE_SLICES)
            status = tt_probe_slices(job->trace, sheet, err);
        else
            status = tt_probe_events(job->trace, job->table_count, sheet, err);
    }
    return status;
}

static tt_status take_readings(tt_trace *trace, tt_metrics *metrics, tt_error *err)
{
    measuring job = {trace, trace->tables.count};
    for (probe_id probe = 0; probe < PROBES; probe++)
        job.sheets[probe] = tt_new_sheet(metrics);
    size_t threads = trace->summary.events < EVENTS_PER_THREAD ? 1 : trace->options.threads;
    threads = threads < PROBES ? threads : PROBES;

    tt_status status = tt_schedule_probe_start(&job.schedule, trace, err);
    if (status == TT_OK)
        status = tt_run_workers(threads, run_probes, &job, err);
    if (status == TT_OK)
        status = tt_replay_add_notes(job.schedule.replay, err);
    tt_schedule_probe_free(&job.schedule);
    for (probe_id probe = 0; probe < PROBES; probe++) {
        if (status == TT_OK)
            status = tt_metrics_take_sheet(metrics, &job.sheets[probe], err);
        tt_sheet_free(&job.sheets[probe]);
    }
    return status;
}

tt_status tt_metrics_measure(tt_trace *trace, tt_metrics **metrics, tt_error *err)
{
    tt_metrics *made = NULL;
    tt_status status = tt_metrics_new(&trace->options, &made, err);
    if (status == TT_OK)
        status = take_readings(trace, made, err);
    return tt_metrics_finish(made, status, metrics, err);
}
