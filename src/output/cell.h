/* One cell as CSV or JSON. */
#ifndef TT_OUTPUT_CELL_H
#define TT_OUTPUT_CELL_H

#include "base/buffer.h"
#include "table/time.h"
#include "table/value.h"

void tt_add_csv_cell(tt_buffer *out, tt_value value, bool verbatim);

/* Hex is a number, since JSON has no other way to spell one. */
void tt_add_json_cell(tt_buffer *out, tt_value value);

/* Time, from the integer's own digits unless it stepped. It needs TT_NUMBER_ROOM. */
static inline char *tt_put_time(char *out, int64_t ns, uint32_t steps)
{
    if (steps)
        return tt_put_real(out, tt_time_of(ns, steps));
    *out = '-'; /* in a stream, an event may be earlier than the first */
    return ns < 0 ? tt_put_seconds(out + 1, -ns) : tt_put_seconds(out, ns);
}

#endif
