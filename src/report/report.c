/* The page in page/, with a trace's data in the place that it keeps for them. */
#include "base/error.h"
#include "base/workers.h"
#include "report/page.h"
#include "report/sections.h"
#include "report/timeline.h"
#include "report_page.h"

#include <tracetab/report.h>

enum {
    MAX_PAGE_BYTES = 4990000,
    EXPLAINED_WAITS = 200, /* with what held the CPU meanwhile */
};

const char tt_report_needs[] = TT_MODEL_EVENTS;

typedef struct {
    tt_trace *trace;
    tt_latency *latency; /* NULL if the trace lacks the events */
    tt_timeline *timeline;
} findings;

/* The timeline and the statistics take about as long as each other, so they go side by side. */
static tt_status find_part(tt_worker_pool *pool, void *job, tt_error *err)
{
    findings *found = job;
    const tt_latency_options wanted = {.size = sizeof wanted, .worst = EXPLAINED_WAITS};
    tt_status status = TT_OK;
    for (size_t part = 0; status == TT_OK && tt_pool_next_task(pool, 2, &part);) {
        if (part == 0)
            status = tt_timeline_gather(found->timeline, err);
        else if (tt_has_wait_events(found->trace))
            status = tt_latency_measure(found->trace, &wanted, &found->latency, err);
    }
    return status;
}

static void add_data(tt_json *json, const tt_report_options *options, const tt_latency *latency,
                     tt_timeline *timeline)
{
    tt_json_open(json, NULL, '{');
    tt_page_sentence(json, "title", options->title ? options->title : "Trace");
    tt_page_sentence(json, "version", tt_version());
    tt_page_add_contents(json, timeline->trace, timeline->span);
    if (latency)
        tt_page_add_latency(json, latency, timeline->span.start_ns);
    if (options->verdict)
        tt_page_add_verdict(json, options->verdict, options->baseline_name,
                            timeline->span.start_ns);
    tt_page_add_timeline(json, timeline, MAX_PAGE_BYTES - sizeof report_page - json->out->len);
    tt_json_close(json, '}');
}

static tt_status write_report(tt_trace *trace, const tt_report_options *options,
                              tt_page_target target, tt_error *err)
{
    if (!trace || !tt_page_has_target(target))
        return tt_fail_null(err, "tt_write_report");
    tt_report_options chosen;
    findings found = {.trace = trace};
    tt_buffer data = {.alloc = trace->alloc};

    tt_status status = tt_page_read_options(&chosen, options, err);
    if (status == TT_OK)
        status = tt_timeline_new(trace, &found.timeline, err);
    if (status == TT_OK)
        status = tt_run_workers(trace->options.threads > 1 ? 2 : 1, find_part, &found, err);
    if (status == TT_OK)
        status = tt_player_add_notes(found.timeline->player, err);
    if (status == TT_OK) {
        add_data(&(tt_json){&data, .in_script = true}, &chosen, found.latency, found.timeline);
        status = tt_page_write(tt_bytes_of(report_page, sizeof report_page), &data, target, err);
    }
    tt_buffer_free(&data);
    tt_timeline_free(found.timeline);
    tt_latency_free(found.latency);
    return status;
}

tt_status tt_write_report(tt_trace *trace, const tt_report_options *options, const char *path,
                          tt_error *err)
{
    return write_report(trace, options, (tt_page_target){.path = path}, err);
}

tt_status tt_write_report_to(tt_trace *trace, const tt_report_options *options, const tt_sink *sink,
                             tt_error *err)
{
    return write_report(trace, options, (tt_page_target){.sink = sink}, err);
}
