/* The tables `slice` and `slice_annotation`: the model's slices, nested and cut to the window. */
#include "analysis/tracks/assemble.h"

#include "base/error.h"

/* A slice that later ones may lie inside. */
typedef struct {
    int64_t id;
    int64_t next_id;
    int64_t depth;
} enclosing;

/* Gives the window's slices in order of start, each with its depth and parent. */
typedef struct {
    const tt_trace *trace;
    tt_merger slices;
    tt_vector stacks; /* for each track a tt_vector of enclosing, the innermost last */
    int64_t depth;
    int64_t parent_id;
} nester;

static bool nest(nester *n, const tt_slice *slice)
{
    const tt_allocator *alloc = n->trace->alloc;
    if (slice->track_id >= n->stacks.count &&
        !tt_vector_extend(&n->stacks, alloc, sizeof(tt_vector), slice->track_id + 1))
        return false;
    tt_vector *stack = (tt_vector *)n->stacks.items + slice->track_id;
    const enclosing *outer = stack->items;
    while (stack->count && outer[stack->count - 1].next_id <= slice->id)
        stack->count--;
    n->depth = stack->count ? outer[stack->count - 1].depth + 1 : 0;
    n->parent_id = stack->count ? outer[stack->count - 1].id : TT_UNKNOWN;
    if (slice->next_id == slice->id + 1)
        return true;
    enclosing *added = tt_vector_push(stack, alloc, sizeof *added);
    if (added)
        *added = (enclosing){slice->id, slice->next_id, n->depth};
    return added != NULL;
}

static const tt_slice *next_slice(nester *n)
{
    for (const tt_slice *slice; (slice = tt_merger_next(&n->slices));) {
        n->slices.failed |= !nest(n, slice);
        if (n->slices.failed || slice->start_ns > n->trace->window_end_ns)
            break;
        if (slice->start_ns >= n->trace->window_start_ns)
            return slice;
    }
    return NULL;
}

/* Frees the nester, and finishes the table if all went well. */
static tt_status finish(nester *n, tt_builder *builder, tt_status status, const tt_table **table,
                        tt_error *err)
{
    if (status == TT_OK && n->slices.failed)
        status = tt_fail_memory(err);
    for (size_t i = 0; i < n->stacks.count; i++)
        tt_vector_free((tt_vector *)n->stacks.items + i, n->trace->alloc);
    tt_vector_free(&n->stacks, n->trace->alloc);
    tt_merger_free(&n->slices);
    return status == TT_OK ? tt_builder_finish(builder, table, err) : status;
}

tt_status tt_make_slice_table(tt_trace *trace, tt_tracks *tracks, const tt_table **table,
                              tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"start_ns", TT_TYPE_INT},
        {"dur_ns", TT_TYPE_INT},
        {"track_id", TT_TYPE_INT},
        {"depth", TT_TYPE_INT},
        {"name", TT_TYPE_TEXT},
        {"category", TT_TYPE_TEXT},
        {"thread_start_ns", TT_TYPE_INT},
        {"thread_dur_ns", TT_TYPE_INT},
        {"id", TT_TYPE_INT},
        {"parent_id", TT_TYPE_INT},
    };
    tt_builder builder;
    tt_status status =
        tt_builder_start(&builder, trace, "slice", columns, sizeof columns / sizeof *columns, err);
    if (status != TT_OK)
        return status;

    tt_builder_texts_last(&builder);
    nester n = {trace, tt_log_read(&tracks->slices)};
    for (const tt_slice *slice; status == TT_OK && (slice = next_slice(&n));) {
        const tt_value cells[] = {
            tt_int(slice->start_ns),
            tt_int_if_known(slice->dur_ns),
            tt_int(slice->track_id),
            tt_int(n.depth),
            slice->name,
            tt_cell_or_null(slice->category),
            tt_int_if_known(slice->thread_start_ns),
            tt_int_if_known(slice->thread_dur_ns),
            tt_int(slice->id),
            tt_int_if_known(n.parent_id),
        };
        status = tt_builder_add_row(&builder, cells, err);
    }
    return finish(&n, &builder, status, table, err);
}

static tt_value annotation_value(const tt_tracks *tracks, const tt_annotation *annotation)
{
    return annotation->kind == TT_TEXT
               ? tt_table_cell(tracks->annotation_texts, annotation->bits, 0)
               : (tt_value){.u = annotation->bits, .kind = annotation->kind};
}

tt_status tt_make_annotation_table(tt_trace *trace, tt_tracks *tracks, const tt_table **table,
                                   tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"slice_row", TT_TYPE_INT}, {"start_ns", TT_TYPE_INT}, {"track_id", TT_TYPE_INT},
        {"depth", TT_TYPE_INT},     {"key", TT_TYPE_TEXT},     {"value", TT_TYPE_TEXT},
        {"slice_id", TT_TYPE_INT},
    };
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, trace, "slice_annotation", columns,
                                        sizeof columns / sizeof *columns, err);
    if (status != TT_OK)
        return status;

    tt_builder_texts_last(&builder);
    nester n = {trace, tt_log_read(&tracks->slices)};
    tt_merger annotations = tt_log_read(&tracks->slice_annotations);
    const tt_annotation *next = tt_merger_next(&annotations);
    int64_t row = 0;
    for (const tt_slice *slice; status == TT_OK && next && (slice = next_slice(&n)); row++) {
        for (; status == TT_OK && next && next->owner <= slice->id;
             next = tt_merger_next(&annotations)) {
            const tt_value cells[] = {
                tt_int(row),
                tt_int(slice->start_ns),
                tt_int(slice->track_id),
                tt_int(n.depth),
                *next->key,
                annotation_value(tracks, next),
                tt_int(slice->id),
            };
            if (next->owner == slice->id)
                status = tt_builder_add_row(&builder, cells, err);
        }
    }
    if (status == TT_OK && annotations.failed)
        status = tt_log_failure(&tracks->slice_annotations, err);
    tt_merger_free(&annotations);
    return finish(&n, &builder, status, table, err);
}
