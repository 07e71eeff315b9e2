/*
 * The function_graph tracer has columns between bars. Options leave out any of them, but a line
 * must have the CPU or the duration to be told from other text:
 *
 *    85.975206 |   1)    init-117    |  d..1. | + 51.236 us   |    vfs_read();
 */
#include "import/ftrace/header.h"

#include "base/number.h"

static bool is_number_char(char c)
{
    return tt_is_digit(c) || c == '.';
}

/* Each take_any_ function leaves text alone if its column is not there. */
static void take_any_time(tt_str *text, tt_timestamp *time)
{
    tt_str rest = tt_str_trim_start(*text);
    tt_str number = tt_str_take_while(&rest, is_number_char);
    const bool is_absolute = tt_str_take(&rest, " |");
    int64_t ns = 0;
    /* A duration also ends in " us", but has decimals. */
    const bool is_relative =
        !is_absolute && tt_str_take(&rest, " us |") && !memchr(number.ptr, '.', number.len);
    if ((is_absolute || is_relative) && tt_take_fixed(&number, is_absolute ? 9 : 3, &ns) &&
        !number.len) {
        *time = (tt_timestamp){ns, TT_TIME_OTHER};
        *text = rest;
    }
}

static bool take_any_cpu(tt_str *text, tt_value *values)
{
    tt_str rest = tt_str_trim_start(*text);
    tt_value cpu;
    if (!tt_take_cpu(&rest, &cpu) || !tt_str_take(&rest, ")"))
        return false;
    values[TT_CONTEXT_CPU] = tt_int(cpu.i);
    *text = rest;
    return true;
}

/* The column before the next bar, if one comes soon enough not to be a part of a comment. */
static bool take_column(tt_str *text, tt_str *column)
{
    enum {
        WIDEST = 32
    };
    const char *bar = memchr(text->ptr, '|', text->len < WIDEST ? text->len : WIDEST);
    if (!bar)
        return false;
    *column = tt_str_trim(tt_str_span(text->ptr, bar));
    *text = tt_str_span(bar + 1, tt_str_end(*text));
    return !tt_str_starts(*column, "/*");
}

static bool read_task(tt_str column, tt_value *values)
{
    const char *dash = memrchr(column.ptr, '-', column.len);
    tt_str pid = dash ? tt_str_span(dash + 1, tt_str_end(column)) : column;
    uint64_t number = 0;
    if (!dash || !tt_take_uint(&pid, &number) || pid.len || number > UINT32_MAX)
        return false;
    values[TT_CONTEXT_COMM] = tt_text(tt_str_span(column.ptr, dash));
    values[TT_CONTEXT_PID] = tt_uint(number);
    return true;
}

static bool read_flags(tt_str column, tt_value *values)
{
    const bool is_flags =
        column.len >= 3 && column.len <= 8 && !memchr(column.ptr, ' ', column.len);
    if (is_flags)
        values[TT_CONTEXT_FLAGS] = tt_text(column);
    return is_flags;
}

/* Takes the task and the flags. If a duration follows, *call is what follows that. */
static bool take_columns(tt_str *text, tt_value *values, tt_str *call)
{
    tt_str column;
    for (*call = *text; take_column(call, &column); *text = *call) {
        if (!column.len || tt_str_ends(column, " us"))
            return true;
        const bool has_flags = values[TT_CONTEXT_FLAGS].kind != TT_NULL;
        const bool has_task = values[TT_CONTEXT_PID].kind != TT_NULL;
        if (has_flags || !((!has_task && read_task(column, values)) || read_flags(column, values)))
            break;
    }
    *call = *text;
    return false;
}

/* A comment holds a marker's bare text, or any other event as the kernel prints it. */
static bool names_an_event(tt_str comment)
{
    const tt_str word = tt_str_take_while(&comment, tt_is_name_char);
    if (!word.len || tt_is_digit(word.ptr[0]))
        return tt_str_starts(comment, "<") || tt_str_starts(comment, ":");
    if (tt_str_is(word, "trace_event_clock_sync")) /* atrace's marker */
        return false;
    if (tt_str_starts(word, "sys_") &&
        (tt_str_starts(comment, "(") || tt_str_starts(comment, " ->")))
        return true;
    return tt_str_starts(comment, ": ") || tt_str_is(comment, ":");
}

static bool is_call(tt_str text)
{
    return memchr(text.ptr, '(', text.len) &&
           (tt_str_ends(text, ") {") || tt_str_ends(text, ");") || tt_str_ends(text, " */"));
}

bool tt_parse_graph_header(tt_str line, tt_header *header)
{
    *header = (tt_header){.dialect = TT_DIALECT_GRAPH};
    take_any_time(&line, &header->time);
    const char *columns = line.ptr;
    const bool has_cpu = take_any_cpu(&line, header->context.values);
    tt_str call;
    const bool has_duration = take_columns(&line, header->context.values, &call);
    if (!has_cpu && !has_duration)
        return false;
    header->prefix = tt_str_span(columns, line.ptr);
    header->event = tt_str_trim_end(line);

    while (tt_str_take(&call, "        ")) { /* calls may be indented by hundreds of blanks */
    }
    call = tt_str_trim(call);
    if (tt_str_take(&call, "/* ")) {
        call.len -= tt_str_ends(call, " */") ? 3 : 0;
        header->event = tt_str_trim_start(call);
        header->graph_start = tt_str_of(names_an_event(header->event) ? "" : "print: ");
        return true;
    }
    /* Without a duration column, the indentation starts one blank sooner. */
    const bool is_exit = tt_str_starts(call, "}");
    header->graph_start =
        is_exit ? tt_str_of("funcgraph_exit: | ") : tt_str_of("funcgraph_entry: | ");
    header->graph_start.len -= has_duration ? strlen("| ") : 0;
    return is_exit || (has_cpu && has_duration && call.len) || is_call(call);
}

bool tt_is_graph_decoration(tt_str line)
{
    tt_header header = {0};
    take_any_time(&line, &header.time);
    const bool has_cpu = take_any_cpu(&line, header.context.values);
    return (has_cpu && tt_str_find(line, " => ")) || tt_str_find(line, "==========>") ||
           tt_str_find(line, "<==========");
}
