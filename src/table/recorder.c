#include "table/recorder.h"

enum {
    /* A long generation shares more records. Where rows share few, a short one stays in cache. */
    LONG_GENERATION_BYTES = 3 << 20,
    SHORT_GENERATION_BYTES = 1 << 20,
    UNSHARED_ROW_BYTES = 192,
};

static void free_scratch(tt_recorder *recorder)
{
    tt_appender_free(&recorder->appender);
    tt_vector_free(&recorder->pinned, recorder->trace->alloc);
    tt_store_free(&recorder->scratch);
    tt_buffer_free(&recorder->rows);
    tt_buffer_free(&recorder->diagnostics);
    tt_map_free(&recorder->shape_keys);
}

static void destroy(void *state)
{
    tt_recorder *recorder = state;
    free_scratch(recorder);
    tt_vector_free(&recorder->blocks, recorder->trace->alloc);
    tt_vector_free(&recorder->shapes, recorder->trace->alloc);
}

tt_status tt_recorder_new(tt_trace *trace, tt_recorder **recorder, tt_error *err)
{
    const tt_allocator *alloc = trace->alloc;
    tt_recorder *made = tt_store_take(&trace->names, sizeof *made); /* in cache lines of its own */
    if (!made)
        return tt_fail_memory(err);
    *made = (tt_recorder){
        .trace = trace,
        .arena = {.store = &made->scratch},
        .names = {.store = &trace->names},
        .rows = {alloc},
        .shape_keys = {alloc},
        .context_shape = {.count = TT_CONTEXT_COUNT, .traits = made->context_traits},
        .diagnostics = {alloc},
    };
    tt_store_init(&made->scratch, alloc);
    made->scratch.first_region_len = TT_SCRATCH_REGION;
    pthread_mutex_lock(&trace->lock);
    const bool added = tt_vector_push_pointer(&trace->recorders, alloc, made);
    pthread_mutex_unlock(&trace->lock);
    *recorder = made;
    return added ? tt_trace_own(trace, made, destroy, err) : tt_fail_memory(err);
}

void tt_recorder_begin(tt_recorder *recorder, uint32_t block_number)
{
    recorder->block = (tt_block){.number = block_number};
    recorder->rows.len = recorder->diagnostics.len = 0;
}

/* What sealing would tell of a stream's rows. */
static tt_sorted_run measure_rows(tt_str bytes)
{
    const tt_row *rows = (const void *)bytes.ptr;
    tt_sorted_run run = {.count = (uint32_t)(bytes.len / sizeof *rows),
                         .descents = (uint32_t)tt_count_descents(bytes, sizeof *rows),
                         .first_key = INT64_MAX};
    for (size_t i = 0; i < run.count; i++) {
        run.first_key = rows[i].ts_ns < run.first_key ? rows[i].ts_ns : run.first_key;
        run.last_key = rows[i].ts_ns > run.last_key ? rows[i].ts_ns : run.last_key;
    }
    return run;
}

tt_status tt_recorder_end(tt_recorder *recorder, tt_error *err)
{
    tt_trace *trace = recorder->trace;
    tt_block *block = &recorder->block;
    const tt_str rows = tt_buffer_str(&recorder->rows);
    const tt_str diagnostics = tt_buffer_str(&recorder->diagnostics);
    if (rows.len) {
        const void *first = rows.ptr;
        const size_t size = trace->streams_rows ? sizeof(tt_row) : sizeof(tt_staged_row);
        block->first_ns = tt_item_key(first); /* rows of either kind start with their time */
        block->last_ns = tt_item_key(tt_str_end(rows) - size);
        if (trace->streams_rows)
            block->rows = measure_rows(rows);
        block->first_row_line = trace->streams_rows ? ((const tt_row *)first)->line
                                                    : ((const tt_staged_row *)first)->line;
    }
    block->diagnostics = (tt_sealed){diagnostics.ptr, (uint32_t)diagnostics.len};
    if (trace->streams_rows)
        return TT_OK;

    tt_status status = rows.len ? tt_seal_run(&trace->spill, &trace->staging, &recorder->rows,
                                              sizeof(tt_staged_row), &block->rows, err)
                                : TT_OK;
    if (status == TT_OK && diagnostics.len)
        status =
            tt_spill_keep(&trace->spill, &trace->staging, diagnostics, &block->diagnostics, err);
    if (status != TT_OK)
        return status;
    tt_block *kept = tt_vector_push(&recorder->blocks, trace->alloc, sizeof *kept);
    if (!kept)
        return tt_fail_memory(err);
    *kept = *block;
    return tt_recorder_recycle(recorder, err);
}

tt_status tt_recorder_recycle(tt_recorder *recorder, tt_error *err)
{
    const size_t taken = recorder->scratch.taken;
    recorder->generation_rows += recorder->block.rows.count;
    const bool shares_few = taken > recorder->generation_rows * UNSHARED_ROW_BYTES;
    if (taken > (shares_few ? SHORT_GENERATION_BYTES : LONG_GENERATION_BYTES)) {
        recorder->generation_rows = 0;
        tt_store_rewind(&recorder->scratch);
        recorder->arena = (tt_arena){.store = &recorder->scratch};
        recorder->generation++;
    }
    return tt_appender_is_full(&recorder->appender) ? tt_appender_seal(&recorder->appender, err)
                                                    : TT_OK;
}

