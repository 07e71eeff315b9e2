#include "io/containers/sniff.h"

#include "io/containers/filter.h"

/* head is a line up to a ": ". */
static bool ends_in_timestamp(tt_str head, bool after_cpu)
{
    if (tt_str_ends(head, "ms)") ||
        (head.len && tt_str_ends((tt_str){head.ptr, head.len - 1}, "us")))
        return true;
    size_t digits = 0;
    while (digits < head.len && tt_is_digit(head.ptr[head.len - digits - 1]))
        digits++;
    return digits >= (after_cpu ? 1 : 6);
}

/* As in " 1)   0.410 us    |    rw_verify_area();". */
static bool is_call_graph(tt_str line)
{
    const tt_str cpu = tt_str_take_until(&line, ')');
    return cpu.len && tt_is_digit(cpu.ptr[cpu.len - 1]) && tt_str_find(line, " | ");
}

bool tt_looks_like_trace_line(tt_str line)
{
    if (tt_str_starts(line, "# tracer:") || is_call_graph(line))
        return true;
    bool after_cpu = false;
    for (size_t i = 0; i + 1 < line.len; i++) {
        after_cpu |= line.ptr[i] == ']';
        if (line.ptr[i] == ':' && line.ptr[i + 1] == ' ' &&
            ends_in_timestamp((tt_str){line.ptr, i}, after_cpu))
            return true;
    }
    return false;
}

static bool is_return(char c)
{
    return c == '\r';
}

static bool is_atrace_mark(tt_str line)
{
    if (!tt_str_take(&line, "TRACE:"))
        return false;
    tt_str_take_while(&line, is_return);
    return tt_str_is(line, "\n");
}

static tt_str last_line(tt_str text)
{
    const char *before = text.len ? memrchr(text.ptr, '\n', text.len - 1) : NULL;
    return before ? tt_str_span(before + 1, tt_str_end(text)) : text;
}

bool tt_starts_like_trace(tt_str start)
{
    return tt_looks_like_trace_line(last_line(start));
}

bool tt_is_atrace_banner(tt_str start)
{
    return is_atrace_mark(last_line(start));
}

/* A prompt may be coloured, so escape counts as text. */
static bool is_text(char c)
{
    return (unsigned char)c >= ' ' || tt_is_white(c) || c == '\033';
}

bool tt_starts_like_protobuf(tt_str start)
{
    /* The tag of a Perfetto packet is also a newline. */
    if (!tt_str_starts(start, "\n"))
        return false;
    tt_str_take_while(&start, is_text);
    return start.len > 0;
}

bool tt_starts_like_html(tt_str start)
{
    static const char *const openings[] = {"<!doctype html", "<html", "<head>", "<!--", "<script"};
    char lower[sizeof "<!doctype html"];
    const tt_str text = tt_str_head(tt_skip_white(start), sizeof lower);
    for (size_t i = 0; i < text.len; i++)
        lower[i] = (char)(tt_is_letter(text.ptr[i]) ? text.ptr[i] | 0x20 : text.ptr[i]);
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++)
        if (tt_str_starts((tt_str){lower, text.len}, openings[i]))
            return true;
    return false;
}

bool tt_starts_like_json(tt_str start)
{
    start = tt_skip_white(start);
    if (tt_str_take(&start, "["))
        start = tt_skip_white(start);
    if (!tt_str_take(&start, "{"))
        return false;
    /* A task may be called {x} too, so look for a whole key. */
    start = tt_skip_white(start);
    if (!tt_str_take(&start, "\""))
        return tt_str_take(&start, "}") && !tt_skip_white(start).len;
    tt_str_take_until(&start, '"');
    return tt_str_starts(tt_skip_white(start), ":");
}

tt_status tt_peek_start(tt_source *source, tt_str *start, tt_error *err)
{
    for (size_t seen = 0; seen < TT_SNIFF_WINDOW;) {
        const tt_status status = tt_source_peek(source, seen + 1, start, err);
        if (status != TT_OK || start->len <= seen)
            return status;
        *start = tt_str_head(*start, TT_SNIFF_WINDOW);
        for (; seen < start->len; seen++) {
            if (start->ptr[seen] != '\n')
                continue;
            const tt_str lines = {start->ptr, seen + 1};
            if ((tt_starts_like_trace(lines) || tt_is_atrace_banner(lines)) &&
                !tt_starts_like_protobuf(lines)) {
                *start = lines;
                return TT_OK;
            }
        }
    }
    return TT_OK;
}

tt_status tt_peek_magic(tt_source *source, tt_str magic, bool *found, tt_error *err)
{
    *found = false;
    for (size_t i = 0; i < magic.len; i++) {
        tt_str bytes;
        const tt_status status = tt_source_peek(source, i + 1, &bytes, err);
        if (status != TT_OK || bytes.len <= i || bytes.ptr[i] != magic.ptr[i])
            return status;
    }
    *found = true;
    return TT_OK;
}
