#include "export/cell.h"
#include "export/stream_text.h"

enum {
    OPENING,
    TASK,
    BETWEEN_NUMBERS,
    FLAGS,
    FIELDS,
    CLOSING,
};

/* `first` says which text a piece is. One that a number follows ends with that number's key. */
static const tt_line_piece pieces[] = {
    {TT_SOURCE_FIELD, OPENING},           /* {"__event":"cpu_idle","Time": */
    {TT_SOURCE_TIME},                     /* 1.500000, */
    {TT_SOURCE_CONTEXT, TASK},            /* "__comm":"a","__pid":1,"__cpu":0,"__line": */
    {TT_SOURCE_LINE},                     /* 0, */
    {TT_SOURCE_CONTEXT, BETWEEN_NUMBERS}, /* "__ts_ns": */
    {TT_SOURCE_TS},                       /* 1500000000, */
    {TT_SOURCE_CONTEXT, FLAGS},           /* "__tgid":null,"__flags":"d..2" */
    {TT_SOURCE_FIELD, FIELDS},            /* ,"state":1,"cpu_id":0 */
    {TT_SOURCE_CONTEXT, CLOSING},         /* } */
};

static void format_piece(size_t piece, const tt_row *row, tt_buffer *out)
{
    const tt_value *context = row->context->values;
    const tt_shape *shape = row->record->shape;
    tt_json json = {.out = out, .needs_comma = piece >= FIELDS};
    switch (piece) {
    case OPENING:
        tt_json_open(&json, NULL, '{');
        tt_json_string(&json, "__event", shape->event);
        tt_json_member(&json, "Time");
        break;
    case TASK:
        tt_json_cell(&json, "__comm", context[TT_CONTEXT_COMM]);
        tt_json_cell(&json, "__pid", context[TT_CONTEXT_PID]);
        tt_json_cell(&json, "__cpu", context[TT_CONTEXT_CPU]);
        tt_json_member(&json, "__line");
        break;
    case BETWEEN_NUMBERS:
        tt_json_member(&json, "__ts_ns");
        break;
    case FLAGS:
        tt_json_cell(&json, "__tgid", context[TT_CONTEXT_TGID]);
        tt_json_cell(&json, "__flags", context[TT_CONTEXT_FLAGS]);
        break;
    case FIELDS:
        for (size_t i = 0; i < shape->count; i++)
            tt_json_cell(&json, shape->slots[i].name, row->record->values[i]);
        break;
    default:
        if (context[TT_CONTEXT_INSTANCE].kind != TT_NULL)
            tt_json_cell(&json, "__instance", context[TT_CONTEXT_INSTANCE]);
        tt_buffer_add_text(out, "},");
    }
}

static void format(tt_row_printer *printer, tt_missing_texts *missing)
{
    const tt_streamed_group *group = printer->user;
    for (size_t i = 0; i < missing->count; i++) {
        format_piece(missing->piece->first, &group->rows[missing->rows[i]], &printer->texts);
        missing->ends[i] = printer->texts.len;
    }
}

tt_text_stream tt_json_stream(tt_output output)
{
    return (tt_text_stream){
        {.take = tt_print_streamed_rows}, output, format, pieces, sizeof pieces / sizeof *pieces};
}
