/* The derived tables of the track model. */
#include "analysis/derived.h"

#include "analysis/model/model.h"
#include "analysis/tracks/assemble.h"
#include "base/error.h"
#include "base/workers.h"

static tt_status note_oddities(tt_trace *trace, tt_tracks *tracks, tt_error *err)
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
    tt_status status = oddities.failed ? tt_log_failure(&tracks->oddities, err) : TT_OK;
    tt_merger_free(&oddities);
    for (size_t kind = 0; kind < TT_ODDITY_KINDS && status == TT_OK; kind++)
        if (counts[kind])
            status = tt_trace_add_note(trace, notes[kind], counts[kind], err);
    return status;
}

static tt_status make_counter_table(tt_trace *trace, tt_tracks *tracks, const tt_table **table,
                                    tt_error *err)
{
    const tt_column_spec columns[] = {
        {"ts_ns", TT_TYPE_INT},
        {"track_id", TT_TYPE_INT},
        {"value", tt_type_of_traits(TT_TRAIT_INTEGER | tracks->sample_traits)},
    };
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, trace, "counter", columns, 3, err);

    tt_merger samples = tt_log_read(&tracks->samples);
    for (const tt_counter_sample *sample; status == TT_OK && (sample = tt_merger_next(&samples));) {
        const tt_value cells[] = {tt_int(sample->ts_ns),
                                  tt_int(sample->track_id),
                                  {.u = sample->bits, .kind = sample->kind}};
        if (tt_trace_in_window(trace, sample->ts_ns))
            status = tt_builder_add_row(&builder, cells, err);
    }
    if (status == TT_OK)
        status = samples.failed ? tt_log_failure(&tracks->samples, err)
                                : tt_builder_finish(&builder, table, err);
    tt_merger_free(&samples);
    return status;
}

static tt_status make_track_table(tt_trace *trace, tt_tracks *tracks, const tt_table **table,
                                  tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"id", TT_TYPE_INT},  {"name", TT_TYPE_TEXT}, {"kind", TT_TYPE_TEXT},
        {"pid", TT_TYPE_INT}, {"tid", TT_TYPE_INT},   {"parent_id", TT_TYPE_INT},
    };
    static const char *const kinds[] = {
        [TT_TRACK_CUSTOM] = "custom", [TT_TRACK_PROCESS] = "process", [TT_TRACK_THREAD] = "thread",
        [TT_TRACK_ASYNC] = "async",   [TT_TRACK_COUNTER] = "counter",
    };
    tt_builder builder;
    tt_status status = tt_complete_tracks(tracks, err);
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
    return status == TT_OK ? tt_builder_finish(&builder, table, err) : status;
}

/* In the order in which workers take them. `track` is small, and waits for all the rest. */
typedef enum {
    ASSEMBLY,
    COUNTER_TABLE,
    SLICE_TABLE,
    ANNOTATION_TABLE,
    TRACK_TABLE,
    STEPS,
} step;

static tt_track_table_maker *const makers[STEPS] = {
    [COUNTER_TABLE] = make_counter_table,
    [SLICE_TABLE] = tt_make_slice_table,
    [ANNOTATION_TABLE] = tt_make_annotation_table,
    [TRACK_TABLE] = make_track_table,
};

typedef struct {
    tt_trace *trace;
    tt_tracks *tracks;
    bool has_markers;
    pthread_t caller;
    atomic_size_t assemblies; /* 1 once the model is assembled */
    const tt_table *tables[STEPS];
} table_job;

static tt_status take_step(tt_worker_pool *pool, table_job *job, size_t number, tt_error *err)
{
    if (number == ASSEMBLY) {
        tt_tracks *tracks = NULL;
        const tt_status status = tt_assemble_tracks(job->trace, &tracks, err);
        if (status == TT_OK)
            tt_pool_next_ticket(pool, &job->assemblies);
        return status;
    }
    /* Only markers bring more samples. */
    const bool waits = number != COUNTER_TABLE || job->has_markers;
    if (waits && !tt_pool_await_ticket(pool, &job->assemblies, 1))
        return TT_OK;
    return makers[number](job->trace, job->tracks, &job->tables[number], err);
}

static tt_status take_steps(tt_worker_pool *pool, void *argument, tt_error *err)
{
    table_job *job = argument;
    tt_status status = TT_OK;
    /* `track` will need the model, whose making takes the build lock that the caller holds. */
    const tt_model *model = NULL;
    if (job->has_markers && pthread_equal(pthread_self(), job->caller))
        status = tt_trace_model(job->trace, &model, err);
    for (size_t number = 0; status == TT_OK && tt_pool_next_task(pool, TRACK_TABLE, &number);)
        status = take_step(pool, job, number, err);
    return status;
}

/* A Perfetto trace that is read whole lists all four tables, so they are made side by side. */
static tt_status build(tt_trace *trace, step wanted, tt_error *err)
{
    table_job job = {trace, .has_markers = tt_has_markers(trace), .caller = pthread_self()};
    tt_status status = tt_trace_tracks(trace->root, &job.tracks, err);
    if (status != TT_OK)
        return status;
    if (job.tracks->is_perfetto && !job.tracks->assembled && !trace->has_selection) {
        const size_t threads = trace->options.threads;
        status =
            tt_run_workers(threads < TRACK_TABLE ? threads : TRACK_TABLE, take_steps, &job, err);
        wanted = TRACK_TABLE;
    } else {
        status = tt_assemble_tracks(trace, &job.tracks, err);
    }
    if (status == TT_OK)
        status = makers[wanted](trace, job.tracks, &job.tables[wanted], err);

    /* Of `slice` and `counter`, the first to be built adds the notes. */
    if (status == TT_OK && (job.tables[SLICE_TABLE] || job.tables[COUNTER_TABLE]) &&
        !tt_trace_find(trace, tt_str_of("slice")) && !tt_trace_find(trace, tt_str_of("counter")))
        status = note_oddities(trace, job.tracks, err);
    for (size_t i = 0; i < STEPS && status == TT_OK; i++)
        if (job.tables[i])
            status = tt_trace_publish(trace, &job.tables[i], err);
    return status;
}

static tt_status build_slices(tt_trace *trace, tt_error *err)
{
    return build(trace, SLICE_TABLE, err);
}

static tt_status build_counters(tt_trace *trace, tt_error *err)
{
    return build(trace, COUNTER_TABLE, err);
}

static tt_status build_tracks(tt_trace *trace, tt_error *err)
{
    return build(trace, TRACK_TABLE, err);
}

static tt_status build_annotations(tt_trace *trace, tt_error *err)
{
    return build(trace, ANNOTATION_TABLE, err);
}

static const char marker_tables[] = "tracing_mark_write print";
static const char life_tables[] = "sched_process_free sched_process_fork task_newtask";

const tt_derived tt_track_tables[] = {
    {"slice", marker_tables, build_slices, life_tables},
    {"counter", marker_tables, build_counters, life_tables},
    {"track", marker_tables, build_tracks, TT_PROCESS_EVENTS},
    {"slice_annotation", marker_tables, build_annotations, life_tables},
    {"frame", "", tt_build_frames, .overridable = true},
    {"android_log", "", tt_build_android_log, .overridable = true},
    {NULL},
};
