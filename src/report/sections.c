#include "report/sections.h"

#include "base/number.h"
#include "report/page.h"

#include <math.h>

enum {
    MAX_TABLES = 1500,
    MAX_NOTES = 20,
    MAX_DIAGNOSTICS = 50, /* rows of _lost and of _unparsed */
    MAX_CAUSES = 8,
    MAX_FINDINGS = 40, /* of each outcome */
};

typedef struct {
    const char *name;
    uint64_t rows;
} table_size;

static int by_size(const void *left, const void *right)
{
    const table_size *a = left;
    const table_size *b = right;
    return a->rows != b->rows ? (a->rows < b->rows) - (a->rows > b->rows)
                              : strcmp(a->name, b->name);
}

static bool has_window(const tt_trace *trace)
{
    return trace->window_start_ns > trace->summary.start_ns ||
           trace->window_end_ns < trace->summary.end_ns;
}

tt_status tt_find_held_tables(tt_trace *trace, tt_held_tables *held, tt_error *err)
{
    static const char *const names[TT_HELD_TABLES] = {"slice", "counter", "frame", "android_log"};
    tt_status status = TT_OK;
    for (size_t i = 0; status == TT_OK && i < TT_HELD_TABLES; i++)
        status = tt_page_table(trace, names[i], &held->tables[i], err);
    return status;
}

/* Largest first, and without the empty ones. */
static bool list_sizes(const tt_trace *trace, const tt_held_tables *held, tt_vector *list)
{
    if (!tt_vector_extend(list, trace->alloc, sizeof(table_size), trace->tables.count))
        return false;
    table_size *sizes = list->items;
    for (size_t i = 0; i < list->count; i++) {
        const tt_table *table = ((tt_table **)trace->tables.items)[i];
        sizes[i] = (table_size){table->name, table->holds_events ? table->row_count : 0};
    }
    for (size_t i = 0; i < TT_HELD_TABLES; i++)
        if (held->tables[i] && held->tables[i]->id < list->count)
            sizes[held->tables[i]->id] =
                (table_size){held->tables[i]->name, held->tables[i]->row_count};
    tt_vector_sort(list, sizeof *sizes, by_size);
    while (list->count && sizes[list->count - 1].rows == 0)
        list->count--;
    return true;
}

static void add_tables(tt_json *json, const tt_trace *trace, const tt_held_tables *held)
{
    tt_vector sizes = {0};
    json->out->failed |= !list_sizes(trace, held, &sizes);
    tt_json_int(json, "tableCount", (int64_t)sizes.count);
    tt_json_open(json, "tables", '[');
    for (size_t i = 0; i < tt_page_rows(sizes.count, MAX_TABLES); i++) {
        const table_size *size = (const table_size *)sizes.items + i;
        tt_json_open(json, NULL, '{');
        tt_page_text(json, "name", tt_str_of(size->name), TT_PAGE_NAME);
        tt_json_int(json, "rows", (int64_t)size->rows);
        tt_json_close(json, '}');
    }
    tt_json_close(json, ']');
    tt_vector_free(&sizes, json->out->alloc);
}

/* The first rows of _lost or _unparsed, with each cell as text. */
static void add_diagnostics(tt_json *json, const tt_trace *trace, const char *name)
{
    const tt_table *table = tt_trace_find(trace, tt_str_of(name));
    const size_t rows = table ? table->row_count : 0;
    tt_json_open(json, name, '{');
    tt_json_int(json, "count", (int64_t)rows);
    tt_json_open(json, "rows", '[');
    for (size_t row = 0; row < tt_page_rows(rows, MAX_DIAGNOSTICS); row++) {
        tt_json_open(json, NULL, '{');
        for (size_t i = 0; i < table->column_count; i++) {
            tt_number_text scratch;
            tt_str text = {0};
            text.ptr = tt_value_text(tt_table_cell(table, row, i), &scratch, &text.len);
            if (text.ptr)
                tt_page_text(json, table->columns[i].name, text, TT_PAGE_SENTENCE);
        }
        tt_json_close(json, '}');
    }
    tt_json_close(json, ']');
    tt_json_close(json, '}');
}

