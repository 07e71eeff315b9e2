#include "analysis/derived.h"

#include "analysis/tracks/assemble.h"

static tt_status build_slices(tt_trace *trace, tt_error *err)
{
    tt_tracks *tracks = NULL;
    const tt_status status = tt_assemble_tracks(trace, &tracks, err);
    return status == TT_OK ? tt_builder_publish(&tracks->slices, NULL, err) : status;
}

static tt_status build_annotations(tt_trace *trace, tt_error *err)
{
    tt_tracks *tracks = NULL;
    const tt_status status = tt_assemble_tracks(trace, &tracks, err);
    return status == TT_OK ? tt_builder_publish(&tracks->annotations, NULL, err) : status;
}

static bool add_samples(tt_builder *builder, tt_merger *samples)
{
    unsigned traits = TT_TRAIT_INTEGER;
    for (const tt_counter_sample *sample; (sample = tt_merger_next(samples));) {
        traits |= tt_value_traits(sample->value);
        if (!tt_trace_in_window(builder->table.trace, sample->ts_ns))
            continue;
        tt_value *cells = tt_builder_add(builder);
        if (!cells)
            return false;
        cells[0] = tt_int(sample->ts_ns);
        cells[1] = tt_int(sample->track->id);
        cells[2] = sample->value;
    }
    builder->table.columns[2].type = tt_type_of_traits(traits);
    return true;
}

static tt_status build_counters(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"ts_ns", TT_TYPE_INT}, {"track_id", TT_TYPE_INT}, {"value", TT_TYPE_INT}};
    tt_tracks *tracks = NULL;
    tt_builder builder;
    tt_status status = tt_assemble_tracks(trace, &tracks, err);
    if (status == TT_OK)
        status = tt_builder_start(&builder, trace, "counter", columns, 3, err);
    if (status != TT_OK)
        return status;

    tt_merger samples = tt_log_read(&tracks->samples);
    const bool added = add_samples(&builder, &samples) && !samples.failed;
    tt_merger_free(&samples);
    return added ? tt_builder_publish(&builder, NULL, err) : tt_arena_failure(&builder.arena, err);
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

const tt_derived tt_track_tables[] = {
    {"slice", marker_tables, build_slices},
    {"counter", marker_tables, build_counters},
    {"track", marker_tables, build_tracks},
    {"slice_annotation", marker_tables, build_annotations},
    {NULL},
};
