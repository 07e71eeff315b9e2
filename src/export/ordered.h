/* Text that workers format side by side, and that must come out in order. */
#ifndef TT_EXPORT_ORDERED_H
#define TT_EXPORT_ORDERED_H

#include "base/output.h"
#include "base/workers.h"

/* One numbered part of an output. Parts count from 0, and each must be finished. */
typedef struct {
    tt_worker_pool *pool;
    atomic_size_t *serving; /* the part that may write now; one for each output, starting at 0 */
    size_t number;
    const tt_output *output;
    tt_buffer *text;
} tt_output_part;

/* Writes the text early if it has grown long, so that long rows do not pile up in memory. */
tt_status tt_output_part_trim(const tt_output_part *part, tt_error *err);

/* Waits for the parts before it, writes the text, and lets the next part go on. */
tt_status tt_output_part_finish(const tt_output_part *part, tt_error *err);

#endif
