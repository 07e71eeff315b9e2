#ifndef TT_CLI_COMMANDS_H
#define TT_CLI_COMMANDS_H

#include "options.h"

exit_status run_csv(const invocation *call);
exit_status run_info(const invocation *call);
exit_status run_classes(const invocation *call);
exit_status run_stream(const invocation *call);
exit_status run_latency(const invocation *call);
exit_status run_metrics(const invocation *call);
exit_status run_check(const invocation *call);
exit_status run_compare(const invocation *call);
exit_status run_export(const invocation *call); /* checks for -o, then calls a run_export_*() */
exit_status run_export_chrome(const invocation *call);

#if TT_WITH_SQL
exit_status run_query(const invocation *call);
exit_status run_export_sqlite(const invocation *call);
#else
#define run_query NULL
#define run_export_sqlite NULL
#endif

#if TT_WITH_REPORT
exit_status run_report(const invocation *call);
#else
#define run_report NULL
#endif

#endif
