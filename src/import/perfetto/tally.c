#include "import/perfetto/tally.h"

#include <stdio.h>

static const char *const reasons[TT_TALLY_REASONS] = {
    [TT_TALLY_LOST_STATE] = "packets skipped, as the state that they need was lost",
    [TT_TALLY_NO_TIME] = "events skipped, as they have no usable time or sequence",
    [TT_TALLY_UNALIGNED] = "timestamps left on their own clock, as no snapshot aligns it",
    [TT_TALLY_NO_COUNTER] = "events skipped, as a value or its counter's descriptor is missing",
    [TT_TALLY_NO_ASYNC_ID] = "async events skipped, as they have no id",
    [TT_TALLY_UNKNOWN_TYPE] = "track events not decoded: states and unknown types",
    [TT_TALLY_NOT_INTERNED] = "texts left null, as their interned ids are unknown",
    [TT_TALLY_TYPED_ARGUMENTS] = "track events whose typed arguments are not decoded",
    [TT_TALLY_FLOWS] = "track events whose flows are not decoded",
    [TT_TALLY_PAST_LIMIT] = "annotations and categories skipped, as too deep or too long",
    [TT_TALLY_CHANGED_TRACK] = "track descriptors ignored, as they contradict an earlier one",
    [TT_TALLY_PARENT_CYCLE] = "track parents ignored, as they form a cycle or lie too deep",
};

typedef struct {
    unsigned first;
    unsigned last; /* 0 if the same */
    const char *name;
} kind_name;

static const kind_name packet_names[] = {
    {4, 0, "inode_file_map"},
    {5, 0, "chrome_events"},
    {7, 0, "sys_stats"},
    {9, 0, "process_stats"},
    {33, 0, "trace_config"},
    {37, 0, "profile_packet"},
    {38, 0, "battery"},
    {39, 0, "android_log"},
    {40, 0, "power_rails"},
    {46, 0, "trigger"},
    {47, 0, "packages_list"},
    {51, 0, "chrome_metadata"},
    {52, 0, "gpu_counter_event"},
    {53, 0, "gpu_render_stage_event"},
    {54, 0, "streaming_profile_packet"},
    {56, 0, "heap_graph"},
    {57, 0, "graphics_frame_event"},
    {66, 0, "perf_sample"},
    {67, 0, "cpu_info"},
    {69, 0, "service_event"},
    {70, 0, "initial_display_state"},
    {71, 0, "gpu_mem_total_event"},
    {72, 0, "extension_descriptor"},
    {73, 0, "memory_tracker_snapshot"},
    {76, 0, "frame_timeline_event"},
    {84, 0, "statsd_atom"},
    {86, 0, "android_system_property"},
    {89, 0, "trace_uuid"},
    {95, 0, "etw_events"},
    {0},
};

static const kind_name kernel_families[] = {
    {27, 34, "i2c"},
    {67, 75, "cgroup"},
    {76, 96, "mdss"},
    {99, 112, "compaction"},
    {115, 133, "block"},
    {134, 234, "ext4"},
    {243, 273, "f2fs"},
    {274, 315, "kmem"},
    {354, 358, "sde"},
    {368, 403, "kvm"},
    {409, 413, "drm"},
    {422, 427, "v4l2"},
    {431, 436, "android_fs"},
    {437, 438, "funcgraph"},
    {445, 464, "trusty"},
    {470, 475, "mali"},
    {510, 532, "mali"},
    {561, 575, "dwc3"},
    {0},
};

static const char *name_of(const kind_name *names, unsigned kind)
{
    for (; names->name; names++)
        if (kind == names->first || (kind > names->first && kind <= names->last))
            return names->name;
    return "other";
}

/* With no names, a kind is a letter. */
static tt_status report_kinds(tt_trace *trace, const char *what, const uint64_t *counts,
                              const kind_name *names, tt_error *err)
{
    tt_status status = TT_OK;
    for (unsigned kind = 0; kind < TT_TALLY_KINDS && status == TT_OK; kind++) {
        if (!counts[kind])
            continue;
        char note[128];
        if (kind && names)
            (void)snprintf(note, sizeof note, "%s not decoded: %s (field %u)", what,
                           name_of(names, kind), kind);
        else if (kind > ' ' && kind <= '~')
            (void)snprintf(note, sizeof note, "%s not decoded: phase %c", what, (char)kind);
        else
            (void)snprintf(note, sizeof note, "%s not decoded: other", what);
        status = tt_trace_add_note(trace, note, counts[kind], err);
    }
    return status;
}

tt_status tt_tally_report(const tt_tally *tally, tt_trace *trace, tt_error *err)
{
    for (size_t i = 0; i < TT_TALLY_KINDS; i++)
        trace->has_nameless_events |= tally->kernel_events[i] > 0;
    tt_status status = report_kinds(trace, "packets", tally->packets, packet_names, err);
    if (status == TT_OK)
        status = report_kinds(trace, "kernel events", tally->kernel_events, kernel_families, err);
    if (status == TT_OK)
        status = report_kinds(trace, "legacy events", tally->phases, NULL, err);
    for (size_t i = 0; i < TT_TALLY_REASONS && status == TT_OK; i++)
        if (tally->reasons[i])
            status = tt_trace_add_note(trace, reasons[i], tally->reasons[i], err);
    return status;
}
