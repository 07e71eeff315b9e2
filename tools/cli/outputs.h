/* What every command does about its outputs before it starts. */
#ifndef TT_CLI_OUTPUTS_H
#define TT_CLI_OUTPUTS_H

#include "options.h"

/*
 * Refuses, with a message, an output that is also an input, by any path or link. Rewrites any other
 * name of standard output, such as /dev/stdout, to "-". Has signals remove unfinished files.
 */
bool prepare_outputs(invocation *call);

/* Makes stdout and stderr wait for room if the caller left them non-blocking. */
void wait_for_slow_readers(void);

#endif
