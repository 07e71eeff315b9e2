/* What metrics, check and compare share: the gate, and measuring many traces. */
#ifndef TT_CLI_METRICS_RUNS_H
#define TT_CLI_METRICS_RUNS_H

#include "options.h"

#include <tracetab/compare.h>

/* A gate with the command line's baseline and rules, if any. Either way, free *gate. */
tt_status open_gate(const invocation *call, tt_gate **gate, tt_error *err);

/* Loads a trace with what the gate needs. Prints what is wrong, and then gives NULL. */
tt_trace *load_for_gate(const invocation *call, const tt_gate *gate, const char *path);

/* Start from zeroes, and end with runs_free(). */
typedef struct {
    char **paths;
    size_t count;
    tt_metrics **metrics;
} runs;

/* Adds a trace, or a folder's files in order of name, less the hidden ones. */
bool runs_add(runs *all, const char *path, tt_error *err);

/* Prints each trace's losses and notes. A failure that is printed too leaves err's message empty.
 */
bool runs_measure(runs *all, const invocation *call, const tt_gate *gate, tt_error *err);

void runs_free(runs *all);

/* Writes --junit with just an error, lest CI show a report that an earlier run left. */
exit_status report_trouble(const invocation *call, const char *trouble);

/* Prints any trouble on stderr, after the name unless that is NULL, and gives the exit status. */
exit_status status_of_result(tt_result result, const char *name, const char *trouble,
                             bool incomplete);

#endif
