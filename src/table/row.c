#include "table/row.h"

bool tt_is_clock_marker(int64_t ts_ns, const tt_record *record)
{
    const tt_shape *shape = record->shape;
    if (ts_ns != 0)
        return false;
    return strcmp(shape->event, TT_CLOCK_SYNC) == 0 ||
           (shape->count == 1 &&
            tt_str_starts(tt_str_trim_start(tt_value_str(record->values[0])), TT_CLOCK_SYNC));
}
