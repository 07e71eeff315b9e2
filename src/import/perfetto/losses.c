/* Where each CPU's events are whole: what the kernel and Perfetto lost, and when tracing began. */
#include "import/perfetto/kernel.h"

enum {
    FTRACE_CPUS = 2,
    FTRACE_KEEPS_OLD_EVENTS = 8,
    CPU_NUMBER = 1,
    CPU_OVERRUN = 3,
    CPU_COMMIT_OVERRUN = 4,
    CPU_DROPPED = 8,

    STATS_BUFFERS = 1,
    BUFFER_CHUNKS_OVERWRITTEN = 3,
    BUFFER_CHUNKS_DISCARDED = 18,
    BUFFER_WRITER_LOSSES = 19,

    SERVICE_TRACING_STARTED = 2,
};

tt_kernel_cpu *tt_kernel_cpu_at(tt_perfetto *p, uint64_t number)
{
    tt_vector *cpus = &p->kernel->cpus;
    if (number >= TT_MAX_CPUS) {
        p->damaged = true;
        return NULL;
    }
    if (!tt_vector_extend(cpus, p->trace->alloc, sizeof(tt_kernel_cpu), number + 1)) {
        p->tracks->failed = true;
        return NULL;
    }
    return (tt_kernel_cpu *)cpus->items + number;
}

tt_status tt_record_perfetto_loss(tt_perfetto *p, int64_t cpu, int64_t since_ns, int64_t until_ns,
                                  tt_error *err)
{
    const tt_diagnostic loss = {
        .cpu = tt_int_if_known(cpu),
        .since_ns =
            tt_int_if_known(until_ns != TT_UNKNOWN && until_ns < since_ns ? until_ns : since_ns),
        .ts_ns = tt_int_if_known(until_ns),
        .buffer = TT_PERFETTO_BUFFER,
    };
    return tt_recorder_diagnose(p->recorder, &loss, err);
}

static tt_status record_kernel_loss(tt_perfetto *p, size_t cpu, tt_value count, int64_t until_ns,
                                    tt_error *err)
{
    const tt_diagnostic loss = {
        .cpu = tt_uint(cpu), .count = count, .ts_ns = tt_int_if_known(until_ns)};
    return tt_recorder_diagnose(p->recorder, &loss, err);
}

/* A dropped packet may have been any CPU's, unless the next bundle says where the last ended. */
static bool misses_bundles(const tt_kernel_cpu *cpu, const tt_sequence *sequence,
                           const tt_bundle_outline *outline)
{
    if (cpu->sequence != sequence)
        return false;
    const bool moved_on = outline->previous_timestamp > cpu->last_timestamp;
    if (outline->previous == TT_PREVIOUS_WRITTEN)
        return moved_on;
    return sequence->losses != cpu->sequence_losses &&
           (outline->previous == TT_PREVIOUS_UNTOLD || moved_on);
}

static tt_status end_gaps(tt_perfetto *p, tt_kernel_cpu *cpu, const tt_bundle_outline *outline,
                          tt_error *err)
{
    tt_status status = TT_OK;
    const int64_t whole_ns =
        outline->previous_ns == TT_UNKNOWN ? outline->first_ns : outline->previous_ns;
    if (cpu->perfetto_lost && whole_ns != TT_UNKNOWN) {
        cpu->perfetto_lost = false;
        status = tt_record_perfetto_loss(p, outline->cpu, cpu->last_ns, whole_ns, err);
    }
    if (status == TT_OK && cpu->kernel_lost && outline->first_ns != TT_UNKNOWN) {
        cpu->kernel_lost = false;
        cpu->loss_recorded = true;
        status = record_kernel_loss(p, outline->cpu, tt_null(), outline->first_ns, err);
    }
    return status;
}

tt_status tt_follow_cpu(tt_perfetto *p, tt_kernel_cpu *cpu, const tt_bundle_outline *outline,
                        tt_error *err)
{
    tt_sequence *sequence = p->sequence;
    const uint64_t losses = sequence->losses;
    if (outline->last_ns > p->kernel->latest_ns)
        p->kernel->latest_ns = outline->last_ns;
    if (sequence->bundle_losses != losses)
        sequence->whole_since_ns = p->kernel->latest_ns;
    sequence->bundle_losses = losses;
    sequence->has_bundles = true;

    const bool is_first = !cpu->sequence;
    cpu->perfetto_lost |= is_first ? outline->previous == TT_PREVIOUS_UNTOLD && losses
                                   : misses_bundles(cpu, sequence, outline);
    cpu->kernel_lost |= outline->kernel_lost;
    if (is_first) {
        cpu->first_ns = cpu->last_ns = TT_UNKNOWN;
        cpu->tells_start = outline->previous != TT_PREVIOUS_UNTOLD;
        cpu->whole_since_ns = outline->previous_ns;
    }
    if (cpu->perfetto_lost || cpu->kernel_lost || cpu->sequence != sequence)
        cpu->running = (tt_named_task){0};
    const tt_status status = end_gaps(p, cpu, outline, err);

    cpu->sequence = sequence;
    cpu->sequence_losses = losses;
    cpu->last_timestamp =
        outline->last_timestamp ? outline->last_timestamp : outline->previous_timestamp;
    if (cpu->first_ns == TT_UNKNOWN)
        cpu->first_ns = outline->first_ns;
    if (outline->last_ns > cpu->last_ns)
        cpu->last_ns = outline->last_ns;
    return status;
}

