#include "input/stream.h"

tt_status tt_stream_segments(tt_stream *stream, const tt_segment *segments, size_t count,
                             tt_error *err)
{
    tt_trace *trace = stream->ledger.trace;
    tt_status status = TT_OK;
    for (size_t s = 0; s < count && status == TT_OK; s++) {
        tt_store_relieve(&trace->store);
        for (size_t i = 0; i < segments[s].count && status == TT_OK; i++) {
            tt_row row = segments[s].rows[i];
            row.line += segments[s].line_base;
            row.steps = 0;
            if (row.record->shape->origin != TT_ORIGIN_SKIPPED && tt_trace_in_window(trace, row.ts_ns))
                status = stream->take(stream, &row, err);
        }
        if (status == TT_OK && stream->flush)
            status = stream->flush(stream, err);
    }
    return status;
}

tt_status tt_stream_block(tt_stream *stream, tt_recorder *recorder, tt_error *err)
{
    const tt_block *block = recorder->blocks.items;
    recorder->blocks.count = recorder->segments.count = 0;
    /* The earliest event may be yet to come, so the first stands in for it. */
    if (!stream->ledger.rows && block->segment_count)
        tt_trace_set_origin(recorder->trace, block->first_ns);
    tt_ledger_add(&stream->ledger, block, recorder->segments.items);
    return tt_stream_segments(stream, recorder->segments.items, block->segment_count, err);
}
