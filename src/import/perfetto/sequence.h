/* What one writer's packets leave for its later ones to refer to. */
#ifndef TT_IMPORT_PERFETTO_SEQUENCE_H
#define TT_IMPORT_PERFETTO_SEQUENCE_H

#include "base/wire.h"
#include "tracks/tracks.h"

typedef enum {
    TT_INTERNED_CATEGORY,
    TT_INTERNED_EVENT_NAME,
    TT_INTERNED_ANNOTATION_NAME,
    TT_INTERNED_ANNOTATION_TEXT,
    TT_INTERNED_KINDS,
} tt_interned_kind;

enum {
    TT_MAX_EXTRA_COUNTERS = 8
};

typedef struct {
    size_t count;
    uint64_t uuids[TT_MAX_EXTRA_COUNTERS];
} tt_counter_list;

typedef struct {
    uint32_t clock; /* 0 for the trace's */
    uint64_t track_uuid;
    tt_counter_list int_counters;
    tt_counter_list real_counters;
} tt_defaults;

typedef struct {
    uint32_t id;
    bool seen;
    bool valid;  /* its state was cleared, and no packet has been lost since */
    int64_t pid; /* these two outlast a clearing, and may be TT_UNKNOWN */
    int64_t tid;
    tt_defaults defaults;
    tt_id_map interned[TT_INTERNED_KINDS]; /* tt_value */
    tt_id_map counter_totals;              /* tt_value, by track id */
    int64_t base_ns;                       /* what legacy deltas add to, or TT_UNKNOWN */
    int64_t base_thread_ns;
    uint64_t epoch; /* how often it was cleared */

    uint64_t losses;        /* how often packets were dropped, damaged or skipped */
    uint64_t event_losses;  /* as that stood at its last track event */
    uint64_t bundle_losses; /* and at its last bundle of kernel events */
    bool has_bundles;
    int64_t last_event_ns;  /* of its track events, or TT_UNKNOWN */
    int64_t whole_since_ns; /* when its events went on after the last loss, or 0 */
} tt_sequence;

/* Finds it or adds it. */
tt_sequence *tt_sequence_get(tt_tracks *tracks, tt_id_map *sequences, uint32_t id);
void tt_sequences_free(tt_id_map *sequences, const tt_allocator *alloc);

void tt_sequence_clear(tt_sequence *sequence, const tt_allocator *alloc);
void tt_sequence_lose_state(tt_sequence *sequence);
void tt_sequence_set_defaults(tt_sequence *sequence, const tt_message *defaults);
void tt_sequence_intern(tt_sequence *sequence, tt_tracks *tracks, const tt_message *interned_data);

/* Call for each track event. Returns the time before which some of the sequence's are missing. */
static inline int64_t tt_sequence_resume(tt_sequence *sequence, int64_t ts_ns)
{
    if (sequence->event_losses != sequence->losses && sequence->last_event_ns != TT_UNKNOWN)
        sequence->whole_since_ns = ts_ns;
    sequence->event_losses = sequence->losses;
    sequence->last_event_ns = ts_ns;
    return sequence->whole_since_ns;
}

/* The first TT_MAX_EXTRA_COUNTERS of a repeated field. */
void tt_read_counter_list(const tt_message *message, unsigned field, tt_counter_list *list);

#endif
