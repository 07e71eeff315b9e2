#include "base/error.h"
#include "base/json.h"
#include "base/output.h"
#include "table/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <tracetab/health.h>

enum {
    MAX_BUFFERS = 8 /* the losses of any further ones are told together */
};

typedef struct {
    tt_fault_callback callback;
    void *user;
    size_t count;
} reporter;

typedef struct {
    tt_str name;
    uint64_t events;
    uint64_t uncounted; /* notices that give no number */
    uint64_t first_line;
} buffer_loss;

typedef struct {
    char text[48];
} phrase;

__attribute__((format(printf, 3, 4))) static void report(reporter *to, tt_fault_kind kind,
                                                         const char *format, ...)
{
    char text[512];
    char safe[sizeof text];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    tt_printable(text, strlen(text), safe, sizeof safe);
    to->count++;
    if (to->callback)
        to->callback(to->user, kind, safe);
}

static phrase count_of(uint64_t count)
{
    phrase result;
    tt_format_count(count, result.text);
    return result;
}

/* Line 0 stands for none, as in a binary trace. */
static phrase place_of(uint64_t line)
{
    phrase result = {""};
    if (line)
        (void)snprintf(result.text, sizeof result.text, "the first at line %llu; ",
                       (unsigned long long)line);
    return result;
}

static uint64_t line_of(const tt_table *table, size_t row)
{
    uint64_t line = 0;
    return row < tt_table_rows(table) &&
                   tt_value_uint(tt_table_named_cell(table, row, "line"), &line)
               ? line
               : 0;
}

/* Returns how many of losses it filled. */
static size_t add_up_losses(const tt_table *lost, buffer_loss losses[MAX_BUFFERS + 1])
{
    size_t count = 0;
    for (size_t row = 0; row < tt_table_rows(lost); row++) {
        const tt_str name = tt_value_str(tt_table_named_cell(lost, row, "buffer"));
        size_t at = 0;
        while (at < count && at < MAX_BUFFERS && !tt_str_equal(losses[at].name, name))
            at++;
        if (at == count)
            losses[count++] = (buffer_loss){at < MAX_BUFFERS ? name : tt_str_of("other buffers"),
                                            .first_line = line_of(lost, row)};
        uint64_t events = 0;
        if (!tt_value_uint(tt_table_named_cell(lost, row, "count"), &events))
            losses[at].uncounted++;
        else if (__builtin_add_overflow(losses[at].events, events, &losses[at].events))
            losses[at].events = UINT64_MAX;
    }
    return count;
}

static void report_loss(reporter *to, const buffer_loss *loss)
{
    const tt_str name =
        tt_str_equal(loss->name, tt_str_of("kernel")) ? tt_str_of("the kernel") : loss->name;
    report(to, TT_FAULT_LOST, "%.*s lost %s%s event%s (%ssee the table _lost)", (int)name.len,
           name.ptr, loss->events && loss->uncounted ? "more than " : "",
           loss->events ? count_of(loss->events).text : "an unknown number of",
           loss->events == 1 ? "" : "s", place_of(loss->first_line).text);
}

static void report_losses(reporter *to, tt_trace *trace)
{
    const tt_summary *summary = tt_trace_summary(trace);
    const tt_table *lost = NULL;
    buffer_loss losses[MAX_BUFFERS + 1];
    size_t count =
        tt_trace_table(trace, "_lost", &lost, NULL) == TT_OK ? add_up_losses(lost, losses) : 0;
    /* A stream keeps no rows. Its total has 1 for each notice that gave no number. */
    if (!count && summary->lost_events)
        losses[count++] =
            (buffer_loss){tt_str_of("the trace"), summary->lost_events - summary->uncounted_losses,
                          summary->uncounted_losses};
    for (size_t i = 0; i < count; i++)
        if (losses[i].events || losses[i].uncounted)
            report_loss(to, &losses[i]);
}

