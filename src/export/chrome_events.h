/* Formatting the rows of the derived tables as Trace Event JSON. */
#ifndef TT_EXPORT_CHROME_EVENTS_H
#define TT_EXPORT_CHROME_EVENTS_H

#include "export/chrome_tracks.h"
#include "export/ordered.h"

/* Appends the events of the rows from first up to end, each with a comma before it. */
typedef tt_status tt_chrome_formatter(const tt_chrome *chrome, size_t first, size_t end,
                                      const tt_output_part *part, tt_error *err);

tt_chrome_formatter tt_chrome_add_track_names;
tt_chrome_formatter tt_chrome_add_cpu_names; /* its rows are CPUs */
tt_chrome_formatter tt_chrome_add_slices;
tt_chrome_formatter tt_chrome_add_async_ends; /* its rows count back from the last slice */
tt_chrome_formatter tt_chrome_add_counters;

/* A signal's new value. */
typedef struct {
    int64_t start_ns;
    tt_str name;
    tt_str key;
    tt_value value;
} tt_chrome_level;

/* Each appends one event, likewise. label is scratch. */
void tt_chrome_add_run(const tt_chrome *chrome, const tt_run *run, tt_buffer *out);
void tt_chrome_add_level(const tt_chrome *chrome, const tt_chrome_level *level, tt_buffer *label,
                         tt_buffer *out);

/* The one event that comes first, and so has no comma. */
void tt_chrome_add_first(const tt_chrome *chrome, tt_buffer *out);

#endif
