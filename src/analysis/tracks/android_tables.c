/* The tables `frame` and `android_log`: what the importer kept, cut to the window. */
#include "analysis/tracks/assemble.h"

#include "base/error.h"
#include "table/batch.h"

enum {
    JANK_NONE = 1,
    JANK_APP_MISSED = 64,
};

/* By bit, from 0. */
static const char *const jank_causes[] = {
    "none",
    "compositor scheduling",
    "prediction error",
    "display HAL",
    "compositor missed CPU deadline",
    "compositor missed GPU deadline",
    "app missed deadline",
    "buffer stuffing",
    "unknown",
    "compositor stuffing",
    "dropped",
    "not animating",
    "app resynced",
    "display not on",
    "display mode change",
    "display power change",
};

/* Such as "app missed deadline, buffer stuffing". Null if the trace does not say. */
static tt_value jank_words(tt_buffer *words, uint32_t jank)
{
    words->len = 0;
    if (jank != JANK_NONE)
        jank &= ~(uint32_t)JANK_NONE;
    for (; jank; jank &= jank - 1) {
        const unsigned bit = (unsigned)__builtin_ctz(jank);
        if (words->len)
            tt_buffer_add_text(words, ", ");
        if (bit < sizeof jank_causes / sizeof *jank_causes)
            tt_buffer_add_text(words, jank_causes[bit]);
        else
            tt_buffer_printf(words, "cause %u", 1U << bit);
    }
    return words->len ? tt_text(tt_buffer_str(words)) : tt_null();
}

tt_status tt_build_frames(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"start_ns", TT_TYPE_INT}, {"dur_ns", TT_TYPE_INT},     {"expected_dur_ns", TT_TYPE_INT},
        {"pid", TT_TYPE_INT},      {"layer", TT_TYPE_TEXT},     {"token", TT_TYPE_INT},
        {"jank", TT_TYPE_TEXT},    {"app_missed", TT_TYPE_INT},
    };
    tt_tracks *tracks = NULL;
    tt_builder builder;
    tt_status status = tt_trace_tracks(trace->root, &tracks, err);
    if (status == TT_OK)
        status = tt_builder_start(&builder, trace, "frame", columns,
                                  sizeof columns / sizeof *columns, err);
    if (status != TT_OK)
        return status;

    tt_buffer words = {.alloc = trace->alloc};
    tt_merger frames = tt_log_read(&tracks->frames);
    for (const tt_frame *frame; status == TT_OK && (frame = tt_merger_next(&frames));) {
        const tt_value cells[] = {
            tt_int(frame->start_ns),
            tt_int_if_known(frame->dur_ns),
            tt_int_if_known(frame->expected_dur_ns),
            tt_int_if_known(frame->pid),
            tt_cell_or_null(frame->layer),
            tt_int_if_known(frame->token),
            jank_words(&words, frame->jank),
            tt_int((frame->jank & JANK_APP_MISSED) != 0),
        };
        if (tt_trace_in_window(trace, frame->start_ns))
            status = tt_builder_add_row(&builder, cells, err);
    }
    if (status == TT_OK && (frames.failed || words.failed))
        status = tt_log_failure(&tracks->frames, err);
    tt_merger_free(&frames);
    tt_buffer_free(&words);
    return status == TT_OK ? tt_builder_publish(&builder, NULL, err) : status;
}

static tt_status copy_window(const tt_trace *trace, const tt_table *log, tt_builder *builder,
                             tt_error *err)
{
    tt_binding bindings[TT_ANDROID_LOG_COLUMNS];
    for (size_t column = 0; column < TT_ANDROID_LOG_COLUMNS; column++)
        bindings[column] = (tt_binding){tt_android_log_columns[column].name, TT_AS_VALUE};
    tt_batch_reader *reader = NULL;
    tt_status status = tt_batch_reader_new(log, bindings, TT_ANDROID_LOG_COLUMNS, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));) {
        for (size_t i = 0; i < batch->rows && status == TT_OK; i++) {
            tt_value cells[TT_ANDROID_LOG_COLUMNS];
            for (size_t column = 0; column < TT_ANDROID_LOG_COLUMNS; column++)
                cells[column] = batch->columns[column].values[i];
            if (tt_trace_in_window(trace, cells[0].i))
                status = tt_builder_add_row(builder, cells, err);
        }
    }
    tt_batch_reader_free(reader);
    return status;
}

tt_status tt_build_android_log(tt_trace *trace, tt_error *err)
{
    const tt_tracks *tracks = trace->root->tracks.state;
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, trace, "android_log", tt_android_log_columns,
                                        TT_ANDROID_LOG_COLUMNS, err);
    if (status == TT_OK && tracks && tracks->android_log)
        status = copy_window(trace, tracks->android_log, &builder, err);
    return status == TT_OK ? tt_builder_publish(&builder, NULL, err) : status;
}
