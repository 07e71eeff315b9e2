/* tracetab metrics */
#include "commands.h"
#include "csv_choice.h"
#include "metrics_runs.h"
#include "terminal.h"

#include <string.h>

static void give_advice(const invocation *call, const runs *all)
{
    for (size_t i = 0; i < all->count; i++) {
        /* Captures mostly lack the same events, and once is enough to say so. */
        const char *lacking = tt_metrics_lacking(all->metrics[i]);
        if (lacking[0] && (i == 0 || strcmp(lacking, tt_metrics_lacking(all->metrics[i - 1])) != 0))
            advise("%s: for more metrics, enable %s", all->paths[i], lacking);
        if (tt_metrics_trouble(all->metrics[i]))
            advise("%s: `check` would not judge this trace, so keep it out of a baseline",
                   all->paths[i]);
    }
    if (all->count < 3 && !option_value(call, OPTION_EACH))
        advise("for a baseline, give five runs: %s shows little of how runs differ, so the "
               "tolerances are wide",
               all->count == 1 ? "one" : "a pair");
}

static exit_status print_metrics(const invocation *call, const runs *all)
{
    tt_metrics *combined = NULL;
    const tt_table *table = NULL;
    tt_error err;
    tt_status status = TT_OK;
    if (option_value(call, OPTION_EACH)) {
        status = tt_metrics_table_each(all->metrics, all->count, &table, &err);
    } else {
        if (all->count > 1)
            status = tt_metrics_combine((const tt_metrics *const *)all->metrics, all->count,
                                        &combined, &err);
        if (status == TT_OK)
            status = tt_metrics_table(combined ? combined : all->metrics[0], &table, &err);
    }
    const exit_status result = status == TT_OK ? print_csv(call, table) : conclude(status, &err);
    tt_metrics_free(combined);
    return result;
}

exit_status run_metrics(const invocation *call)
{
    tt_gate *gate = NULL;
    runs all = {0};
    tt_error err;
    bool ready = open_gate(call, &gate, &err) == TT_OK;
    for (size_t i = 0; ready && i < call->operand_count; i++)
        ready = runs_add(&all, call->operands[i], &err);
    ready = ready && runs_measure(&all, call, gate, &err);
    if (ready)
        give_advice(call, &all);
    else if (err.message[0])
        complain("%s", err.message);
    const exit_status status = ready ? print_metrics(call, &all) : EXIT_TROUBLE;
    runs_free(&all);
    tt_gate_free(gate);
    return status;
}
