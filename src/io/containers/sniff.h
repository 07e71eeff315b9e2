/* Looking at the start of an input without waiting for more than a live trace has given. */
#ifndef TT_IO_CONTAINERS_SNIFF_H
#define TT_IO_CONTAINERS_SNIFF_H

#include "io/source.h"

enum {
    TT_SNIFF_WINDOW = 4096
};

/*
 * Shows the first lines, through the first that is trace text or atrace's "TRACE:". Failing that
 * it shows TT_SNIFF_WINDOW bytes, or all there are. How the bytes arrive makes no difference.
 */
tt_status tt_peek_start(tt_source *source, tt_str *start, tt_error *err);

/* Whether magic comes next. It waits only while the bytes so far agree. */
tt_status tt_peek_magic(tt_source *source, tt_str magic, bool *found, tt_error *err);

/* A quick guess at whether a line is the "# tracer:" header or an event, in any dialect. */
bool tt_looks_like_trace_line(tt_str line);

/* These judge what tt_peek_start() shows. */
bool tt_starts_like_protobuf(tt_str start);
bool tt_starts_like_html(tt_str start);
bool tt_starts_like_json(tt_str start);
bool tt_starts_like_trace(tt_str start);
bool tt_is_atrace_banner(tt_str start);

static inline bool tt_is_white(char c)
{
    return tt_is_blank(c) || c == '\r' || c == '\n';
}

static inline tt_str tt_skip_white(tt_str text)
{
    tt_str_take_while(&text, tt_is_white);
    return text;
}

#endif
