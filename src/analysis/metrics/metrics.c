#include "analysis/metrics/metrics.h"

#include "analysis/metrics/units.h"
#include "base/error.h"
#include "base/number.h"
#include "base/suggest.h"
#include "table/builder.h"

#include <math.h>

tt_status tt_metrics_new(const tt_options *options, tt_metrics **metrics, tt_error *err)
{
    tt_trace *holder = NULL;
    const tt_status status = tt_trace_new(options, &holder, err);
    if (status != TT_OK)
        return status;
    *metrics = tt_arena_zeroed(&holder->arena, 1, sizeof **metrics);
    if (!*metrics) {
        tt_trace_free(holder);
        return tt_fail_memory(err);
    }
    (*metrics)->holder = holder;
    return TT_OK;
}

void tt_metrics_free(tt_metrics *metrics)
{
    if (!metrics)
        return;
    tt_vector_free(&metrics->readings, metrics->holder->alloc);
    tt_trace_free(metrics->holder);
}

tt_sheet tt_new_sheet(tt_metrics *metrics)
{
    return (tt_sheet){metrics->holder->alloc, {.store = &metrics->holder->names}};
}

tt_reading *tt_sheet_add(tt_sheet *sheet, tt_metric_id id, tt_str key, tt_estimate estimate)
{
    if (sheet->failed || isnan(estimate.value))
        return NULL;
    const char *own_key = tt_arena_copy(&sheet->keys, key);
    tt_reading *reading = tt_vector_push(&sheet->readings, sheet->alloc, sizeof *reading);
    sheet->failed = !own_key || !reading;
    if (sheet->failed)
        return NULL;
    const tt_unit unit = tt_catalog[id].unit;
    const bool whole = unit != TT_UNIT_PERCENT && unit != TT_UNIT_CELSIUS;
    *reading = (tt_reading){
        .id = id,
        .key = own_key,
        .value = whole ? round(estimate.value) : tt_round_quantity(estimate.value),
        .noise = estimate.noise,
        .worst_at_ns = TT_NO_MOMENT,
    };
    return reading;
}

void tt_sheet_set_alias(tt_sheet *sheet, tt_reading *reading, const char *alias)
{
    if (!reading || !alias)
        return;
    reading->alias = tt_arena_copy(&sheet->keys, tt_str_of(alias));
    sheet->failed = !reading->alias;
}

void tt_sheet_free(tt_sheet *sheet)
{
    tt_vector_free(&sheet->readings, sheet->alloc);
}

tt_status tt_metrics_take_sheet(tt_metrics *metrics, const tt_sheet *sheet, tt_error *err)
{
    tt_vector *readings = &metrics->readings;
    const size_t start = readings->count;
    const size_t count = sheet->readings.count;
    const bool taken = !sheet->failed &&
                       tt_vector_extend(readings, sheet->alloc, sizeof(tt_reading), start + count);
    if (taken && count)
        memcpy((tt_reading *)readings->items + start, sheet->readings.items,
               count * sizeof(tt_reading));
    return taken ? TT_OK : tt_fail_memory(err);
}

static int by_id_and_key(const void *left, const void *right)
{
    const tt_reading *a = left;
    const tt_reading *b = right;
    if (a->id != b->id)
        return tt_compare_ints(a->id, b->id);
    if (tt_catalog[a->id].key == TT_KEY_CPU && strlen(a->key) != strlen(b->key))
        return strlen(a->key) < strlen(b->key) ? -1 : 1;
    return strcmp(a->key, b->key);
}

