#ifndef TT_REPORT_SPAN_H
#define TT_REPORT_SPAN_H

#include "analysis/model/events.h"

/*
 * The time that the page draws: the trace within its window, less a few events that lie far from
 * all the rest, as systrace's clock marker at time 0 does. Sets *strays to how many those are.
 */
tt_status tt_drawn_span(const tt_trace *trace, tt_interval *span, size_t *strays, tt_error *err);

#endif
