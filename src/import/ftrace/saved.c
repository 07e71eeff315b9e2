#include "import/ftrace/saved.h"

enum {
    MAX_STAMP = 48,
    MAX_FILE_NAME = 512,
};

/* Steps over text of the pattern's form: 9 is a digit, _ a digit or a blank, and a is a letter. */
static bool take_like(tt_str *text, const char *pattern)
{
    size_t at = 0;
    for (; pattern[at]; at++) {
        if (at == text->len)
            return false;
        const char c = text->ptr[at];
        const char want = pattern[at];
        if (!(want == 'a'   ? tt_is_letter(c)
              : want == '9' ? tt_is_digit(c)
              : want == '_' ? tt_is_digit(c) || c == ' '
                            : c == want))
            return false;
    }
    *text = tt_str_from(*text, at);
    return true;
}

static bool is_stamp_char(char c)
{
    return tt_is_digit(c) || c == '.' || c == ',' || c == ':' || c == '+' || c == '-' || c == 'Z';
}

/* "2026-05-01T12:00:01.0000004Z ", "Jan  4 11:10:52 " or "12:00:01.125 " */
static bool take_wall_time(tt_str *line)
{
    static const char *const dates[] = {"9999-99-99T", "9999-99-99 ", "9999/99/99 ", "99-99 ",
                                        "aaa _9 "};
    tt_str rest = *line;
    for (size_t i = 0; i < sizeof dates / sizeof *dates && !take_like(&rest, dates[i]); i++) {
    }
    if (!take_like(&rest, "99:99:99"))
        return false;
    tt_str_take_while(&rest, is_stamp_char);
    if (rest.len && !tt_str_take(&rest, " "))
        return false;
    *line = rest;
    return true;
}

static bool is_seconds_char(char c)
{
    return tt_is_digit(c) || c == '.' || c == ' ' || c == '+' || c == '<' || c == '>';
}

/* What stands between brackets: "  170.292429", dmesg's caller "   T12", or any time of day. */
static bool is_stamp(tt_str text)
{
    tt_str rest = tt_str_trim_start(text);
    const bool is_caller = take_like(&rest, "T9") || take_like(&rest, "C9");
    tt_str_take_while(&rest, is_seconds_char);
    if (!rest.len)
        return is_caller || memchr(text.ptr, '.', text.len);
    for (; text.len; text = tt_str_from(text, 1))
        if (take_like(&text, "9:99"))
            return true;
    return false;
}

/* "<4>[  170.292429] " or "[Tue Mar  4 09:15:02 2025] " */
static bool take_bracketed_stamp(tt_str *line)
{
    tt_str rest = *line;
    take_like(&rest, "<9>");
    if (!tt_str_take(&rest, "["))
        return false;
    const char *end = memchr(rest.ptr, ']', rest.len < MAX_STAMP ? rest.len : MAX_STAMP);
    if (!end || !is_stamp(tt_str_span(rest.ptr, end)))
        return false;
    *line = tt_str_span(end + 1, tt_str_end(rest));
    tt_str_take(line, " ");
    return true;
}

/* What syslog puts after its time: "hikey kernel: " */
static void take_any_host(tt_str *line)
{
    tt_str rest = *line;
    if (!tt_str_starts(rest, "kernel: "))
        tt_str_take_while(&rest, tt_is_not_blank);
    if (tt_str_take(&rest, "kernel: ") || tt_str_take(&rest, " kernel: "))
        *line = rest;
}

static bool starts_no_task(tt_str text)
{
    return !text.len || tt_is_blank(text.ptr[0]) || text.ptr[0] == '#';
}

/* "12:" from grep -n, or "12-" on a line of context. The task "12" has its pid after the dash. */
static bool take_line_number(tt_str *line)
{
    tt_str rest = *line;
    if (!tt_str_take_while(&rest, tt_is_digit).len ||
        !(tt_str_take(&rest, ":") || (tt_str_take(&rest, "-") && starts_no_task(rest))))
        return false;
    *line = rest;
    return true;
}

static bool is_file_name_char(char c)
{
    return c != ':' && !tt_is_blank(c);
}

/* "trace.txt:" from grep -H. The task kworker/0:1 and trace-cmd's instance "wifi:" look alike. */
static bool take_file_name(tt_str *line)
{
    static const char *const endings[] = {".txt",  ".log",    ".out",  ".html",
                                          ".perf", ".script", "trace", "trace_pipe"};
    tt_str rest = *line;
    const tt_str name = tt_str_take_while(&rest, is_file_name_char);
    if (!name.len || name.len > MAX_FILE_NAME || !tt_str_take(&rest, ":"))
        return false;
    tt_str after_number = rest;
    bool is_file = tt_str_starts(rest, "#") || tt_str_starts(rest, "CPU:") ||
                   tt_str_starts(rest, " => ") || take_line_number(&after_number);
    for (size_t i = 0; i < sizeof endings / sizeof *endings && !is_file; i++)
        is_file = tt_str_ends(name, endings[i]);
    if (is_file)
        *line = rest;
    return is_file;
}

tt_str tt_strip_line_prefix(tt_str line)
{
    take_like(&line, "_____9\t");       /* from cat -n or nl */
    tt_str_take(&line, "\xef\xbb\xbf"); /* a second file's byte-order mark */
    /* Only dmesg's time and grep's "12-" have no colon. A line of function_graph seldom has one. */
    if (!tt_str_starts(line, "[") && !tt_str_starts(line, "<") &&
        !memchr(line.ptr, ':', line.len)) {
        take_line_number(&line);
        return line;
    }
    bool from_grep = false;
    while (line.len && !tt_is_blank(line.ptr[0])) {
        if (take_bracketed_stamp(&line) || take_wall_time(&line)) {
            take_any_host(&line);
        } else if (!from_grep && (take_line_number(&line) || take_file_name(&line))) {
            take_line_number(&line);
            from_grep = true;
        } else {
            break;
        }
    }
    return line;
}
