/* The `ps` output that systrace saves beside a trace. */
#ifndef TT_IMPORT_FTRACE_PROCESS_DUMP_H
#define TT_IMPORT_FTRACE_PROCESS_DUMP_H

#include "table/trace.h"

/* Adds a task fact for each process and thread that it lists. Other lines are passed over. */
tt_status tt_read_process_dump(tt_trace *trace, tt_str dump, tt_error *err);

#endif
