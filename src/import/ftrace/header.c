#include "import/ftrace/header.h"

#include "base/number.h"
#include "import/ftrace/perf_text.h"

enum {
    MAX_TASK_COLUMNS = 512, /* systrace puts a process's whole name there */
    LATENCY_TASK_COLUMNS = 8,
    MAX_FLAGS = 8,
};

static bool take_blanks(tt_str *text)
{
    return tt_str_take_while(text, tt_is_blank).len > 0;
}

static bool take_id(tt_str *text, tt_value *id)
{
    *id = tt_int(0);
    return tt_take_uint(text, &id->u) && id->u <= UINT32_MAX;
}

static bool take_bracketed_cpu(tt_str *text, tt_value *cpu)
{
    return tt_str_take(text, "[") && tt_take_cpu(text, cpu) && tt_str_take(text, "]");
}

static bool is_dash_or_blank(char c)
{
    return c == '-' || c == ' ';
}

/* "(  400)", or "(-----)" if it is unknown. False only for a broken one. */
static bool take_any_tgid(tt_str *text, tt_value *tgid)
{
    if (!tt_str_take(text, "("))
        return true;
    tt_str_take_while(text, is_dash_or_blank);
    if (!tt_str_starts(*text, ")") && !take_id(text, tgid))
        return false;
    const bool closed = tt_str_take(text, ")");
    take_blanks(text);
    return closed;
}

static bool is_flag(char c)
{
    return c == '.' || tt_is_letter(c) || tt_is_digit(c);
}

/* `trace-cmd report -R` adds the flags as a number. */
static void skip_raw_flags(tt_str *text)
{
    if (tt_str_take(text, "-0x"))
        tt_str_take_while(text, tt_is_hex_digit);
}

static bool take_flags(tt_str *text, tt_value *flags)
{
    const tt_str letters = tt_str_take_while(text, is_flag);
    *flags = tt_text(letters);
    skip_raw_flags(text);
    return letters.len >= 3 && letters.len <= MAX_FLAGS && take_blanks(text);
}

static bool end_with_time(tt_str text, tt_header *header)
{
    const char *time = text.ptr;
    if (!tt_take_time(&text, &header->time))
        return false;
    header->prefix = tt_str_span(header->prefix.ptr, time);
    header->event = tt_event_after_time(text);
    return true;
}

/* After the pid: "(  400) [001] d.h2    81.000250:", where only the CPU and time must be. */
static bool parse_usual(tt_str text, tt_header *header)
{
    tt_value *values = header->context.values;
    if (!take_any_tgid(&text, &values[TT_CONTEXT_TGID]) ||
        !take_bracketed_cpu(&text, &values[TT_CONTEXT_CPU]))
        return false;
    skip_raw_flags(&text);
    take_blanks(&text);
    if (!take_any_tgid(&text, &values[TT_CONTEXT_TGID]))
        return false;
    return end_with_time(text, header) ||
           (take_flags(&text, &values[TT_CONTEXT_FLAGS]) && end_with_time(text, header));
}

/* After the pid: "1d.h2.  250us+:" */
static bool parse_latency(tt_str text, tt_header *header)
{
    tt_value *values = header->context.values;
    if (!tt_take_cpu(&text, &values[TT_CONTEXT_CPU]))
        return false;
    const bool raw = tt_str_starts(text, "-0x");
    skip_raw_flags(&text);
    if (!(raw && take_blanks(&text)) && !take_flags(&text, &values[TT_CONTEXT_FLAGS]))
        return false;
    return end_with_time(text, header);
}

/*
 * The task's column keeps its width whatever stands before it: trace-cmd's "wifi: " for an
 * instance, or a log's prefix of a form that tt_strip_line_prefix() does not know.
 */
static void set_task(tt_header *header, tt_str column, size_t width)
{
    tt_value *values = header->context.values;
    if (column.len > width) {
        tt_str rest = tt_str_trim_start(column);
        const tt_str word = tt_str_take_while(&rest, tt_is_not_blank);
        const bool padded = tt_str_starts(rest, "  ") || width == LATENCY_TASK_COLUMNS;
        const tt_str edge = tt_str_from(column, column.len - width - 1);
        if (word.len > 1 && tt_str_ends(word, ":") && rest.len > width && padded) {
            values[TT_CONTEXT_INSTANCE] = tt_text((tt_str){word.ptr, word.len - 1});
            column = rest;
        } else if (tt_str_starts(edge, "  ") || tt_str_starts(edge, ": ") ||
                   tt_str_starts(tt_str_from(edge, 1), "  ")) {
            column = tt_str_from(edge, 1);
        }
    }
    values[TT_CONTEXT_COMM] = tt_text(tt_str_trim_start(column));
}

