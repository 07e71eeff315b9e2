/* The metrics of counters. A sample holds until its track's next. */
#include "analysis/metrics/probes.h"
#include "base/error.h"
#include "table/batch.h"

typedef struct {
    tt_levels *levels; /* NULL before the first sample, and for another process's track */
    size_t slot;
    int64_t since_ns;
    double value;
} counter;

typedef struct {
    const tt_probe *probe;
    tt_vector owners;
    counter *counters;  /* numbered as the owners */
    tt_levels resident; /* mem.rss */
    tt_levels others;
    tt_buffer key;
} collection;

/* A process's counter has a key such as "mem.swap com.example.app". */
static bool open_counter(collection *all, counter *own, const tt_track_facts *owner, int64_t ts_ns)
{
    tt_number_text scratch;
    const tt_str process = tt_process_key(all->probe, owner->pid, ts_ns, &scratch);
    if (process.len && !tt_model_is_chosen(all->probe->model, owner->pid, owner->tid, ts_ns))
        return true;
    const bool is_resident = process.len && tt_str_is(owner->name, "mem.rss");
    all->key.len = 0;
    if (!is_resident)
        tt_buffer_add(&all->key, owner->name);
    tt_buffer_add_text(&all->key, all->key.len && process.len ? " " : "");
    tt_buffer_add(&all->key, process);
    own->levels = is_resident ? &all->resident : &all->others;
    own->slot =
        all->key.failed ? TT_MAP_NONE : tt_levels_slot(own->levels, tt_buffer_str(&all->key));
    return own->slot != TT_MAP_NONE;
}

static void hold_until(const collection *all, const counter *own, int64_t until_ns)
{
    const tt_interval time = {tt_interval_clamp(all->probe->span, own->since_ns),
                              tt_interval_clamp(all->probe->span, until_ns)};
    if (own->levels && time.start_ns <= time.end_ns)
        tt_levels_add(own->levels, own->slot, all->probe->ruler, time, own->value);
}

static bool add_sample(collection *all, int64_t track, int64_t ts_ns, tt_value cell)
{
    double value = 0;
    if ((uint64_t)track >= all->owners.count || !tt_value_real(cell, &value))
        return true;
    counter *own = &all->counters[track];
    hold_until(all, own, ts_ns);
    own->since_ns = ts_ns;
    own->value = value;
    return own->levels ||
           open_counter(all, own, (const tt_track_facts *)all->owners.items + track, ts_ns);
}

static tt_status collect(collection *all, const tt_table *samples, tt_error *err)
{
    enum {
        TS,
        TRACK,
        VALUE,
        COLUMNS
    };
    static const tt_binding bindings[] = {
        {"ts_ns", TT_AS_INT}, {"track_id", TT_AS_INT}, {"value", TT_AS_VALUE}};
    all->counters = tt_alloc_zeroed(all->key.alloc, all->owners.count, sizeof(counter));
    if (!all->counters)
        return tt_fail_memory(err);
    tt_batch_reader *reader = NULL;
    tt_status status = tt_batch_reader_new(samples, bindings, COLUMNS, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));)
        for (size_t i = 0; i < batch->rows && status == TT_OK; i++)
            if (!add_sample(all, batch->columns[TRACK].ints[i], batch->columns[TS].ints[i],
                            batch->columns[VALUE].values[i]))
                status = tt_fail_memory(err);
    tt_batch_reader_free(reader);
    for (size_t i = 0; i < all->owners.count && status == TT_OK; i++)
        hold_until(all, &all->counters[i], INT64_MAX);
    return status;
}

tt_status tt_add_counters(const tt_probe *probe, tt_error *err)
{
    const tt_table *samples = NULL;
    tt_status status = tt_trace_table(probe->trace, "counter", &samples, err);
    if (status != TT_OK || !samples->row_count)
        return status;
    const tt_allocator *alloc = probe->trace->alloc;
    collection all = {probe, .resident.keys.alloc = alloc, .others.keys.alloc = alloc,
                      .key.alloc = alloc};
    status = tt_read_track_facts(probe, &all.owners, err);
    if (status == TT_OK)
        status = collect(&all, samples, err);
    if (status == TT_OK) {
        tt_add_levels(probe, &all.resident,
                      (tt_level_metrics){.max = TT_METRIC_RSS, .scale = 1, .has_whole = true});
        tt_add_levels(probe, &all.others,
                      (tt_level_metrics){TT_METRIC_COUNTER_MEAN, TT_METRIC_COUNTER_MAX, 1});
    }
    tt_vector_free(&all.owners, alloc);
    tt_free(alloc, all.counters);
    tt_levels_free(&all.resident);
    tt_levels_free(&all.others);
    tt_buffer_free(&all.key);
    return status;
}
