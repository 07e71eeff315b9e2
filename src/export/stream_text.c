#include "export/stream_text.h"

#include "export/ordered.h"

static void destroy_printer(void *printer)
{
    tt_row_printer_free(printer);
}

/* Each worker keeps a printer, whose cache has the texts of that worker's records. */
static tt_status make_printer(tt_trace *trace, void **worker_state, tt_error *err)
{
    tt_row_printer *printer = tt_row_printer_new(trace->alloc);
    const tt_status status =
        printer ? tt_trace_own(trace, printer, destroy_printer, err) : tt_fail_memory(err);
    *worker_state = status == TT_OK ? printer : NULL;
    return status;
}

static void fill_group(tt_row_group *group, const tt_row *rows, size_t count)
{
    group->count = count;
    for (size_t i = 0; i < count; i++) {
        group->ts_ns[i] = rows[i].ts_ns;
        group->lines[i] = rows[i].line;
        group->context_keys[i] = rows[i].context->key;
        group->record_keys[i] = (int64_t)rows[i].record->key;
    }
}

tt_status tt_print_streamed_rows(tt_stream *stream, const tt_stream_rows *rows, tt_error *err)
{
    const tt_text_stream *self = (const tt_text_stream *)stream;
    tt_trace *trace = stream->counts.trace;
    tt_status status = *rows->worker_state ? TT_OK : make_printer(trace, rows->worker_state, err);
    if (status != TT_OK)
        return status;
    tt_row_printer *printer = *rows->worker_state;
    const tt_output_part part = {rows->pool, &stream->delivered, rows->ticket, &self->output,
                                 &printer->out};
    for (size_t done = 0; done < rows->count && status == TT_OK; done += TT_GROUP_ROWS) {
        const tt_streamed_group group = {self, rows->rows + done};
        printer->format = self->format;
        printer->user = &group;
        printer->pieces = self->pieces;
        printer->piece_count = self->piece_count;
        printer->origin_ns = rows->origin_ns;
        printer->caches = !trace->options.no_caches;
        fill_group(&printer->group, group.rows,
                   rows->count - done < TT_GROUP_ROWS ? rows->count - done : TT_GROUP_ROWS);
        status = tt_print_group(printer) ? tt_output_part_trim(&part, err) : tt_fail_memory(err);
        printer->user = NULL;
    }
    return status == TT_OK ? tt_output_part_finish(&part, err) : status;
}
