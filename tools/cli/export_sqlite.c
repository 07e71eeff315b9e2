#include "commands.h"
#include "load.h"
#include "terminal.h"

#include <tracetab/query.h>

exit_status run_export_sqlite(const invocation *call)
{
    tt_trace *trace = load_trace(call, call->operands[0]);
    if (!trace)
        return EXIT_TROUBLE;
    const tt_sqlite_options settings = {
        .size = sizeof settings,
        .verbatim = option_value(call, OPTION_VERBATIM) != NULL,
    };
    tt_error err;
    const tt_status status =
        tt_write_sqlite(trace, &settings, option_value(call, OPTION_OUTPUT), &err);
    tt_trace_free(trace);
    return conclude(status, &err);
}
