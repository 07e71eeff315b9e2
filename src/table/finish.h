/* The steps that turn what the recorders hold into tables. */
#ifndef TT_TABLE_FINISH_H
#define TT_TABLE_FINISH_H

#include "table/line_counts.h"

/* A block, and the line of the input that it starts at. */
typedef struct {
    tt_block *block;
    uint64_t first_line;
} tt_placed_block;

/* Every block, in input order. */
typedef struct {
    const tt_placed_block *items;
    size_t count;
} tt_block_list;

/* Runs the steps below. Classes must have declared their tables first. */
tt_status tt_trace_finish(tt_trace *trace, tt_error *err);

/* Builds _lost and _unparsed. */
tt_status tt_tabulate_diagnostics(const tt_line_counts *counts, tt_block_list blocks,
                                  tt_error *err);

/* Gives each shape its table, and each event table its columns. */
tt_status tt_settle_schema(tt_trace *trace, tt_error *err);

/* Fills the slot that the schema added to each shape with keys past TT_MAX_FIELDS. */
tt_status tt_gather_excess_keys(tt_trace *trace, tt_error *err);

/* Merges the blocks' rows by time, and deals them out to their tables' chunks and the timeline. */
tt_status tt_order_rows(tt_trace *trace, tt_block_list blocks, tt_error *err);

/* The error for a trace that is past TT_MAX_TABLES. */
tt_status tt_fail_too_many_tables(tt_error *err);

#endif
