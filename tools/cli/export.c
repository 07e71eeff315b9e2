#include "commands.h"
#include "load.h"
#include "terminal.h"

#include <string.h>
#include <tracetab/query.h>

#if TT_WITH_SQL
static exit_status run_export_sqlite(const invocation *call)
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
#else
static exit_status run_export_sqlite(const invocation *call)
{
    (void)call;
    return complain("this tracetab was built without SQL, and so cannot export to SQLite");
}
#endif

exit_status run_export(const invocation *call)
{
    const char *format = option_value(call, OPTION_TO);
    if (!format)
        return complain("export needs --to chrome or --to sqlite");
    const bool is_chrome = strcmp(format, "chrome") == 0;
    if (!is_chrome && strcmp(format, "sqlite") != 0)
        return complain("cannot export to \"%s\"; use --to chrome or --to sqlite", format);
    if (!option_value(call, OPTION_OUTPUT))
        return complain("export needs -o FILE");
    return is_chrome ? run_export_chrome(call) : run_export_sqlite(call);
}