void tt_decode_ftrace_stats(tt_perfetto *p, const tt_message *stats)
{
    p->kernel->keeps_old_events |= tt_message_uint(stats, FTRACE_KEEPS_OLD_EVENTS) != 0;
    tt_message counts;
    for (tt_repeated each = tt_message_each(stats, FTRACE_CPUS); tt_next_message(&each, &counts);) {
        tt_kernel_cpu *cpu = tt_kernel_cpu_at(p, tt_message_uint(&counts, CPU_NUMBER));
        if (!cpu)
            return;
        cpu->last_lost = tt_message_uint(&counts, CPU_OVERRUN) +
                         tt_message_uint(&counts, CPU_COMMIT_OVERRUN) +
                         tt_message_uint(&counts, CPU_DROPPED);
        if (!cpu->has_stats)
            cpu->first_lost = cpu->last_lost;
        cpu->has_stats = true;
    }
}

/* These counts are of chunks, and so tell no number of events. */
void tt_decode_trace_stats(tt_perfetto *p, const tt_message *stats)
{
    tt_kernel_reader *kernel = p->kernel;
    tt_message buffer;
    for (tt_repeated each = tt_message_each(stats, STATS_BUFFERS);
         tt_next_message(&each, &buffer);) {
        kernel->overwrote |= tt_message_uint(&buffer, BUFFER_CHUNKS_OVERWRITTEN) != 0;
        kernel->discarded |= tt_message_uint(&buffer, BUFFER_CHUNKS_DISCARDED) != 0;
        kernel->writer_lost |= tt_message_uint(&buffer, BUFFER_WRITER_LOSSES) != 0;
    }
}

void tt_decode_service_event(tt_perfetto *p, const tt_message *event)
{
    int64_t *start_ns = &p->kernel->tracing_start_ns;
    if (tt_message_uint(event, SERVICE_TRACING_STARTED) && p->ts_ns != TT_UNKNOWN &&
        (*start_ns == TT_UNKNOWN || p->ts_ns < *start_ns))
        *start_ns = p->ts_ns;
}

/* The kernel's buffers may still hold an earlier recording. Returns where analyses will start. */
static int64_t find_capture_start(tt_perfetto *p)
{
    const tt_kernel_reader *kernel = p->kernel;
    const tt_kernel_cpu *cpus = kernel->cpus.items;
    const bool trims = !kernel->keeps_old_events && kernel->tracing_start_ns <= kernel->latest_ns;
    int64_t earliest_ns = p->track_events.count ? p->track_events.first_ns : INT64_MAX;
    uint64_t *stale = &p->tally.reasons[TT_TALLY_STALE_CPUS];
    for (size_t i = 0; i < kernel->cpus.count; i++) {
        if (!cpus[i].sequence || cpus[i].first_ns == TT_UNKNOWN)
            continue;
        *stale += trims && cpus[i].first_ns < kernel->tracing_start_ns;
        earliest_ns = cpus[i].first_ns < earliest_ns ? cpus[i].first_ns : earliest_ns;
    }
    if (!*stale)
        return earliest_ns;
    p->trace->capture_start_ns = kernel->tracing_start_ns;
    return kernel->tracing_start_ns;
}

/* A buffer that overwrote its oldest packets leaves each CPU's data starting at another time. */
static tt_status record_late_start(tt_perfetto *p, size_t number, int64_t start_ns, tt_error *err)
{
    const tt_kernel_cpu *cpu = (const tt_kernel_cpu *)p->kernel->cpus.items + number;
    int64_t whole_ns = cpu->whole_since_ns;
    if (!cpu->tells_start && p->kernel->overwrote)
        whole_ns = cpu->first_ns;
    return whole_ns > start_ns
               ? tt_record_perfetto_loss(p, (int64_t)number, TT_UNKNOWN, whole_ns, err)
               : TT_OK;
}

/* For a loss after the CPU's last bundle. */
static tt_status record_early_end(tt_perfetto *p, size_t number, tt_error *err)
{
    const tt_kernel_cpu *cpu = (const tt_kernel_cpu *)p->kernel->cpus.items + number;
    const tt_sequence *sequence = cpu->sequence;
    if (cpu->perfetto_lost || sequence->losses != sequence->bundle_losses ||
        (p->kernel->discarded && cpu->last_ns < p->kernel->latest_ns))
        return tt_record_perfetto_loss(p, (int64_t)number, cpu->last_ns, TT_UNKNOWN, err);
    if (cpu->sequence_losses != sequence->losses)
        return tt_record_perfetto_loss(p, (int64_t)number, cpu->last_ns, sequence->whole_since_ns,
                                       err);
    return TT_OK;
}

tt_status tt_finish_cpus(tt_perfetto *p, tt_error *err)
{
    const tt_kernel_reader *kernel = p->kernel;
    const int64_t start_ns = find_capture_start(p);
    p->recorder->cpus = (uint32_t)kernel->cpus.count;
    tt_status status = TT_OK;
    if (kernel->overwrote || kernel->discarded || kernel->writer_lost)
        status = tt_record_perfetto_loss(p, TT_UNKNOWN, TT_UNKNOWN, TT_UNKNOWN, err);
    for (size_t i = 0; i < kernel->cpus.count && status == TT_OK; i++) {
        const tt_kernel_cpu *cpu = (const tt_kernel_cpu *)kernel->cpus.items + i;
        if (cpu->sequence)
            status = record_late_start(p, i, start_ns, err);
        if (status == TT_OK && cpu->sequence)
            status = record_early_end(p, i, err);
        const bool counted = cpu->last_lost > cpu->first_lost && !cpu->loss_recorded;
        if (status == TT_OK && (counted || cpu->kernel_lost))
            status = record_kernel_loss(
                p, i, counted ? tt_uint(cpu->last_lost - cpu->first_lost) : tt_null(), TT_UNKNOWN,
                err);
    }
    return status;
}
