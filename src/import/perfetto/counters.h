/* The counter values that a track event carries. */
#ifndef TT_IMPORT_PERFETTO_COUNTERS_H
#define TT_IMPORT_PERFETTO_COUNTERS_H

#include "import/perfetto/perfetto.h"

/* Each adds samples, and gives false if the event must be dropped. */
bool tt_decode_counter_event(tt_perfetto *p, const tt_message *event, uint64_t track_uuid,
                             int64_t ts_ns);

/* A counter named thread_time also sets *thread_ns. */
bool tt_decode_extra_counters(tt_perfetto *p, const tt_message *event, int64_t ts_ns,
                              int64_t *thread_ns);

/* A legacy counter event has a series in each of its annotations. */
void tt_add_legacy_counters(tt_perfetto *p, const tt_slice_event *event, int64_t pid);

#endif
