/* Trace Event JSON has only processes and threads, so each track is placed on one of those. */
#ifndef TT_EXPORT_CHROME_TRACKS_H
#define TT_EXPORT_CHROME_TRACKS_H

#include "analysis/model/play.h"
#include "base/id_map.h"
#include "base/output.h"

typedef enum {
    TT_CHROME_TRACKS,
    TT_CHROME_SLICES,
    TT_CHROME_ANNOTATIONS,
    TT_CHROME_COUNTERS,
    TT_CHROME_TABLES,
} tt_chrome_table;

extern const char *const tt_chrome_table_names[TT_CHROME_TABLES];

typedef struct {
    tt_value name;
    int64_t pid;
    int64_t tid;
    bool is_thread;
    bool is_process;
    bool is_counter;
    bool is_thread_time; /* a counter that slices already show, as tts and tdur */
    bool needs_id;       /* another counter of its process has the same name */
} tt_chrome_track;

typedef struct {
    tt_trace *trace;
    const tt_output *output;
    const tt_table *tables[TT_CHROME_TABLES];
    tt_chrome_track *tracks; /* by id */
    bool has_async_tracks;   /* any that is neither a thread nor a counter */
    tt_id_map lost_ends;     /* a set of rows of `slice` */
    /* Made-up ids, above every real pid and tid. */
    int64_t global_pid; /* for tracks that belong to no process */
    int64_t cpus_pid;
    int64_t first_cpu_tid;
} tt_chrome;

/* Call once the tables are set. Whether or not it succeeds, free chrome->tracks. */
tt_status tt_chrome_place_tracks(tt_chrome *chrome, tt_error *err);

#endif
