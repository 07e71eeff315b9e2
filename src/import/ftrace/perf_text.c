#include "import/ftrace/perf_text.h"

#include "base/number.h"

enum {
    ADDRESS_COLUMNS = 16,
    USER_ADDRESS_DIGITS = 12, /* as in 7f20aa41c2d0 */
};

/* As in "cycles:uppp". Only p repeats, which tells them from most tracepoints' names. */
static bool is_modifiers(tt_str text)
{
    for (size_t i = 0; i < text.len; i++) {
        const char c = text.ptr[i];
        if (!c || !strchr("ukhpPGHSDIWebRX", c) || (c != 'p' && memchr(text.ptr, c, i)))
            return false;
    }
    return text.len > 0;
}

/* "page-faults/period=20/u" has terms, and "cpu_core/cycles/u" an event of a PMU. */
static tt_str strip_terms(tt_str name, tt_perf_event *event)
{
    tt_str rest = name;
    const tt_str before = tt_str_take_until(&rest, '/');
    const char *last = memrchr(rest.ptr, '/', rest.len);
    if (!last)
        return name;
    event->modifiers = tt_str_span(last + 1, tt_str_end(rest));
    tt_str_take(&event->modifiers, ":");
    tt_str terms = tt_str_span(rest.ptr, last);
    const tt_str first = tt_str_take_until(&terms, ',');
    if (!first.len || memchr(first.ptr, '=', first.len) || memchr(before.ptr, ':', before.len) ||
        tt_str_ends(first, "inherit") || tt_str_ends(first, "overwrite"))
        return before;
    event->pmu = before;
    return first;
}

/* Says whether the name has a subsystem. */
static bool split_name(tt_str printed, tt_perf_event *event)
{
    tt_str name = strip_terms(printed, event);
    const char *colon = memrchr(name.ptr, ':', name.len);
    const bool is_breakpoint = tt_str_starts(name, "mem:0x"); /* as in mem:0x1000:w */
    if (is_breakpoint)
        colon = name.ptr + strlen("mem");
    if (is_breakpoint || (colon && is_modifiers(tt_str_span(colon + 1, tt_str_end(name))))) {
        event->modifiers = tt_str_span(colon + 1, tt_str_end(name));
        name = tt_str_span(name.ptr, colon);
        colon = memrchr(name.ptr, ':', name.len);
    }
    event->name = colon ? tt_str_span(colon + 1, tt_str_end(name)) : name;
    return colon != NULL;
}

static bool starts_with_address(tt_str text)
{
    return tt_str_take_while(&text, tt_is_hex_digit).len && (!text.len || text.ptr[0] == ' ');
}

/* A number is a period if a name or an address follows. With neither, the stack has the address. */
static void take_any_period(tt_str *text, tt_value *period)
{
    tt_str rest = *text;
    uint64_t number = 0;
    if (!tt_take_uint(&rest, &number) || (rest.len && !tt_str_take_while(&rest, tt_is_blank).len))
        return;
    tt_str after = rest;
    if (!rest.len || starts_with_address(rest) ||
        tt_str_ends(tt_str_take_while(&after, tt_is_not_blank), ":")) {
        *period = tt_uint(number);
        *text = rest;
    }
}

/* With no event's name, a system call starts "fd: 0x00000003", and its first key looks like one. */
static bool is_first_argument(const tt_perf_event *event)
{
    tt_str value = event->payload;
    return !tt_str_starts(event->name, "sys_") && tt_str_take(&value, "0x") &&
           tt_str_take_while(&value, tt_is_hex_digit).len >= 8;
}

bool tt_parse_perf_event(tt_str text, tt_perf_event *event)
{
    const tt_str none = {text.ptr, 0};
    *event = (tt_perf_event){.pmu = none, .modifiers = none};
    text = tt_str_trim_end(text);
    if (tt_str_take(&text, "PERF_RECORD_")) {
        event->kind = TT_PERF_RECORD;
        event->is_distinctive = true;
        event->name = tt_str_take_while(&text, tt_is_name_char);
        tt_str_take(&text, ":");
        event->payload = tt_str_trim_start(text);
        return true;
    }

    take_any_period(&text, &event->period);
    tt_str rest = text;
    const tt_str word = tt_str_take_while(&rest, tt_is_not_blank);
    const bool is_named = tt_str_ends(word, ":");
    const bool has_subsystem = is_named && split_name((tt_str){word.ptr, word.len - 1}, event);
    if (!is_named)
        event->name = tt_str_of("sample");
    event->payload = is_named ? tt_str_trim_start(rest) : text;
    event->padded_payload = tt_str_from(rest, rest.len > 0);
    if (is_named && !has_subsystem && is_first_argument(event))
        return false;
    event->is_distinctive =
        is_named && (has_subsystem || event->modifiers.len || event->period.kind != TT_NULL);
    const bool has_location = !event->payload.len || starts_with_address(event->payload);
    const bool is_sample = !has_subsystem && (has_location || event->is_distinctive);
    event->kind = is_sample ? TT_PERF_SAMPLE : TT_PERF_TRACEPOINT;
    return (is_named || has_location) && event->name.len &&
           !memchr(event->name.ptr, '\0', event->name.len);
}

