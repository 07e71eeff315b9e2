/* Metrics that a user defines in SQL. */
#include "analysis/metrics/units.h"
#include "analysis/names.h"
#include "base/error.h"
#include "gate/gate.h"

#include <math.h>
#include <strings.h>
#include <tracetab/query.h>

bool tt_is_own_name(tt_str name)
{
    return tt_str_take_while(&name, tt_is_name_char).len && !name.len;
}

tt_status tt_declare_own_metric(tt_gate *gate, tt_str name, tt_unit unit, size_t line,
                                tt_own_metric **own, tt_error *err)
{
    const size_t number = tt_map_add(&gate->own_names, name);
    if (number == TT_MAP_NONE)
        return tt_fail_memory(err);
    if (number < gate->own_metrics.count) {
        *own = tt_own_metric_at(gate, number);
        if ((*own)->spec.unit == unit)
            return TT_OK;
        return tt_fail(err, TT_ERR_FORMAT,
                       "%s has two different units; if its own changed, make the baseline again",
                       (*own)->spec.name);
    }
    const char *copy = tt_arena_copy(&gate->arena, name);
    *own = tt_arena_take(&gate->arena, sizeof **own);
    if (!copy || !*own || !tt_vector_push_pointer(&gate->own_metrics, &gate->alloc, *own))
        return tt_fail_memory(err);
    **own = (tt_own_metric){{copy, unit, .key = TT_KEY_OWN, .rank = TT_RANK_SYMPTOM}, .line = line};
    return TT_OK;
}

/* Whether the SQL has this word, in any case. */
static bool mentions(const char *sql, const char *word)
{
    const size_t len = strlen(word);
    for (const char *at = sql; len && (at = strcasestr(at, word)); at++)
        if ((at == sql || !tt_is_name_char(at[-1])) && !tt_is_name_char(at[len]))
            return true;
    return false;
}

