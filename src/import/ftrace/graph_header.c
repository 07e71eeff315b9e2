/*
 * The function_graph tracer has columns between bars, of which only the CPU and the last two must
 * be there:
 *
 *    85.975206 |   1)    init-117    |  d..1. | + 51.236 us   |    vfs_read();
 */
#include "import/ftrace/header.h"

#include "base/number.h"

static bool take_time_and_cpu(tt_str *text, tt_header *header)
{
    *text = tt_str_trim_start(*text);
    tt_str rest = *text;
    tt_str time = tt_str_take_while(&rest, tt_is_not_blank);
    const bool relative = tt_str_take(&rest, " us");
    rest = tt_str_trim_start(rest);
    header->has_time = !tt_str_ends(time, ")") && tt_str_take(&rest, "|");
    if (header->has_time) {
        if (!tt_take_fixed(&time, relative ? 3 : 9, &header->ts_ns) || time.len)
            return false;
        *text = tt_str_trim_start(rest);
    }
    return tt_take_cpu(text, &header->context.values[TT_CONTEXT_CPU]) && tt_str_take(text, ")");
}

static void take_any_task(tt_str *text, tt_value *values)
{
    tt_str rest = *text;
    const tt_str column = tt_str_trim(tt_str_take_until(&rest, '|'));
    const char *dash = column.len ? memrchr(column.ptr, '-', column.len) : NULL;
    tt_str pid = dash ? tt_str_span(dash + 1, tt_str_end(column)) : column;
    uint64_t number = 0;
    if (!dash || !tt_take_uint(&pid, &number) || pid.len || number > UINT32_MAX)
        return;
    values[TT_CONTEXT_COMM] = tt_text(tt_str_span(column.ptr, dash));
    values[TT_CONTEXT_PID] = tt_uint(number);
    *text = rest;
}

static void take_any_flags(tt_str *text, tt_value *values)
{
    tt_str rest = *text;
    const tt_str column = tt_str_trim(tt_str_take_until(&rest, '|'));
    if (column.len < 3 || column.len > 8 || memchr(column.ptr, ' ', column.len))
        return;
    values[TT_CONTEXT_FLAGS] = tt_text(column);
    *text = rest;
}

bool tt_parse_graph_header(tt_str line, tt_header *header)
{
    *header = (tt_header){0};
    if (!take_time_and_cpu(&line, header))
        return false;
    take_any_task(&line, header->context.values);
    take_any_flags(&line, header->context.values);
    header->event = tt_str_trim(line);

    const tt_str duration = tt_str_trim(tt_str_take_until(&line, '|'));
    tt_str call = tt_str_trim(line);
    if (!call.len || (duration.len && !tt_str_ends(duration, " us")))
        return false;
    if (tt_str_take(&call, "/* ")) {
        call.len -= tt_str_ends(call, " */") ? 3 : 0;
        header->event = call;
        header->graph_word = "print";
    } else {
        header->graph_word = tt_str_starts(call, "}") ? "funcgraph_exit" : "funcgraph_entry";
    }
    return true;
}

bool tt_is_graph_decoration(tt_str line)
{
    tt_header header = {0};
    return take_time_and_cpu(&line, &header) &&
           (tt_str_find(line, " => ") || tt_str_find(line, "=========="));
}
