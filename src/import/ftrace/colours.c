#include "import/ftrace/colours.h"

#include "import/ftrace/header.h"
#include "import/ftrace/saved.h"

static bool is_code_parameter(char c)
{
    return tt_is_digit(c) || c == ';';
}

char *tt_copy_uncoloured(char *out, tt_str text)
{
    while (text.len) {
        tt_str rest = text;
        if (tt_str_take(&rest, "\033[")) {
            tt_str_take_while(&rest, is_code_parameter);
            if (tt_str_take(&rest, "m") || tt_str_take(&rest, "K")) {
                text = rest;
                continue;
            }
        }
        const char *next = memchr(text.ptr + 1, '\033', text.len - 1);
        const size_t len = next ? (size_t)(next - text.ptr) : text.len;
        memmove(out, text.ptr, len);
        out += len;
        text = tt_str_from(text, len);
    }
    return out;
}

static bool has_added_colour(tt_str line)
{
    const char *first = memchr(line.ptr, '\033', line.len);
    if (!first)
        return false;
    /* grep and ripgrep may colour any part of a line, but in ways that no one else does. */
    if (tt_str_find(line, "m\033[K") || tt_str_find(line, "\033[0m\033[1m"))
        return true;
    line = tt_strip_line_prefix(tt_trim_line_end(line));
    tt_header header;
    if (first <= line.ptr || !tt_parse_header(line, &header))
        return true;
    const tt_str task = tt_value_str(header.context.values[TT_CONTEXT_COMM]);
    if (first < header.event.ptr)
        return task.len >= TT_TASK_COLUMNS || !memchr(task.ptr, '\033', task.len);
    return first < tt_str_end(tt_str_take_while(&header.event, tt_is_not_blank));
}

void tt_remove_added_colours(tt_buffer *text)
{
    char *out = text->data;
    for (tt_str rest = tt_buffer_str(text); rest.len;) {
        const tt_str line = tt_str_take_until(&rest, '\n');
        const tt_str whole = tt_str_span(line.ptr, rest.ptr);
        if (line.len <= TT_MAX_LINE && has_added_colour(line)) {
            out = tt_copy_uncoloured(out, whole);
        } else {
            memmove(out, whole.ptr, whole.len);
            out += whole.len;
        }
    }
    tt_buffer_commit(text, out);
}