size_t tt_trace_faults(tt_trace *trace, tt_fault_callback callback, void *user)
{
    if (!trace)
        return 0;
    const tt_summary *summary = tt_trace_summary(trace);
    reporter to = {callback, user};
    report_losses(&to, trace);
    if (summary->unparsed) {
        const tt_table *rows = NULL;
        const uint64_t line =
            tt_trace_table(trace, "_unparsed", &rows, NULL) == TT_OK ? line_of(rows, 0) : 0;
        report(&to, TT_FAULT_UNPARSED, "%s unreadable line%s (%ssee the table _unparsed)",
               count_of(summary->unparsed).text, summary->unparsed == 1 ? "" : "s",
               place_of(line).text);
    }
    if (summary->damage)
        report(&to, TT_FAULT_DAMAGE, "%s; the events before that are kept", summary->damage);
    if (summary->unreliable)
        report(&to, TT_FAULT_UNRELIABLE, "%s", summary->unreliable);
    if (summary->counts_ticks)
        report(&to, TT_FAULT_TICKS,
               "the clock counts ticks at an unknown rate, so times are not in seconds");
    return to.count;
}

static void add_summary(tt_json *json, const tt_summary *summary)
{
    tt_json_string(json, "form", summary->form);
    tt_json_uint(json, "lines", summary->lines);
    tt_json_uint(json, "events", summary->events);
    tt_json_uint(json, "unparsed", summary->unparsed);
    tt_json_uint(json, "lost_events", summary->lost_events);
    tt_json_uint(json, "uncounted_losses", summary->uncounted_losses);
    tt_json_uint(json, "out_of_order", summary->out_of_order);
    tt_json_int(json, "start_ns", summary->start_ns);
    tt_json_int(json, "end_ns", summary->end_ns);
    tt_json_uint(json, "cpus", summary->cpus);
    tt_json_uint(json, "sched_cpus", summary->sched_cpus);
    tt_json_bool(json, "may_be_cut", summary->may_be_cut);
    tt_json_bool(json, "counts_ticks", summary->counts_ticks);
    if (summary->damage)
        tt_json_string(json, "damage", summary->damage);
    if (summary->unreliable)
        tt_json_string(json, "unreliable", summary->unreliable);
}

static void add_fault(void *json, tt_fault_kind kind, const char *text)
{
    (void)kind;
    tt_json_string(json, NULL, text);
}

static void add_count(tt_json *json, const char *name, uint64_t count)
{
    tt_json_key(json, tt_str_of(name));
    tt_json_uint(json, NULL, count);
}

static void add_tables(tt_json *json, const tt_trace *trace)
{
    tt_json_open(json, "tables", '{');
    for (size_t i = 0; i < tt_trace_table_count(trace); i++) {
        const tt_table *table = tt_trace_table_at(trace, i);
        add_count(json, tt_table_name(table), tt_table_rows(table));
    }
    tt_json_close(json, '}');
    tt_json_open(json, "unsplit", '{');
    for (size_t i = 0; i < tt_trace_table_count(trace); i++) {
        const tt_table *table = tt_trace_table_at(trace, i);
        if (tt_table_unsplit_rows(table))
            add_count(json, tt_table_name(table), tt_table_unsplit_rows(table));
    }
    tt_json_close(json, '}');
}

tt_status tt_write_info_to(tt_trace *trace, const tt_sink *sink, tt_error *err)
{
    if (!trace || !sink || !sink->write)
        return tt_fail(err, TT_ERR_ARGUMENT, "writing a summary needs a trace and a sink");
    tt_buffer text = {.alloc = trace->alloc};
    tt_json json = {.out = &text, .indents = true};
    tt_json_open(&json, NULL, '{');
    add_summary(&json, tt_trace_summary(trace));
    tt_json_open(&json, "faults", '[');
    const size_t faults = tt_trace_faults(trace, add_fault, &json);
    tt_json_close(&json, ']');
    tt_json_bool(&json, "healthy", faults == 0);
    add_tables(&json, trace);
    tt_json_open(&json, "notes", '{');
    for (size_t i = 0; i < tt_trace_note_count(trace); i++)
        add_count(&json, tt_trace_note(trace, i).what, tt_trace_note(trace, i).count);
    tt_json_close(&json, '}');
    tt_json_close(&json, '}');
    tt_buffer_add_char(&text, '\n');
    const tt_status status =
        tt_output_flush(&(tt_output){"the summary", .sink = *sink}, &text, err);
    tt_buffer_free(&text);
    return status;
}
