/* Loading traces to measure them. */
#include "base/error.h"
#include "base/workers.h"
#include "gate/gate.h"

#include <tracetab/compare.h>
#include <tracetab/query.h>

tt_status tt_gate_prepare(const tt_gate *gate, tt_parser *parser, tt_error *err)
{
    if (!gate || !parser)
        return tt_fail_null(err, __func__);
    tt_status status = tt_metrics_prepare(parser, err);
    /* A trace_printk() line is filed under its caller's name, unless its own word is asked for. */
    for (size_t i = 0; i < gate->rules.count && status == TT_OK; i++) {
        const tt_expectation *rule = (const tt_expectation *)gate->rules.items + i;
        if (rule->spec->key == TT_KEY_EVENT && rule->key[0] && !tt_is_pattern(tt_str_of(rule->key)))
            status = tt_parser_need_event(parser, rule->key, err);
    }
#if TT_WITH_SQL
    for (size_t i = 0; i < gate->own_metrics.count && status == TT_OK; i++)
        if (tt_own_metric_at(gate, i)->sql)
            status = tt_query_need(parser, tt_own_metric_at(gate, i)->sql, err);
#endif
    return status;
}

typedef struct {
    const char *const *paths;
    size_t count;
    tt_measure_options options;
    tt_options load; /* for one trace */
    tt_metrics **metrics;
    atomic_size_t turn; /* whose it is to be reported */
} batch;

static tt_status load(const batch *job, const char *path, tt_trace **trace, tt_error *err)
{
    const tt_measure_options *options = &job->options;
    tt_parser *parser = NULL;
    tt_status status = tt_parser_new(&job->load, &parser, err);
    if (status == TT_OK && options->set_up)
        status = options->set_up(options->user, parser, err);
    if (status == TT_OK)
        status = options->gate ? tt_gate_prepare(options->gate, parser, err)
                               : tt_metrics_prepare(parser, err);
    if (status == TT_OK)
        status = tt_parser_read_path(parser, path, err);
    if (status == TT_OK)
        status = tt_parser_finish(parser, trace, err);
    tt_parser_free(parser);
    return status;
}

static tt_status measure(batch *job, size_t index, tt_trace *trace, tt_error *err)
{
    tt_metrics **metrics = &job->metrics[index];
    const tt_status status = job->options.gate
                                 ? tt_gate_measure(job->options.gate, trace, metrics, err)
                                 : tt_metrics_measure(trace, metrics, err);
    if (status != TT_OK)
        return status;
    (*metrics)->name = tt_metrics_keep(*metrics, tt_str_of(job->paths[index]));
    return (*metrics)->failed ? tt_fail_memory(err) : TT_OK;
}

static tt_status report(tt_worker_pool *pool, batch *job, size_t index, tt_trace *trace,
                        tt_error *err)
{
    if (!job->options.measured || !tt_pool_await_ticket(pool, &job->turn, index))
        return TT_OK;
    if (!job->options.measured(job->options.user, job->paths[index], trace))
        return tt_fail(err, TT_STOPPED, "it was refused");
    tt_pool_next_ticket(pool, &job->turn);
    return TT_OK;
}

static tt_status work(tt_worker_pool *pool, void *user, tt_error *err)
{
    batch *job = user;
    tt_status status = TT_OK;
    for (size_t index = 0; status == TT_OK && tt_pool_next_task(pool, job->count, &index);) {
        tt_trace *trace = NULL;
        status = load(job, job->paths[index], &trace, err);
        if (status == TT_OK)
            status = measure(job, index, trace, err);
        if (status == TT_OK)
            status = report(pool, job, index, trace, err);
        if (status != TT_OK && err && !strstr(err->message, job->paths[index]))
            tt_fail_in(err, status, "%s", job->paths[index]);
        tt_trace_free(trace);
    }
    return status;
}

/* Returns how many traces to load at once, and leaves each its share in the options. */
static size_t share_out(tt_options *load, const tt_options *given, size_t count)
{
    const unsigned threads = given->threads ? given->threads : 1;
    const unsigned workers = threads < count ? threads : (unsigned)count;
    load->threads = threads / workers;
    load->memory_budget = given->memory_budget / workers + 1;
    if (workers > 1)
        load->progress = NULL; /* it would be told of several traces at once */
    return workers;
}

tt_status tt_measure_files(const char *const *paths, size_t count,
                           const tt_measure_options *options, tt_metrics **metrics, tt_error *err)
{
    bool given = paths && metrics && count;
    for (size_t i = 0; metrics && i < count; i++) {
        metrics[i] = NULL;
        given = given && paths[i];
    }
    if (!given)
        return tt_fail(err, TT_ERR_ARGUMENT, "there are no traces to measure, or a NULL");
    batch job = {paths, count, .metrics = metrics};
    tt_trace *defaults = NULL; /* an empty trace, for its options with the defaults filled in */
    tt_status status =
        tt_read_options(&job.options, sizeof job.options, sizeof job.options, options, err);
    if (status == TT_OK)
        status = tt_trace_new(job.options.load, &defaults, err);
    if (status == TT_OK) {
        job.load = defaults->options;
        job.load.size = sizeof job.load;
        status = tt_run_workers(share_out(&job.load, &defaults->options, count), work, &job, err);
    }
    tt_trace_free(defaults);
    for (size_t i = 0; status != TT_OK && i < count; i++) {
        tt_metrics_free(metrics[i]);
        metrics[i] = NULL;
    }
    return status;
}
