/* Counting what a Perfetto trace holds and the tables do not, for the trace's notes. */
#ifndef TT_IMPORT_PERFETTO_TALLY_H
#define TT_IMPORT_PERFETTO_TALLY_H

#include "table/trace.h"

typedef enum {
    TT_TALLY_LOST_STATE,
    TT_TALLY_NO_TIME,
    TT_TALLY_UNALIGNED,
    TT_TALLY_NO_COUNTER,
    TT_TALLY_NO_ASYNC_ID,
    TT_TALLY_UNKNOWN_TYPE,
    TT_TALLY_NOT_INTERNED,
    TT_TALLY_PAST_LIMIT,
    TT_TALLY_CHANGED_TRACK,
    TT_TALLY_PARENT_CYCLE,
    TT_TALLY_OTHER_MACHINE,
    TT_TALLY_TYPED_ARGUMENTS, /* from here on no table misses them, so they are mere details */
    TT_TALLY_FLOWS,
    TT_TALLY_OTHER_STATS,
    TT_TALLY_STALE_CPUS,
    TT_TALLY_REASONS,
} tt_tally_reason;

enum {
    TT_TALLY_KINDS = 1024
};

/* Start from zeroes. */
typedef struct {
    uint64_t reasons[TT_TALLY_REASONS];
    uint64_t packets[TT_TALLY_KINDS];       /* by field number */
    uint64_t kernel_events[TT_TALLY_KINDS]; /* likewise */
    uint64_t phases[TT_TALLY_KINDS];        /* legacy events, by letter */
} tt_tally;

/* Kinds past the end count together, as 0. */
static inline void tt_tally_kind(uint64_t counts[TT_TALLY_KINDS], uint64_t kind)
{
    counts[kind < TT_TALLY_KINDS ? kind : 0]++;
}

tt_status tt_tally_report(const tt_tally *tally, tt_trace *trace, tt_error *err);

#endif
