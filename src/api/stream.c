/* Setting a stream on a parser: to the caller's callback, or as JSON or CSV. */
#include "api/parser.h"
#include "export/stream_text.h"

#include <tracetab/stream.h>

struct tt_event {
    const tt_row *row;
    int64_t origin_ns;
};

typedef struct {
    tt_stream stream;
    tt_event_callback callback;
    void *user;
} callback_stream;

static tt_status call_back(tt_stream *stream, const tt_stream_rows *rows, tt_error *err)
{
    const callback_stream *self = (const callback_stream *)stream;
    if (!tt_pool_await_ticket(rows->pool, &stream->delivered, rows->ticket))
        return TT_STOPPED; /* another worker failed, and has the reason */
    for (size_t i = 0; i < rows->count; i++) {
        const tt_event event = {&rows->rows[i], rows->origin_ns};
        if (!self->callback(self->user, &event))
            return tt_fail(err, TT_STOPPED, "the stream was stopped");
    }
    tt_pool_next_ticket(rows->pool, &stream->delivered);
    return TT_OK;
}

/* Gives the parser a copy of the stream, which is size bytes long. */
static tt_status set_stream(tt_parser *parser, const tt_stream *stream, size_t size, tt_error *err)
{
    const tt_status status = tt_parser_expect_unread(parser, err);
    if (status != TT_OK)
        return status;
    if (parser->stream)
        return tt_fail(err, TT_ERR_ARGUMENT, "the parser has a stream already");
    if (parser->options.start_marker || parser->options.stop_marker)
        return tt_fail(err, TT_ERR_ARGUMENT,
                       "a window by markers needs the whole trace, and so cannot be streamed");
    parser->stream = tt_alloc(parser->alloc, size);
    if (!parser->stream)
        return tt_fail_memory(err);
    memcpy(parser->stream, stream, size);
    parser->stream->counts.trace = parser->trace;
    return TT_OK;
}

tt_status tt_parser_stream(tt_parser *parser, tt_event_callback callback, void *user, tt_error *err)
{
    const callback_stream self = {{.take = call_back}, callback, user};
    return parser && callback ? set_stream(parser, &self.stream, sizeof self, err)
                              : tt_fail_null(err, __func__);
}

static tt_status stream_json(tt_parser *parser, tt_output output, tt_error *err)
{
    const tt_text_stream self = tt_json_stream(output);
    return set_stream(parser, &self.stream, sizeof self, err);
}

tt_status tt_parser_stream_json(tt_parser *parser, int fd, tt_error *err)
{
    return parser ? stream_json(parser, (tt_output){.name = "the stream", .fd = fd}, err)
                  : tt_fail_null(err, __func__);
}

tt_status tt_parser_stream_json_to(tt_parser *parser, const tt_sink *sink, tt_error *err)
{
    if (!parser || !sink || !sink->write)
        return tt_fail_null(err, __func__);
    return stream_json(parser, (tt_output){.name = "the stream", .sink = *sink}, err);
}

static tt_status stream_csv(tt_parser *parser, const tt_csv_options *options, tt_output output,
                            tt_error *err)
{
    tt_text_stream self = tt_csv_stream(output);
    const tt_status status = tt_read_csv_options(&self.options, options, err);
    return status == TT_OK ? set_stream(parser, &self.stream, sizeof self, err) : status;
}

tt_status tt_parser_stream_csv(tt_parser *parser, const tt_csv_options *options, int fd,
                               tt_error *err)
{
    if (!parser)
        return tt_fail_null(err, __func__);
    return stream_csv(parser, options, (tt_output){.name = "the stream", .fd = fd}, err);
}

tt_status tt_parser_stream_csv_to(tt_parser *parser, const tt_csv_options *options,
                                  const tt_sink *sink, tt_error *err)
{
    if (!parser || !sink || !sink->write)
        return tt_fail_null(err, __func__);
    return stream_csv(parser, options, (tt_output){.name = "the stream", .sink = *sink}, err);
}

const char *tt_event_name(const tt_event *event)
{
    return event->row->record->shape->event;
}

size_t tt_event_columns(const tt_event *event)
{
    const bool has_instance = event->row->context->values[TT_CONTEXT_INSTANCE].kind != TT_NULL;
    return (size_t)TT_COMMON_COLUMNS + event->row->record->shape->count + has_instance;
}

/* NULL for one of the event's own fields. */
static const tt_column *common_column(const tt_event *event, size_t column)
{
    if (column < TT_COMMON_COLUMNS)
        return &tt_common_columns[column];
    const bool is_field = column - TT_COMMON_COLUMNS < event->row->record->shape->count;
    return is_field ? NULL : &tt_common_columns[TT_COMMON_COLUMNS];
}

const char *tt_event_column_name(const tt_event *event, size_t column)
{
    const tt_column *common = common_column(event, column);
    return common ? common->name
                  : event->row->record->shape->slots[column - TT_COMMON_COLUMNS].name;
}

tt_value tt_event_cell(const tt_event *event, size_t column)
{
    const tt_column *common = common_column(event, column);
    const tt_row *row = event->row;
    if (!common)
        return row->record->values[column - TT_COMMON_COLUMNS];
    if (common->source == TT_SOURCE_CONTEXT)
        return row->context->values[common->index];
    if (common->source == TT_SOURCE_TIME)
        return tt_real(tt_seconds_of(row->ts_ns - event->origin_ns));
    return tt_int(common->source == TT_SOURCE_LINE ? row->line : row->ts_ns);
}

tt_value tt_event_find(const tt_event *event, const char *name)
{
    for (size_t i = tt_event_columns(event); i-- > 0;)
        if (strcmp(tt_event_column_name(event, i), name) == 0)
            return tt_event_cell(event, i);
    return tt_null();
}
