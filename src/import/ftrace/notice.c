#include "import/ftrace/notice.h"

#include "base/number.h"
#include "import/ftrace/header.h"

/* Steps past the first mark in text. */
static bool seek(tt_str *text, const char *mark)
{
    const char *found = tt_str_find(*text, mark);
    if (found)
        *text = tt_str_span(found + strlen(mark), tt_str_end(*text));
    return found != NULL;
}

static uint32_t take_cpu_count(tt_str *text)
{
    uint64_t cpus = 0;
    return tt_take_uint(text, &cpus) && cpus <= TT_MAX_CPUS ? (uint32_t)cpus : 0;
}

/* "# entries-in-buffer/entries-written: 90/120   #P:4", or "# latency: 0 us, #90/120, ... #P:4)" */
static tt_notice parse_comment(tt_str line)
{
    tt_notice notice = {.kind = TT_NOTICE_COMMENT};
    if (tt_str_starts(line, "# tracer:") || tt_str_find(line, "TASK-PID") ||
        tt_str_starts(line, "# captured on"))
        notice.kind = TT_NOTICE_HEADER;
    if (!tt_str_take(&line, "# entries-in-buffer/entries-written: ") &&
        !(tt_str_starts(line, "# latency: ") && seek(&line, ", #")))
        return notice;

    notice.kind = TT_NOTICE_HEADER;
    uint64_t kept = 0;
    uint64_t written = 0;
    if (tt_take_uint(&line, &kept) && tt_str_take(&line, "/") && tt_take_uint(&line, &written) &&
        written > kept && written <= INT64_MAX)
        notice.count = tt_uint(written - kept);
    notice.events = kept;
    if (seek(&line, "#P:"))
        notice.cpus = take_cpu_count(&line);
    return notice;
}

/* "CPU:2 [LOST 31 EVENTS]" or "CPU:2 [31 EVENTS DROPPED]", either with no number. */
static bool parse_lost(tt_str line, tt_notice *notice)
{
    const tt_str whole = line;
    if (!seek(&line, "CPU:"))
        return false;
    const tt_str before = tt_str_trim_end(tt_str_span(whole.ptr, line.ptr - strlen("CPU:")));
    if (!tt_take_cpu(&line, &notice->cpu) || !tt_str_take(&line, " ["))
        return false;
    const bool from_kernel = tt_str_take(&line, "LOST ");
    if (!from_kernel && tt_str_ends(before, ":"))
        notice->instance = (tt_str){before.ptr, before.len - 1};
    int64_t count = 0;
    if (!tt_str_starts(line, "-") && tt_take_int(&line, &count) && tt_str_take(&line, " "))
        notice->count = tt_int(count);
    return tt_str_is(line, from_kernel ? "EVENTS]" : "EVENTS DROPPED]");
}

static bool is_dash(char c)
{
    return c == '-';
}

static bool is_number_between(tt_str line, const char *before, const char *after)
{
    return tt_str_take(&line, before) && tt_str_take_while(&line, tt_is_digit).len &&
           tt_str_is(line, after);
}

static tt_notice_kind kind_of_other(tt_str line)
{
    tt_str after_dashes = line;
    tt_str_take_while(&after_dashes, is_dash);
    if (!after_dashes.len || tt_is_graph_decoration(line) ||
        tt_str_is(line, "(ftrace buffer empty)") || tt_str_starts(line, "PERF_RECORD_FINISHED_") ||
        is_number_between(line, "(Overruns: ", ")") || tt_str_is(line, "*/"))
        return TT_NOTICE_COMMENT;
    if (is_number_between(line, "version = ", "") || is_number_between(line, "CPU ", " is empty") ||
        tt_str_is(line, "Dumping ftrace buffer:") || tt_str_is(line, "TRACE:"))
        return TT_NOTICE_HEADER;
    const bool prompts = tt_str_find(line, "# ") || tt_str_ends(line, "#") ||
                         tt_str_find(line, "$ ") ||
                         (tt_str_starts(line, "PS ") && tt_str_find(line, "> "));
    return prompts ? TT_NOTICE_PROMPT : TT_NOTICE_NONE;
}

tt_notice tt_parse_notice(tt_str line)
{
    line = tt_str_trim(line);
    if (tt_str_find(line, "\r#")) /* lines that end in CR alone must not pass as one comment */
        return (tt_notice){.kind = TT_NOTICE_NONE};
    if (tt_str_starts(line, "#"))
        return parse_comment(line);
    /* These are known even behind a prefix of an unknown form. */
    static const char *const marks[] = {"# tracer: ", "# entries-in-buffer/", "##### CPU "};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        const char *comment = tt_str_find(line, marks[i]);
        if (comment)
            return parse_comment(tt_str_span(comment, tt_str_end(line)));
    }
    if (is_number_between(line, "cpus=", "")) {
        tt_str_take(&line, "cpus=");
        return (tt_notice){.kind = TT_NOTICE_HEADER, .cpus = take_cpu_count(&line)};
    }
    tt_notice lost = {.kind = TT_NOTICE_LOST};
    return parse_lost(line, &lost) ? lost : (tt_notice){.kind = kind_of_other(line)};
}
