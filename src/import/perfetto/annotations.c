/* A track event's debug annotations, flattened to keys and values. */
#include "import/perfetto/perfetto.h"

enum {
    NAME_IID = 1,
    NESTED_VALUE = 8,
    NAME = 10,
    DICT_ENTRIES = 11,
    ARRAY_VALUES = 12,

    NESTED_KEYS = 2,
    NESTED_DICT_VALUES = 3,
    NESTED_ARRAY_VALUES = 4,

    DEEPEST = 32,
    LONGEST_KEY = 1024,
};

typedef enum {
    NO_VALUE,
    BOOLEAN,
    UNSIGNED,
    SIGNED,
    REAL,
    TEXT,
    POINTER,
    INTERNED,
} value_form;

enum {
    VALUE_FIELDS = 18
};

/* The two generations of the message, by field number. */
static const value_form annotation_forms[VALUE_FIELDS] = {
    [2] = BOOLEAN, [3] = UNSIGNED, [4] = SIGNED, [5] = REAL,
    [6] = TEXT,    [7] = POINTER,  [9] = TEXT,   [17] = INTERNED,
};
static const value_form nested_forms[VALUE_FIELDS] = {
    [5] = SIGNED, [6] = REAL, [7] = BOOLEAN, [8] = TEXT};

/* The key so far is in p->text. */
typedef struct {
    tt_perfetto *p;
    unsigned depth;
} flattener;

static tt_value cell_of(tt_perfetto *p, value_form form, tt_wire_value value)
{
    switch (form) {
    case BOOLEAN:
        return tt_text(tt_str_of(value.number ? "true" : "false"));
    case UNSIGNED:
        return tt_uint(value.number);
    case SIGNED:
        return tt_int((int64_t)value.number);
    case REAL:
        return tt_real(tt_wire_double(value.number));
    case POINTER:
        return tt_hex(value.number);
    case INTERNED:
        return tt_cell_or_null(tt_interned_text(p, TT_INTERNED_ANNOTATION_TEXT, value.number));
    default:
        return tt_text(tt_wire_bytes(value));
    }
}

/* One with no value of its own, such as an empty array, is null. */
static void add_leaf(flattener *f, const tt_message *message, const value_form *forms)
{
    tt_argument *leaf = tt_vector_push(&f->p->annotations, f->p->trace->alloc, sizeof *leaf);
    const tt_value *key = tt_keep_scratch(f->p);
    if (!leaf || !key) {
        f->p->tracks->failed = true;
        f->p->annotations.count = 0;
        return;
    }
    *leaf = (tt_argument){.key = key};
    for (uint64_t bits = message->present % (1U << VALUE_FIELDS); bits; bits &= bits - 1) {
        const int field = __builtin_ctzll(bits);
        if (forms[field] == NO_VALUE)
            continue;
        f->p->damaged |= (forms[field] == TEXT) != (message->values[field].bytes != NULL);
        leaf->value = cell_of(f->p, forms[field], message->values[field]);
    }
}

static void add_value(flattener *f, const tt_message *message, const value_form *forms);

/* A member with no name is an array's element. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static void add_member(flattener *f, const tt_message *member, const value_form *forms,
                       const tt_str *name, size_t index)
{
    tt_buffer *key = &f->p->text;
    const size_t outer_len = key->len;
    if (f->depth == DEEPEST || outer_len + (name ? name->len : 0) > LONGEST_KEY) {
        f->p->tally.reasons[TT_TALLY_PAST_LIMIT]++;
        return;
    }
    if (name) {
        tt_buffer_add_char(key, '.');
        tt_buffer_add(key, *name);
    } else {
        tt_buffer_printf(key, "[%zu]", index);
    }
    f->depth++;
    add_value(f, member, forms);
    f->depth--;
    key->len = outer_len;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_named(flattener *f, tt_repeated annotations)
{
    for (tt_message member; tt_next_message(&annotations, &member);) {
        tt_str name = tt_message_bytes(&member, NAME);
        if (tt_message_has(&member, NAME_IID))
            name = tt_value_str(tt_cell_or_null(tt_interned_text(
                f->p, TT_INTERNED_ANNOTATION_NAME, tt_message_uint(&member, NAME_IID))));
        add_member(f, &member, annotation_forms, &name, 0);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_value(flattener *f, const tt_message *message, const value_form *forms)
{
    const bool nested = forms == nested_forms;
    const unsigned array = nested ? NESTED_ARRAY_VALUES : ARRAY_VALUES;
    tt_message member;
    if (tt_message_has(message, array)) {
        tt_repeated elements = tt_message_each(message, array);
        for (size_t index = 0; tt_next_message(&elements, &member); index++)
            add_member(f, &member, forms, NULL, index);
    } else if (nested && tt_message_has(message, NESTED_DICT_VALUES)) {
        tt_repeated keys = tt_message_each(message, NESTED_KEYS);
        tt_repeated values = tt_message_each(message, NESTED_DICT_VALUES);
        for (tt_wire_value key; tt_next_value(&keys, &key) && tt_next_message(&values, &member);) {
            const tt_str name = tt_wire_bytes(key);
            add_member(f, &member, forms, &name, 0);
        }
    } else if (!nested && tt_message_has(message, DICT_ENTRIES)) {
        add_named(f, tt_message_each(message, DICT_ENTRIES));
    } else if (!nested && tt_message_has(message, NESTED_VALUE)) {
        tt_message_open(message, NESTED_VALUE, &member);
        add_value(f, &member, nested_forms);
    } else {
        add_leaf(f, message, forms);
    }
}

void tt_decode_annotations(tt_perfetto *p, tt_repeated annotations)
{
    flattener f = {.p = p};
    p->text.len = 0;
    tt_buffer_add_text(&p->text, "debug");
    add_named(&f, annotations);
}

/* Returns the text's row. */
static uint64_t keep_text(tt_perfetto *p, tt_value text)
{
    static const tt_column_spec column = {"text", TT_TYPE_TEXT};
    tt_status status = TT_OK;
    if (!p->annotation_text_count)
        status = tt_builder_start(&p->annotation_texts, p->trace, "annotation_texts", &column, 1,
                                  &p->failure);
    if (status == TT_OK)
        status = tt_builder_add_row(&p->annotation_texts, &text, &p->failure);
    p->tracks->failed |= status != TT_OK;
    return p->annotation_text_count++;
}

void tt_log_annotations(tt_perfetto *p, int64_t ts_ns)
{
    for (size_t i = 0; i < p->annotations.count && !p->tracks->failed; i++) {
        const tt_argument *argument = (const tt_argument *)p->annotations.items + i;
        const tt_value value = argument->value;
        const tt_annotation annotation = {
            .key = argument->key,
            .bits = value.kind == TT_TEXT ? keep_text(p, value) : value.u,
            .kind = value.kind,
        };
        tt_tracks_annotate(p->tracks, &p->tracks->event_annotations, ts_ns, &annotation);
    }
}

tt_status tt_finish_annotations(tt_perfetto *p, tt_error *err)
{
    return p->annotation_text_count
               ? tt_builder_finish(&p->annotation_texts, &p->tracks->annotation_texts, err)
               : TT_OK;
}
