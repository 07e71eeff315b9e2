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

/* Counts the next block into the trace's summary. Its run's tag becomes the __line of its line 0.
 */
void tt_line_counts_add(tt_line_counts *counts, tt_block *block);

/* False for lost events, and for text that stands above the trace's header. */
bool tt_line_counts_is_unparsed(const tt_line_counts *counts, const tt_diagnostic *diagnostic,
                                uint64_t line);

static inline tt_str tt_block_diagnostics(tt_trace *trace, const tt_block *block)
{
    return (tt_str){tt_spill_open(&trace->spill, &block->diagnostics), block->diagnostics.size};
}

#endif