static tt_status append_context(tt_recorder *recorder, const tt_context *context, uint64_t *key,
                                tt_error *err)
{
    return tt_append(&recorder->appender, &recorder->trace->contexts, &recorder->context_shape,
                     context->values, (tt_str){0}, key, err);
}

tt_status tt_recorder_close(tt_recorder *recorder, tt_error *err)
{
    const tt_context *const *pinned = recorder->pinned.items;
    tt_status status = TT_OK;
    for (size_t i = 0; i < recorder->pinned.count && status == TT_OK; i++) {
        uint64_t key = pinned[i]->key;
        if (key % TT_PAGE_ENTRIES == 0)
            status = tt_appender_open_at(&recorder->appender, &recorder->trace->contexts,
                                         &recorder->context_shape, key, err);
        if (status == TT_OK)
            status = append_context(recorder, pinned[i], &key, err);
    }
    if (status == TT_OK)
        status = tt_appender_seal(&recorder->appender, err);
    free_scratch(recorder);
    recorder->is_closed = true;
    return status;
}

tt_status tt_recorder_diagnose(tt_recorder *recorder, const tt_diagnostic *diagnostic,
                               tt_error *err)
{
    tt_buffer_add(&recorder->diagnostics, tt_bytes_of(diagnostic, sizeof *diagnostic));
    tt_buffer_add(&recorder->diagnostics, diagnostic->text);
    return recorder->diagnostics.failed ? tt_fail_memory(err) : TT_OK;
}

bool tt_take_diagnostic(tt_str *bytes, tt_diagnostic *diagnostic)
{
    if (!bytes->len)
        return false;
    memcpy(diagnostic, bytes->ptr, sizeof *diagnostic);
    diagnostic->text.ptr = bytes->ptr + sizeof *diagnostic;
    *bytes = tt_str_from(*bytes, sizeof *diagnostic + diagnostic->text.len);
    return true;
}

tt_status tt_recorder_shape(tt_recorder *recorder, tt_str key, const tt_shape *shape,
                            tt_shape **copy, tt_error *err)
{
    tt_shape *made = tt_arena_take(&recorder->names, sizeof *made);
    uint8_t *traits = tt_arena_zeroed(&recorder->names, shape->count, 1);
    if (!made || !traits ||
        !tt_vector_push_pointer(&recorder->shapes, recorder->trace->alloc, made))
        return tt_fail_memory(err);
    *made = *shape;
    made->keeps_payload &= !recorder->trace->options.drops_payloads;
    made->traits = traits;
    made->first_seen = (uint64_t)recorder->block.number << 32 | recorder->shapes.count;
    *copy = made;
    return tt_map_add(&recorder->shape_keys, key) == TT_MAP_NONE ? tt_fail_memory(err) : TT_OK;
}

static tt_context *copy_context(tt_recorder *recorder, const tt_context *context, tt_arena *arena)
{
    tt_context *copy = tt_arena_take(arena, sizeof *copy);
    if (!copy)
        return NULL;
    *copy = *context;
    copy->cpu = (uint16_t)context->values[TT_CONTEXT_CPU].u;
    recorder->lacks_cpus |= context->values[TT_CONTEXT_CPU].kind != TT_INT;
    if (context->values[TT_CONTEXT_CPU].kind != TT_NULL && copy->cpu >= recorder->cpus)
        recorder->cpus = copy->cpu + 1U;
    for (tt_value *cell = copy->values; cell != copy->values + TT_CONTEXT_COUNT; cell++)
        if (tt_value_has_text(*cell) && !(cell->text = tt_arena_copy(arena, tt_value_str(*cell))))
            return NULL;
    return copy;
}

tt_status tt_recorder_context(tt_recorder *recorder, const tt_context *context,
                              const tt_context **copy, tt_error *err)
{
    tt_context *kept = copy_context(recorder, context, &recorder->arena);
    if (!kept)
        return tt_fail_memory(err);
    uint64_t key = recorder->streamed_keys++;
    const tt_status status =
        recorder->trace->streams_rows ? TT_OK : append_context(recorder, kept, &key, err);
    kept->key = (uint32_t)key;
    *copy = kept;
    return status;
}

tt_status tt_recorder_pin_context(tt_recorder *recorder, const tt_context *context,
                                  tt_context **pinned, tt_error *err)
{
    tt_context *const *earlier = recorder->pinned.items;
    const size_t count = recorder->pinned.count;
    uint64_t key = count ? earlier[count - 1]->key + 1 : 0;
    const tt_status status = key % TT_PAGE_ENTRIES
                                 ? TT_OK
                                 : tt_dictionary_reserve(&recorder->trace->contexts, &key, err);
    *pinned = status == TT_OK ? copy_context(recorder, context, &recorder->names) : NULL;
    if (!*pinned || !tt_vector_push_pointer(&recorder->pinned, recorder->trace->alloc, *pinned))
        return tt_fail_memory(err);
    (*pinned)->key = (uint32_t)key;
    return TT_OK;
}
