/* Reading the items of many runs in order of key. */
#ifndef TT_TABLE_MERGER_H
#define TT_TABLE_MERGER_H

#include "table/run.h"

/* Start from {.spill = spill, .item_size = size}, add all the runs, then read. */
typedef struct {
    tt_spill *spill;
    size_t item_size;
    bool failed;  /* out of memory */
    uint32_t tag; /* of the run that the last item came from */

    /* Items come from one run for as long as their keys are below every other run's. */
    const char *next;
    const char *end;
    int64_t limit;

    tt_vector
        cursors; /* a heap of those that have started, at the front; those that wait, behind */
    size_t heap_count;
    size_t first_waiting;
} tt_merger;

/* Adds the run's items from first up to, but not including, end. The run is borrowed. */
void tt_merger_add(tt_merger *merger, const tt_sorted_run *run, size_t first, size_t end);

const void *tt_merger_switch(tt_merger *merger);

/* Ties come as their runs were added. NULL after the last item, and after a failure. */
static inline const void *tt_merger_next(tt_merger *merger)
{
    const char *item = merger->next;
    if (item == merger->end || tt_item_key(item) >= merger->limit)
        return tt_merger_switch(merger);
    merger->next += merger->item_size;
    return item;
}

void tt_merger_free(tt_merger *merger);

#endif
