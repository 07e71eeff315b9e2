#ifndef TT_CLI_HELP_H
#define TT_CLI_HELP_H

#include "options.h"

#include <stdio.h>

/* For one command, or for COMMAND_COUNT the overview. */
void print_help(FILE *out, command_id command);

#endif
