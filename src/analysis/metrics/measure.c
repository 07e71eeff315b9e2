/* Measuring a trace. */
#include "analysis/metrics/probes.h"
#include "base/workers.h"

enum {
    EVENTS_PER_THREAD = 20000 /* with fewer, starting one costs more than it saves */
};

const char tt_metrics_needs[] =
    TT_WAIT_EVENTS " " TT_FREQUENCY_EVENTS " " TT_IDLE_EVENTS " " TT_THERMAL_EVENTS " slice";

typedef enum {
    PROBE_SCHEDULE,
    PROBE_SLICES,
    PROBES,
} probe_id;

typedef struct {
    tt_trace *trace;
    tt_schedule_probe schedule;
    tt_sheet sheets[PROBES];
} measuring;

static tt_status run_probes(tt_worker_pool *pool, void *user, tt_error *err)
{
    measuring *job = user;
    tt_status status = TT_OK;
    for (size_t probe = 0; status == TT_OK && tt_pool_next_task(pool, PROBES, &probe);) {
        tt_sheet *sheet = &job->sheets[probe];
        if (probe == PROBE_SCHEDULE)
            status = tt_schedule_probe_run(&job->schedule, sheet, err);
        else
            status = tt_probe_slices(job->trace, sheet, err);
    }
    return status;
}

static tt_status take_readings(tt_trace *trace, tt_metrics *metrics, tt_error *err)
{
    measuring job = {trace};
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
