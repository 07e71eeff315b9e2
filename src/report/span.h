#ifndef TT_REPORT_SPAN_H
#define TT_REPORT_SPAN_H

#include "analysis/model/events.h"

typedef void tt_time_reader(void *user, const int64_t *ts_ns, size_t count);

/*
 * Gives the times of each table's events in the window, in rising runs, and returns how many events
 * there are. Unless only_ends is 0, it gives only that many from either end of a table.
 */
size_t tt_read_event_times(const tt_trace *trace, size_t only_ends, tt_time_reader *read,
                           void *user);

/*
 * The time that the page draws: the trace within its window, less a few events that lie far from
 * all the rest, as systrace's clock marker at time 0 does. Sets *strays to how many those are.
 */
tt_interval tt_drawn_span(const tt_trace *trace, size_t *strays);

#endif
