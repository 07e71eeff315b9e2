#include "load.h"

#include "interrupt.h"
#include "terminal.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tracetab/classes.h>
#include <unistd.h>

static bool parse_window_end(const char *text, size_t len, bool *is_set, int64_t *ns)
{
    *is_set = len > 0;
    if (len > 1 && text[0] == '.') { /* .5 */
        char padded[32];
        const int padded_len =
            snprintf(padded, sizeof padded, "0%.*s", (int)(len < 20 ? len : 20), text);
        return tt_parse_seconds(padded, (size_t)padded_len, ns);
    }
    return !len || tt_parse_seconds(text, len, ns);
}

static bool parse_window(const invocation *call, option_id option, tt_window *window)
{
    const char *text = option_value(call, option);
    if (!text)
        return true;
    const char *colon = strchr(text, ':');
    if (!colon ||
        !parse_window_end(text, (size_t)(colon - text), &window->has_start, &window->start_ns) ||
        !parse_window_end(colon + 1, strlen(colon + 1), &window->has_end, &window->end_ns))
        complain("--%s takes seconds as A:B, A: or :B, not \"%s\"", options[option].name, text);
    else if (window->has_start && window->has_end && window->start_ns > window->end_ns)
        complain("--%s %s ends before it starts", options[option].name, text);
    else
        return true;
    return false;
}

static bool parse_memory(const invocation *call, size_t *bytes)
{
    static const char units[] = "KMGT";
    const char *text = option_value(call, OPTION_MEMORY);
    if (!text)
        return true;
    char *end = NULL;
    const unsigned long long number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    const bool ends_well =
        unit && (!end[1] || strcmp(end + 1, "B") == 0 || strcmp(end + 1, "iB") == 0);
    if (!isdigit((unsigned char)*text) || !ends_well || !number || number >> 23) {
        complain("--memory takes a size such as 64M or 2G, not \"%s\"", text);
        return false;
    }
    *bytes = (size_t)number << 10 * (unit - units + 1);
    return true;
}

static void show_reading(void *user, uint64_t done, uint64_t total)
{
    (void)user;
    show_progress("Reading", done, total);
}

static tt_status select_scope(tt_parser *parser, const char *name, tt_error *err)
{
    if (strcmp(name, "sched") == 0)
        return tt_parser_select_scope(parser, TT_SCOPE_SCHED, err);
    if (strcmp(name, "thermal") == 0)
        return tt_parser_select_scope(parser, TT_SCOPE_THERMAL, err);
    snprintf(err->message, sizeof err->message, "--scope takes sched or thermal, not \"%s\"", name);
    return TT_ERR_ARGUMENT;
}

tt_status apply_options(const invocation *call, tt_parser *parser, tt_error *err)
{
    /* In this order, so that a class is known by the time it is selected. */
    static const struct {
        option_id id;
        tt_status (*apply)(tt_parser *parser, const char *value, tt_error *err);
    } steps[] = {
        {OPTION_CLASSES, tt_parser_load_classes},
        {OPTION_FORMATS, tt_parser_load_formats},
        {OPTION_SCOPE, select_scope},
        {OPTION_EVENT, tt_parser_select},
    };
    tt_status status = TT_OK;
    for (size_t s = 0; s < sizeof steps / sizeof *steps; s++)
        for (size_t i = 0; i < call->option_count && status == TT_OK; i++)
            if (call->options[i].id == steps[s].id)
                status = steps[s].apply(parser, call->options[i].value, err);
    return status;
}

static bool parse_clock_rate(const invocation *call, double *hz)
{
    const char *text = option_value(call, OPTION_CLOCK_HZ);
    if (!text)
        return true;
    char *end = NULL;
    *hz = strtod(text, &end);
    if (!*end && *hz >= 1 && *hz <= 1e12)
        return true;
    complain("--clock-hz takes ticks a second, such as 19200000 or 2.4e9, not \"%s\"", text);
    return false;
}

