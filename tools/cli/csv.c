#include "commands.h"
#include "csv_choice.h"
#include "load.h"
#include "terminal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* _lost and _unparsed are listed whenever they have rows. */
static bool came_unasked(const invocation *call, const char *name)
{
    for (size_t i = 0; i < call->option_count; i++)
        if (call->options[i].id == OPTION_EVENT && strcmp(call->options[i].value, name) == 0)
            return false;
    return strcmp(name, "_lost") == 0 || strcmp(name, "_unparsed") == 0;
}

static exit_status write_one_table(const invocation *call, const tt_trace *trace,
                                   const tt_csv_options *chosen)
{
    const tt_table *table = NULL;
    size_t count = 0;
    for (size_t i = 0; i < tt_trace_table_count(trace); i++) {
        if (!came_unasked(call, tt_table_name(tt_trace_table_at(trace, i)))) {
            table = tt_trace_table_at(trace, i);
            count++;
        }
    }
    if (count != 1)
        return complain("%s has %zu tables to write: name a folder with -o, or pick one with -e",
                        input_name(call->operands[0]), count);
    tt_error err;
    return conclude(tt_write_csv(table, chosen, STDOUT_FILENO, &err), &err);
}

static bool show_writing(void *user, uint64_t done, uint64_t total)
{
    (void)user;
    show_progress("Writing", done, total);
    return true;
}

static void show_notice(void *user, const char *sentence)
{
    (void)user;
    complain("%s", sentence);
}

static exit_status write_folder(const char *path, const tt_trace *trace, tt_csv_options *chosen)
{
    tt_error err;
    chosen->progress = show_writing;
    chosen->printable = false;
    chosen->notice = show_notice;
    const tt_status status = tt_write_csv_folder(trace, chosen, path, &err);
    if (status == TT_ERR_IO && err.system_error == EEXIST)
        return complain("%s; --force replaces them", err.message);
    return conclude(status, &err);
}

exit_status run_csv(const invocation *call)
{
    const char *folder = option_value(call, OPTION_OUTPUT);
    csv_choice choice;
    tt_trace *trace = csv_choice_parse(&choice, call) ? load_trace(call, call->operands[0]) : NULL;
    exit_status status = EXIT_TROUBLE;
    if (trace && folder && strcmp(folder, "-") != 0)
        status = write_folder(folder, trace, &choice.options);
    else if (trace)
        status = write_one_table(call, trace, &choice.options);
    tt_trace_free(trace);
    csv_choice_free(&choice);
    return status;
}
