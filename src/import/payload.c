/* Splitting a payload: by a pattern, by a layout, by a layout and inference, or by inference. */
#include "base/error.h"
#include "fields/syscall.h"
#include "fields/token.h"
#include "import/needs.h"
#include "import/record.h"

static tt_fields *clear_fields(tt_decoder *decoder)
{
    decoder->fields.count = 0;
    decoder->fields.overflowed = false;
    return &decoder->fields;
}

/* One record with no fields stands for all events of a kind that nobody asked for. */
static tt_status skip(tt_decoder *decoder, tt_event_kind *kind, const tt_record **record,
                      tt_error *err)
{
    if (!kind->skipped) {
        tt_record *made = tt_arena_zeroed(&decoder->recorder->names, 1, sizeof *made);
        tt_shape *shape = NULL;
        if (!made)
            return tt_fail_memory(err);
        clear_fields(decoder);
        tt_status status =
            tt_find_shape(decoder, kind, (tt_shape_hint){TT_ORIGIN_SKIPPED}, &shape, err);
        if (status == TT_OK)
            status = tt_recorder_record(decoder->recorder, shape, made, err);
        if (status != TT_OK)
            return status;
        kind->skipped = made;
    }
    *record = kind->skipped;
    return TT_OK;
}

/* The first layout that fits, or NULL. */
static const tt_layout *match_layouts(const tt_event_kind *kind, tt_str payload, tt_fields *fields,
                                      tt_str *rest)
{
    for (size_t i = 0; i < kind->layout_count; i++)
        if (tt_layout_match(&kind->layouts[i], payload, fields, rest))
            return &kind->layouts[i];
    return NULL;
}

bool tt_payload_fits(tt_decoder *decoder, const tt_event_kind *kind, tt_str payload)
{
    tt_str rest;
    return !kind->layout_count || kind->stock ||
           match_layouts(kind, payload, clear_fields(decoder), &rest);
}

/* Appends the fields of what follows a layout, or with no layout of a whole payload. */
static tt_shape **infer(tt_decoder *decoder, tt_event_kind *kind, const tt_layout *layout,
                        tt_str text)
{
    if (decoder->no_caches) {
        tt_infer(text, &decoder->fields);
        return NULL;
    }
    tt_learned **learned = &kind->learned[layout ? layout - kind->layouts + 1 : 0];
    return tt_infer_cached(learned, &decoder->recorder->names, text, &decoder->fields);
}

static tt_shape_hint split(tt_decoder *decoder, tt_event_kind *kind, tt_str payload)
{
    tt_fields *fields = &decoder->fields;
    tt_shape_hint hint = {TT_ORIGIN_DECLARED};
    const bool is_other_spelling = kind->stock && !tt_stock_event_applies(kind->stock, payload);
    const tt_layout *layout = is_other_spelling ? NULL : match_layouts(kind, payload, fields, NULL);
    if (layout && !layout->has_array)
        hint.known = &kind->layout_shapes[layout - kind->layouts];
    hint.is_whole = layout != NULL;
    if (layout || (kind->is_syscall && tt_split_syscall(payload, fields)))
        return hint;

    /* Vendor kernels add fields at the end. */
    tt_str rest = payload;
    layout = is_other_spelling ? NULL : match_layouts(kind, payload, fields, &rest);
    if (!layout) {
        hint = (tt_shape_hint){TT_ORIGIN_INFERRED, kind->has_format};
        rest = payload;
    }
    const size_t first = fields->count;
    hint.known = infer(decoder, kind, layout, rest);
    if (kind->stock && kind->stock->hex && !is_other_spelling)
        tt_conform_stock_fields(kind->stock, fields);

    /*
     * Don't cache the shape if the class renames or retypes a field (cpu_frequency's "state"
     * becomes "frequency"). So a cached shape also says that there is nothing to conform.
     */
    const bool is_cached = hint.known && *hint.known;
    if ((!is_cached && kind->event_class &&
         tt_conform_fields(kind->event_class, fields, first, tt_has_echoed_number(rest))) ||
        (layout && layout->has_array))
        hint.known = NULL;
    return hint;
}