bool read_options(const invocation *call, tt_options *chosen)
{
    *chosen = (tt_options){
        .size = sizeof *chosen,
        .normalize_time = option_value(call, OPTION_NORMALIZE_TIME) != NULL,
        .start_marker = option_value(call, OPTION_START_MARKER),
        .stop_marker = option_value(call, OPTION_STOP_MARKER),
        .clusters = call->clusters,
        .process = option_value(call, OPTION_PROCESS),
        .no_caches = option_value(call, OPTION_NO_CACHE) != NULL,
        .drops_payloads = call->command != COMMAND_CLASSES,
    };
    return option_number(call, OPTION_JOBS, 1, 256, &chosen->threads) &&
           parse_memory(call, &chosen->memory_budget) &&
           parse_window(call, OPTION_WINDOW, &chosen->window) &&
           parse_window(call, OPTION_ABS_WINDOW, &chosen->abs_window) &&
           parse_clock_rate(call, &chosen->clock_hz);
}

tt_parser *open_parser(const invocation *call)
{
    tt_options chosen;
    if (!read_options(call, &chosen))
        return NULL;
    chosen.progress = call->command == COMMAND_STREAM ? NULL : show_reading;
    tt_error err;
    tt_parser *parser = NULL;
    if (tt_parser_new(&chosen, &parser, &err) == TT_OK &&
        apply_options(call, parser, &err) == TT_OK)
        return parser;
    complain("%s", err.message);
    tt_parser_free(parser);
    return NULL;
}

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

void warn_of_notes(const tt_trace *trace, const char *path, size_t first)
{
    const size_t most = 5;
    size_t count = 0;
    for (size_t i = first; i < tt_trace_note_count(trace); i++) {
        const tt_note note = tt_trace_note(trace, i);
        if (!tt_trace_note_is_detail(trace, i) && count++ < most)
            advise("%s: %s%s%s", input_name(path), note.what, note.count ? ": " : "",
                   note.count ? figure_of_count(note.count).text : "");
    }
    if (count > most)
        advise("%s: and %zu more notes, which `tracetab info` lists", input_name(path),
               count - most);
}

const char *remedy_for(tt_fault_kind kind)
{
    return kind == TT_FAULT_TICKS ? "; give the rate with --clock-hz" : "";
}

static void warn_of_fault(void *name, tt_fault_kind kind, const char *text)
{
    complain("%s: %s%s", (const char *)name, text, remedy_for(kind));
}

tt_status read_input(tt_parser *parser, const char *path, tt_trace **trace, tt_error *err)
{
    /* A pipe or trace_pipe may never end, so there Ctrl-C means "that is all". */
    const bool is_stdin = strcmp(path, "-") == 0;
    struct stat about;
    if (is_stdin ? fstat(STDIN_FILENO, &about) != 0 || about.st_size == 0
                 : stat(path, &about) == 0 && about.st_size == 0)
        catch_interrupts(parser);
    const tt_status status = is_stdin
                                 ? tt_parser_read_fd(parser, STDIN_FILENO, input_name(path), err)
                                 : tt_parser_read_path(parser, path, err);
    release_interrupts();
    return status == TT_OK ? tt_parser_finish(parser, trace, err) : status;
}

bool accept_trace(const invocation *call, tt_trace *trace, const char *path)
{
    const bool strict = option_value(call, OPTION_STRICT) != NULL;
    const bool shows_them_itself =
        call->command == COMMAND_INFO && !option_value(call, OPTION_JSON);
    if (shows_them_itself && !strict)
        return true;
    const bool lossy = tt_trace_faults(trace, warn_of_fault, (void *)input_name(path)) > 0;
    if (!shows_them_itself)
        warn_of_notes(trace, path, 0);
    if (lossy && strict)
        complain("%s: not healthy, which --strict does not allow", input_name(path));
    return !(lossy && strict);
}

tt_trace *read_trace(const invocation *call, tt_parser *parser, const char *path)
{
    if (!parser)
        return NULL;
    tt_error err;
    tt_trace *trace = NULL;
    const tt_status status = read_input(parser, path, &trace, &err);
    tt_parser_free(parser);
    clear_progress();
    if (status != TT_OK)
        complain("%s", err.message);
    else if (accept_trace(call, trace, path))
        return trace;
    tt_trace_free(trace);
    return NULL;
}

tt_trace *load_trace(const invocation *call, const char *path)
{
    return read_trace(call, open_parser(call), path);
}
