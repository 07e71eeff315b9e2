#include "import/decoder.h"

#include "base/error.h"
#include "import/record.h"
#include "table/finish.h"

enum {
    TRIAL_ROWS = 256,  /* a smaller block says nothing about the memo */
    ROWS_PER_HIT = 16, /* a hit saves about what the memo costs in this many rows */
    RESTING_BLOCKS = 7,
};

tt_status tt_decoder_new(const tt_registry *registry, tt_trace *trace, tt_decoder **decoder,
                         tt_error *err)
{
    tt_recorder *recorder = NULL;
    const tt_status status = tt_recorder_new(trace, &recorder, err);
    if (status != TT_OK)
        return status;
    tt_decoder *made = tt_alloc_zeroed(trace->alloc, 1, sizeof *made);
    if (!made)
        return tt_fail_memory(err);
    made->registry = registry;
    made->recorder = recorder;
    made->no_caches = made->records.off = made->contexts.off = trace->options.no_caches;
    made->event_names.alloc = made->key.alloc = trace->alloc;
    made->fields.arena = &recorder->arena;
    *decoder = made;
    return TT_OK;
}

void tt_decoder_free(tt_decoder *decoder)
{
    if (!decoder)
        return;
    const tt_allocator *alloc = decoder->recorder->trace->alloc;
    tt_map_free(&decoder->event_names);
    tt_vector_free(&decoder->kinds, alloc);
    tt_buffer_free(&decoder->key);
    tt_pattern_scratch_free(&decoder->pattern_scratch);
    tt_free(alloc, decoder);
}

/* Where almost no payload repeats, the memo only costs time. It rests, then tries another block. */
static void rest_memo_if_idle(tt_decoder *decoder)
{
    const size_t rows = decoder->recorder->block.rows.count;
    if (decoder->blocks_to_rest)
        decoder->blocks_to_rest--;
    else if (rows >= TRIAL_ROWS && decoder->misses > rows - rows / ROWS_PER_HIT)
        decoder->blocks_to_rest = RESTING_BLOCKS;
    decoder->misses = 0;
    decoder->records.off = decoder->no_caches || decoder->blocks_to_rest;
}

void tt_decoder_begin_block(tt_decoder *decoder, uint32_t number)
{
    rest_memo_if_idle(decoder);
    if (decoder->generation != decoder->recorder->generation) {
        tt_memo_clear(&decoder->records);
        tt_memo_clear(&decoder->contexts);
        decoder->generation = decoder->recorder->generation;
    }
    tt_recorder_begin(decoder->recorder, number);
}

static tt_status compile_format(tt_decoder *decoder, tt_event_kind *kind, tt_str word,
                                tt_error *err)
{
    tt_arena *arena = &decoder->recorder->names;
    const tt_str *sources = NULL;
    size_t count = 0;
    tt_status status = tt_formats_layouts(decoder->registry->formats, word, &sources, &count, err);
    if (status != TT_OK || !count)
        return status;
    tt_layout *layouts = tt_arena_take(arena, count * sizeof *layouts);
    if (!layouts)
        return tt_fail_memory(err);
    kind->layouts = layouts;
    kind->has_format = true;
    for (size_t i = 0; i < count && status != TT_ERR_NOMEM; i++) {
        status = tt_layout_compile(arena, sources[i], &layouts[kind->layout_count], NULL, err);
        kind->layout_count += status == TT_OK; /* else its rows are reported as mismatches */
    }
    return status == TT_ERR_NOMEM ? status : TT_OK;
}

static tt_status compile_stock_layout(tt_decoder *decoder, tt_event_kind *kind, tt_error *err)
{
    tt_arena *arena = &decoder->recorder->names;
    tt_layout *layout = tt_arena_take(arena, sizeof *layout);
    if (!layout)
        return tt_fail_memory(err);
    kind->layouts = layout;
    kind->layout_count = 1;
    return tt_layout_compile(arena, tt_str_of(kind->stock->layout), layout, NULL, err);
}