/* Over no rows a count or a sum is 0, but a mean or a maximum has no value. */
static bool is_a_sum(const char *sql)
{
    static const char *const others[] = {"avg", "min", "max", "median", "percentile", "stddev"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (mentions(sql, others[i]))
            return false;
    return mentions(sql, "count") || mentions(sql, "sum") || mentions(sql, "total");
}

tt_status tt_define_own_metric(tt_gate *gate, tt_own_metric *own, tt_str sql, tt_error *err)
{
    if (own->sql)
        return tt_fail(err, TT_ERR_FORMAT, "%s is defined already", own->spec.name);
    own->sql = tt_arena_copy(&gate->arena, sql);
    if (!own->sql)
        return tt_fail_memory(err);
    own->spec.form = is_a_sum(own->sql) ? TT_FORM_OWN_SUM : TT_FORM_LEVEL;
    return TT_OK;
}

#if TT_WITH_SQL
/* A query finds nothing in events that were not decoded, which must not pass for good news. */
static void note_doubt(const tt_own_metric *own, const tt_trace *trace, tt_metrics *metrics)
{
    for (size_t i = 0; i < trace->tables.count && !metrics->own_doubt; i++) {
        const tt_table *table = ((tt_table *const *)trace->tables.items)[i];
        if (!table->holds_events || !mentions(own->sql, table->name))
            continue;
        tt_error doubt;
        if (!table->event_count && metrics->undecoded)
            tt_fail(&doubt, TT_ERR_DAMAGED, "the metric %s found no %s, but %s", own->spec.name,
                    table->name, metrics->undecoded);
        else if (tt_table_unsplit_rows(table) && !mentions(own->sql, "string"))
            tt_fail(&doubt, TT_ERR_DAMAGED,
                    "the metric %s reads %s, some of whose rows have no fields; give it a class",
                    own->spec.name, table->name);
        else
            continue;
        metrics->own_doubt = tt_metrics_keep(metrics, tt_str_of(doubt.message));
    }
}

/* keys has those of the rows before this one. */
static tt_status add_row(const tt_own_metric *own, const tt_metric_spec *spec,
                         const tt_table *result, size_t row, tt_map *keys, tt_metrics *metrics,
                         tt_error *err)
{
    const size_t last = tt_table_columns(result) - 1;
    const tt_value cell = tt_table_cell(result, row, last);
    double value = NAN;
    if (cell.kind != TT_NULL && !(tt_value_real(cell, &value) && fabs(value) < 1e30))
        return tt_fail(err, TT_ERR_FORMAT, "its last column must hold numbers");
    const char *key = "";
    if (last) {
        tt_number_text scratch;
        size_t len = 0;
        const char *text = tt_value_text(tt_table_cell(result, row, 0), &scratch, &len);
        const size_t number = tt_add_name(keys, text ? (tt_str){text, len} : tt_str_of(""));
        if (number == TT_MAP_NONE)
            return tt_fail_memory(err);
        key = tt_metrics_keep(metrics, tt_map_key(keys, number));
        if (number < row)
            return tt_fail(err, TT_ERR_FORMAT, "it gives the key \"%.80s\" twice; group by it",
                           key);
    }
    tt_metrics_add(metrics, spec, key, tt_estimate_constant(value * own->scale));
    return TT_OK;
}

static tt_status add_result(const tt_own_metric *own, const tt_table *result, tt_metrics *metrics,
                            tt_error *err)
{
    const size_t columns = tt_table_columns(result);
    const size_t rows = tt_table_rows(result);
    if (columns != 2 && (columns != 1 || rows > 1))
        return tt_fail(err, TT_ERR_FORMAT, "it must give one value, or rows of a key and a value");
    const tt_metric_spec *spec = tt_metrics_keep_spec(metrics, &own->spec);
    if (!spec)
        return tt_fail_memory(err);
    if (columns == 1 && spec->form == TT_FORM_OWN_SUM &&
        (!rows || tt_table_cell(result, 0, 0).kind == TT_NULL)) {
        tt_metrics_add(metrics, spec, "", tt_estimate_constant(0));
        return TT_OK;
    }
    tt_map keys = {.alloc = metrics->holder->alloc};
    tt_status status = TT_OK;
    for (size_t row = 0; row < rows && status == TT_OK; row++)
        status = add_row(own, spec, result, row, &keys, metrics, err);
    tt_map_free(&keys);
    return status;
}

static tt_status measure_own(const tt_own_metric *own, tt_trace *trace, tt_metrics *metrics,
                             tt_error *err)
{
    const tt_table *result = NULL;
    tt_status status = tt_query_run(trace, own->sql, NULL, &result, NULL, err);
    if (status == TT_OK)
        status = add_result(own, result, metrics, err);
    tt_query_free(result);
    if (status != TT_OK)
        return tt_fail_in(err, status, "the metric %s (line %zu)", own->spec.name, own->line);
    note_doubt(own, trace, metrics);
    return TT_OK;
}
#else
static tt_status measure_own(const tt_own_metric *own, tt_trace *trace, tt_metrics *metrics,
                             tt_error *err)
{
    (void)trace;
    (void)metrics;
    return tt_fail(err, TT_ERR_ARGUMENT, "the metric %s needs SQL, which this build leaves out",
                   own->spec.name);
}
#endif

tt_status tt_gate_measure(const tt_gate *gate, tt_trace *trace, tt_metrics **metrics, tt_error *err)
{
    if (metrics)
        *metrics = NULL;
    if (!gate || !metrics)
        return tt_fail_null(err, __func__);
    tt_metrics *made = NULL;
    tt_status status = tt_metrics_measure(trace, &made, err);
    for (size_t i = 0; i < gate->own_metrics.count && status == TT_OK; i++) {
        const tt_own_metric *own = tt_own_metric_at(gate, i);
        if (own->sql)
            status = measure_own(own, trace, made, err);
        else
            status = tt_fail(err, TT_ERR_NOT_FOUND,
                             "line %zu of the baseline has the metric \"%.80s\", which no rules "
                             "define; give the rules that it was made with",
                             own->line, own->spec.name);
    }
    return tt_metrics_finish(made, status, metrics, err);
}
