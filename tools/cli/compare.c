/* tracetab compare */
#include "commands.h"
#include "csv_choice.h"
#include "metrics_runs.h"
#include "terminal.h"

#include <stdio.h>
#include <tracetab/report.h>

static bool print_bytes(void *user, const void *data, size_t len)
{
    (void)user;
    (void)fwrite(data, 1, len, stdout); /* main() reports a failure */
    return true;
}

static exit_status print_comparison(const invocation *call, tt_comparison *comparison)
{
    tt_error err;
    if (option_value(call, OPTION_CSV)) {
        const tt_table *table = NULL;
        const tt_status status = tt_comparison_table(comparison, &table, &err);
        return status == TT_OK ? print_csv(call, table) : conclude(status, &err);
    }
    const tt_comparison_format format =
        option_value(call, OPTION_MARKDOWN) ? TT_COMPARISON_MARKDOWN : TT_COMPARISON_TEXT;
    return conclude(tt_comparison_write_to(comparison, format, option_value(call, OPTION_ALL),
                                           &(tt_sink){print_bytes}, &err),
                    &err);
}

static exit_status write_page(const invocation *call, const tt_comparison *comparison)
{
    const char *path = option_value(call, OPTION_HTML);
    if (!path)
        return EXIT_OK;
#if TT_WITH_REPORT
    char title[512];
    (void)snprintf(title, sizeof title, "%s against %s", call->operands[1], call->operands[0]);
    const tt_report_options wanted = {sizeof wanted, title};
    tt_error err;
    return conclude(tt_write_comparison_report(comparison, &wanted, path, &err), &err);
#else
    (void)comparison;
    return complain("--html needs the report, which this build of tracetab leaves out");
#endif
}

static exit_status give_result(const invocation *call, tt_comparison *comparison)
{
    const exit_status verdict =
        status_of_result(comparison->result, NULL, comparison->trouble, comparison->incomplete);
    const char *junit = option_value(call, OPTION_JUNIT);
    tt_error err;
    if (junit && tt_comparison_write(comparison, TT_COMPARISON_JUNIT, true, junit, &err) != TT_OK)
        return complain("%s", err.message);
    if (print_comparison(call, comparison) != EXIT_OK || write_page(call, comparison) != EXIT_OK)
        return EXIT_TROUBLE;
    return verdict;
}

static bool compare_folders(const invocation *call, tt_comparison **comparison, tt_error *err)
{
    tt_gate *gate = NULL;
    runs all = {0};
    bool done = open_gate(call, &gate, err) == TT_OK && runs_add(&all, call->operands[0], err);
    const size_t old_count = all.count;
    done = done && runs_add(&all, call->operands[1], err) && runs_measure(&all, call, gate, err);
    const tt_metrics *const *metrics = (const tt_metrics *const *)all.metrics;
    const tt_compare_options wanted = {sizeof wanted,
                                       option_value(call, OPTION_ALLOW_LOST) != NULL};
    done = done && tt_compare(metrics, old_count, metrics + old_count, all.count - old_count,
                              &wanted, comparison, err) == TT_OK;
    runs_free(&all);
    tt_gate_free(gate);
    return done;
}

exit_status run_compare(const invocation *call)
{
    tt_comparison *comparison = NULL;
    tt_error err = {.message = "give --csv or --markdown, not both"};
    if ((option_value(call, OPTION_CSV) && option_value(call, OPTION_MARKDOWN)) ||
        !compare_folders(call, &comparison, &err)) {
        complain("%s", err.message);
        return report_trouble(call, err.message);
    }
    const exit_status status = give_result(call, comparison);
    tt_comparison_free(comparison);
    return status;
}