static bool parse_after_dash(tt_str task, tt_str text, tt_header *header)
{
    if (!take_id(&text, &header->context.values[TT_CONTEXT_PID]) || !take_blanks(&text))
        return false;
    const bool latency = text.len && tt_is_digit(text.ptr[0]);
    if (!(latency ? parse_latency(text, header) : parse_usual(text, header)))
        return false;
    set_task(header, task, latency ? LATENCY_TASK_COLUMNS : TT_TASK_COLUMNS);
    return true;
}

/* With no time either, as in "java 19983 cycles:", only the event's name shows a header. */
static bool end_without_time(tt_str text, bool has_cpu, tt_header *header)
{
    tt_perf_event event;
    header->event = text;
    header->time = (tt_timestamp){0, TT_TIME_NONE};
    header->prefix.len = 0;
    return tt_parse_perf_event(text, &event) &&
           (tt_is_usual_perf_counter(event.name) ||
            (has_cpu && event.is_distinctive && tt_is_letter(event.name.ptr[0])));
}

/*
 * After the pid: "[001] K   81.000250:", any of which may be left out. The letter is from
 * `-F +misc`. Without the CPU there is so little to go by that the time must be as perf prints it.
 */
static bool parse_perf(tt_str text, tt_header *header)
{
    const bool has_pid = header->context.values[TT_CONTEXT_PID].kind != TT_NULL;
    const bool has_cpu = tt_str_starts(text, "[");
    if (has_cpu && !take_bracketed_cpu(&text, &header->context.values[TT_CONTEXT_CPU]))
        return false;
    take_blanks(&text);
    header->dialect = TT_DIALECT_PERF;
    tt_str time = text;
    const size_t letters = tt_str_take_while(&time, tt_is_letter).len;
    if (letters > 2 || (letters && !take_blanks(&time)) || !end_with_time(time, header))
        return has_pid && end_without_time(text, has_cpu, header);
    return has_cpu || header->time.form == TT_TIME_PRECISE;
}

/* After the pid: "1 9 00000002 0000001f [04d3f73a] 0.250ms (+0.012ms):" */
static bool parse_verbose(tt_str text, tt_header *header)
{
    tt_value *values = header->context.values;
    uint64_t flags = 0;
    uint64_t preempt_count = 0;
    uint64_t ignored = 0;
    if (!(tt_take_cpu(&text, &values[TT_CONTEXT_CPU]) && take_blanks(&text) &&
          tt_take_uint(&text, &flags) && take_blanks(&text) && tt_take_hex(&text, &preempt_count) &&
          take_blanks(&text) && tt_take_hex(&text, &ignored) && tt_str_take(&text, " [") &&
          tt_take_hex(&text, &ignored) && tt_str_take(&text, "] ")))
        return false;
    tt_str time = tt_str_take_while(&text, tt_is_not_blank);
    const bool in_millis = tt_str_ends(time, "ms");
    header->time.form = in_millis ? TT_TIME_OTHER : TT_TIME_TICKS;
    if (!tt_take_fixed(&time, in_millis ? 6 : 0, &header->time.value) || !tt_str_take(&text, " (+"))
        return false;
    tt_str_take_while(&text, is_flag);
    if (!tt_str_take(&text, "):"))
        return false;
    values[TT_CONTEXT_FLAGS] =
        tt_text(tt_format_flags((unsigned)flags, (unsigned)preempt_count, header->flags));
    header->event = tt_str_trim_start(text);
    return true;
}

/* perf prints a task that has gone as ":-1 -1". */
static bool take_perf_id(tt_str *text, tt_value *id)
{
    *id = tt_int(-1);
    return tt_str_take(text, "-1") || take_id(text, id);
}

