/*
 * Kernel events from a Perfetto trace, into the tables that their text would fill. They come in
 * bundles, each of one CPU. The reader outlines each bundle in the file's order, and notes all that
 * it needs from earlier packets. Any worker can then decode it.
 */
#ifndef TT_IMPORT_PERFETTO_KERNEL_H
#define TT_IMPORT_PERFETTO_KERNEL_H

#include "import/perfetto/kernel_worker.h"

/* Times are on the trace's clock, and may be TT_UNKNOWN. */
typedef struct {
    const tt_sequence *sequence; /* of its last bundle; NULL before the first */
    uint64_t sequence_losses;    /* that sequence's count of losses at that bundle */
    uint64_t last_timestamp;     /* on the kernel's clock; 0 if not known */
    int64_t first_ns;
    int64_t last_ns;
    int64_t whole_since_ns; /* as its first bundle told it */
    bool tells_start;       /* false for an old recorder, whose bundles do not tell that */
    tt_named_task running;
    bool kernel_lost; /* these two wait for its next event, where their gap ends */
    bool perfetto_lost;
    bool loss_recorded; /* a bundle told of a kernel loss, so its count adds no row */
    bool has_stats;
    uint64_t first_lost; /* the kernel's count, as first and last seen */
    uint64_t last_lost;
} tt_kernel_cpu;

struct tt_kernel_reader {
    tt_kernel_worker *worker; /* whose turn it is */
    tt_vector cpus;           /* tt_kernel_cpu */
    tt_kernel_machine machine;
    tt_definition first_definition; /* defines nothing */
    tt_definition *last_definition;
    tt_id_map descriptions;   /* the last tt_definition of each event, by field number */
    int64_t latest_ns;        /* of any event so far, or TT_UNKNOWN */
    int64_t tracing_start_ns; /* or TT_UNKNOWN */
    bool keeps_old_events;    /* they were asked for, as in a trace of booting */
    bool overwrote;           /* Perfetto's buffer lost its oldest packets */
    bool discarded;           /* or its newest */
    bool writer_lost;         /* or a writer found no room for some */
};

/* What a bundle tells of its CPU's continuity. Timestamps are on the kernel's clock. */
typedef struct {
    uint32_t cpu;
    uint64_t last_timestamp; /* 0 if it has no events */
    int64_t first_ns;        /* these may be TT_UNKNOWN */
    int64_t last_ns;
    enum {
        TT_PREVIOUS_UNTOLD,
        TT_PREVIOUS_READ,    /* the last event that was read, perhaps for another recording */
        TT_PREVIOUS_WRITTEN, /* the last event of the CPU's previous bundle */
    } previous;
    uint64_t previous_timestamp;
    int64_t previous_ns;
    bool kernel_lost;
} tt_bundle_outline;

/* bundle.c */
tt_status tt_read_bundle(tt_perfetto *p, const tt_message *bundle, tt_error *err);
void tt_define_kernel_symbols(tt_perfetto *p, const tt_message *interned_data);
void tt_decode_system_info(tt_perfetto *p, const tt_message *info);

/* losses.c. NULL for a number that no CPU has, which is damage, and after a failure. */
tt_kernel_cpu *tt_kernel_cpu_at(tt_perfetto *p, uint64_t number);

/* Records what was lost before the bundle, after which who runs on the CPU is unknown. */
tt_status tt_follow_cpu(tt_perfetto *p, tt_kernel_cpu *cpu, const tt_bundle_outline *outline,
                        tt_error *err);
void tt_decode_ftrace_stats(tt_perfetto *p, const tt_message *stats);
void tt_decode_trace_stats(tt_perfetto *p, const tt_message *stats);
void tt_decode_service_event(tt_perfetto *p, const tt_message *event);

/* Each of the three may be TT_UNKNOWN. */
tt_status tt_record_perfetto_loss(tt_perfetto *p, int64_t cpu, int64_t since_ns, int64_t until_ns,
                                  tt_error *err);
tt_status tt_finish_cpus(tt_perfetto *p, tt_error *err);

#endif
