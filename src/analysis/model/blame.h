/* What held the CPUs that a thread was queued on while it waited. */
#ifndef TT_ANALYSIS_MODEL_BLAME_H
#define TT_ANALYSIS_MODEL_BLAME_H

#include "analysis/model/model.h"

#include <tracetab/latency.h>

enum {
    TT_MAX_OCCUPANTS = 8
};

/* The caller sets the first two. Idle tasks count as one occupant, with tid 0. */
typedef struct {
    const tt_thread *thread;
    tt_interval time;
    tt_occupant occupants[TT_MAX_OCCUPANTS]; /* longest first */
    size_t occupant_count;
    size_t omitted; /* how many more there were */
} tt_blame;

/* Plays the trace once. The time also grows with count, which should be some hundreds at most. */
tt_status tt_find_blame(tt_trace *trace, tt_blame *waits, size_t count, tt_error *err);

#endif
