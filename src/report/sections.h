/* The parts of the page's data that are not drawn over time. Each has a bounded size. */
#ifndef TT_REPORT_SECTIONS_H
#define TT_REPORT_SECTIONS_H

#include "analysis/model/events.h"
#include "report/page.h"

#include <tracetab/gate.h>
#include <tracetab/latency.h>

/* What the trace holds, and what it lost. */
void tt_page_add_contents(tt_json *json, const tt_trace *trace, tt_interval span);

/* Times in the page count from origin_ns. */
void tt_page_add_latency(tt_json *json, const tt_latency *latency, int64_t origin_ns);
void tt_page_add_verdict(tt_json *json, const tt_verdict *verdict, const char *baseline_name,
                         int64_t origin_ns);

#endif
