#include "metrics_runs.h"

#include "load.h"
#include "terminal.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

tt_status open_gate(const invocation *call, tt_gate **gate, tt_error *err)
{
    const tt_gate_options wanted = {
        .size = sizeof wanted,
        .tolerance = option_value(call, OPTION_TOLERANCE),
        .allow_lost = option_value(call, OPTION_ALLOW_LOST),
    };
    tt_status status = tt_gate_new(&wanted, gate, err);
    /* The rules first, since they tell the units of a user's own metrics. */
    for (size_t i = 0; i < call->option_count && status == TT_OK; i++)
        if (call->options[i].id == OPTION_RULES)
            status = tt_gate_load_rules(*gate, call->options[i].value, err);
    const char *baseline = option_value(call, OPTION_BASELINE);
    return status == TT_OK && baseline ? tt_gate_load_baseline(*gate, baseline, err) : status;
}

tt_trace *load_for_gate(const invocation *call, const tt_gate *gate, const char *path)
{
    tt_parser *parser = open_parser(call);
    tt_error err;
    if (parser && tt_gate_prepare(gate, parser, &err) != TT_OK) {
        complain("%s", err.message);
        tt_parser_free(parser);
        return NULL;
    }
    return read_trace(call, parser, path);
}

static bool fail(tt_error *err, const char *path, const char *why)
{
    (void)snprintf(err->message, sizeof err->message, "%s: %s", path, why);
    return false;
}

static bool is_folder(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

static bool add_file(runs *all, const char *folder, const char *name, tt_error *err)
{
    char **paths = reallocarray(all->paths, all->count + 1, sizeof *paths);
    all->paths = paths ? paths : all->paths;
    const char *slash = folder[0] && folder[strlen(folder) - 1] != '/' ? "/" : "";
    if (!paths || asprintf(&paths[all->count], "%s%s%s", folder, slash, name) < 0)
        return fail(err, name, "out of memory");
    if (is_folder(paths[all->count]))
        free(paths[all->count]);
    else
        all->count++;
    return true;
}

bool runs_add(runs *all, const char *path, tt_error *err)
{
    if (!is_folder(path))
        return add_file(all, "", strcmp(path, "-") == 0 ? "/dev/stdin" : path, err);
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0)
        return fail(err, path, strerror(errno));
    const size_t before = all->count;
    bool added = true;
    for (int i = 0; i < count; i++) {
        added =
            added && (entries[i]->d_name[0] == '.' || add_file(all, path, entries[i]->d_name, err));
        free(entries[i]);
    }
    free(entries);
    return added && (all->count > before || fail(err, path, "the folder has no traces"));
}

static tt_status set_up(void *call, tt_parser *parser, tt_error *err)
{
    return apply_options(call, parser, err);
}

static bool accept_run(void *call, const char *path, tt_trace *trace)
{
    clear_progress();
    return accept_trace(call, trace, path);
}

/* As other commands read it, so that Ctrl-C ends a pipe. It prints why it cannot be loaded. */
static bool measure_standard_input(runs *all, const invocation *call, const tt_gate *gate,
                                   tt_error *err)
{
    err->message[0] = '\0';
    tt_trace *trace = load_for_gate(call, gate, "-");
    if (!trace)
        return false;
    const size_t notes = tt_trace_note_count(trace);
    const tt_status status = tt_gate_measure(gate, trace, all->metrics, err);
    warn_of_notes(trace, "-", notes);
    tt_trace_free(trace);
    return status == TT_OK;
}

bool runs_measure(runs *all, const invocation *call, const tt_gate *gate, tt_error *err)
{
    tt_options load;
    if (!read_options(call, &load))
        return fail(err, commands[call->command].name, "nothing was measured");
    all->metrics = calloc(all->count, sizeof(tt_metrics *));
    if (!all->metrics)
        return fail(err, all->paths[0], "out of memory");
    if (all->count == 1 && strcmp(call->operands[0], "-") == 0)
        return measure_standard_input(all, call, gate, err);
    const tt_measure_options wanted = {sizeof wanted, &load,      gate,
                                       set_up,        accept_run, (void *)call};
    const tt_status status =
        tt_measure_files((const char *const *)all->paths, all->count, &wanted, all->metrics, err);
    clear_progress();
    return status == TT_OK;
}

void runs_free(runs *all)
{
    for (size_t i = 0; i < all->count; i++) {
        free(all->paths[i]);
        if (all->metrics)
            tt_metrics_free(all->metrics[i]);
    }
    free(all->paths);
    free(all->metrics);
}

exit_status report_trouble(const invocation *call, const char *trouble)
{
    const char *path = option_value(call, OPTION_JUNIT);
    const tt_verdict verdict = {.result = TT_VERDICT_UNUSABLE, .trouble = trouble};
    tt_error err;
    if (path && tt_gate_write_junit(NULL, &verdict, call->operands[0], path, &err) != TT_OK)
        complain("%s", err.message);
    return EXIT_TROUBLE;
}

exit_status status_of_result(tt_result result, const char *name, const char *trouble,
                             bool incomplete)
{
    if (!trouble)
        return result == TT_VERDICT_PASSED ? EXIT_OK : EXIT_CHECK_FAILED;
    return complain("%s%s%s%s", name ? name : "", name ? ": " : "", trouble,
                    incomplete ? "; --allow-lost judges it anyway" : "");
}
