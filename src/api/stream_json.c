#include "api/stream_text.h"
#include "base/text.h"

enum {
    OPENING,
    TASK,
    BETWEEN_NUMBERS,
    FLAGS,
    FIELDS,
    CLOSING,
};

/* `first` says which text a piece is. One that a number follows ends with that number's key. */
static const tt_piece pieces[] = {
    {TT_SOURCE_FIELD, .first = OPENING},
    {TT_SOURCE_TIME},
    {TT_SOURCE_CONTEXT, .first = TASK},
    {TT_SOURCE_LINE},
    {TT_SOURCE_CONTEXT, .first = BETWEEN_NUMBERS},
    {TT_SOURCE_TS},
    {TT_SOURCE_CONTEXT, .first = FLAGS},
    {TT_SOURCE_FIELD, .first = FIELDS},
    {TT_SOURCE_CONTEXT, .first = CLOSING},
};

static void add_member(tt_buffer *out, const char *name, tt_value value)
{
    tt_buffer_add_char(out, ',');
    tt_buffer_add_json(out, tt_str_of(name));
    tt_buffer_add_char(out, ':');
    tt_add_json_cell(out, value);
}

static void spell(const tt_row_printer *printer, const tt_piece *piece, const tt_row *row,
                  tt_buffer *out)
{
    const tt_value *context = row->context->values;
    const tt_shape *shape = row->record->shape;
    (void)printer;
    switch (piece->first) {
    case OPENING:
        tt_buffer_add_text(out, "{\"__event\":");
        tt_buffer_add_json(out, tt_str_of(shape->event));
        tt_buffer_add_text(out, ",\"Time\":");
        break;
    case TASK:
        add_member(out, "__comm", context[TT_CONTEXT_COMM]);
        add_member(out, "__pid", context[TT_CONTEXT_PID]);
        add_member(out, "__cpu", context[TT_CONTEXT_CPU]);
        tt_buffer_add_text(out, ",\"__line\":");
        break;
    case BETWEEN_NUMBERS:
        tt_buffer_add_text(out, ",\"__ts_ns\":");
        break;
    case FLAGS:
        add_member(out, "__tgid", context[TT_CONTEXT_TGID]);
        add_member(out, "__flags", context[TT_CONTEXT_FLAGS]);
        break;
    case FIELDS:
        for (size_t i = 0; i < shape->count; i++)
            add_member(out, shape->slots[i].name, row->record->values[i]);
        break;
    default:
        if (context[TT_CONTEXT_INSTANCE].kind != TT_NULL)
            add_member(out, "__instance", context[TT_CONTEXT_INSTANCE]);
        tt_buffer_add_text(out, "}\n");
    }
}

tt_status tt_parser_stream_json(tt_parser *parser, int fd, tt_error *err)
{
    const tt_status status = tt_parser_new_text_stream(parser, sizeof(tt_text_stream), fd, err);
    if (status != TT_OK)
        return status;
    tt_row_printer *printer = ((tt_text_stream *)parser->stream)->printer;
    printer->spell = spell;
    printer->pieces = pieces;
    printer->piece_count = sizeof pieces / sizeof *pieces;
    return TT_OK;
}
