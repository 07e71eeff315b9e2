/* A window between two markers, such as devlib's TRACE_MARKER_START and TRACE_MARKER_STOP. */
#ifndef TT_ANALYSIS_MARKER_WINDOW_H
#define TT_ANALYSIS_MARKER_WINDOW_H

#include "table/trace.h"

/* The tables that the search reads, between spaces. */
#define TT_MARKER_TABLES "tracing_mark_write print bprint bputs"

/* Narrows the trace's window as its options' markers say. A missing one is TT_ERR_NOT_FOUND. */
tt_status tt_narrow_to_markers(tt_trace *trace, tt_error *err);

#endif
