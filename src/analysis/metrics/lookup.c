/* Finding a reading, or saying why there is none. */
#include "analysis/metrics/metrics.h"
#include "analysis/metrics/units.h"
#include "analysis/model/cpu_list.h"
#include "base/error.h"
#include "base/number.h"
#include "base/suggest.h"

#include <math.h>
#include <stdlib.h>

static const tt_reading *search(const tt_vector *readings, const tt_metric_spec *spec,
                                const char *key)
{
    const tt_reading wanted = {spec, key};
    if (!readings->count)
        return NULL;
    return bsearch(&wanted, readings->items, readings->count, sizeof wanted, tt_compare_readings);
}

const tt_reading *tt_metrics_reading(const tt_metrics *metrics, const tt_metric_spec *spec,
                                     const char *key)
{
    return search(tt_readings_with(metrics, spec), spec, key);
}

double tt_metrics_whole(const tt_metrics *metrics, tt_metric_id id)
{
    const tt_reading *first = metrics->readings[id].items;
    return metrics->readings[id].count && !first->key[0] ? first->value : NAN;
}

/* How many readings compare with the metric as less than limit: 0 for before it, 1 for up to it. */
static size_t count_before(const tt_vector *readings, const tt_metric_spec *spec, int limit)
{
    size_t low = 0;
    for (size_t high = readings->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (tt_compare_specs(((const tt_reading *)readings->items)[middle].spec, spec) < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const tt_reading *tt_metrics_all_of(const tt_metrics *metrics, const tt_metric_spec *spec,
                                    size_t *count)
{
    const tt_vector *readings = tt_readings_with(metrics, spec);
    const size_t first = count_before(readings, spec, 0);
    *count = count_before(readings, spec, 1) - first;
    return *count ? (const tt_reading *)readings->items + first : NULL;
}

bool tt_metrics_has(const tt_metrics *metrics, const tt_metric_spec *spec)
{
    size_t count = 0;
    tt_metrics_all_of(metrics, spec, &count);
    return count > 0;
}

bool tt_add_cpu_key(tt_buffer *key, tt_str text)
{
    tt_cpu_set cpus;
    if (!tt_parse_cpu_list(text, &cpus))
        return false;
    tt_buffer_add_cpu_list(key, &cpus);
    return true;
}

/* What a CPU that slept throughout has, or NaN if that is not known. */
static double value_asleep(const tt_metric_spec *spec)
{
    if (tt_metric_is(spec, TT_METRIC_IDLE))
        return 100;
    return tt_metric_is(spec, TT_METRIC_BUSY) || tt_metric_is(spec, TT_METRIC_AWAKE) ? 0 : NAN;
}

/* The sum over a list of CPUs, or for a share or a level, their mean. */
static const tt_reading *pool_cpus(const tt_metrics *metrics, const tt_metric_spec *spec,
                                   const char *key, tt_reading_room *room)
{
    tt_cpu_set cpus;
    if (!tt_parse_cpu_list(tt_str_of(key), &cpus))
        return NULL;
    const tt_reading asleep = {.value = value_asleep(spec)};
    tt_estimate sum = {0};
    double found = 0;
    for (uint32_t cpu = 0; cpu < TT_MAX_CPUS; cpu++) {
        if (!tt_cpu_set_has(&cpus, cpu))
            continue;
        if (cpu >= metrics->cpus && (found == 0 || !metrics->may_have_more_cpus))
            return NULL;
        char number[TT_NUMBER_ROOM];
        *tt_put_uint(number, cpu) = '\0';
        const tt_reading *own =
            cpu < metrics->cpus ? tt_metrics_reading(metrics, spec, number) : &asleep;
        if (!own || isnan(own->value))
            continue;
        found++;
        sum.value += own->value;
        for (size_t i = 0; i < TT_PARTS; i++)
            sum.parts[i] += (float)tt_reading_part(own, i);
    }
    if (found == 0)
        return NULL;
    const double divisor = spec->form == TT_FORM_SUM ? 1 : found;
    room->estimate.value = tt_round_value(sum.value / divisor, spec);
    for (size_t i = 0; i < TT_PARTS; i++)
        room->estimate.parts[i] = sum.parts[i] / (float)divisor;
    room->reading = (tt_reading){spec,
                                 key,
                                 room->estimate.value,
                                 room->estimate.parts,
                                 .worst_at_ns = TT_NO_MOMENT,
                                 .is_cluster = true};
    return &room->reading;
}

static const tt_reading *find_by_word(const tt_metrics *metrics, const tt_metric_spec *spec,
                                      const char *word)
{
    size_t count = 0;
    const tt_reading *events = tt_metrics_all_of(metrics, spec, &count);
    for (size_t i = 0; i < count; i++)
        if (events[i].word && strcmp(events[i].word, word) == 0)
            return &events[i];
    return search(&metrics->marker_words, spec, word);
}

const tt_reading *tt_metrics_look_up(const tt_metrics *metrics, const tt_metric_spec *spec,
                                     const char *key, tt_reading_room *room)
{
    const tt_reading *found = tt_metrics_reading(metrics, spec, key);
    if (!found && spec->key == TT_KEY_CPU)
        return pool_cpus(metrics, spec, key, room);
    return !found && spec->key == TT_KEY_EVENT ? find_by_word(metrics, spec, key) : found;
}

tt_status tt_fail_no_reading(const tt_metrics *metrics, const tt_metric_spec *spec, const char *key,
                             tt_error *err)
{
    size_t count = 0;
    const tt_reading *others = tt_metrics_all_of(metrics, spec, &count);
    if (!count && spec->key == TT_KEY_OWN)
        return tt_fail(err, TT_ERR_NOT_FOUND, "its query gave no value");
    if (!count && spec->least_samples && metrics->readings[spec->counted_by].count)
        return tt_fail(err, TT_ERR_NOT_FOUND, "not in the trace: %s is 0",
                       tt_catalog[spec->counted_by].name);
    if (!count)
        return tt_fail(err, TT_ERR_NOT_FOUND, "not in the trace: enable %s", spec->enable);
    if (!key[0])
        return tt_fail(err, TT_ERR_NOT_FOUND, "it needs a key, as in %s[%.80s]", spec->name,
                       others->key);

    tt_suggester near = {.wanted = tt_str_of(key)};
    for (size_t i = 0; spec->key != TT_KEY_CPU && i < count; i++)
        if (others[i].key[0])
            tt_suggester_offer(&near, others[i].key);
    if (spec->key == TT_KEY_EVENT)
        return tt_fail(err, TT_ERR_NOT_FOUND, "the trace has no such event, which counts 0%s",
                       tt_suggestion(&near));
    return tt_fail(err, TT_ERR_NOT_FOUND, "not in the trace for the %s \"%.80s\"%s",
                   tt_key_noun(spec->key), key, tt_suggestion(&near));
}

static tt_status find_spec(const tt_metrics *metrics, const char *name, const tt_metric_spec **spec,
                           tt_error *err)
{
    size_t count = 0;
    const tt_reading *own =
        tt_metrics_all_of(metrics, &(tt_metric_spec){name, .key = TT_KEY_OWN}, &count);
    *spec = count ? own->spec : NULL;
    return count ? TT_OK : tt_find_metric(tt_str_of(name), spec, err);
}

tt_status tt_metrics_find(const tt_metrics *metrics, const char *name, const char *key,
                          tt_metric *metric, tt_error *err)
{
    if (metric)
        *metric = tt_metrics_at(NULL, 0);
    if (!metrics || !name || !key || !metric)
        return tt_fail_null(err, __func__);
    const tt_metric_spec *spec = NULL;
    const tt_status status = find_spec(metrics, name, &spec, err);
    if (status != TT_OK)
        return status;
    tt_reading_room room;
    const tt_reading *reading = tt_metrics_look_up(metrics, spec, key, &room);
    if (!reading)
        return tt_fail_in(err, tt_fail_no_reading(metrics, spec, key, err), "%s", name);
    *metric = tt_metric_of(reading);
    return TT_OK;
}
