/* Spelling the rows of the derived tables as Trace Event JSON. */
#ifndef TT_EXPORT_CHROME_EVENTS_H
#define TT_EXPORT_CHROME_EVENTS_H

#include "table/trace.h"

typedef enum {
    TT_CHROME_TRACKS,
    TT_CHROME_SLICES,
    TT_CHROME_ANNOTATIONS,
    TT_CHROME_COUNTERS,
    TT_CHROME_RUNS,
    TT_CHROME_TABLES,
} tt_chrome_table;

typedef struct {
    tt_trace *trace;
    const tt_table *tables[TT_CHROME_TABLES];
    struct tt_chrome_track *tracks; /* by id */
    int64_t spare_id;               /* above every real pid and tid */
} tt_chrome;

/* Call once the tables are set. What it takes is the trace's. */
tt_status tt_chrome_place_tracks(tt_chrome *chrome, tt_error *err);

/* Each appends no event, or one or more, every one with a comma before it. */
void tt_chrome_add_track_name(const tt_chrome *chrome, size_t track, tt_buffer *out);
void tt_chrome_add_cpu_name(const tt_chrome *chrome, size_t cpu, tt_buffer *out);
void tt_chrome_add_slice(const tt_chrome *chrome, size_t row, tt_buffer *out);
void tt_chrome_add_counter(const tt_chrome *chrome, size_t row, tt_buffer *out);
void tt_chrome_add_run(const tt_chrome *chrome, size_t row, tt_buffer *out);

/* Rows count from the last slice. */
void tt_chrome_add_async_end(const tt_chrome *chrome, size_t row, tt_buffer *out);

/* The one event that comes first, and so has no comma. */
void tt_chrome_add_first(const tt_chrome *chrome, tt_buffer *out);

#endif
