#include "export/chrome_lost_ends.h"

#include "base/error.h"
#include "table/batch.h"

typedef struct {
    size_t row;
    int64_t depth;
} endless_slice;

/* The stack has the track's slices with no end that all later ones so far lie inside. */
static bool follow(tt_chrome *chrome, tt_vector *stack, size_t row, int64_t depth, bool ends)
{
    const tt_allocator *alloc = chrome->trace->alloc;
    const endless_slice *open = stack->items;
    while (stack->count && open[stack->count - 1].depth >= depth)
        if (!tt_id_map_set(&chrome->lost_ends, alloc, open[--stack->count].row, chrome))
            return false;
    if (ends)
        return true;
    endless_slice *added = tt_vector_push(stack, alloc, sizeof *added);
    if (added)
        *added = (endless_slice){row, depth};
    return added != NULL;
}

tt_status tt_chrome_find_lost_ends(tt_chrome *chrome, tt_error *err)
{
    enum {
        TRACK,
        DEPTH,
        DUR,
        COLUMNS
    };
    static const tt_binding bindings[] = {
        [TRACK] = {"track_id", TT_AS_INT},
        [DEPTH] = {"depth", TT_AS_INT},
        [DUR] = {"dur_ns", TT_AS_INT},
    };
    const tt_allocator *alloc = chrome->trace->alloc;
    const size_t tracks = chrome->tables[TT_CHROME_TRACKS]->row_count;
    tt_vector *stacks = tt_alloc_zeroed(alloc, tracks, sizeof *stacks);
    if (!stacks)
        return tt_fail_memory(err);
    tt_batch_reader *reader = NULL;
    tt_status status =
        tt_batch_reader_new(chrome->tables[TT_CHROME_SLICES], bindings, COLUMNS, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));) {
        const tt_array *c = batch->columns;
        for (size_t i = 0; i < batch->rows && status == TT_OK; i++)
            if (!follow(chrome, &stacks[c[TRACK].ints[i]], batch->first_row + i, c[DEPTH].ints[i],
                        c[DUR].ints[i] != TT_UNKNOWN))
                status = tt_fail_memory(err);
    }
    tt_batch_reader_free(reader);
    for (size_t i = 0; i < tracks; i++)
        tt_vector_free(&stacks[i], alloc);
    tt_free(alloc, stacks);
    return status;
}
