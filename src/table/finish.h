/* The steps that turn what the recorders hold into tables. */
#ifndef TT_TABLE_FINISH_H
#define TT_TABLE_FINISH_H

#include "table/line_counts.h"

/* A block, and the line of the input that it starts at. */
typedef struct {
    const tt_block *block;
    tt_segment *segments;
    uint64_t first_line;
} tt_placed_block;

/* Runs the steps below. Classes must have declared their tables first. */
tt_status tt_trace_finish(tt_trace *trace, tt_error *err);

/* Builds _lost and _unparsed. */
tt_status tt_tabulate_diagnostics(const tt_line_counts *counts, const tt_placed_block *blocks,
                                  size_t count, tt_error *err);

/* Gives each shape its table, and each event table its columns. */
tt_status tt_settle_schema(tt_trace *trace, tt_error *err);

/* Puts the timeline in time order. Rows with equal times stay in input order. */
tt_status tt_sort_timeline(tt_trace *trace, tt_error *err);

/* Gives each row its final line and Time, and each table its rows. */
tt_status tt_index_timeline(tt_trace *trace, tt_error *err);

/* The error for a trace that is past TT_MAX_TABLES, TT_MAX_FIELDS or TT_MAX_SHAPES. */
tt_status tt_fail_too_many_tables(tt_error *err);
tt_status tt_fail_too_many_columns(tt_error *err, tt_str table);
tt_status tt_fail_too_many_shapes(tt_error *err);

#endif
