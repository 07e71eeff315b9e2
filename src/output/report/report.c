/* The page in page/, with a trace's data in the place that it keeps for them. */
#include "base/error.h"
#include "base/file.h"
#include "output/report/json.h"
#include "output/report/sections.h"
#include "report_page.h"

#include <tracetab/report.h>

enum {
    MAX_PAGE_BYTES = 4990000
};

static const char data_element[] = "<script id=\"data\" type=\"application/json\">";

tt_status tt_report_prepare(tt_parser *parser, tt_error *err)
{
    return tt_need_tables(
        parser, TT_WAIT_EVENTS " " TT_FREQUENCY_EVENTS " " TT_IDLE_EVENTS " " TT_THERMAL_EVENTS,
        err);
}

static void add_data(tt_buffer *json, const tt_report_options *options, const tt_latency *latency,
                     tt_timeline *timeline)
{
    tt_page_open(json, NULL, '{');
    tt_page_sentence(json, "title", options->title ? options->title : "Trace");
    tt_page_sentence(json, "version", tt_version());
    tt_page_add_contents(json, timeline);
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
    const tt_latency_options wanted = {.size = sizeof wanted, .worst = TT_LONGEST_WAITS};
    tt_latency *latency = NULL;
    tt_timeline *timeline = NULL;
    tt_buffer json = {.alloc = trace->alloc};

    tt_status status =
        tt_has_wait_events(trace) ? tt_latency_measure(trace, &wanted, &latency, err) : TT_OK;
    if (status == TT_OK)
        status = tt_timeline_gather(trace, latency, &timeline, err);
    if (status == TT_OK) {
        add_data(&json, &chosen, latency, timeline);
        status = json.failed ? tt_fail_memory(err) : write_page(&json, path, err);
    }
    tt_buffer_free(&json);
    tt_timeline_free(timeline);
    tt_latency_free(latency);
    return status;
}