/* The index of the first reading that does not sort before this id and key. */
static size_t place_of(const tt_metrics *metrics, tt_metric_id id, const char *key)
{
    const tt_reading wanted = {id, key};
    const tt_reading *readings = metrics->readings.items;
    size_t low = 0;
    for (size_t high = metrics->readings.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (by_id_and_key(&readings[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The reading at an index if it is one of this metric, else NULL. */
static const tt_reading *reading_at(const tt_metrics *metrics, size_t index, tt_metric_id id)
{
    const tt_reading *readings = metrics->readings.items;
    return index < metrics->readings.count && readings[index].id == id ? &readings[index] : NULL;
}

bool tt_metrics_has(const tt_metrics *metrics, tt_metric_id id)
{
    return reading_at(metrics, place_of(metrics, id, ""), id) != NULL;
}

const tt_reading *tt_metrics_reading(const tt_metrics *metrics, tt_metric_id id, const char *key)
{
    const tt_reading *found = reading_at(metrics, place_of(metrics, id, key), id);
    if (found && strcmp(found->key, key) == 0)
        return found;
    if (id != TT_METRIC_EVENT_COUNT)
        return NULL;
    for (size_t i = place_of(metrics, id, ""); (found = reading_at(metrics, i, id)); i++)
        if (found->alias && strcmp(found->alias, key) == 0)
            break;
    return found;
}

tt_status tt_fail_no_reading(const tt_metrics *metrics, tt_metric_id id, const char *key,
                             tt_error *err)
{
    const tt_metric_spec *spec = &tt_catalog[id];
    if (!tt_metrics_has(metrics, id)) {
        if (spec->least_samples && tt_metrics_has(metrics, spec->counted_by))
            return tt_fail(err, TT_ERR_NOT_FOUND, "not in the trace: %s is 0",
                           tt_catalog[spec->counted_by].name);
        return tt_fail(err, TT_ERR_NOT_FOUND, "not in the trace: enable %s", spec->enable);
    }
    tt_suggester near = {.wanted = tt_str_of(key)};
    const bool named = spec->key != TT_KEY_CPU;
    const tt_reading *other = NULL;
    for (size_t i = place_of(metrics, id, ""); named && (other = reading_at(metrics, i, id)); i++)
        if (other->key[0])
            tt_suggester_offer(&near, other->key);
    if (spec->key == TT_KEY_EVENT)
        return tt_fail(err, TT_ERR_NOT_FOUND, "the trace has no such event, which counts 0%s",
                       tt_suggestion(&near));
    return tt_fail(err, TT_ERR_NOT_FOUND, "not in the trace for the %s \"%.80s\"%s",
                   tt_key_noun(spec->key), key, tt_suggestion(&near));
}

static tt_status list_lacking(tt_metrics *metrics, tt_error *err)
{
    static const tt_metric_id families[] = {
        TT_METRIC_LATENCY_COUNT, TT_METRIC_FREQUENCY,    TT_METRIC_IDLE,
        TT_METRIC_IRQ_TIME,      TT_METRIC_SOFTIRQ_TIME, TT_METRIC_TEMPERATURE_MAX,
    };
    tt_buffer events = {.alloc = metrics->holder->alloc};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (!tt_metrics_has(metrics, families[i]))
            tt_buffer_printf(&events, "%s%s", events.len ? ", " : "",
                             tt_catalog[families[i]].enable);
    if (!events.failed)
        metrics->lacking = tt_arena_copy(&metrics->holder->arena, tt_buffer_str(&events));
    tt_buffer_free(&events);
    return metrics->lacking ? TT_OK : tt_fail_memory(err);
}

tt_status tt_metrics_finish(tt_metrics *metrics, tt_status status, tt_metrics **out, tt_error *err)
{
    if (status == TT_OK) {
        tt_vector_sort(&metrics->readings, sizeof(tt_reading), by_id_and_key);
        tt_set_tolerances(metrics);
        status = list_lacking(metrics, err);
    }
    if (status == TT_OK)
        *out = metrics;
    else
        tt_metrics_free(metrics);
    return status;
}

const char *tt_metrics_lacking(const tt_metrics *metrics)
{
    return metrics->lacking;
}

size_t tt_metrics_count(const tt_metrics *metrics)
{
    return metrics->readings.count;
}

tt_metric tt_metric_of(const tt_reading *reading)
{
    const tt_metric_spec *spec = &tt_catalog[reading->id];
    return (tt_metric){spec->name, reading->key,    reading->value,
                       spec->unit, spec->direction, reading->worst_at_ns};
}

tt_metric tt_metrics_at(const tt_metrics *metrics, size_t index)
{
    return tt_metric_of((const tt_reading *)metrics->readings.items + index);
}

tt_status tt_metrics_find(const tt_metrics *metrics, const char *name, const char *key,
                          tt_metric *metric, tt_error *err)
{
    tt_metric_id id = 0;
    const tt_status status = tt_find_metric(tt_str_of(name), &id, err);
    if (status != TT_OK)
        return status;
    const tt_reading *reading = tt_metrics_reading(metrics, id, key);
    if (!reading)
        return tt_fail_in(err, tt_fail_no_reading(metrics, id, key, err), "%s", name);
    *metric = tt_metric_of(reading);
    return TT_OK;
}

/* A percentage where that is readable, else an amount in the row's unit. NULL if out of memory. */
static const char *tolerance_text(tt_arena *arena, const tt_reading *reading)
{
    if (isinf(reading->tolerance))
        return "any";
    const bool relative = reading->tolerance < 100 * fabs(reading->value);
    char text[TT_NUMBER_ROOM + 1];
    char *end = tt_put_real(text, ceil(relative ? 100 * reading->tolerance / fabs(reading->value)
                                                : reading->tolerance));
    *end = '%';
    return tt_arena_copy(arena, tt_str_span(text, end + relative));
}

static tt_value text_or_null(const char *text)
{
    return text[0] ? tt_text(tt_str_of(text)) : tt_null();
}

tt_status tt_metrics_table(tt_metrics *metrics, const tt_table **table, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"metric", TT_TYPE_TEXT}, {"key", TT_TYPE_TEXT},       {"value", TT_TYPE_REAL},
        {"unit", TT_TYPE_TEXT},   {"tolerance", TT_TYPE_TEXT},
    };
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, metrics->holder, "metrics", columns,
                                        sizeof columns / sizeof *columns, err);
    for (size_t i = 0; i < metrics->readings.count && status == TT_OK; i++) {
        const tt_reading *reading = (const tt_reading *)metrics->readings.items + i;
        const tt_metric_spec *spec = &tt_catalog[reading->id];
        const char *tolerance =
            reading->tolerance > 0 ? tolerance_text(&metrics->holder->arena, reading) : "";
        if (!tolerance)
            return tt_arena_failure(&metrics->holder->arena, err);
        const tt_value cells[] = {
            text_or_null(spec->name), text_or_null(reading->key),
            tt_real(reading->value),  text_or_null(tt_unit_name(spec->unit)),
            text_or_null(tolerance),
        };
        status = tt_builder_add_row(&builder, cells, err);
    }
    return status == TT_OK ? tt_builder_finish(&builder, table, err) : status;
}
