/* What latency, metrics and check share. */
#ifndef TT_CLI_ANALYSIS_H
#define TT_CLI_ANALYSIS_H

#include "load.h"
#include "terminal.h"

/* load_trace(), parsing only the payloads that prepare asks for. */
tt_trace *load_prepared_trace(const invocation *call, const char *path,
                              tt_status (*prepare)(tt_parser *parser, tt_error *err));

/* A timestamp as the options want it shown: --normalize-time counts from the earliest event. */
figure figure_of_moment(const invocation *call, const tt_trace *trace, int64_t ns);

/* How many columns print_padded() takes for this text. */
int printed_width(const char *text, size_t len);

/* "s" unless count is 1. */
const char *plural(uint64_t count);

#endif