static void add_notes(tt_json *json, const tt_trace *trace)
{
    tt_json_open(json, "notes", '[');
    for (size_t i = 0; i < tt_page_rows(tt_trace_note_count(trace), MAX_NOTES); i++) {
        const tt_note note = tt_trace_note(trace, i);
        tt_json_open(json, NULL, '{');
        tt_page_sentence(json, "what", note.what);
        tt_json_int(json, "count", (int64_t)note.count);
        tt_json_close(json, '}');
    }
    tt_json_close(json, ']');
}

/* As text, since a script's numbers are doubles. */
static void add_timestamp(tt_json *json, const char *key, int64_t ns)
{
    char digits[TT_NUMBER_ROOM];
    tt_page_text(json, key, tt_str_span(digits, tt_put_int(digits, ns)), TT_PAGE_NAME);
}

void tt_page_add_contents(tt_json *json, const tt_trace *trace, const tt_held_tables *held,
                          tt_interval span)
{
    const tt_summary *summary = &trace->summary;
    tt_page_sentence(json, "form", summary->form);
    tt_page_sentence(json, "damage", summary->damage);
    tt_page_sentence(json, "unreliable", summary->unreliable);
    tt_json_bool(json, "mayBeCut", summary->may_be_cut);
    tt_json_bool(json, "countsTicks", summary->counts_ticks);
    tt_json_uint(json, "uncountedLosses", summary->uncounted_losses);
    tt_page_sentence(json, "process", trace->options.process);
    add_timestamp(json, "start", span.start_ns);
    add_timestamp(json, "zero", trace->time_origin_ns);
    tt_json_int(json, "length", tt_interval_length(span));
    if (has_window(trace))
        tt_json_int(json, "wholeLength", summary->end_ns - summary->start_ns);
    tt_json_int(json, "events", (int64_t)summary->events);
    tt_json_int(json, "cpus", summary->cpus);
    tt_json_int(json, "lostEvents", (int64_t)summary->lost_events);
    tt_json_int(json, "outOfOrder", (int64_t)summary->out_of_order);
    add_tables(json, trace, held);
    add_diagnostics(json, trace, "_lost");
    add_diagnostics(json, trace, "_unparsed");
    add_notes(json, trace);
}

static void add_statistics(tt_json *json, const tt_statistics *statistics)
{
    tt_json_int(json, "count", (int64_t)statistics->count);
    tt_json_int(json, "min", statistics->min_ns);
    tt_json_int(json, "mean", llround(statistics->mean_ns));
    tt_json_int(json, "stddev", llround(statistics->stddev_ns));
    tt_json_int(json, "p50", statistics->p50_ns);
    tt_json_int(json, "p99", statistics->p99_ns);
    tt_json_int(json, "max", statistics->max_ns);
}

static void add_groups(tt_json *json, const char *key, const tt_latency_group *groups, size_t count)
{
    tt_json_open(json, key, '{');
    tt_json_int(json, "count", (int64_t)count);
    tt_json_open(json, "rows", '[');
    for (size_t i = 0; i < tt_page_rows(count, TT_PAGE_TASKS); i++) {
        tt_json_open(json, NULL, '{');
        if (tt_value_has_text(groups[i].key))
            tt_page_text(json, "key", tt_value_str(groups[i].key), TT_PAGE_NAME);
        else
            tt_json_int(json, "key", groups[i].key.i);
        add_statistics(json, &groups[i].statistics);
        tt_json_close(json, '}');
    }
    tt_json_close(json, ']');
    tt_json_close(json, '}');
}

