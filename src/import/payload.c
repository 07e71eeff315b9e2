/* From a payload, text or binary, to a record. */
#include "base/error.h"
#include "import/shortcut.h"
#include "import/split.h"

/* One record with no fields stands for all events of a kind that nobody asked for. */
static tt_status skip(tt_decoder *decoder, tt_event_kind *kind, const tt_record **record,
                      tt_error *err)
{
    if (!kind->skipped) {
        tt_record *made = tt_arena_zeroed(&decoder->recorder->names, 1, sizeof *made);
        tt_shape *shape = NULL;
        if (!made)
            return tt_fail_memory(err);
        tt_clear_fields(&decoder->fields);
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

bool tt_payload_fits(tt_decoder *decoder, const tt_event_kind *kind, tt_str payload)
{
    tt_str rest;
    for (size_t i = 0; i < kind->layout_count; i++)
        if (tt_layout_match(&kind->layouts[i], payload, tt_clear_fields(&decoder->fields), &rest))
            return true;
    return !kind->layout_count || kind->stock;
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

/* For an event whose table was not selected. */
static tt_status decode_unneeded(tt_decoder *decoder, tt_event_kind *kind,
                                 const tt_subject *payload, const tt_record **record, tt_error *err)
{
    tt_value values[TT_MAX_FIELDS + 1];
    tt_shape_hint hint;
    /* A cut line must be noticed whatever was selected. */
    if (kind->needs && !(kind->has_shortcuts && tt_take_shortcut(kind, payload, values))) {
        const tt_status status = tt_split_payload(decoder, kind, payload->text, &hint, err);
        if (status != TT_OK)
            return status;
    }
    if (!tt_str_starts(tt_str_trim_start(payload->text), TT_CLOCK_SYNC))
        return skip(decoder, kind, record, err);
    /* The trace's start depends on such markers, so they keep their text in any selection. */
    tt_fields_add(tt_clear_fields(&decoder->fields), tt_str_of("string"), tt_text(payload->text),
                  TT_SCALAR);
    hint = (tt_shape_hint){TT_ORIGIN_SKIPPED};
    return tt_make_record(decoder, kind, hint, payload->text, record, err);
}

static tt_status decode_by_names(tt_decoder *decoder, tt_event_kind *kind, tt_str payload,
                                 const tt_field *more, size_t more_count, const tt_record **record,
                                 tt_error *err)
{
    tt_shape_hint hint;
    const tt_status status = tt_split_payload(decoder, kind, payload, &hint, err);
    if (status != TT_OK)
        return status;
    add_copies(&decoder->fields, more, more_count);
    hint.known = more_count ? NULL : hint.known;
    return tt_make_record(decoder, kind, hint, payload, record, err);
}

/* The record is decoder->passing, unless the payload needs the long way. */
static tt_status decode_by_shortcut(tt_decoder *decoder, tt_event_kind *kind,
                                    const tt_subject *payload, const tt_record **record,
                                    tt_error *err)
{
    tt_record *made = (tt_record *)&decoder->passing;
    const tt_shortcut *shortcut = tt_take_shortcut(kind, payload, made->values);
    if (decoder->fields.arena_failed)
        return tt_fail_memory(err);
    if (!shortcut || !shortcut->shape)
        return decode_by_names(decoder, kind, payload->text, NULL, 0, record, err);
    made->payload = payload->text;
    *record = made;
    return tt_recorder_record(decoder->recorder, shortcut->shape, made, err);
}

/*
 * Copies the passing record for the memo. The store has its cells by now, so they are left out,
 * except for a stream, and for a lone cell, which tt_is_clock_marker() reads.
 */
static tt_status keep_record(tt_recorder *recorder, const tt_record **record, tt_error *err)
{
    const size_t count = (*record)->shape->count;
    const size_t cells = recorder->trace->streams_rows || count == 1 ? count : 0;
    const size_t size = sizeof **record + cells * sizeof(tt_value);
    void *kept = tt_arena_take(&recorder->arena, size);
    if (!kept)
        return tt_fail_memory(err);
    *record = memcpy(kept, *record, size);
    return TT_OK;
}

tt_status tt_decode_payload_with(tt_decoder *decoder, tt_event_kind *kind, tt_str text,
                                 uint32_t hash, tt_str payload, const tt_field *more,
                                 size_t more_count, const tt_record **record, tt_error *err)
{
    tt_arena *arena = &decoder->recorder->arena;
    tt_memo_entry *entry = tt_memo_add(&decoder->records, arena, text, hash);
    if (!entry)
        return tt_fail_memory(err);
    decoder->misses++;
    payload.ptr = entry->key + (payload.ptr - text.ptr);
    const tt_subject subject = {payload, entry->key + text.len + TT_MEMO_PADDING, &decoder->fields};

    tt_status status = TT_OK;
    if (!kind->needed)
        status = decode_unneeded(decoder, kind, &subject, record, err);
    else if (kind->has_shortcuts && !more_count)
        status = decode_by_shortcut(decoder, kind, &subject, record, err);
    else
        status = decode_by_names(decoder, kind, payload, more, more_count, record, err);
    if (status == TT_OK && *record == (const tt_record *)&decoder->passing)
        status = keep_record(decoder->recorder, record, err);
    if (status == TT_OK)
        entry->value = *record;
    return status;
}

tt_status tt_decode_payload(tt_decoder *decoder, tt_event_kind *kind, tt_str text, uint32_t hash,
                            tt_str payload, const tt_record **record, tt_error *err)
{
    return tt_decode_payload_with(decoder, kind, text, hash, payload, NULL, 0, record, err);
}

tt_status tt_decode_payload_once(tt_decoder *decoder, tt_event_kind *kind, tt_str text,
                                 uint32_t hash, const tt_subject *payload, const tt_record **record,
                                 tt_error *err)
{
    const bool passes = kind->last_made &&
                        (decoder->records.off || !tt_memo_pays(kind->last_made->memo)) &&
                        kind->has_shortcuts && kind->needed &&
                        !decoder->recorder->trace->streams_rows; /* which keeps a block's records */
    decoder->misses += passes;
    const tt_status status =
        passes ? decode_by_shortcut(decoder, kind, payload, record, err)
               : tt_decode_payload(decoder, kind, text, hash, payload->text, record, err);
    if (status == TT_OK) {
        kind->last_made = (*record)->shape;
        ((tt_shape *)kind->last_made)->memo.misses++;
    }
    return status;
}

tt_status tt_decode_text(tt_decoder *decoder, tt_str text, const tt_record **record, tt_error *err)
{
    const uint32_t hash = tt_memo_hash_for(&decoder->records, text);
    *record = tt_memo_find(&decoder->records, text, hash);
    if (*record)
        return TT_OK;
    tt_event_kind *kind = NULL;
    tt_str payload;
    const tt_status status = tt_decoder_route(decoder, text, &kind, &payload, err);
    return status == TT_OK ? tt_decode_payload(decoder, kind, text, hash, payload, record, err)
                           : status;
}

tt_status tt_decode_fields(tt_decoder *decoder, tt_event_kind *kind, const tt_field *fields,
                           size_t count, const tt_record **record, tt_error *err)
{
    if (!kind->needed)
        return skip(decoder, kind, record, err);
    tt_fields *own = tt_clear_fields(&decoder->fields);
    add_copies(own, fields, count);
    tt_conform_fields(kind->event_class, own, 0, true);
    return tt_make_record(decoder, kind, (tt_shape_hint){TT_ORIGIN_DECLARED}, tt_str_of(""), record,
                          err);
}
