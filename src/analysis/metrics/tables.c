/* Baselines, and metrics as tables. */
#include "analysis/metrics/tolerance.h"
#include "analysis/metrics/units.h"
#include "base/error.h"
#include "base/number.h"
#include "table/builder.h"

#include <math.h>

typedef struct {
    tt_metrics *metrics;
    const tt_metric_spec *own; /* the copy of the last metric that a user defined */
} combining;

static tt_status keep_row(void *user, const tt_reading *row, tt_error *err)
{
    combining *job = user;
    tt_metrics *metrics = job->metrics;
    const tt_metric_spec *spec = row->spec;
    if (spec->key == TT_KEY_OWN) {
        if (!job->own || tt_compare_specs(job->own, spec) != 0)
            job->own = tt_metrics_keep_spec(metrics, spec);
        spec = job->own;
    }
    const char *key = tt_metrics_keep(metrics, tt_str_of(row->key));
    tt_reading *kept = tt_metrics_add(metrics, spec, key, tt_estimate_constant(row->value));
    if (!kept)
        return tt_fail_memory(err);
    kept->tolerance = row->tolerance;
    if (spec->key == TT_KEY_CPU)
        kept->is_cluster = row->is_cluster;
    if (spec->key == TT_KEY_EVENT && row->word)
        kept->word = tt_metrics_keep(metrics, tt_str_of(row->word));
    return TT_OK;
}

tt_status tt_metrics_combine(const tt_metrics *const *captures, size_t count, tt_metrics **combined,
                             tt_error *err)
{
    if (combined)
        *combined = NULL;
    if (!combined || !count || !captures || !captures[0])
        return tt_fail(err, TT_ERR_ARGUMENT, "there are no captures to combine, or a NULL");
    combining job = {0};
    tt_status status = tt_metrics_new(&captures[0]->holder->options, &job.metrics, err);
    if (status != TT_OK)
        return status;
    job.metrics->is_baseline = true;
    job.metrics->cpus = captures[0]->cpus;
    status = tt_each_baseline_row(captures, count, keep_row, &job, err);
    for (size_t i = 0; status == TT_OK && i < count && !job.metrics->trouble.why; i++) {
        const tt_trouble trouble = captures[i]->trouble;
        if (trouble.why)
            job.metrics->trouble =
                (tt_trouble){tt_metrics_keep(job.metrics, tt_str_of(trouble.why)), trouble.is_loss};
    }
    return tt_metrics_finish(job.metrics, status, combined, err);
}

/* A percentage where that reads well, else an amount: "25%", "6 ms" or "20". */
static const char *tolerance_text(const tt_reading *row, tt_number_text *scratch)
{
    if (row->tolerance == 0 || isinf(row->tolerance))
        return row->tolerance == 0 ? "" : "any";
    const double most = row->spec->unit == TT_UNIT_NUMBER ? 100 : 2;
    const bool relative = row->tolerance < most * fabs(row->value);
    if (!relative && row->spec->unit == TT_UNIT_NS)
        return tt_quantity_text(row->tolerance, TT_UNIT_NS, scratch);
    /* A bare 0.5 would look like a percentage that a spreadsheet has saved. */
    if (!relative && row->spec->unit == TT_UNIT_PERCENT) {
        memcpy(tt_put_real(scratch->bytes, ceil(10 * row->tolerance) / 10), " points",
               sizeof " points");
        return scratch->bytes;
    }
    char *end = tt_put_real(
        scratch->bytes, ceil(relative ? 100 * row->tolerance / fabs(row->value) : row->tolerance));
    memcpy(end, relative ? "%" : "", relative ? 2 : 1);
    return scratch->bytes;
}

static tt_status add_baseline_row(void *builder, const tt_reading *row, tt_error *err)
{
    tt_number_text scratch;
    const tt_value cells[] = {
        tt_text_cell(row->spec->name),
        tt_text_cell(row->key),
        tt_real(row->value),
        tt_text_cell(tt_unit_name(row->spec->unit)),
        tt_text_cell(tolerance_text(row, &scratch)),
    };
    return tt_builder_add_row(builder, cells, err);
}

tt_status tt_metrics_table(tt_metrics *metrics, const tt_table **table, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"metric", TT_TYPE_TEXT}, {"key", TT_TYPE_TEXT},       {"value", TT_TYPE_REAL},
        {"unit", TT_TYPE_TEXT},   {"tolerance", TT_TYPE_TEXT},
    };
    if (table)
        *table = NULL;
    if (!metrics || !table)
        return tt_fail_null(err, __func__);
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, metrics->holder, "metrics", columns,
                                        sizeof columns / sizeof *columns, err);
    const tt_metrics *run = metrics;
    if (status == TT_OK && !metrics->is_baseline)
        status = tt_each_baseline_row(&run, 1, add_baseline_row, &builder, err);
    for (size_t id = 0; metrics->is_baseline && id <= TT_METRIC_KINDS; id++) {
        const tt_reading *rows = metrics->readings[id].items;
        for (size_t i = 0; i < metrics->readings[id].count && status == TT_OK; i++)
            status = add_baseline_row(&builder, &rows[i], err);
    }
    return status == TT_OK ? tt_builder_finish(&builder, table, err) : status;
}

static tt_status add_run_row(tt_builder *builder, const tt_lineup_run *run, tt_error *err)
{
    const tt_reading *reading = run->reading;
    const tt_value cells[] = {
        tt_text_cell(run->metrics->name),
        tt_text_cell(reading->spec->name),
        tt_text_cell(reading->key),
        tt_real(reading->value),
        tt_text_cell(tt_unit_name(reading->spec->unit)),
    };
    return isnan(reading->value) ? TT_OK : tt_builder_add_row(builder, cells, err);
}

tt_status tt_metrics_table_each(tt_metrics *const *captures, size_t count, const tt_table **table,
                                tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"trace", TT_TYPE_TEXT}, {"metric", TT_TYPE_TEXT}, {"key", TT_TYPE_TEXT},
        {"value", TT_TYPE_REAL}, {"unit", TT_TYPE_TEXT},
    };
    if (!table)
        return tt_fail_null(err, __func__);
    *table = NULL;
    tt_lineup lineup;
    tt_builder builder;
    tt_status status = tt_lineup_start(&lineup, (const tt_metrics *const *)captures, count, err);
    if (status == TT_OK)
        status = tt_builder_start(&builder, captures[0]->holder, "metrics", columns,
                                  sizeof columns / sizeof *columns, err);
    while (status == TT_OK && tt_lineup_next(&lineup))
        for (size_t i = 0; i < count && status == TT_OK; i++)
            status = add_run_row(&builder, &lineup.runs[i], err);
    tt_lineup_free(&lineup);
    return status == TT_OK ? tt_builder_finish(&builder, table, err) : status;
}
