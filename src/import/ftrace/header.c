#include "import/ftrace/header.h"

#include "base/number.h"

enum {
    MAX_TASK_COLUMNS = 512, /* systrace puts a process's whole name there */
    TASK_COLUMNS = 16,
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

bool tt_take_cpu(tt_str *text, tt_value *cpu)
{
    return take_id(text, cpu) && cpu->u < TT_MAX_CPUS;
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

bool tt_take_time(tt_str *text, int64_t *ts_ns)
{
    tt_str rest = *text;
    tt_str after = rest;
    tt_str_take_while(&after, tt_is_digit);
    const bool in_micros = tt_str_starts(after, "us") && after.len > 3;
    if (!tt_take_fixed(&rest, in_micros ? 3 : tt_str_starts(after, ".") ? 9 : 0, ts_ns))
        return false;
    if (in_micros)
        rest = tt_str_from(rest, 3); /* the unit, and a mark for the gap to the next line */
    if (!tt_str_take(&rest, ":") || (rest.len && !tt_is_blank(rest.ptr[0])))
        return false;
    *text = rest;
    return true;
}

static bool end_with_time(tt_str text, tt_header *header)
{
    const char *time = text.ptr;
    if (!tt_take_time(&text, &header->ts_ns))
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

/* trace-cmd puts "name: " before the task's column, which keeps its width. */
static void set_task(tt_header *header, tt_str column, size_t width)
{
    tt_str rest = tt_str_trim_start(column);
    const tt_str word = tt_str_take_while(&rest, tt_is_not_blank);
    const bool padded = tt_str_starts(rest, "  ") || width == LATENCY_TASK_COLUMNS;
    if (word.len > 1 && tt_str_ends(word, ":") && rest.len > width && padded) {
        header->context.values[TT_CONTEXT_INSTANCE] = tt_text((tt_str){word.ptr, word.len - 1});
        column = rest;
    }
    header->context.values[TT_CONTEXT_COMM] = tt_text(tt_str_trim_start(column));
}

static bool parse_after_dash(tt_str task, tt_str text, tt_header *header)
{
    if (!take_id(&text, &header->context.values[TT_CONTEXT_PID]) || !take_blanks(&text))
        return false;
    const bool latency = text.len && tt_is_digit(text.ptr[0]);
    if (!(latency ? parse_latency(text, header) : parse_usual(text, header)))
        return false;
    set_task(header, task, latency ? LATENCY_TASK_COLUMNS : TASK_COLUMNS);
    return true;
}

/* After the pid: "[001]    81.000250: sched:sched_switch:", perhaps with a period. */
static bool parse_perf(tt_str text, tt_header *header)
{
    if (!take_bracketed_cpu(&text, &header->context.values[TT_CONTEXT_CPU]) ||
        !end_with_time(tt_str_trim_start(text), header))
        return false;
    tt_str event = header->event;
    const bool has_period = tt_str_take_while(&event, tt_is_digit).len && take_blanks(&event);
    if (has_period) {
        header->event = event;
        header->prefix.len = 0;
    }
    event = header->event;
    const tt_str name = tt_str_take_while(&event, tt_is_not_blank);
    return tt_str_ends(name, ":") && memchr(name.ptr, ':', name.len - 1);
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
    if (!tt_take_fixed(&time, tt_str_ends(time, "ms") ? 6 : 0, &header->ts_ns) ||
        !tt_str_take(&text, " (+"))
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
    if (!take_blanks(&text) ||
        !(tt_str_starts(text, "[") ? parse_perf(text, header) : parse_verbose(text, header)))
        return false;
    values[TT_CONTEXT_COMM] = tt_text(tt_str_trim(task));
    return true;
}

/* "[  170.292429]", and after it perhaps "[   T12]". */
static bool take_log_stamp(tt_str *text)
{
    tt_str rest = *text;
    int64_t ns = 0;
    if (!tt_str_take(&rest, "["))
        return false;
    take_blanks(&rest);
    const bool is_caller = tt_str_take(&rest, "T") || tt_str_take(&rest, "C");
    const tt_str number = rest;
    if (!tt_take_fixed(&rest, 0, &ns) ||
        !(is_caller || memchr(number.ptr, '.', number.len - rest.len)) || !tt_str_take(&rest, "]"))
        return false;
    *text = rest;
    return true;
}

tt_str tt_strip_log_prefix(tt_str line)
{
    /* "Jan  4 11:10:52 host kernel: ", which a task name is too short to imitate */
    const tt_str start = {line.ptr, line.len < 96 ? line.len : 96};
    const char *tag =
        line.len && !tt_is_blank(line.ptr[0]) ? tt_str_find(start, " kernel: ") : NULL;
    if (tag && tag - line.ptr > TASK_COLUMNS && !memchr(line.ptr, '[', (size_t)(tag - line.ptr)))
        line = tt_str_span(tag + strlen(" kernel: "), tt_str_end(line));

    tt_str rest = line;
    if (rest.len > 3 && rest.ptr[0] == '<' && tt_is_digit(rest.ptr[1]) && rest.ptr[2] == '>')
        rest = tt_str_from(rest, 3);
    if (!take_log_stamp(&rest))
        return line;
    take_log_stamp(&rest);
    return tt_str_take(&rest, " ") || !rest.len ? rest : line;
}

static bool parse_with_task(tt_str line, tt_header *header)
{
    for (size_t at = 0; at + 1 < line.len && at <= MAX_TASK_COLUMNS; at++) {
        const char c = line.ptr[at];
        const char next = line.ptr[at + 1];
        if (!is_dash_or_blank(c) || !(tt_is_digit(next) || (c == ' ' && next == '-')))
            continue;
        *header = (tt_header){.has_time = true, .prefix = {line.ptr, 0}};
        const tt_str task = {line.ptr, at};
        const tt_str rest = tt_str_from(line, at + 1);
        if (c == '-' ? parse_after_dash(task, rest, header) : parse_after_blank(task, rest, header))
            return true;
    }
    return false;
}

bool tt_parse_header(tt_str line, tt_header *header)
{
    const tt_str text = tt_strip_log_prefix(line);
    if (tt_str_starts(text, "# "))
        return false;
    if (!tt_parse_graph_header(text, header) && !parse_with_task(text, header))
        return false;
    if (text.ptr != line.ptr)
        header->prefix.len = 0;
    return true;
}
