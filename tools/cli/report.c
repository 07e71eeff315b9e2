#include "analysis.h"
#include "commands.h"

#include <string.h>
#include <tracetab/report.h>

/* A page gets passed around, so it does not tell which folder a file was in. */
static const char *name_of(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path;
}

static tt_status load_gate(const invocation *call, tt_gate **gate, tt_error *err)
{
    const tt_gate_options settings = {
        .size = sizeof settings,
        .tolerance = option_value(call, OPTION_TOLERANCE),
        .allow_lost = true, /* the page itself warns of loss */
    };
    const tt_status status = tt_gate_new(&settings, gate, err);
    if (status != TT_OK)
        return status;
    return tt_gate_load_baseline(*gate, option_value(call, OPTION_BASELINE), err);
}

static tt_status prepare_with_metrics(tt_parser *parser, tt_error *err)
{
    const tt_status status = tt_report_prepare(parser, err);
    return status == TT_OK ? tt_metrics_prepare(parser, err) : status;
}

static exit_status write_page(const invocation *call, const tt_gate *gate)
{
    const char *path = call->operands[0];
    tt_trace *trace =
        load_prepared_trace(call, path, gate ? prepare_with_metrics : tt_report_prepare);
    if (!trace)
        return EXIT_TROUBLE;
    const size_t notes = tt_trace_note_count(trace);
    tt_verdict *verdict = NULL;
    tt_error err;
    tt_status status = gate ? tt_gate_check(gate, trace, &verdict, &err) : TT_OK;
    const tt_report_options settings = {
        .size = sizeof settings,
        .title = strcmp(path, "-") == 0 ? NULL : name_of(path),
        .verdict = verdict,
        .baseline_name = name_of(option_value(call, OPTION_BASELINE)),
    };
    if (status == TT_OK)
        status = tt_write_report(trace, &settings, option_value(call, OPTION_OUTPUT), &err);
    warn_of_notes(trace, path, notes);
    tt_verdict_free(verdict);
    tt_trace_free(trace);
    return conclude(status, &err);
}

exit_status run_report(const invocation *call)
{
    if (!option_value(call, OPTION_OUTPUT))
        return complain("report needs -o FILE.html");
    const bool has_baseline = option_value(call, OPTION_BASELINE) != NULL;
    if (!has_baseline && option_value(call, OPTION_TOLERANCE))
        return complain("--tolerance needs --baseline");

    tt_gate *gate = NULL;
    tt_error err;
    const tt_status status = has_baseline ? load_gate(call, &gate, &err) : TT_OK;
    const exit_status outcome = status == TT_OK ? write_page(call, gate) : conclude(status, &err);
    tt_gate_free(gate);
    return outcome;
}
