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
    [TT_TALLY_OTHER_MACHINE] = "packets skipped, as they are of another machine",
    [TT_TALLY_OTHER_STATS] = "packets whose system statistics, other than memory, are not decoded",
    [TT_TALLY_STALE_CPUS] = "CPUs with events from before tracing began, which analyses leave out",
};

/* The commoner kinds of packet, by field number. */
static const char *const packet_names[TT_TALLY_KINDS] = {
    [4] = "inode_file_map",
    [5] = "chrome_events",
    [33] = "trace_config",
    [37] = "profile_packet",
    [38] = "battery",
    [40] = "power_rails",
    [46] = "trigger",
    [47] = "packages_list",
    [51] = "chrome_metadata",
    [52] = "gpu_counter_event",
    [53] = "gpu_render_stage_event",
    [54] = "streaming_profile_packet",
    [56] = "heap_graph",
    [57] = "graphics_frame_event",
    [66] = "perf_sample",
    [67] = "cpu_info",
    [70] = "initial_display_state",
    [71] = "gpu_mem_total_event",
    [72] = "extension_descriptor",
    [73] = "memory_tracker_snapshot",
    [84] = "statsd_atom",
    [86] = "android_system_property",
    [89] = "trace_uuid",
    [95] = "etw_events",
};

static tt_status report_kind(const tt_tally *tally, unsigned kind, tt_trace *trace, tt_error *err)
{
    char field[32] = "other";
    char phase[32] = "other";
    char note[128];
    if (kind)
        (void)snprintf(field, sizeof field, "field %u", kind);
    if (kind > ' ' && kind <= '~')
        (void)snprintf(phase, sizeof phase, "phase %c", (char)kind);

    tt_status status = TT_OK;
    if (tally->packets[kind]) {
        if (packet_names[kind])
            (void)snprintf(note, sizeof note, "packets not decoded: %s (%s)", packet_names[kind],
                           field);
        else
            (void)snprintf(note, sizeof note, "packets not decoded: %s", field);
        status = tt_trace_add_detail(trace, note, tally->packets[kind], err);
    }
    if (status == TT_OK && tally->phases[kind]) {
        (void)snprintf(note, sizeof note, "legacy events not decoded: %s", phase);
        status = tt_trace_add_detail(trace, note, tally->phases[kind], err);
    }
    if (status == TT_OK && tally->kernel_events[kind]) {
        trace->has_nameless_events = true;
        (void)snprintf(note, sizeof note, "kernel events not decoded: %s", field);
        status = tt_trace_add_note(trace, note, tally->kernel_events[kind], err);
    }
    return status;
}

tt_status tt_tally_report(const tt_tally *tally, tt_trace *trace, tt_error *err)
{
    tt_status status = TT_OK;
    for (unsigned kind = 0; kind < TT_TALLY_KINDS && status == TT_OK; kind++)
        if (tally->packets[kind] || tally->phases[kind] || tally->kernel_events[kind])
            status = report_kind(tally, kind, trace, err);
    for (size_t i = 0; i < TT_TALLY_REASONS && status == TT_OK; i++) {
        if (!tally->reasons[i])
            continue;
        status = i < TT_TALLY_TYPED_ARGUMENTS
                     ? tt_trace_add_note(trace, reasons[i], tally->reasons[i], err)
                     : tt_trace_add_detail(trace, reasons[i], tally->reasons[i], err);
    }
    return status;
}
