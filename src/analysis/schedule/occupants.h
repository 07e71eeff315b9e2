/* What held the CPU while a task waited for it. */
#ifndef TT_ANALYSIS_SCHEDULE_OCCUPANTS_H
#define TT_ANALYSIS_SCHEDULE_OCCUPANTS_H

#include "table/trace.h"

#include <tracetab/latency.h>

/* Sets the occupants of each wait. They point into storage, an empty vector that the caller frees.
 */
tt_status tt_find_occupants(tt_trace *trace, tt_long_wait *waits, size_t count, tt_vector *storage,
                            tt_error *err);

#endif
