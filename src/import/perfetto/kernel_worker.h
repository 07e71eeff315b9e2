/* One thread's decoding of bundles. It shares nothing that changes with the others. */
#ifndef TT_IMPORT_PERFETTO_KERNEL_WORKER_H
#define TT_IMPORT_PERFETTO_KERNEL_WORKER_H

#include "import/decoder.h"
#include "import/perfetto/perfetto.h"

/* Field numbers of a bundle, of an event in it, and of its compact columns. */
enum {
    TT_BUNDLE_EVENTS = 2,
    TT_EVENT_TIMESTAMP = 1,
    TT_COMPACT_COMMS = 5,
};

enum {
    TT_COMPACT_DELTA,
    TT_COMPACT_PID,
    TT_COMPACT_PRIO,
    TT_COMPACT_COMM,
    TT_COMPACT_DETAIL, /* prev_state, or target_cpu */
    TT_COMPACT_FLAGS,  /* the only one that may be missing */
    TT_COMPACT_COLUMNS,
};

extern const unsigned tt_compact_switch_fields[TT_COMPACT_COLUMNS];
extern const unsigned tt_compact_waking_fields[TT_COMPACT_COLUMNS];

/* A task as a scheduler event names it. */
typedef struct {
    const tt_value *name; /* NULL if the task is not known */
    int32_t pid;
    int32_t prio;
} tt_named_task;

/*
 * A symbol, or the description of an event. The reader appends each to one list, and every worker
 * follows that list as far as its bundle in hand.
 */
typedef struct tt_definition {
    struct tt_definition *next;
    uint64_t id;
    uint64_t epoch; /* of a symbol's sequence */
    tt_str text;
    bool is_symbol;
} tt_definition;

/* What the trace has told of its kernel so far. */
typedef struct {
    unsigned version; /* as tt_kernel_version() gives it */
    uint32_t page_size;
} tt_kernel_machine;

/* A bundle that waits to be decoded. */
typedef struct {
    size_t start; /* these four are in the worker's bytes */
    size_t len;
    size_t compact_start;
    size_t compact_len;
    tt_packet_place place;
    uint32_t cpu;
    uint32_t clock;
    uint32_t sequence;
    uint64_t epoch;
    tt_kernel_machine machine;
    tt_named_task running;
    const tt_definition *last_definition;
} tt_bundle;

/* The last name that a worker saw a task have. */
typedef struct {
    const tt_value *name;
    int64_t ts_ns;
    uint32_t block;
} tt_task_name;

/* What one message came to. Messages repeat, so this is remembered by their bytes. */
typedef struct {
    const tt_record *record; /* NULL if it could not be decoded */
    const struct tt_kernel_schema *schema;
    tt_named_task next; /* whom a sched_switch runs */
    struct {
        tt_task_name *task; /* may be NULL */
        const tt_value *name;
    } names[2];
} tt_kernel_event;

/* Calls that give no status set `failed` when out of memory. */
typedef struct {
    tt_decoder *decoder;
    const tt_allocator *alloc;
    tt_buffer bytes;
    tt_vector bundles;  /* tt_bundle */
    size_t block_bytes; /* of the block's bundles, decoded or not */

    const tt_bundle *bundle; /* the one in hand */
    bool damaged;            /* the event in hand */
    bool failed;
    tt_vector comms; /* const tt_value *, of the bundle in hand */

    const tt_definition *last_definition;
    tt_id_map symbols;  /* tt_definition, by sequence and id */
    tt_id_map schemas;  /* by field number */
    tt_id_map contexts; /* by CPU, pid and flags */
    tt_id_map tasks;    /* tt_task_name, by pid */
    tt_map name_texts;
    tt_vector names; /* const tt_value *, numbered as in name_texts */
    uint64_t timeless;
    uint64_t unknown[TT_TALLY_KINDS]; /* events with no schema, by field number */

    tt_kernel_event latest;
    tt_memo known; /* tt_kernel_event, for this generation of the recorder and this machine */
    uint32_t generation;
    tt_kernel_machine machine;
    tt_buffer text; /* scratch */
    tt_fields fields;
} tt_kernel_worker;

/* kernel_worker.c. The worker comes zeroed from the trace's allocator, and is freed even if this
 * fails. */
tt_status tt_kernel_worker_start(tt_kernel_worker *w, const tt_registry *registry, tt_trace *trace,
                                 tt_error *err);
void tt_kernel_worker_free(tt_kernel_worker *w, const tt_allocator *alloc);
void tt_kernel_worker_begin(tt_kernel_worker *w, uint32_t block);

/* Zeroed memory that lasts as long as the trace, or NULL. */
void *tt_kernel_take(tt_kernel_worker *w, size_t size);

/* Sets a value, unless it is NULL, and gives it back. */
void *tt_kernel_index(tt_kernel_worker *w, tt_id_map *map, uint64_t id, void *value);

/* A copy of a task's name that lasts as long as the trace. Equal names have one copy. */
const tt_value *tt_kernel_name(tt_kernel_worker *w, tt_str name);
tt_task_name *tt_kernel_task(tt_kernel_worker *w, int64_t pid);

/* pid and flags may be TT_UNKNOWN. Its name and tgid come with tt_join_kernel_workers(). */
const tt_context *tt_kernel_context(tt_kernel_worker *w, int64_t pid, int64_t flags);
tt_status tt_join_kernel_workers(tt_perfetto *p, tt_kernel_worker *const *workers, size_t count,
                                 tt_error *err);

/* kernel_events.c. Decodes the bundles that wait. With clocks NULL, all are on the trace's. */
tt_status tt_decode_bundles(tt_kernel_worker *w, tt_clocks *clocks, tt_error *err);

/* kernel_record.c. A result lasts until the next call. key is the field with its tag. */
tt_status tt_decode_kernel_message(tt_kernel_worker *w, uint32_t field, tt_str key, tt_str message,
                                   const tt_kernel_event **event, tt_error *err);

typedef struct {
    uint32_t zero;          /* no field's tag, so that no message has these bytes */
    uint32_t field;         /* TT_SCHED_SWITCH_FIELD or TT_SCHED_WAKING_FIELD */
    tt_named_task previous; /* of a switch */
    tt_named_task task;
    int64_t detail;
} tt_compact_event;

tt_status tt_decode_compact_event(tt_kernel_worker *w, const tt_compact_event *compact,
                                  const tt_kernel_event **event, tt_error *err);

#endif
