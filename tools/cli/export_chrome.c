#include "commands.h"
#include "load.h"
#include "terminal.h"

#include <string.h>
#include <tracetab/chrome.h>
#include <unistd.h>

exit_status run_export_chrome(const invocation *call)
{
    tt_error err;
    tt_parser *parser = open_parser(call);
    tt_status status = parser ? tt_parser_need_chrome(parser, &err) : TT_OK;
    if (status != TT_OK) {
        tt_parser_free(parser);
        return conclude(status, &err);
    }
    const char *path = call->operands[0];
    tt_trace *trace = read_trace(call, parser, path);
    if (!trace)
        return EXIT_TROUBLE;

    const char *output = option_value(call, OPTION_OUTPUT);
    const size_t notes = tt_trace_note_count(trace);
    status = strcmp(output, "-") == 0 ? tt_write_chrome(trace, STDOUT_FILENO, &err)
                                      : tt_write_chrome_path(trace, output, &err);
    warn_of_notes(trace, path, notes);
    tt_trace_free(trace);
    return conclude(status, &err);
}
