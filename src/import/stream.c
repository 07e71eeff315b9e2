#include "import/stream.h"

enum {
    BATCH_ROWS = 128
};

/* Passes on the rows that are selected and in the window. */
static tt_status pass_segment(tt_stream *stream, const tt_segment *segment, tt_error *err)
{
    const tt_trace *trace = stream->counts.trace;
    tt_row rows[BATCH_ROWS];
    const tt_row *batch[BATCH_ROWS];
    tt_status status = TT_OK;
    for (size_t next = 0; next < segment->count && status == TT_OK;) {
        size_t count = 0;
        for (; next < segment->count && count < BATCH_ROWS; next++) {
            tt_row *row = &rows[count];
            *row = segment->rows[next];
            row->line += segment->line_base;
            row->steps = 0;
            batch[count] = row;
            count += row->record->shape->origin != TT_ORIGIN_SKIPPED &&
                     tt_trace_in_window(trace, row->ts_ns);
        }
        if (count)
            status = stream->take(stream, batch, count, err);
    }
    return status;
}

static tt_status pass_segments(tt_stream *stream, const tt_segment *segments, size_t count,
                               tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t i = 0; i < count && status == TT_OK; i++) {
        tt_store_relieve(&stream->counts.trace->store);
        status = pass_segment(stream, &segments[i], err);
    }
    return status;
}

static tt_status flush(tt_stream *stream, tt_status status, tt_error *err)
{
    return status == TT_OK && stream->flush ? stream->flush(stream, err) : status;
}

tt_status tt_stream_block(tt_stream *stream, tt_recorder *recorder, tt_error *err)
{
    const tt_block *block = recorder->blocks.items;
    tt_segment *segments = recorder->segments.items;
    recorder->blocks.count = recorder->segments.count = 0;
    /* The earliest event may be yet to come, so the first stands in for it. */
    if (!stream->counts.rows && block->segment_count)
        tt_trace_set_origin(recorder->trace, block->first_ns);
    tt_line_counts_add(&stream->counts, block, segments);
    return flush(stream, pass_segments(stream, segments, block->segment_count, err), err);
}

tt_status tt_stream_end(tt_stream *stream, tt_error *err)
{
    const tt_vector *timeline = &stream->counts.trace->timeline;
    tt_status status = pass_segments(stream, timeline->items, timeline->count, err);
    if (status == TT_OK)
        status = stream->take(stream, NULL, 0, err);
    return flush(stream, status, err);
}
