/* The statistics of tt_latency_measure(), for a caller that plays the trace anyway. */
#ifndef TT_ANALYSIS_MODEL_LATENCY_H
#define TT_ANALYSIS_MODEL_LATENCY_H

#include "analysis/model/play.h"

#include <tracetab/latency.h>

typedef struct tt_latency_meter tt_latency_meter;

/* Whether or not this succeeds, end with tt_latency_meter_free(). */
tt_status tt_latency_meter_new(tt_trace *trace, tt_latency_meter **meter, tt_error *err);
void tt_latency_meter_free(tt_latency_meter *meter);

/* A listener's callbacks, for its waits and its TT_WAITING_STATES. */
tt_status tt_latency_meter_wait(void *meter, const tt_wait *wait, tt_error *err);
tt_status tt_latency_meter_state(void *meter, const tt_state *state, tt_error *err);

/* Call once. The result lists no worst waits. Free it with tt_latency_free(). */
tt_status tt_latency_meter_finish(tt_latency_meter *meter, tt_latency **latency, tt_error *err);

#endif
