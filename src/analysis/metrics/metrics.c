/* Keeping readings, in order. */
#include "analysis/metrics/metrics.h"

#include "analysis/metrics/units.h"
#include "base/error.h"

#include <math.h>

tt_status tt_metrics_new(const tt_options *options, tt_metrics **metrics, tt_error *err)
{
    tt_trace *holder = NULL;
    const tt_status status = tt_trace_new(options, &holder, err);
    if (status != TT_OK)
        return status;
    *metrics = tt_arena_take(&holder->arena, sizeof **metrics);
    if (!*metrics) {
        tt_trace_free(holder);
        return tt_fail_memory(err);
    }
    **metrics = (tt_metrics){holder, .name = "", .lacking = ""};
    return TT_OK;
}

void tt_metrics_free(tt_metrics *metrics)
{
    if (!metrics)
        return;
    for (size_t i = 0; i <= TT_METRIC_KINDS; i++)
        tt_vector_free(&metrics->readings[i], metrics->holder->alloc);
    tt_vector_free(&metrics->marker_words, metrics->holder->alloc);
    tt_trace_free(metrics->holder);
}

const char *tt_metrics_keep(tt_metrics *metrics, tt_str text)
{
    const char *copy = tt_arena_copy(&metrics->holder->arena, text);
    metrics->failed |= !copy;
    return copy ? copy : "";
}

const tt_metric_spec *tt_metrics_keep_spec(tt_metrics *metrics, const tt_metric_spec *spec)
{
    tt_metric_spec *copy = tt_arena_take(&metrics->holder->arena, sizeof *copy);
    metrics->failed |= !copy;
    if (copy) {
        *copy = *spec;
        copy->name = tt_metrics_keep(metrics, tt_str_of(spec->name));
    }
    return copy;
}

static const float *keep_parts(tt_metrics *metrics, const tt_estimate *estimate)
{
    bool differ = false;
    for (size_t i = 1; i < TT_PARTS; i++)
        differ |= estimate->parts[i] != estimate->parts[0];
    if (!differ)
        return NULL;
    float *parts = tt_arena_take(&metrics->holder->arena, sizeof estimate->parts);
    metrics->failed |= !parts;
    return parts ? memcpy(parts, estimate->parts, sizeof estimate->parts) : NULL;
}

tt_reading *tt_metrics_add(tt_metrics *metrics, const tt_metric_spec *spec, const char *key,
                           tt_estimate estimate)
{
    if (metrics->failed || isnan(estimate.value))
        return NULL;
    tt_vector *readings = (tt_vector *)tt_readings_with(metrics, spec);
    tt_reading *reading = tt_vector_push(readings, metrics->holder->alloc, sizeof *reading);
    metrics->failed = !reading;
    if (reading)
        *reading = (tt_reading){spec, key, tt_round_value(estimate.value, spec),
                                keep_parts(metrics, &estimate), .worst_at_ns = TT_NO_MOMENT};
    return reading;
}

/* The whole trace, then each CPU by number, then the lists. */
static int compare_cpu_keys(const char *a, const char *b)
{
    const int by_kind = (strpbrk(a, ",-") != NULL) - (strpbrk(b, ",-") != NULL);
    return by_kind ? by_kind : strverscmp(a, b);
}

int tt_compare_readings(const void *left, const void *right)
{
    const tt_reading *a = left;
    const tt_reading *b = right;
    const int by_metric = a->spec == b->spec ? 0 : tt_compare_specs(a->spec, b->spec);
    if (by_metric)
        return by_metric;
    return a->spec->key == TT_KEY_CPU ? compare_cpu_keys(a->key, b->key) : strcmp(a->key, b->key);
}

static void sort_readings(tt_vector *vector)
{
    const tt_reading *readings = vector->items;
    size_t ordered = 1;
    while (ordered < vector->count &&
           tt_compare_readings(&readings[ordered - 1], &readings[ordered]) < 0)
        ordered++;
    if (ordered < vector->count)
        tt_vector_sort(vector, sizeof *readings, tt_compare_readings);
}

void tt_metrics_sort(tt_metrics *metrics, const tt_metric_spec *spec)
{
    sort_readings((tt_vector *)tt_readings_with(metrics, spec));
}

static void list_lacking(tt_metrics *metrics)
{
    static const tt_metric_id families[] = {
        TT_METRIC_LATENCY_COUNT, TT_METRIC_FREQUENCY,    TT_METRIC_IDLE,
        TT_METRIC_IRQ_TIME,      TT_METRIC_SOFTIRQ_TIME, TT_METRIC_TEMPERATURE_MAX,
    };
    tt_buffer events = {.alloc = metrics->holder->alloc};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (!metrics->readings[families[i]].count)
            tt_buffer_printf(&events, "%s%s", events.len ? ", " : "",
                             tt_catalog[families[i]].enable);
    metrics->failed |= events.failed;
    metrics->lacking = tt_metrics_keep(metrics, tt_buffer_str(&events));
    tt_buffer_free(&events);
}

tt_status tt_metrics_finish(tt_metrics *metrics, tt_status status, tt_metrics **out, tt_error *err)
{
    if (status == TT_OK) {
        for (size_t i = 0; i <= TT_METRIC_KINDS; i++)
            sort_readings(&metrics->readings[i]);
        sort_readings(&metrics->marker_words);
        list_lacking(metrics);
        status = metrics->failed ? tt_fail_memory(err) : TT_OK;
    }
    *out = status == TT_OK ? metrics : NULL;
    if (status != TT_OK)
        tt_metrics_free(metrics);
    return status;
}

const char *tt_metrics_lacking(const tt_metrics *metrics)
{
    return metrics ? metrics->lacking : "";
}

const char *tt_metrics_name(const tt_metrics *metrics)
{
    return metrics ? metrics->name : "";
}

const char *tt_metrics_trouble(const tt_metrics *metrics)
{
    return metrics ? metrics->trouble.why : NULL;
}

size_t tt_metrics_count(const tt_metrics *metrics)
{
    size_t count = 0;
    for (size_t i = 0; metrics && i <= TT_METRIC_KINDS; i++)
        count += metrics->readings[i].count;
    return count;
}

tt_metric tt_metric_of(const tt_reading *reading)
{
    const tt_metric_spec *spec = reading->spec;
    return (tt_metric){spec->name, reading->key,    reading->value,
                       spec->unit, spec->direction, reading->worst_at_ns};
}

tt_metric tt_metrics_at(const tt_metrics *metrics, size_t index)
{
    for (size_t i = 0; metrics && i <= TT_METRIC_KINDS; index -= metrics->readings[i++].count)
        if (index < metrics->readings[i].count)
            return tt_metric_of((const tt_reading *)metrics->readings[i].items + index);
    return (tt_metric){"", "", NAN, .worst_at_ns = TT_NO_MOMENT};
}
