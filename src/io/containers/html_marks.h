/* Recognising the parts of a systrace page. Each judges text by its first TT_HTML_VIEW bytes. */
#ifndef TT_IO_CONTAINERS_HTML_MARKS_H
#define TT_IO_CONTAINERS_HTML_MARKS_H

#include "base/str.h"

enum {
    TT_HTML_VIEW = 1024
};

typedef enum {
    TT_MARK_NONE,
    TT_MARK_BEGIN,        /* a page that stops before a TT_MARK_END is cut */
    TT_MARK_END,          /* no trace comes after it */
    TT_MARK_TEXT_BLOCK,   /* <script class="trace-data" ...> */
    TT_MARK_PACKED_BLOCK, /* <script id="viewer-data" ...> */
    TT_MARK_STRING,       /* var linuxPerfData = "\ */
} tt_html_mark;

/* The mark that text starts with. Steps over one that opens data. */
tt_html_mark tt_take_html_mark(tt_str *text);

/* Whether a block that starts so is ftrace text, rather than JSON or a list of processes. */
bool tt_is_ftrace_block(tt_str text);

bool tt_is_process_dump(tt_str text);

/* Whether a "</script>" with text after it ends the block, rather than being an event's words. */
bool tt_closes_block(tt_str text);

#endif
