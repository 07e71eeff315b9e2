/* One cell as CSV or JSON. */
#ifndef TT_EXPORT_CELL_H
#define TT_EXPORT_CELL_H

#include "base/buffer.h"
#include "base/number.h"
#include "table/value.h"

void tt_add_csv_cell(tt_buffer *out, tt_value value, bool verbatim);

/* Hex is a number, since JSON has no other way to spell one. */
void tt_add_json_cell(tt_buffer *out, tt_value value);

#endif
