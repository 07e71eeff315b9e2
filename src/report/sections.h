/* The parts of the page's data that are not drawn over time. Each has a bounded size. */
#ifndef TT_REPORT_SECTIONS_H
#define TT_REPORT_SECTIONS_H

#include "analysis/model/events.h"
#include "report/page.h"

#include <tracetab/gate.h>
#include <tracetab/latency.h>

enum {
    TT_HELD_TABLES = 4
};

/* The tables, such as `slice`, that count among a trace's contents though they hold no events. */
typedef struct {
    const tt_table *tables[TT_HELD_TABLES]; /* some may be NULL */
} tt_held_tables;

tt_status tt_find_held_tables(tt_trace *trace, tt_held_tables *held, tt_error *err);

/* What the trace holds, and what it lost. */
void tt_page_add_contents(tt_json *json, const tt_trace *trace, const tt_held_tables *held,
                          tt_interval span);

void tt_page_add_latency(tt_json *json, const tt_latency *latency);

/* Times in the page count from origin_ns. */
void tt_page_add_verdict(tt_json *json, const tt_verdict *verdict, const char *baseline_name,
                         int64_t origin_ns);

#endif
