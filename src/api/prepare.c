/* Telling a parser which tables an analysis will read, so that it skips the other payloads. */
#include "analysis/model/events.h"
#include "api/parser.h"
#include "base/error.h"

#include <tracetab/tracetab.h>

/* Names of event tables or derived tables, between spaces. Each analysis defines its own. */
extern const char tt_metrics_needs[];
extern const char tt_report_needs[];

static tt_status need_tables(tt_parser *parser, const char *names, tt_error *err)
{
    tt_status status = TT_OK;
    for (tt_str rest = tt_str_of(names); rest.len && status == TT_OK;) {
        const tt_str word = tt_str_take_until(&rest, ' ');
        char name[64] = "";
        memcpy(name, word.ptr, word.len < sizeof name ? word.len : sizeof name - 1);
        status = tt_parser_need(parser, name, err);
    }
    return status;
}

tt_status tt_metrics_prepare(tt_parser *parser, tt_error *err)
{
    return need_tables(parser, tt_metrics_needs, err);
}

tt_status tt_latency_prepare(tt_parser *parser, tt_error *err)
{
    const bool by_process = parser && parser->options.process;
    return need_tables(parser, by_process ? TT_PROCESS_EVENTS : TT_THREAD_EVENTS, err);
}

#if TT_WITH_REPORT
tt_status tt_report_prepare(tt_parser *parser, tt_error *err)
{
    return need_tables(parser, tt_report_needs, err);
}
#endif
