/* tracetab metrics */
#include "analysis.h"
#include "commands.h"

#include <stdlib.h>
#include <string.h>
#include <tracetab/csv.h>
#include <tracetab/metrics.h>
#include <unistd.h>

static tt_metrics *measure(const invocation *call, const char *path)
{
    tt_trace *trace = load_prepared_trace(call, path, tt_metrics_prepare);
    if (!trace)
        return NULL;
    const size_t notes = tt_trace_note_count(trace);
    tt_metrics *metrics = NULL;
    tt_error err;
    if (tt_metrics_measure(trace, &metrics, &err) == TT_OK)
        warn_of_notes(trace, path, notes);
    else
        complain("%s: %s", input_name(path), err.message);
    tt_trace_free(trace);
    return metrics;
}

static exit_status print_metrics(const invocation *call, const tt_metrics *const *captures)
{
    /* Captures mostly lack the same events, and once is enough to say so. */
    for (size_t i = 0; i < call->operand_count; i++) {
        const char *lacking = tt_metrics_lacking(captures[i]);
        if (lacking[0] && (i == 0 || strcmp(lacking, tt_metrics_lacking(captures[i - 1])) != 0))
            complain("%s: for more metrics, enable %s", input_name(call->operands[i]), lacking);
    }
    const tt_csv_options csv = {sizeof csv, .verbatim = option_value(call, OPTION_VERBATIM)};
    tt_metrics *combined = NULL;
    const tt_table *table = NULL;
    tt_error err;
    tt_status status = tt_metrics_combine(captures, call->operand_count, &combined, &err);
    if (status == TT_OK)
        status = tt_metrics_table(combined, &table, &err);
    if (status == TT_OK)
        status = tt_write_csv(table, &csv, STDOUT_FILENO, &err);
    tt_metrics_free(combined);
    return conclude(status, &err);
}

exit_status run_metrics(const invocation *call)
{
    tt_metrics **captures = calloc(call->operand_count, sizeof(tt_metrics *));
    if (!captures)
        return complain("out of memory");
    size_t count = 0;
    for (; count < call->operand_count; count++) {
        captures[count] = measure(call, call->operands[count]);
        if (!captures[count])
            break;
    }
    const exit_status status = count == call->operand_count
                                   ? print_metrics(call, (const tt_metrics *const *)captures)
                                   : EXIT_TROUBLE;
    while (count--)
        tt_metrics_free(captures[count]);
    free(captures);
    return status;
}
