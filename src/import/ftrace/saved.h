/* What loggers and grep add to a trace's lines on the way to a file. */
#ifndef TT_IMPORT_FTRACE_SAVED_H
#define TT_IMPORT_FTRACE_SAVED_H

#include "base/str.h"

/* The line without the times, line number or file name before it: "12:[  170.292429] app-7 ..." */
tt_str tt_strip_line_prefix(tt_str line);

/* A quick test. The only prefix that starts with a blank is a number in 6 columns and a tab. */
static inline bool tt_may_have_prefix(tt_str line)
{
    return line.len && (!tt_is_blank(line.ptr[0]) || (line.len > 6 && line.ptr[6] == '\t'));
}

/* Without adb's or Windows' carriage returns, and the \n\ of an old systrace page. */
static inline tt_str tt_trim_line_end(tt_str line)
{
    while (line.len && line.ptr[line.len - 1] == '\r')
        line.len--;
    if (line.len && line.ptr[line.len - 1] == '\\' && tt_str_ends(line, "\\n\\"))
        line.len -= strlen("\\n\\");
    return line;
}

#endif
