/* Kernel events from a Perfetto trace, into the tables that their text would fill. */
#ifndef TT_IMPORT_PERFETTO_KERNEL_H
#define TT_IMPORT_PERFETTO_KERNEL_H

#include "import/perfetto/perfetto.h"

/* A task as a scheduler event names it. */
typedef struct {
    const tt_value *name; /* NULL if the task is not known */
    int32_t pid;
    int32_t prio;
} tt_named_task;

/* What one message came to. Messages repeat, so this is remembered by their bytes. */
typedef struct {
    const tt_record *record; /* NULL if it could not be decoded */
    const struct tt_kernel_schema *schema;
    tt_named_task next; /* whom a sched_switch runs */
    struct {
        tt_task *task; /* may be NULL */
        const tt_value *name;
    } names[2];
} tt_kernel_event;

typedef struct {
    tt_named_task running;
    bool loss_recorded;
    bool has_stats;
    uint64_t first_lost; /* the kernel's count, as first and last seen */
    uint64_t last_lost;
} tt_kernel_cpu;

struct tt_kernel_reader {
    tt_vector cpus;  /* tt_kernel_cpu */
    tt_vector comms; /* const tt_value *, of the bundle in hand */
    tt_id_map contexts;
    tt_id_map schemas; /* by field number */
    size_t block_events;
    unsigned version; /* 100 * major + minor, or 0 */
    tt_kernel_event latest;
    tt_map known_keys;
    tt_vector known_events; /* tt_kernel_event, numbered as in known_keys */
    tt_fields fields;
};

/* bundle.c */
tt_status tt_decode_bundle(tt_perfetto *p, const tt_message *bundle, tt_error *err);

/* machine.c. The context's name and tgid are filled in by tt_finish_kernel_events(). */
const tt_context *tt_kernel_context(tt_perfetto *p, uint32_t cpu, int64_t pid, int64_t flags);

/* NULL for a number that no CPU has, which is damage, and after a failure. */
tt_kernel_cpu *tt_kernel_cpu_at(tt_perfetto *p, uint64_t number);
void tt_decode_system_info(tt_perfetto *p, const tt_message *info);
void tt_decode_ftrace_stats(tt_perfetto *p, const tt_message *stats);
tt_status tt_finish_kernel_events(tt_perfetto *p, tt_error *err);
void tt_kernel_reader_free(tt_kernel_reader *kernel, const tt_allocator *alloc);

/* kernel_record.c. A result lasts until the next call. key is the field with its tag. */
tt_status tt_decode_kernel_message(tt_perfetto *p, uint32_t field, tt_str key, tt_str message,
                                   const tt_kernel_event **event, tt_error *err);

typedef struct {
    uint32_t zero;          /* no field's tag, so that no message has these bytes */
    uint32_t field;         /* TT_SCHED_SWITCH_FIELD or TT_SCHED_WAKING_FIELD */
    tt_named_task previous; /* of a switch */
    tt_named_task task;
    int64_t detail; /* prev_state, or target_cpu */
} tt_compact_event;

tt_status tt_decode_compact_event(tt_perfetto *p, const tt_compact_event *compact,
                                  const tt_kernel_event **event, tt_error *err);

#endif
