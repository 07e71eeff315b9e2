#include "import/split.h"

#include "base/error.h"
#include "fields/field_types.h"
#include "fields/syscall.h"
#include "fields/token.h"
#include "import/shortcut.h"

typedef struct {
    tt_decoder *decoder;
    tt_event_kind *kind;
    tt_shape_hint hint;
    bool is_whole;        /* a layout matched all of the payload */
    void **place;         /* where the shortcut for such payloads belongs, if they can have one */
    tt_shortcut shortcut; /* what it would be */
} splitter;

static const tt_class_key *key_of(const tt_event_kind *kind, tt_str name)
{
    static const tt_class_key bare_hex = {.column = {"hex", 3}, .type = TT_FIELD_HEX};
    if (kind->stock)
        return kind->stock->hex && tt_stock_column_is_hex(kind->stock, name) ? &bare_hex : NULL;
    return kind->event_class ? tt_class_find_key(kind->event_class, name) : NULL;
}

/* Notes the key of each inferred field. There is no shortcut if a key adds or drops a field. */
static void note_keys(splitter *s, size_t first)
{
    tt_fields *fields = &s->decoder->fields;
    const tt_class_key *keys[TT_MAX_FIELDS];
    bool has_keys = false;
    for (size_t i = 0; i < fields->count; i++) {
        const tt_class_key *key = keys[i] =
            i < first ? NULL : key_of(s->kind, fields->items[i].name);
        has_keys |= key != NULL;
        if (key && (!key->column.len || tt_field_is_array(key->type) ||
                    (fields->items[i].element != TT_SCALAR && !s->kind->stock)))
            s->place = NULL;
    }
    if (!has_keys || !s->place)
        return;
    const size_t size = fields->count * sizeof(const tt_class_key *);
    void *kept = tt_arena_take(&s->decoder->recorder->names, size);
    fields->arena_failed |= !kept;
    s->shortcut.keys = kept ? memcpy(kept, (const void *)keys, size) : NULL;
}

/* Appends the fields of what follows a layout, or with no layout those of the whole payload. */
static void infer_rest(splitter *s, const tt_layout *layout, tt_str rest, bool is_stock_spelling)
{
    tt_event_kind *kind = s->kind;
    tt_fields *fields = &s->decoder->fields;
    const size_t first = fields->count;
    if (s->decoder->no_caches || (kind->stock && !is_stock_spelling))
        tt_infer(rest, fields);
    else
        s->place = tt_infer_cached(&tt_cache_of(kind, layout)->learned,
                                   &s->decoder->recorder->names, rest, fields);
    if (s->place && !*s->place && !(layout && layout->has_array))
        note_keys(s, first);

    const bool has_keys = is_stock_spelling || (kind->event_class && kind->event_class->key_count);
    s->shortcut.numbers_are_exact = has_keys && tt_has_echoed_number(rest);
    for (size_t i = first; is_stock_spelling && i < fields->count; i++) {
        tt_field *field = &fields->items[i];
        if (key_of(kind, field->name))
            field->value =
                tt_conform_value(TT_FIELD_HEX, field->value, s->shortcut.numbers_are_exact, fields);
    }
    tt_conform_fields(kind->event_class, fields, first, s->shortcut.numbers_are_exact);
}

static void split(splitter *s, tt_str payload)
{
    tt_event_kind *kind = s->kind;
    tt_fields *fields = &s->decoder->fields;
    const bool is_stock_spelling = kind->stock && tt_stock_event_applies(kind->stock, payload);
    const size_t layout_count = kind->stock && !is_stock_spelling ? 0 : kind->layout_count;
    const tt_subject subject = {payload, tt_str_end(payload), fields};
    tt_value values[TT_MAX_FIELDS + 1];
    tt_str rest;
    const tt_layout *layout =
        tt_choose_layout(kind->layouts, layout_count, &subject, values, &rest);
    if (layout)
        tt_layout_add_fields(layout, values, fields);
    else
        s->hint = (tt_shape_hint){TT_ORIGIN_INFERRED, kind->has_format};

    s->is_whole = layout && !rest.ptr;
    if (s->is_whole)
        s->place = &tt_cache_of(kind, layout)->whole;
    else
        infer_rest(s, layout, layout ? rest : payload, is_stock_spelling);
    if (layout && layout->has_array) /* its columns depend on the array's length */
        s->place = NULL;
}

static tt_status keep_shortcut(splitter *s, tt_error *err)
{
    const tt_fields *fields = &s->decoder->fields;
    tt_shortcut *kept = tt_arena_take(&s->decoder->recorder->names, sizeof *kept);
    if (!kept || fields->arena_failed)
        return tt_fail_memory(err);
    *kept = s->shortcut;
    kept->count = fields->count;
    if (s->kind->needs && !s->is_whole)
        kept->needs = tt_find_needs(s->kind, fields);
    if (kept->count > s->kind->most_values)
        s->kind->most_values = kept->count;
    s->kind->has_shortcuts = true;
    *s->place = kept;
    return TT_OK;
}

tt_status tt_split_payload(tt_decoder *decoder, tt_event_kind *kind, tt_str payload,
                           tt_shape_hint *hint, tt_error *err)
{
    splitter s = {decoder, kind, {TT_ORIGIN_DECLARED}};
    tt_fields *fields = tt_clear_fields(&decoder->fields);
    const tt_pattern *pattern = kind->event_class ? kind->event_class->pattern : NULL;
    bool matched = kind->is_syscall && tt_split_syscall(payload, fields);
    tt_status status = pattern ? tt_pattern_match(pattern, &decoder->pattern_scratch, payload,
                                                  fields, &matched, err)
                               : TT_OK;
    if (status == TT_OK && !matched)
        split(&s, payload);

    /* A shortcut would skip the pattern or the system call's parser, which come first. */
    if (status == TT_OK && s.place && !pattern && !kind->is_syscall && !decoder->no_caches) {
        status = *s.place ? TT_OK : keep_shortcut(&s, err);
        s.hint.known = status == TT_OK ? &((tt_shortcut *)*s.place)->shape : NULL;
    }
    *hint = s.hint;
    return status == TT_OK && kind->needs ? tt_check_needs(decoder, kind, payload, s.is_whole, err)
                                          : status;
}
