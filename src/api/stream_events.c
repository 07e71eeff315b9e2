/* A stream to the caller's callback. */
#include "api/parser.h"
#include "base/error.h"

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

static tt_status call_back(tt_stream *stream, const tt_row *const *rows, size_t count,
                           tt_error *err)
{
    const callback_stream *self = (const callback_stream *)stream;
    for (size_t i = 0; i < count; i++) {
        const tt_event event = {rows[i], stream->counts.trace->time_origin_ns};
        if (!self->callback(self->user, &event))
            return tt_fail(err, TT_STOPPED, "the stream was stopped");
    }
    return TT_OK;
}

tt_status tt_parser_stream(tt_parser *parser, tt_event_callback callback, void *user, tt_error *err)
{
    const tt_status status = tt_parser_new_stream(parser, sizeof(callback_stream), err);
    if (status != TT_OK)
        return status;
    callback_stream *self = (callback_stream *)parser->stream;
    self->stream.take = call_back;
    self->callback = callback;
    self->user = user;
    return TT_OK;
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
    return common ? tt_row_cell(event->row, common, event->origin_ns)
                  : event->row->record->values[column - TT_COMMON_COLUMNS];
}

tt_value tt_event_find(const tt_event *event, const char *name)
{
    for (size_t i = tt_event_columns(event); i-- > 0;)
        if (strcmp(tt_event_column_name(event, i), name) == 0)
            return tt_event_cell(event, i);
    return tt_null();
}
