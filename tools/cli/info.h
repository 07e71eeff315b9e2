#ifndef TT_CLI_INFO_H
#define TT_CLI_INFO_H

#include "options.h"

#include <tracetab/trace.h>

exit_status print_info_json(const tt_trace *trace);

#endif
