#include "table/recorder.h"

#include "base/error.h"

enum {
    FIRST_PIECE_ROWS = 128,
    LARGEST_PIECE_ROWS = 8192,
};

tt_status tt_recorder_new(tt_trace *trace, tt_recorder **recorder, tt_error *err)
{
    tt_recorder *made = tt_store_take(&trace->names, sizeof *made); /* in cache lines of its own */
    if (!made)
        return tt_fail_memory(err);
    *made = (tt_recorder){
        .trace = trace,
        .arena = {.store = &trace->store},
        .names = {.store = &trace->names},
        .shape_keys = {.alloc = trace->alloc},
    };
    pthread_mutex_lock(&trace->lock);
    const bool added = tt_vector_push_pointer(&trace->recorders, trace->alloc, made);
    pthread_mutex_unlock(&trace->lock);
    *recorder = made;
    return added ? TT_OK : tt_fail_memory(err);
}

void tt_recorder_free(tt_recorder *recorder)
{
    const tt_allocator *alloc = recorder->trace->alloc;
    tt_vector_free(&recorder->blocks, alloc);
    tt_vector_free(&recorder->segments, alloc);
    tt_vector_free(&recorder->shapes, alloc);
    tt_map_free(&recorder->shape_keys);
}

void tt_recorder_restart(tt_recorder *recorder, tt_store *store)
{
    recorder->arena = (tt_arena){.store = store};
    recorder->segment_start = recorder->next_row = recorder->end_row = NULL;
}

void tt_recorder_begin(tt_recorder *recorder, uint32_t block_number)
{
    recorder->block = (tt_block){.number = block_number, .first_segment = recorder->segments.count};
}

static void measure_segment(tt_segment *segment, bool in_order)
{
    segment->min_ns = segment->rows[0].ts_ns;
    segment->max_ns = segment->rows[segment->count - 1].ts_ns;
    for (size_t i = 0; !in_order && i < segment->count; i++) {
        const int64_t ts_ns = segment->rows[i].ts_ns;
        segment->min_ns = ts_ns < segment->min_ns ? ts_ns : segment->min_ns;
        segment->max_ns = ts_ns > segment->max_ns ? ts_ns : segment->max_ns;
    }
}

static tt_status close_segment(tt_recorder *recorder, tt_error *err)
{
    if (recorder->next_row == recorder->segment_start)
        return TT_OK;
    tt_segment *segment =
        tt_vector_push(&recorder->segments, recorder->trace->alloc, sizeof *segment);
    if (!segment)
        return tt_fail_memory(err);
    segment->rows = recorder->segment_start;
    segment->count = (size_t)(recorder->next_row - recorder->segment_start);
    measure_segment(segment, recorder->block.descents == 0);
    if (recorder->block.segment_count++ == 0)
        recorder->block.first_ns = segment->rows[0].ts_ns;
    recorder->segment_start = recorder->next_row;
    return TT_OK;
}

tt_status tt_recorder_make_room(tt_recorder *recorder, tt_error *err)
{
    const tt_status status = close_segment(recorder, err);
    if (status != TT_OK)
        return status;
    size_t count = recorder->rows_per_piece;
    if (count < LARGEST_PIECE_ROWS)
        count = recorder->rows_per_piece = count ? 2 * count : FIRST_PIECE_ROWS;
    tt_row *rows = tt_store_take(recorder->arena.store, count * sizeof *rows);
    if (!rows)
        return tt_arena_failure(&recorder->arena, err);
    recorder->segment_start = recorder->next_row = rows;
    recorder->end_row = rows + count;
    return TT_OK;
}

tt_status tt_recorder_end(tt_recorder *recorder, tt_error *err)
{
    const tt_status status = close_segment(recorder, err);
    if (status != TT_OK)
        return status;
    tt_block *block = tt_vector_push(&recorder->blocks, recorder->trace->alloc, sizeof *block);
    if (!block)
        return tt_fail_memory(err);
    *block = recorder->block;
    return TT_OK;
}

tt_status tt_recorder_diagnose(tt_recorder *recorder, const tt_diagnostic *diagnostic,
                               tt_error *err)
{
    tt_diagnostic *kept = tt_arena_take(&recorder->arena, sizeof *kept);
    const char *text = tt_arena_copy(&recorder->arena, diagnostic->text);
    if (!kept || !text)
        return tt_arena_failure(&recorder->arena, err);
    *kept = *diagnostic;
    kept->next = NULL;
    kept->text.ptr = text;

    tt_block *block = &recorder->block;
    *(block->last_diagnostic ? &block->last_diagnostic->next : &block->diagnostics) = kept;
    block->last_diagnostic = kept;
    return TT_OK;
}

tt_status tt_recorder_context(tt_recorder *recorder, const tt_context *context,
                              const tt_context **copy, tt_error *err)
{
    tt_context *kept = tt_arena_take(&recorder->arena, sizeof *kept);
    if (!kept)
        return tt_arena_failure(&recorder->arena, err);
    *kept = *context;
    for (size_t i = 0; i < TT_CONTEXT_COUNT; i++) {
        tt_value *value = &kept->values[i];
        if (!tt_value_has_text(*value))
            continue;
        value->text = tt_arena_copy(&recorder->arena, tt_value_str(*value));
        if (!value->text)
            return tt_arena_failure(&recorder->arena, err);
    }

    const uint32_t cpu = (uint32_t)context->values[TT_CONTEXT_CPU].u;
    recorder->cpus = cpu < recorder->cpus ? recorder->cpus : cpu + 1;
    recorder->has_instances |= context->values[TT_CONTEXT_INSTANCE].kind != TT_NULL;
    *copy = kept;
    return TT_OK;
}

tt_status tt_recorder_pin_context(tt_recorder *recorder, const tt_context *context,
                                  tt_context **pinned, tt_error *err)
{
    return tt_recorder_context(recorder, context, (const tt_context **)pinned, err);
}
