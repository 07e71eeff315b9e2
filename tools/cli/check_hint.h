/* The command that shows more about a failure. */
#ifndef TT_CLI_CHECK_HINT_H
#define TT_CLI_CHECK_HINT_H

#include "options.h"

#include <tracetab/metrics.h>

/* Prints it on a line of its own, ready for a shell, unless the metric has none. */
void print_hint(const invocation *call, const tt_metric *metric);

#endif
