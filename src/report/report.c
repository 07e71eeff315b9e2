/* The page in page/, with a trace's data in the place that it keeps for them. */
#include "base/error.h"
#include "base/file.h"
#include "base/workers.h"
#include "report/json.h"
#include "report/sections.h"
#include "report/timeline.h"
#include "report_page.h"

#include <tracetab/report.h>

enum {
    MAX_PAGE_BYTES = 4990000,
    EXPLAINED_WAITS = 200, /* with what held the CPU meanwhile */
};

static const char data_element[] = "<script id=\"data\" type=\"application/json\">";

const char tt_report_needs[] =
    TT_WAIT_EVENTS " " TT_FREQUENCY_EVENTS " " TT_IDLE_EVENTS " " TT_THERMAL_EVENTS;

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

static void add_data(tt_buffer *json, const tt_report_options *options, const tt_latency *latency,
                     tt_timeline *timeline)
{
    tt_page_open(json, NULL, '{');
    tt_page_sentence(json, "title", options->title ? options->title : "Trace");
    tt_page_sentence(json, "version", tt_version());
    tt_page_add_contents(json, timeline->trace, timeline->span);
    if (latency)
        tt_page_add_latency(json, latency, timeline->span.start_ns);
    if (options->verdict)
        tt_page_add_verdict(json, options->verdict, options->baseline_name,
                            timeline->span.start_ns);
    tt_page_add_timeline(json, timeline, MAX_PAGE_BYTES - sizeof report_page - json->len);
    tt_page_close(json, '}');
}

static tt_status write_page(const tt_buffer *json, const char *path, tt_error *err)
{
    const tt_str page = tt_bytes_of(report_page, sizeof report_page);
    const char *place = tt_str_find(page, data_element) + strlen(data_element);
    const tt_str parts[] = {tt_str_span(page.ptr, place), tt_buffer_str(json),
                            tt_str_span(place, tt_str_end(page))};
    tt_new_file file;
    tt_status status = tt_new_file_open(&file, json->alloc, path, err);
    for (size_t i = 0; status == TT_OK && i < sizeof parts / sizeof *parts; i++)
        status = tt_write_all(file.fd, parts[i], path, err);
    if (status == TT_OK)
        status = tt_new_file_commit(&file, err);
    tt_new_file_free(&file);
    return status;
}

tt_status tt_write_report(tt_trace *trace, const tt_report_options *options, const char *path,
                          tt_error *err)
{
    tt_report_options chosen;
    tt_copy_options(&chosen, sizeof chosen, options);
    findings found = {.trace = trace};
    tt_buffer json = {.alloc = trace->alloc};

    tt_status status = tt_timeline_new(trace, &found.timeline, err);
    if (status == TT_OK)
        status = tt_run_workers(trace->options.threads > 1 ? 2 : 1, find_part, &found, err);
    if (status == TT_OK)
        status = tt_replay_add_notes(found.timeline->replay, err);
    if (status == TT_OK) {
        add_data(&json, &chosen, found.latency, found.timeline);
        status = json.failed ? tt_fail_memory(err) : write_page(&json, path, err);
    }
    tt_buffer_free(&json);
    tt_timeline_free(found.timeline);
    tt_latency_free(found.latency);
    return status;
}
