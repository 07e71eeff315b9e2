#include "analysis.h"

tt_trace *load_prepared_trace(const invocation *call, const char *path,
                              tt_status (*prepare)(tt_parser *parser, tt_error *err))
{
    tt_parser *parser = open_parser(call);
    tt_error err;
    if (parser && prepare(parser, &err) != TT_OK) {
        complain("%s", err.message);
        tt_parser_free(parser);
        return NULL;
    }
    return read_trace(call, parser, path);
}

figure figure_of_moment(const invocation *call, const tt_trace *trace, int64_t ns)
{
    const bool normalized = option_value(call, OPTION_NORMALIZE_TIME);
    return figure_of_timestamp(ns - (normalized ? tt_trace_summary(trace)->start_ns : 0));
}

int printed_width(const char *text, size_t len)
{
    char printable[1024];
    return (int)tt_printable(text, len, printable, sizeof printable);
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
