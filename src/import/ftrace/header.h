/* The start of an event's line, in every dialect: who, where and when. */
#ifndef TT_IMPORT_FTRACE_HEADER_H
#define TT_IMPORT_FTRACE_HEADER_H

#include "kernel/flags.h"

#include "table/row.h"

typedef struct {
    tt_context context;
    int64_t ts_ns;
    bool has_time;
    tt_str event; /* the rest of the line */
    /* The line up to its timestamp, if any line that starts so has this context. Else empty. */
    tt_str prefix;
    const char *graph_word; /* for function_graph, whose lines do not name their events */
    char flags[TT_FLAGS_ROOM];
} tt_header;

/* Takes the leftmost complete header, since a payload may imitate one. */
bool tt_parse_header(tt_str line, tt_header *header);

/* Takes "81.000250:", "81000250000:" or "250us+:" off the front. */
bool tt_take_time(tt_str *text, int64_t *ts_ns);

/* The event, from what follows the timestamp's colon. */
static inline tt_str tt_event_after_time(tt_str rest)
{
    rest = tt_str_trim_start(rest);
    if (tt_str_starts(rest, "(+")) { /* trace-cmd report --ts-diff */
        tt_str_take_until(&rest, ')');
        rest = tt_str_trim_start(rest);
    }
    return rest;
}

/* The line without what dmesg or syslog put before it. */
tt_str tt_strip_log_prefix(tt_str line);

bool tt_take_cpu(tt_str *text, tt_value *cpu);

/* The function_graph tracer's own header. */
bool tt_parse_graph_header(tt_str line, tt_header *header);

/* Its lines that are no events: a task switch, or the frame of an interrupt. */
bool tt_is_graph_decoration(tt_str line);

#endif