/* Appends fields and copies their text. */
static void add_copies(tt_fields *own, const tt_field *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tt_value value = fields[i].value;
        if (tt_value_has_text(value)) {
            value.text = tt_arena_copy(own->arena, tt_value_str(value));
            own->arena_failed |= !value.text;
            value = value.text ? value : tt_null();
        }
        tt_fields_add(own, fields[i].name, value, fields[i].element);
    }
}

/* Fills decoder->fields. */
static tt_status split_payload(tt_decoder *decoder, tt_event_kind *kind, tt_str payload,
                               tt_shape_hint *hint, tt_error *err)
{
    tt_fields *fields = clear_fields(decoder);
    bool matched = false;
    if (kind->event_class && kind->event_class->pattern) {
        const tt_status status = tt_pattern_match(
            kind->event_class->pattern, &decoder->pattern_scratch, payload, fields, &matched, err);
        if (status != TT_OK)
            return status;
    }
    *hint = matched ? (tt_shape_hint){TT_ORIGIN_DECLARED} : split(decoder, kind, payload);
    return kind->needs ? tt_check_needs(decoder, kind, payload, hint->is_whole, err) : TT_OK;
}

tt_status tt_decode_payload_with(tt_decoder *decoder, tt_event_kind *kind, tt_str text,
                                 uint32_t hash, tt_str payload, const tt_field *more,
                                 size_t more_count, const tt_record **record, tt_error *err)
{
    tt_arena *arena = &decoder->recorder->arena;
    tt_memo_entry *entry = tt_memo_add(&decoder->records, arena, text, hash);
    if (!entry)
        return tt_arena_failure(arena, err);
    payload.ptr = entry->key + (payload.ptr - text.ptr);

    tt_shape_hint hint = {0};
    tt_status status = TT_OK;
    if (kind->needed || kind->needs) /* a cut line must be noticed whatever was selected */
        status = split_payload(decoder, kind, payload, &hint, err);
    if (status == TT_OK && kind->needed) {
        add_copies(&decoder->fields, more, more_count);
        hint.known = more_count ? NULL : hint.known;
        status = tt_make_record(decoder, kind, hint, payload, record, err);
    } else if (status == TT_OK && tt_str_starts(tt_str_trim_start(payload), TT_CLOCK_SYNC)) {
        /* The trace's start depends on such markers, so they keep their text in any selection. */
        tt_fields_add(clear_fields(decoder), tt_str_of("string"), tt_text(payload), TT_SCALAR);
        status =
            tt_make_record(decoder, kind, (tt_shape_hint){TT_ORIGIN_SKIPPED}, payload, record, err);
    } else if (status == TT_OK) {
        status = skip(decoder, kind, record, err);
    }
    if (status == TT_OK)
        entry->value = *record;
    return status;
}

tt_status tt_decode_payload(tt_decoder *decoder, tt_event_kind *kind, tt_str text, uint32_t hash,
                            tt_str payload, const tt_record **record, tt_error *err)
{
    return tt_decode_payload_with(decoder, kind, text, hash, payload, NULL, 0, record, err);
}

tt_status tt_decode_text(tt_decoder *decoder, tt_str text, const tt_record **record, tt_error *err)
{
    const uint32_t hash = tt_memo_hash(text);
    *record = tt_memo_find(&decoder->records, text, hash);
    if (*record)
        return TT_OK;
    tt_route route;
    tt_event_kind *kind = NULL;
    tt_route_event(decoder->registry, text, &route);
    const tt_status status = tt_decoder_kind(decoder, route.word, &kind, err);
    return status == TT_OK
               ? tt_decode_payload(decoder, kind, text, hash, route.payload, record, err)
               : status;
}

tt_status tt_decode_fields(tt_decoder *decoder, tt_event_kind *kind, const tt_field *fields,
                           size_t count, const tt_record **record, tt_error *err)
{
    if (!kind->needed)
        return skip(decoder, kind, record, err);
    tt_fields *own = clear_fields(decoder);
    add_copies(own, fields, count);
    tt_conform_fields(kind->event_class, own, 0, true);
    return tt_make_record(decoder, kind, (tt_shape_hint){TT_ORIGIN_DECLARED}, tt_str_of(""), record,
                          err);
}