void tt_page_add_latency(tt_json *json, const tt_latency *latency)
{
    tt_json_open(json, "latency", '{');
    add_statistics(json, &latency->overall);
    tt_json_int(json, "alreadyRunning", (int64_t)latency->already_running);
    add_groups(json, "tasks", latency->tasks, latency->task_count);
    add_groups(json, "priorities", latency->priorities, latency->priority_count);
    tt_json_open(json, "histogram", '[');
    for (size_t i = 0; i < latency->bucket_count; i++) {
        tt_json_open(json, NULL, '{');
        tt_json_int(json, "from", latency->histogram[i].from_ns);
        tt_json_int(json, "to", latency->histogram[i].to_ns);
        tt_json_int(json, "count", (int64_t)latency->histogram[i].count);
        tt_json_close(json, '}');
    }
    tt_json_close(json, ']');
    tt_json_uint(json, "unfinished", latency->unfinished);
    tt_json_open(json, "preemption", '{');
    add_statistics(json, &latency->preemption);
    add_groups(json, "tasks", latency->preempted_tasks, latency->preempted_task_count);
    tt_json_close(json, '}');
    tt_json_close(json, '}');
}

static const char *const outcome_names[] = {
    [TT_FINDING_FAILED] = "worse",
    [TT_FINDING_MISSING] = "missing",
    [TT_FINDING_GONE] = "gone",
    [TT_FINDING_IMPROVED] = "better",
    [TT_FINDING_PASSED] = "within limits",
    [TT_FINDING_UNJUDGED] = "not judged",
};

static void add_finding(tt_json *json, const char *key, const tt_finding *finding,
                        int64_t origin_ns)
{
    const tt_metric *metric = &finding->metric;
    const double change = (metric->value - finding->expected) / fabs(finding->expected);
    tt_json_open(json, key, '{');
    tt_page_sentence(json, "outcome", outcome_names[finding->outcome]);
    tt_page_sentence(json, "label", finding->label);
    tt_page_sentence(json, "remark", finding->remark);
    tt_page_quantity(json, "before", finding->expected, metric->unit);
    tt_page_quantity(json, "after", metric->value, metric->unit);
    tt_page_quantity(json, "limit", finding->limit, metric->unit);
    if (fabs(change) < 1e12)
        tt_json_int(json, "perMille", llround(1000 * change));
    if (metric->worst_at_ns >= 0)
        tt_json_int(json, "worstAt", metric->worst_at_ns - origin_ns);
    tt_json_close(json, '}');
}

void tt_page_add_verdict(tt_json *json, const tt_verdict *verdict, const char *baseline_name,
                         int64_t origin_ns)
{
    int64_t counts[TT_FINDING_UNJUDGED + 1] = {0};
    tt_json_open(json, "verdict", '{');
    tt_page_sentence(json, "baseline", baseline_name);
    tt_page_sentence(json, "trouble", verdict->trouble);
    tt_json_real(json, "lengthRatio", verdict->length_ratio);
    tt_json_open(json, "causes", '[');
    for (size_t i = 0; i < tt_page_rows(verdict->cause_count, MAX_CAUSES); i++) {
        const tt_cause *cause = &verdict->causes[i];
        tt_json_open(json, NULL, '{');
        add_finding(json, "finding", cause->finding, origin_ns);
        tt_json_uint(json, "related", cause->related);
        tt_page_sentence(json, "inTheWay", cause->in_the_way);
        tt_json_close(json, '}');
    }
    tt_json_close(json, ']');
    tt_json_open(json, "findings", '[');
    for (size_t i = 0; i < verdict->finding_count; i++)
        if (counts[verdict->findings[i].outcome]++ < MAX_FINDINGS)
            add_finding(json, NULL, &verdict->findings[i], origin_ns);
    tt_json_close(json, ']');
    tt_json_open(json, "counts", '{');
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        tt_json_int(json, outcome_names[i], counts[i]);
    tt_json_close(json, '}');
    tt_json_close(json, '}');
}
