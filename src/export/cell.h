/* One cell as JSON. */
#ifndef TT_EXPORT_CELL_H
#define TT_EXPORT_CELL_H

#include "base/json.h"
#include "table/value.h"

/* Hex is a number, since JSON has no other way to write one. */
void tt_add_json_cell(tt_buffer *out, tt_value value);

/* The same as a member, whose name may be any text. */
void tt_json_cell(tt_json *json, const char *name, tt_value value);

#endif
