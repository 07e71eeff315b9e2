/* The start of an event's line, in every dialect: who, where and when. */
#ifndef TT_IMPORT_FTRACE_HEADER_H
#define TT_IMPORT_FTRACE_HEADER_H

#include "base/number.h"
#include "import/ftrace/timestamp.h"
#include "kernel/flags.h"
#include "table/row.h"

enum {
    TT_TASK_COLUMNS = 16,   /* a name has at most 15 bytes, so blanks always come first */
    TT_MAX_LINE = 1 << 20,  /* also for an event of several lines */
    TT_LINE_TAIL = 1 << 16, /* of a longer line, only the start and this much of the end matter */
};

typedef enum {
    TT_DIALECT_FTRACE = 0, /* the kernel and trace-cmd */
    TT_DIALECT_GRAPH,      /* the kernel's function_graph tracer, whose lines do not name events */
    TT_DIALECT_PERF,
} tt_dialect;

typedef struct {
    tt_dialect dialect;
    tt_context context;
    tt_timestamp time;
    tt_str event; /* the rest of the line */
    /*
     * The text that alone decides the context: the line up to its timestamp, or the columns after
     * that in a graph. Empty if the rest of the line had a say.
     */
    tt_str prefix;
    tt_str graph_start; /* what makes a graph line's event read as trace-cmd prints it */
    char flags[TT_FLAGS_ROOM];
} tt_header;

/*
 * For a line with no prefix (saved.h). A task name and a payload may both imitate a header. So one
 * whose task fills the kernel's 16 columns wins, and after that the leftmost.
 */
bool tt_parse_header(tt_str line, tt_header *header);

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

/* "3", below TT_MAX_CPUS. */
static inline bool tt_take_cpu(tt_str *text, tt_value *cpu)
{
    uint64_t number = 0;
    const bool taken = tt_take_uint(text, &number) && number < TT_MAX_CPUS;
    *cpu = tt_int((int64_t)number);
    return taken;
}

bool tt_parse_graph_header(tt_str line, tt_header *header);

/* function_graph's lines that are no events: a task switch, or the frame of an interrupt. */
bool tt_is_graph_decoration(tt_str line);

#endif
