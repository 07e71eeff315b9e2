#include "import/record.h"

#include "base/error.h"

typedef struct {
    tt_map taken;
    tt_vector repeats; /* size_t, numbered as in taken: the last number that a repeat was given */
    tt_buffer name;
} column_namer;

/* A column's name: load2 for an element, and key_2 for a key that is taken. */
static bool name_column(column_namer *namer, const tt_field *field)
{
    tt_buffer *name = &namer->name;
    name->len = 0;
    tt_buffer_add(name, field->name);
    if (field->element != TT_SCALAR)
        tt_buffer_add_int(name, field->element);
    const size_t plain_len = name->len;

    size_t count = namer->taken.count;
    const size_t plain = tt_map_add(&namer->taken, tt_buffer_str(name));
    if (plain == TT_MAP_NONE ||
        !tt_vector_extend(&namer->repeats, name->alloc, sizeof(size_t), plain + 1))
        return false;
    size_t *repeats = (size_t *)namer->repeats.items + plain;
    for (bool taken = plain < count || tt_is_common_column(tt_buffer_str(name));
         taken && !name->failed;) {
        name->len = plain_len;
        tt_buffer_printf(name, "_%zu", ++*repeats + 1);
        count = namer->taken.count;
        const size_t numbered = tt_map_add(&namer->taken, tt_buffer_str(name));
        if (numbered == TT_MAP_NONE)
            return false;
        taken = numbered < count;
    }
    return !name->failed;
}

static tt_slot *make_slots(const tt_fields *fields, tt_arena *arena, const tt_allocator *alloc)
{
    column_namer namer = {.taken = {.alloc = alloc}, .name = {.alloc = alloc}};
    tt_slot *slots = tt_arena_take(arena, fields->count * sizeof *slots);
    for (size_t i = 0; slots && i < fields->count; i++) {
        const tt_field *field = &fields->items[i];
        slots[i].continues_array = i && field->element > 0;
        slots[i].name =
            name_column(&namer, field) ? tt_arena_copy(arena, tt_buffer_str(&namer.name)) : NULL;
        if (!slots[i].name)
            slots = NULL;
    }
    tt_map_free(&namer.taken);
    tt_vector_free(&namer.repeats, alloc);
    tt_buffer_free(&namer.name);
    return slots;
}

static tt_status add_shape(tt_decoder *decoder, const tt_event_kind *kind, tt_shape_hint hint,
                           tt_shape **shape, tt_error *err)
{
    tt_recorder *recorder = decoder->recorder;
    const tt_shape made = {
        .event = kind->name.ptr,
        .slots = make_slots(&decoder->fields, &recorder->names, recorder->trace->alloc),
        .count = (uint16_t)decoder->fields.count,
        .origin = (uint8_t)hint.origin,
        .mismatch = hint.mismatch,
        .keeps_payload = kind->needed && hint.origin != TT_ORIGIN_DECLARED &&
                         (kind->stock || !kind->layout_count),
    };
    return made.slots ? tt_recorder_shape(recorder, tt_buffer_str(&decoder->key), &made, shape, err)
                      : tt_fail_memory(err);
}

/* Whether the fields have just the shape's names. Arrays and repeated names do not count. */
static bool has_shape(const tt_fields *fields, tt_shape_hint hint, const tt_shape *shape)
{
    if (shape->count != fields->count || shape->origin != hint.origin ||
        shape->mismatch != hint.mismatch)
        return false;
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].element != TT_SCALAR ||
            !tt_str_is(fields->items[i].name, shape->slots[i].name) ||
            shape->slots[i].continues_array)
            return false;
    return true;
}

tt_status tt_find_shape(tt_decoder *decoder, tt_event_kind *kind, tt_shape_hint hint,
                        tt_shape **shape, tt_error *err)
{
    const tt_fields *fields = &decoder->fields;
    if (hint.origin != TT_ORIGIN_SKIPPED && fields->count == 1 &&
        tt_str_is(fields->items[0].name, "string"))
        hint.origin = TT_ORIGIN_UNSPLIT;
    *shape = kind->last_shape;
    if (*shape && has_shape(fields, hint, *shape))
        return TT_OK;

    tt_buffer *key = &decoder->key;
    key->len = 0;
    tt_buffer_add_char(key, (char)(2 * hint.origin + hint.mismatch));
    tt_buffer_add(key, (tt_str){kind->name.ptr, kind->name.len + 1});
    for (size_t i = 0; i < fields->count; i++) {
        const uint32_t mark[] = {(uint32_t)fields->items[i].name.len,
                                 (uint32_t)fields->items[i].element};
        tt_buffer_add(key, tt_bytes_of(mark, sizeof mark));
        tt_buffer_add(key, fields->items[i].name);
    }
    if (key->failed)
        return tt_fail_memory(err);

    const size_t number = tt_map_find(&decoder->recorder->shape_keys, tt_buffer_str(key));
    if (number == TT_MAP_NONE)
        return add_shape(decoder, kind, hint, shape, err);
    *shape = ((tt_shape **)decoder->recorder->shapes.items)[number];
    kind->last_shape = decoder->no_caches ? NULL : *shape;
    return TT_OK;
}

tt_status tt_make_record(tt_decoder *decoder, tt_event_kind *kind, tt_shape_hint hint,
                         tt_str payload, const tt_record **record, tt_error *err)
{
    tt_fields *fields = &decoder->fields;
    if (fields->overflowed) { /* a layout's arrays had more elements than a row has columns */
        fields->count = TT_MAX_FIELDS - 1;
        tt_fields_add(fields, tt_str_of("string"), tt_text(payload), TT_SCALAR);
        hint.known = NULL;
    }
    tt_record *made = tt_arena_take(fields->arena, sizeof *made + fields->count * sizeof(tt_value));
    if (!made || fields->arena_failed)
        return tt_fail_memory(err);

    tt_shape *shape = hint.known && !decoder->no_caches ? *hint.known : NULL;
    if (!shape) {
        const tt_status status = tt_find_shape(decoder, kind, hint, &shape, err);
        if (status != TT_OK)
            return status;
        if (hint.known)
            *hint.known = shape;
    }
    made->payload = payload;
    for (size_t i = 0; i < fields->count; i++)
        made->values[i] = fields->items[i].value;
    *record = made;
    return tt_recorder_record(decoder->recorder, shape, made, err);
}
