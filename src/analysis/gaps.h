/* The times in which a CPU's events were lost. */
#ifndef TT_ANALYSIS_GAPS_H
#define TT_ANALYSIS_GAPS_H

#include "analysis/interval.h"
#include "table/trace.h"

/* From the CPU's last event before the loss, or -1, to its next event, or INT64_MAX. */
typedef struct {
    tt_interval time;
    uint32_t cpu;
} tt_gap;

/* Fills gaps with tt_gap, in order of start. lost is the table `_lost`, or NULL. */
tt_status tt_find_gaps(const tt_trace *trace, const tt_table *lost, tt_vector *gaps, tt_error *err);

#endif
