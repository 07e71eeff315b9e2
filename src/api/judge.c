/* Telling the user why an input gave no usable trace. */
#include "api/parser.h"
#include "base/error.h"

static bool take_hex_word(tt_str *text)
{
    return tt_str_take_while(text, tt_is_hex_digit).len && tt_str_take(text, " ");
}

/* The ftrace option that prints such a line in place of an event, or NULL. */
static const char *option_behind(tt_str line)
{
    tt_str rest = line;
    int numbers = 0;
    while (numbers < 3 && take_hex_word(&rest))
        numbers++;
    if (numbers == 3)
        return "the ftrace option raw or hex is on; write noraw and nohex";
    if (tt_str_find(line, "\\x00"))
        return "the ftrace option bin is on; write nobin";
    rest = line;
    if (tt_str_take_while(&rest, tt_is_name_char).len &&
        (tt_str_starts(rest, ": ") || tt_str_starts(rest, " <-")))
        return "the ftrace option context-info is off; write context-info";
    return NULL;
}

static bool is_bare_marker(tt_str line)
{
    if (tt_str_starts(line, "trace_event_clock_sync: "))
        return true;
    return line.len > 2 && strchr("BCSF", line.ptr[0]) && line.ptr[1] == '|' &&
           tt_is_digit(line.ptr[2]);
}

/* Markers with no header, and none with one. */
static bool has_only_bare_markers(const tt_trace *trace)
{
    if (tt_trace_find(trace, tt_str_of("tracing_mark_write"))->has_shapes ||
        tt_trace_find(trace, tt_str_of("print"))->has_shapes)
        return false;
    const tt_table *unparsed = tt_trace_find(trace, tt_str_of("_unparsed"));
    const size_t column = tt_table_column(unparsed, "text");
    size_t markers = 0;
    for (size_t row = 0; row < unparsed->row_count && markers < 2; row++)
        markers += is_bare_marker(tt_value_str(tt_table_cell(unparsed, row, column)));
    return markers == 2;
}

static tt_status fail_option(const char *loss, const char *remedy, tt_error *err)
{
    return tt_fail(err, TT_ERR_FORMAT, "%s because %s to trace_options and read the trace again",
                   loss, remedy);
}

static tt_status note_signs_of_cut(tt_trace *trace, tt_error *err)
{
    tt_summary *summary = &trace->summary;
    const uint64_t found = summary->events + summary->unparsed;
    /* A NUL in a marker joins two lines, so a few may be missing from a whole trace. */
    const bool is_short =
        found < trace->declared_events - trace->declared_events / 100 && !summary->damage;
    summary->may_be_cut = is_short || trace->ends_open;
    if (is_short)
        return tt_trace_add_note(trace, "it may be cut; events that its header counts and it lacks",
                                 trace->declared_events - found, err);
    return trace->ends_open
               ? tt_trace_add_note(trace, "the last line has no newline, so it may be cut", 0, err)
               : TT_OK;
}

tt_status tt_judge_input(const tt_parser *parser, tt_error *err)
{
    const tt_trace *trace = parser->trace;
    const tt_summary *summary = &trace->summary;
    if (summary->events && has_only_bare_markers(trace))
        return fail_option("the markers have no task or time",
                           "the ftrace option printk-msg-only is on; write noprintk-msg-only", err);
    if (summary->events)
        return note_signs_of_cut(parser->trace, err);

    const char *remedy =
        summary->unparsed ? option_behind(tt_str_of(trace->unreadable.text)) : NULL;
    if (trace->has_header && remedy)
        return fail_option("the events cannot be rebuilt", remedy, err);
    if (trace->has_header)
        return note_signs_of_cut(parser->trace, err);
    if (summary->damage)
        return tt_fail(err, TT_ERR_DAMAGED, "no event could be read: %s", summary->damage);
    if (trace->binary)
        return TT_OK;
    if (parser->was_empty)
        return tt_fail(err, TT_ERR_FORMAT, "the input is empty");
    if (summary->unparsed && strstr(trace->unreadable.reason, "no name"))
        return tt_fail(err, TT_ERR_FORMAT,
                       "its events have no names; print them with `perf script -F +event`");
    if (summary->unparsed == 1 && trace->unreadable.has_cr && !trace->unreadable.has_nul)
        return tt_fail(err, TT_ERR_FORMAT,
                       "its lines end in CR alone; pass it through tr '\\r' '\\n'");
    if (trace->unreadable.has_nul)
        return tt_fail(
            err, TT_ERR_FORMAT,
            "not a trace: binary data that starts \"%.24s\"; if it is an archive, unpack it",
            trace->unreadable.text);
    if (!summary->unparsed)
        return tt_fail(err, TT_ERR_FORMAT, "not a trace: it has no trace header and no events");
    return tt_fail(err, TT_ERR_FORMAT, "not a trace: no line is an event, and the first is \"%s\"",
                   trace->unreadable.text);
}