static tt_status find_layouts(tt_decoder *decoder, tt_event_kind *kind, tt_str word, tt_error *err)
{
    const tt_class *event_class = kind->event_class;
    const bool has_own = event_class && (event_class->spec.layout_count || event_class->pattern);
    kind->is_syscall =
        !has_own && (tt_str_starts(word, "sys_enter_") || tt_str_starts(word, "sys_exit_"));
    tt_status status = TT_OK;
    if (has_own) {
        kind->layouts = event_class->layouts;
        kind->layout_count = event_class->spec.layout_count;
    } else if (!kind->is_syscall) {
        if (decoder->registry->formats)
            status = compile_format(decoder, kind, word, err);
        kind->stock = kind->has_format ? NULL : tt_find_stock_event(word);
        if (status == TT_OK && kind->stock && kind->stock->layout)
            status = compile_stock_layout(decoder, kind, err);
    }
    if (status != TT_OK)
        return status;
    if (event_class && event_class->builtin && event_class->builtin->needs[0])
        kind->needs = event_class->builtin->needs;
    for (size_t i = 0; i < kind->layout_count; i++) {
        if (kind->layouts[i].extra_lines > kind->extra_lines)
            kind->extra_lines = kind->layouts[i].extra_lines;
        if (kind->layouts[i].value_count > kind->most_values)
            kind->most_values = kind->layouts[i].value_count;
    }
    kind->caches =
        tt_arena_zeroed(&decoder->recorder->names, kind->layout_count + 1, sizeof *kind->caches);
    return kind->caches ? TT_OK : tt_fail_memory(err);
}

static tt_status describe_kind(tt_decoder *decoder, tt_event_kind *kind, tt_str word, tt_error *err)
{
    const tt_registry *registry = decoder->registry;
    *kind = (tt_event_kind){.event_class = tt_registry_find(registry, word)};
    tt_buffer *name = &decoder->key;
    name->len = 0;
    tt_buffer_add(name, kind->event_class ? tt_str_of(kind->event_class->spec.name) : word);
    if (tt_registry_is_reserved(registry, word))
        tt_buffer_add_text(name, "_event");
    const char *own_name = tt_arena_copy(&decoder->recorder->names, tt_buffer_str(name));
    kind->word = (tt_str){tt_arena_copy(&decoder->recorder->names, word), word.len};
    if (!own_name || !kind->word.ptr || name->failed)
        return tt_fail_memory(err);
    kind->name = tt_str_of(own_name);
    kind->needed =
        registry->parses_all || tt_map_find(&registry->needed, kind->name) != TT_MAP_NONE;
    return find_layouts(decoder, kind, word, err);
}

tt_status tt_decoder_kind(tt_decoder *decoder, tt_str word, tt_event_kind **kind, tt_error *err)
{
    const size_t known = tt_map_find(&decoder->event_names, word);
    if (known != TT_MAP_NONE) {
        *kind = ((tt_event_kind **)decoder->kinds.items)[known];
        return TT_OK;
    }
    if (decoder->kinds.count > TT_MAX_TABLES + decoder->registry->names.count)
        return tt_fail_too_many_tables(err);

    tt_event_kind *made = tt_arena_take(&decoder->recorder->names, sizeof *made);
    if (!made)
        return tt_fail_memory(err);
    const tt_status status = describe_kind(decoder, made, word, err);
    if (status != TT_OK)
        return status;
    if (!tt_vector_push_pointer(&decoder->kinds, decoder->key.alloc, made))
        return tt_fail_memory(err);
    if (tt_map_add(&decoder->event_names, word) == TT_MAP_NONE) {
        decoder->kinds.count--;
        return tt_fail_memory(err);
    }
    *kind = made;
    return TT_OK;
}

tt_status tt_decoder_context(tt_decoder *decoder, const tt_context *context,
                             const tt_context **shared, tt_error *err)
{
    /* The memo also has line headers as keys. None starts with a newline, so these cannot clash. */
    tt_buffer *key = &decoder->key;
    key->len = 0;
    tt_buffer_add_char(key, '\n');
    for (size_t i = 0; i < TT_CONTEXT_COUNT; i++) {
        const tt_value value = context->values[i];
        const uint64_t number = tt_value_has_text(value) ? value.len : value.u;
        tt_buffer_add_char(key, (char)value.kind);
        tt_buffer_add(key, tt_bytes_of(&number, value.kind == TT_NULL ? 0 : sizeof number));
        tt_buffer_add(key, tt_value_str(value));
    }
    if (key->failed)
        return tt_fail_memory(err);

    const uint32_t hash = tt_memo_hash(tt_buffer_str(key));
    *shared = tt_memo_find(&decoder->contexts, tt_buffer_str(key), hash);
    if (*shared)
        return TT_OK;
    tt_arena *arena = &decoder->recorder->arena;
    tt_memo_entry *entry = tt_memo_add(&decoder->contexts, arena, tt_buffer_str(key), hash);
    if (!entry)
        return tt_fail_memory(err);
    const tt_status status = tt_recorder_context(decoder->recorder, context, shared, err);
    entry->value = *shared;
    return status;
}