static bool parse_after_blank(tt_str task, tt_str text, tt_header *header)
{
    tt_value *values = header->context.values;
    if (!take_perf_id(&text, &values[TT_CONTEXT_PID]))
        return false;
    if (tt_str_take(&text, "/")) {
        values[TT_CONTEXT_TGID] = values[TT_CONTEXT_PID];
        if (!take_perf_id(&text, &values[TT_CONTEXT_PID]))
            return false;
    }
    if (!take_blanks(&text))
        return false;
    const tt_header start = *header;
    if (!parse_perf(text, header)) {
        *header = start;
        if (!parse_verbose(text, header))
            return false;
    }
    task = tt_str_trim(task);
    /* In "81.000250:  250000 cycles:", what looks like a task and its pid is a time and a period.
     */
    if (header->time.form == TT_TIME_NONE &&
        (task.len >= TT_TASK_COLUMNS || tt_str_ends(task, ":")))
        return false;
    values[TT_CONTEXT_COMM] = task.len ? tt_text(task) : tt_null();
    return true;
}

/* Parses the line as if its task's name ended at this dash or blank. */
static bool parse_with_task_to(tt_str line, size_t end, tt_header *header)
{
    const char c = line.ptr[end];
    const char next = line.ptr[end + 1];
    if (!(c == '-' || tt_is_blank(c)) || !(tt_is_digit(next) || (c == ' ' && next == '-')))
        return false;
    *header = (tt_header){.prefix = {line.ptr, 0}};
    const tt_str task = {line.ptr, end};
    const tt_str rest = tt_str_from(line, end + 1);
    return c == '-' ? parse_after_dash(task, rest, header) : parse_after_blank(task, rest, header);
}

/* From `perf script -F` with no comm, where a long tid has no blank before it. */
static bool parse_perf_without_task(tt_str line, tt_header *header)
{
    *header = (tt_header){.prefix = {line.ptr, 0}};
    return parse_after_blank(header->prefix, line, header) && header->time.form == TT_TIME_PRECISE;
}

/* From `perf script -F` with no tid: "mixer [001] 81.000250: sched:sched_switch: ..." */
static bool parse_perf_without_pid(tt_str line, tt_header *header)
{
    line = tt_str_trim_start(line);
    for (size_t at = 0; at < line.len && at <= 2 * (size_t)TT_TASK_COLUMNS; at++) {
        if (at && line.ptr[at - 1] != ' ')
            continue;
        *header = (tt_header){.prefix = {line.ptr, 0}};
        const tt_str task = tt_str_trim_end((tt_str){line.ptr, at});
        const tt_str rest = tt_str_from(line, at);
        tt_perf_event event;
        if (task.len >= TT_TASK_COLUMNS || tt_is_letter(rest.ptr[0]) || !parse_perf(rest, header))
            continue;
        header->context.values[TT_CONTEXT_COMM] = task.len ? tt_text(task) : tt_null();
        header->prefix.len = 0; /* since only the event's name shows that this is a header */
        return tt_parse_perf_event(header->event, &event) &&
               (event.is_distinctive || tt_is_usual_perf_counter(event.name));
    }
    return false;
}

static inline bool has_either(tt_str line, char one, char other)
{
    for (size_t at = 0; at < line.len; at += TT_VECTOR_BYTES) {
        const tt_bytes16 bytes = tt_load_before(line.ptr + at, tt_str_end(line));
        if (tt_first_hit(tt_hits_of(bytes, one) | tt_hits_of(bytes, other)) < TT_VECTOR_BYTES)
            return true;
    }
    return false;
}

bool tt_parse_header(tt_str line, tt_header *header)
{
    if (tt_str_starts(line, "# ") || (tt_str_starts(line, "\t") && tt_is_perf_frame(line)))
        return false;
    if (line.len > TT_TASK_COLUMNS + 1 && line.ptr[TT_TASK_COLUMNS] == '-' &&
        parse_with_task_to(line, TT_TASK_COLUMNS, header))
        return true;
    /* A stack's " => do_idle" lacks what ends a CPU, a column or a time, and is passed quickly. */
    if (has_either(line, ')', '|') && tt_parse_graph_header(line, header))
        return true;
    if (!has_either(line, ']', ':'))
        return false;
    for (size_t at = 0; at + 1 < line.len && at <= MAX_TASK_COLUMNS; at++)
        if (parse_with_task_to(line, at, header))
            return true;
    return parse_perf_without_task(line, header) || parse_perf_without_pid(line, header);
}
