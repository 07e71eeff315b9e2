#include "commands.h"
#include "csv_choice.h"
#include "interrupt.h"
#include "load.h"
#include "terminal.h"

#include <tracetab/stream.h>
#include <unistd.h>

static bool wants_csv(const invocation *call)
{
    size_t events = 0;
    for (size_t i = 0; i < call->option_count; i++)
        events += call->options[i].id == OPTION_EVENT;
    const bool one_table = events == 1 && !option_value(call, OPTION_SCOPE);
    return option_value(call, OPTION_COLUMNS) || (one_table && !option_value(call, OPTION_JSON));
}

static exit_status stream(const invocation *call, tt_parser *parser, const tt_csv_options *chosen)
{
    tt_error err;
    tt_trace *trace = NULL;
    tt_status status = wants_csv(call) ? tt_parser_stream_csv(parser, chosen, STDOUT_FILENO, &err)
                                       : tt_parser_stream_json(parser, STDOUT_FILENO, &err);
    catch_interrupts(parser); /* from a file too, so that the last line is whole */
    if (status == TT_OK)
        status = read_input(parser, call->operands[0], &trace, &err);
    release_interrupts();
    if (status != TT_OK)
        return conclude(status, &err);
    const bool accepted = accept_trace(call, trace, call->operands[0]);
    tt_trace_free(trace);
    return accepted ? EXIT_OK : EXIT_TROUBLE;
}

exit_status run_stream(const invocation *call)
{
    if (wants_csv(call) && option_value(call, OPTION_JSON))
        return complain("--json cannot go with -c");
    csv_choice choice;
    tt_parser *parser = csv_choice_parse(&choice, call) ? open_parser(call) : NULL;
    const exit_status status = parser ? stream(call, parser, &choice.options) : EXIT_TROUBLE;
    tt_parser_free(parser);
    csv_choice_free(&choice);
    return status;
}
