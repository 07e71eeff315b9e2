/* The page in page/, with a trace's data in the place that it keeps for them. */
#include "analysis/tracks/assemble.h"
#include "base/error.h"
#include "base/workers.h"
#include "report/picks.h"
#include "report/sections.h"
#include "report/threads.h"
#include "report/timeline.h"
#include "report_page.h"

#include <tracetab/report.h>

enum {
    MAX_PAGE_BYTES = 4990000,
    MAX_KEPT_SWITCHES = 500000,
};

const char tt_report_needs[] = TT_MODEL_EVENTS " slice counter track frame android_log";

/* The parts of the data, which are written side by side and then joined. */
typedef enum {
    SECTIONS,
    WAKEUPS,
    TIMELINE,
    PARTS
} part;

typedef struct {
    tt_trace *trace;
    tt_report_options options;
    tt_timeline *timeline;
    tt_latency *latency; /* NULL if the trace lacks the events */
    tt_held_tables held;
    tt_picks picks;
    tt_threads threads;
    tt_history history;
    tt_buffer data[PARTS];
} findings;

static tt_json start_part(findings *found, part which)
{
    found->data[which].len = 0;
    const bool continues = which != SECTIONS;
    return (tt_json){&found->data[which], .in_script = true, .needs_comma = continues,
                     .depth = continues};
}

static void add_timeline(findings *found, size_t room)
{
    tt_json json = start_part(found, TIMELINE);
    tt_page_add_timeline(&json, found->timeline, room);
    tt_json_close(&json, '}');
}

/* Each other part has a limit of its own, and the timeline has what they leave. */
static void fit_timeline(findings *found)
{
    const size_t taken = sizeof report_page + found->data[SECTIONS].len + found->data[WAKEUPS].len;
    if (taken + found->data[TIMELINE].len > MAX_PAGE_BYTES)
        add_timeline(found, taken < MAX_PAGE_BYTES ? MAX_PAGE_BYTES - taken : 0);
}

typedef tt_status step(findings *found, tt_error *err);

static tt_status follow_cpus(findings *found, tt_error *err)
{
    const tt_status status = tt_timeline_gather(found->timeline, err);
    if (status == TT_OK)
        add_timeline(found, MAX_PAGE_BYTES);
    return status;
}

/* No other step adds notes to the trace, so their order never varies. */
static tt_status follow_threads(findings *found, tt_error *err)
{
    tt_status status = tt_find_held_tables(found->trace, &found->held, err);
    if (status == TT_OK)
        status = tt_picks_find(&found->picks, err);
    return status == TT_OK ? tt_threads_play(&found->threads, found->timeline->span, err) : status;
}

static tt_status add_wakeups(findings *found, tt_error *err)
{
    tt_json json = start_part(found, WAKEUPS);
    tt_page_add_waits(&json, found->threads.waits, TT_AFTER_WAKEUP, &found->history);
    return json.out->failed ? tt_fail_memory(err) : TT_OK;
}

static tt_status add_sections(findings *found, tt_error *err)
{
    const tt_vector *blame = &found->picks.details.blame;
    tt_status status = tt_history_blame(&found->history, blame->items, blame->count, err);
    if (status == TT_OK && found->threads.meter)
        status = tt_latency_meter_finish(found->threads.meter, &found->latency, err);
    if (status != TT_OK)
        return status;

    const tt_report_options *options = &found->options;
    const tt_interval span = found->timeline->span;
    tt_json json = start_part(found, SECTIONS);
    tt_json_open(&json, NULL, '{');
    tt_page_sentence(&json, "title", options->title ? options->title : "Trace");
    tt_page_sentence(&json, "version", tt_version());
    tt_page_add_contents(&json, found->trace, &found->held, span);
    if (found->latency)
        tt_page_add_latency(&json, found->latency);
    if (options->verdict)
        tt_page_add_verdict(&json, options->verdict, options->baseline_name, span.start_ns);
    tt_page_add_picks(&json, &found->picks, span.start_ns);
    tt_page_add_waits(&json, found->threads.waits, TT_AFTER_PREEMPTION, &found->history);
    return TT_OK;
}

typedef struct {
    findings *found;
    step *steps[2];
} step_pair;

static tt_status take_steps(tt_worker_pool *pool, void *job, tt_error *err)
{
    const step_pair *pair = job;
    tt_status status = TT_OK;
    for (size_t i = 0; status == TT_OK && tt_pool_next_task(pool, 2, &i);)
        status = pair->steps[i](pair->found, err);
    return status;
}

static tt_status side_by_side(findings *found, step *one, step *other, tt_error *err)
{
    const size_t threads = found->trace->options.threads > 1 ? 2 : 1;
    return tt_run_workers(threads, take_steps, &(step_pair){found, {one, other}}, err);
}

/*
 * Telling what held the CPU in a wait takes the runs within it, and which waits are kept shows only
 * at the end. A short trace that is played whole keeps all its runs; any other is played again.
 */
static bool can_keep_history(const tt_trace *trace)
{
    const tt_interval span = tt_trace_span(trace);
    return !trace->options.no_caches && span.start_ns == trace->capture_start_ns &&
           span.end_ns == trace->summary.end_ns &&
           tt_count_events(trace, TT_RUN_EVENTS) <= MAX_KEPT_SWITCHES;
}

static tt_status make_data(findings *found, tt_error *err)
{
    tt_trace *trace = found->trace;
    tt_history *kept = can_keep_history(trace) ? &found->history : NULL;
    found->threads = (tt_threads){trace, &found->picks.details, kept};
    found->history.alloc = trace->alloc;

    tt_status status = tt_model_and_tracks(trace, &found->history.model, err);
    if (status == TT_OK)
        status = tt_model_expect_process(found->history.model, err);
    if (status == TT_OK)
        status = tt_timeline_new(trace, kept, &found->timeline, err);
    if (status == TT_OK)
        status = side_by_side(found, follow_threads, follow_cpus, err);
    if (status == TT_OK)
        status = tt_player_add_notes(found->timeline->player, err);
    if (status == TT_OK && !kept)
        status = tt_threads_collect_history(&found->threads, &found->history, err);
    if (status == TT_OK)
        status = side_by_side(found, add_wakeups, add_sections, err);
    if (status == TT_OK)
        fit_timeline(found);
    return status;
}

static tt_status write_report(tt_trace *trace, const tt_report_options *options,
                              tt_page_target target, tt_error *err)
{
    if (!trace || !tt_page_has_target(target))
        return tt_fail_null(err, "tt_write_report");
    findings found = {trace, .picks = tt_picks_of(trace)};
    for (part which = 0; which < PARTS; which++)
        found.data[which].alloc = trace->alloc;
    tt_status status = tt_page_read_options(&found.options, options, err);
    if (status == TT_OK)
        status = make_data(&found, err);
    if (status == TT_OK)
        status = tt_page_write(tt_bytes_of(report_page, sizeof report_page), found.data, PARTS,
                               target, err);
    for (part which = 0; which < PARTS; which++)
        tt_buffer_free(&found.data[which]);
    tt_timeline_free(found.timeline);
    tt_threads_free(&found.threads);
    tt_history_free(&found.history);
    tt_picks_free(&found.picks);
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
