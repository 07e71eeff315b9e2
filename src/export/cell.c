#include "export/cell.h"

#include <math.h>

static void add_number(tt_buffer *out, tt_value value)
{
    char *room = tt_buffer_reserve(out, TT_NUMBER_ROOM);
    if (room)
        tt_buffer_commit(out, tt_put_number(room, value));
}

void tt_add_json_cell(tt_buffer *out, tt_value value)
{
    if (value.kind == TT_TEXT)
        tt_buffer_add_json(out, tt_value_str(value));
    else if (value.kind == TT_DECIMAL)
        tt_buffer_add(out, tt_value_str(value));
    else if (value.kind == TT_NULL || (value.kind == TT_REAL && !isfinite(value.real)))
        tt_buffer_add_text(out, "null");
    else
        add_number(out, value.kind == TT_HEX ? tt_uint(value.u) : value);
}

void tt_json_cell(tt_json *json, const char *name, tt_value value)
{
    tt_json_key(json, tt_str_of(name));
    tt_json_member(json, NULL);
    tt_add_json_cell(json->out, value);
}
