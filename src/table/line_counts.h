/* Accounting for every line, as blocks come together in input order. */
#ifndef TT_TABLE_LINE_COUNTS_H
#define TT_TABLE_LINE_COUNTS_H

#include "table/recorder.h"

/* Start from {.trace = trace}. Lines count from 0 at the top of the input. */
typedef struct {
    tt_trace *trace;
    uint64_t lines;
    uint64_t header_end;
    uint64_t first_event_line;
    uint64_t rows;
    int64_t last_ns;
} tt_line_counts;

/* Counts the next block into the trace's summary, and sets its segments' line_base. */
void tt_line_counts_add(tt_line_counts *counts, const tt_block *block, tt_segment *segments);

/* False for lost events, and for text that stands above the trace's header. */
bool tt_line_counts_is_unparsed(const tt_line_counts *counts, const tt_diagnostic *diagnostic,
                                uint64_t line);

#endif
