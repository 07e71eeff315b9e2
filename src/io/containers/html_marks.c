#include "io/containers/html_marks.h"

#include "io/containers/filter.h"
#include "io/containers/sniff.h"

static const struct {
    const char *text;
    tt_html_mark mark;
} landmarks[] = {
    {"<html", TT_MARK_BEGIN},        {"<!-- BEGIN TRACE", TT_MARK_BEGIN},
    {"<!-- END TRACE", TT_MARK_END}, {"</body>", TT_MARK_END},
    {"</html>", TT_MARK_END},
};

static tt_html_mark take_script_tag(tt_str *text)
{
    const tt_str view = tt_str_head(*text, TT_HTML_VIEW);
    tt_str rest = view;
    const tt_str tag = tt_str_take_until(&rest, '>');
    if (tag.len == view.len || memchr(tag.ptr, '\n', tag.len))
        return TT_MARK_NONE;
    const bool is_text = tt_str_find(tag, "trace-data") != NULL;
    if (!is_text && !tt_str_find(tag, "viewer-data"))
        return TT_MARK_NONE;
    *text = tt_str_from(*text, tag.len + 1);
    return is_text ? TT_MARK_TEXT_BLOCK : TT_MARK_PACKED_BLOCK;
}

tt_html_mark tt_take_html_mark(tt_str *text)
{
    if (tt_str_take(text, "var linuxPerfData = \"\\"))
        return TT_MARK_STRING;
    if (!tt_str_starts(*text, "<"))
        return TT_MARK_NONE;
    if (tt_str_starts(*text, "<script "))
        return take_script_tag(text);
    for (size_t i = 0; i < sizeof landmarks / sizeof *landmarks; i++)
        if (tt_str_starts(*text, landmarks[i].text))
            return landmarks[i].mark;
    return TT_MARK_NONE;
}

bool tt_is_ftrace_block(tt_str text)
{
    text = tt_skip_white(tt_str_head(text, TT_HTML_VIEW));
    const char *end = tt_str_find(text, "</script>");
    if (end)
        text = tt_str_span(text.ptr, end);
    if (tt_starts_like_json(text))
        return false;
    while (text.len) {
        const tt_str line = tt_str_take_until(&text, '\n');
        if (tt_looks_like_trace_line(line) || tt_str_find(line, "TASK-PID"))
            return true;
        if (tt_str_ends(line, "DUMP") || tt_str_ends(line, "DUMP\r"))
            return false;
    }
    return false;
}

bool tt_is_process_dump(tt_str text)
{
    return tt_str_starts(tt_skip_white(tt_str_head(text, TT_HTML_VIEW)), "PROCESS DUMP");
}

bool tt_closes_block(tt_str text)
{
    text = tt_str_head(text, TT_HTML_VIEW);
    tt_str next = tt_skip_white(text);
    if (!tt_str_starts(next, "<"))
        return next.len == 0;
    const tt_html_mark mark = tt_take_html_mark(&next);
    if (mark == TT_MARK_TEXT_BLOCK || mark == TT_MARK_PACKED_BLOCK)
        return true;
    if (tt_str_find(tt_str_take_until(&text, '\n'), "</script>"))
        return false;
    const tt_str line = tt_str_trim_start(tt_str_take_until(&text, '\n'));
    return !tt_str_starts(line, "</script>") && !tt_looks_like_trace_line(line);
}
