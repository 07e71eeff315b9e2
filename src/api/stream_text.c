#include "api/stream_text.h"

#include "base/error.h"
#include "base/file.h"

enum {
    WRITE_BYTES = 128 << 10
};

static tt_status flush(tt_stream *stream, tt_error *err)
{
    const tt_text_stream *self = (const tt_text_stream *)stream;
    return tt_buffer_flush(&self->printer->out, self->fd, "the stream", err);
}

tt_status tt_text_stream_take(tt_stream *stream, const tt_row *const *rows, size_t count,
                              tt_error *err)
{
    tt_row_printer *printer = ((tt_text_stream *)stream)->printer;
    printer->origin_ns = stream->counts.trace->time_origin_ns;
    if (!tt_print_rows(printer, rows, count))
        return tt_fail_memory(err);
    return printer->out.len < WRITE_BYTES ? TT_OK : flush(stream, err);
}

static void forget(tt_stream *stream)
{
    tt_text_cache_clear(&((tt_text_stream *)stream)->printer->cache);
}

void tt_text_stream_release(tt_stream *stream)
{
    tt_row_printer_free(((tt_text_stream *)stream)->printer);
}

tt_status tt_parser_new_text_stream(tt_parser *parser, size_t size, int fd, tt_error *err)
{
    tt_row_printer *printer = tt_row_printer_new(parser->alloc);
    const tt_status status =
        printer ? tt_parser_new_stream(parser, size, err) : tt_fail_memory(err);
    if (status != TT_OK) {
        tt_row_printer_free(printer);
        return status;
    }
    tt_text_stream *self = (tt_text_stream *)parser->stream;
    self->stream.take = tt_text_stream_take;
    self->stream.flush = flush;
    self->stream.forget = forget;
    self->stream.release = tt_text_stream_release;
    self->printer = printer;
    self->fd = fd;
    printer->format = self;
    return TT_OK;
}
