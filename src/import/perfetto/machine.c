/* What a trace tells of the machine around its kernel events: its CPUs, kernel and tasks. */
#include "import/perfetto/kernel.h"

#include "base/number.h"
#include "kernel/flags.h"

enum {
    INFO_UTSNAME = 1,
    UTSNAME_RELEASE = 3,

    STATS_CPUS = 2,
    STATS_CPU = 1,
    STATS_OVERRUN = 3,
    STATS_COMMIT_OVERRUN = 4,
    STATS_DROPPED = 8,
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

/* The trace has no preemption count, so the letters for it are left off. */
static tt_value flag_letters(tt_perfetto *p, unsigned flags)
{
    char letters[TT_FLAGS_ROOM];
    return tt_cell_or_null(
        tt_tracks_text(p->tracks, (tt_str){tt_format_flags(flags, 0, letters).ptr, 3}));
}

const tt_context *tt_kernel_context(tt_perfetto *p, uint32_t cpu, int64_t pid, int64_t flags)
{
    const int64_t flag_key = flags == TT_UNKNOWN ? 256 : flags;
    const uint64_t key = tt_id_pair((flag_key * 2 + (pid == TT_UNKNOWN)) * TT_MAX_CPUS + cpu, pid);
    tt_context *context = tt_id_map_find(&p->kernel->contexts, key);
    if (context)
        return context;
    const tt_context nameless = {{
        [TT_CONTEXT_PID] = tt_int_if_known(pid),
        [TT_CONTEXT_CPU] = tt_int(cpu),
        [TT_CONTEXT_FLAGS] = flags == TT_UNKNOWN ? tt_null() : flag_letters(p, (unsigned)flags),
    }};
    if (tt_recorder_pin_context(p->decoder->recorder, &nameless, &context, NULL) != TT_OK)
        context = NULL;
    return tt_tracks_index(p->tracks, &p->kernel->contexts, key, context);
}

void tt_decode_system_info(tt_perfetto *p, const tt_message *info)
{
    tt_message utsname;
    tt_message_open(info, INFO_UTSNAME, &utsname);
    tt_str release = tt_message_bytes(&utsname, UTSNAME_RELEASE);
    uint64_t major = 0;
    uint64_t minor = 0;
    if (tt_take_uint(&release, &major) && tt_str_take(&release, ".") &&
        tt_take_uint(&release, &minor) && major < 100 && minor < 100)
        p->kernel->version = (unsigned)(100 * major + minor);
}

void tt_decode_ftrace_stats(tt_perfetto *p, const tt_message *stats)
{
    tt_message counts;
    for (tt_repeated each = tt_message_each(stats, STATS_CPUS); tt_next_message(&each, &counts);) {
        tt_kernel_cpu *cpu = tt_kernel_cpu_at(p, tt_message_uint(&counts, STATS_CPU));
        if (!cpu)
            return;
        cpu->last_lost = tt_message_uint(&counts, STATS_OVERRUN) +
                         tt_message_uint(&counts, STATS_COMMIT_OVERRUN) +
                         tt_message_uint(&counts, STATS_DROPPED);
        if (!cpu->has_stats)
            cpu->first_lost = cpu->last_lost;
        cpu->has_stats = true;
    }
}

/* As in the kernel's text, a task has the last name that it was known by. */
static void name_context(const tt_tracks *tracks, tt_context *context)
{
    tt_value *values = context->values;
    if (values[TT_CONTEXT_PID].kind == TT_NULL)
        return;
    const tt_task *task = tt_id_map_find(&tracks->tasks, values[TT_CONTEXT_PID].u);
    if (values[TT_CONTEXT_PID].i == 0) {
        values[TT_CONTEXT_COMM] = tt_text(tt_str_of("<idle>"));
        return;
    }
    values[TT_CONTEXT_COMM] = task && task->name ? *task->name : tt_text(tt_str_of("<...>"));
    values[TT_CONTEXT_TGID] = tt_int_if_known(task ? task->tgid : TT_UNKNOWN);
}

tt_status tt_finish_kernel_events(tt_perfetto *p, tt_error *err)
{
    const tt_kernel_reader *kernel = p->kernel;
    for (size_t i = 0; i < kernel->contexts.slot_count; i++)
        if (kernel->contexts.slots[i].value)
            name_context(p->tracks, kernel->contexts.slots[i].value);
    p->decoder->recorder->cpus = (uint32_t)kernel->cpus.count;

    const tt_kernel_cpu *cpus = kernel->cpus.items;
    tt_status status = TT_OK;
    for (size_t i = 0; i < kernel->cpus.count && status == TT_OK; i++) {
        const tt_diagnostic loss = {.cpu = tt_uint(i),
                                    .count = tt_uint(cpus[i].last_lost - cpus[i].first_lost)};
        if (cpus[i].last_lost > cpus[i].first_lost && !cpus[i].loss_recorded)
            status = tt_recorder_diagnose(p->decoder->recorder, &loss, err);
    }
    return status;
}

void tt_kernel_reader_free(tt_kernel_reader *kernel, const tt_allocator *alloc)
{
    tt_vector_free(&kernel->cpus, alloc);
    tt_vector_free(&kernel->comms, alloc);
    tt_vector_free(&kernel->known_events, alloc);
    tt_map_free(&kernel->known_keys);
    tt_id_map_free(&kernel->contexts, alloc);
    tt_id_map_free(&kernel->schemas, alloc);
}
