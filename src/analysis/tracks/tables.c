#include "analysis/derived.h"

#include "analysis/model/events.h"
#include "analysis/tracks/assemble.h"
#include "base/error.h"

tt_status tt_note_oddities(tt_trace *trace, tt_tracks *tracks, tt_error *err)
{
    static const char *const notes[TT_ODDITY_KINDS] = {
        [TT_ODDITY_ENDLESS_SLICE] = "slices that never end",
        [TT_ODDITY_CUT_SLICE] = "slices left with no end, as events were lost",
        [TT_ODDITY_UNMATCHED_END] = "slice ends with no begin",
        [TT_ODDITY_MISNAMED_END] = "slices closed by an end that gives another name",
        [TT_ODDITY_REPEATED_BEGIN] = "async begins ignored, as their slice was open",
        [TT_ODDITY_MALFORMED_MARKER] = "markers that lack a part",
    };
    uint64_t counts[TT_ODDITY_KINDS] = {0};
    tt_merger oddities = tt_log_read(&tracks->oddities);
    for (const tt_oddity *oddity; (oddity = tt_merger_next(&oddities));)
        counts[oddity->kind] += tt_trace_in_window(trace, oddity->ts_ns);
    tt_status status = oddities.failed ? tt_fail_memory(err) : TT_OK;
    tt_merger_free(&oddities);
    /* `slice` and `counter` both come here, and the first to be built adds the notes. */
    if (tt_trace_find(trace, tt_str_of("slice")) && tt_trace_find(trace, tt_str_of("counter")))
        return status;
    for (size_t kind = 0; kind < TT_ODDITY_KINDS && status == TT_OK; kind++)
        if (counts[kind])
            status = tt_trace_add_note(trace, notes[kind], counts[kind], err);
    return status;
}

static tt_status build_counters(tt_trace *trace, tt_error *err)
{
    tt_tracks *tracks = NULL;
    tt_status status = tt_assemble_tracks(trace, &tracks, err);
    if (status != TT_OK)
        return status;
    const tt_column_spec columns[] = {
        {"ts_ns", TT_TYPE_INT},
        {"track_id", TT_TYPE_INT},
        {"value", tt_type_of_traits(TT_TRAIT_INTEGER | tracks->sample_traits)},
    };
    tt_builder builder;
    status = tt_builder_start(&builder, trace, "counter", columns, 3, err);

    tt_merger samples = tt_log_read(&tracks->samples);
    for (const tt_counter_sample *sample; status == TT_OK && (sample = tt_merger_next(&samples));) {
        const tt_value cells[] = {tt_int(sample->ts_ns), tt_int(sample->track->id), sample->value};
        if (tt_trace_in_window(trace, sample->ts_ns))
            status = tt_builder_add_row(&builder, cells, err);
    }
    if (status == TT_OK)
        status = samples.failed ? tt_fail_memory(err) : tt_builder_publish(&builder, NULL, err);
    tt_merger_free(&samples);
    return status == TT_OK ? tt_note_oddities(trace, tracks, err) : status;
}

static tt_status build_tracks(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"id", TT_TYPE_INT},  {"name", TT_TYPE_TEXT}, {"kind", TT_TYPE_TEXT},
        {"pid", TT_TYPE_INT}, {"tid", TT_TYPE_INT},   {"parent_id", TT_TYPE_INT},
    };
    static const char *const kinds[] = {
        [TT_TRACK_CUSTOM] = "custom", [TT_TRACK_PROCESS] = "process", [TT_TRACK_THREAD] = "thread",
        [TT_TRACK_ASYNC] = "async",   [TT_TRACK_COUNTER] = "counter",
    };
    tt_tracks *tracks = NULL;
    tt_builder builder;
    tt_status status = tt_assemble_tracks(trace, &tracks, err);
    if (status == TT_OK)
        status = tt_complete_tracks(tracks, err);
    if (status != TT_OK)
        return status;
    status = tt_builder_start(&builder, trace, "track", columns, 6, err);
    for (const tt_track *track = tracks->first_track; track && status == TT_OK;
         track = track->next) {
        const tt_value cells[] = {
            tt_int(track->id),
            tt_cell_or_null(track->name),
            tt_text(tt_str_of(kinds[track->nature.kind])),
            tt_int_if_known(track->nature.pid),
            tt_int_if_known(track->nature.tid),
            track->parent ? tt_int(track->parent->id) : tt_null(),
        };
        status = tt_builder_add_row(&builder, cells, err);
    }
    return status == TT_OK ? tt_builder_publish(&builder, NULL, err) : status;
}

static const char marker_tables[] = "tracing_mark_write print";
static const char life_tables[] = "sched_process_free sched_process_fork task_newtask";

const tt_derived tt_track_tables[] = {
    {"slice", marker_tables, tt_build_slices, life_tables},
    {"counter", marker_tables, build_counters, life_tables},
    {"track", marker_tables, build_tracks, TT_PROCESS_EVENTS},
    {"slice_annotation", marker_tables, tt_build_annotations, life_tables},
    {"frame", "", tt_build_frames, .overridable = true},
    {"android_log", "", tt_build_android_log, .overridable = true},
    {NULL},
};