bool tt_is_usual_perf_counter(tt_str name)
{
    return tt_str_is(name, "cycles") || tt_str_is(name, "cpu-cycles") ||
           tt_str_is(name, "cpu-clock") || tt_str_is(name, "task-clock");
}

/* The bracket that the text's last one closes, if a blank or nothing comes before it. */
static const char *find_module(tt_str text)
{
    size_t depth = 0;
    if (!tt_str_ends(text, ")"))
        return NULL;
    text.len--;
    for (const char *open; (open = memrchr(text.ptr, '(', text.len));) {
        for (const char *close = open;
             (close = memchr(close, ')', (size_t)(tt_str_end(text) - close))); close++)
            depth++;
        if (depth-- == 0)
            return open == text.ptr || open[-1] == ' ' ? open : NULL;
        text = tt_str_span(text.ptr, open);
    }
    return NULL;
}

bool tt_parse_perf_location(tt_str text, tt_perf_location *location)
{
    const tt_str start = text = tt_str_trim(text);
    if (!starts_with_address(text) || !tt_take_hex(&text, &location->address))
        return false;
    location->digits = tt_str_span(start.ptr, text.ptr);
    const char *open = find_module(text);
    const char *end = tt_str_end(text);
    location->symbol = tt_str_trim(tt_str_span(text.ptr, open ? open : end));
    location->module = open ? tt_str_span(open + 1, end - 1) : tt_str_span(end, end);
    return true;
}

/* The first address in text that is padded to its full width, after a blank, or NULL. */
static const char *find_padded_address(tt_str text)
{
    for (size_t end = ADDRESS_COLUMNS + 1; end <= text.len; end++) {
        if ((end < text.len && text.ptr[end] != ' ') || !tt_is_hex_digit(text.ptr[end - 1]))
            continue;
        const char *column = text.ptr + end - ADDRESS_COLUMNS - 1;
        tt_str rest = {column, ADDRESS_COLUMNS + 1};
        if (tt_str_take_while(&rest, tt_is_blank).len &&
            tt_str_take_while(&rest, tt_is_hex_digit).len && !rest.len)
            return column;
    }
    return NULL;
}

/* With no module to show it, an address is a location only if it can be no field's value. */
static bool is_bare_location(tt_str before, tt_str location)
{
    location = tt_str_trim_start(location);
    const tt_str digits = tt_str_take_while(&location, tt_is_hex_digit);
    const tt_str symbol = tt_str_trim_start(location);
    if (digits.len < USER_ADDRESS_DIGITS || tt_str_ends(before, ":") || tt_str_ends(before, "=") ||
        (symbol.len && tt_is_digit(symbol.ptr[0])) || memchr(symbol.ptr, '=', symbol.len))
        return false;
    if (digits.len < ADDRESS_COLUMNS)
        return true;
    /* The kernel's addresses fill the column, as a pointer does in "timer ffff888102ab3c40 fired".
     */
    const char *blank = memrchr(before.ptr, ' ', before.len);
    tt_str key = blank ? tt_str_span(blank + 1, tt_str_end(before)) : before;
    const bool has_key = key.len && !tt_is_digit(key.ptr[0]) &&
                         tt_str_take_while(&key, tt_is_name_char).len && !key.len;
    return !has_key && tt_str_starts(digits, "ffff") && !memchr(symbol.ptr, ' ', symbol.len);
}

tt_str tt_cut_perf_location(tt_str *payload)
{
    const char *end = tt_str_end(*payload);
    const char *open = find_module(*payload);
    const bool has_module = open && (open[1] == '/' || open[1] == '[');
    const char *start = end;
    for (const char *found = payload->ptr;
         (found = find_padded_address(tt_str_span(found, has_module ? open : end)));
         found += ADDRESS_COLUMNS)
        start = found;
    if (!has_module && !is_bare_location(tt_str_span(payload->ptr, start), tt_str_span(start, end)))
        start = end;
    *payload = tt_str_trim(tt_str_span(payload->ptr, start));
    return tt_str_span(start, end);
}

bool tt_take_perf_data_address(tt_str *payload, bool has_stack, uint64_t *address)
{
    tt_str rest = *payload;
    if (!starts_with_address(rest) || !tt_take_hex(&rest, address))
        return false;
    const char *location = has_stack ? tt_str_end(rest) : find_padded_address(rest);
    if (location)
        *payload = tt_str_span(location, tt_str_end(rest));
    return location != NULL;
}
