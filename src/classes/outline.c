#include "classes/outline.h"

#include "base/error.h"
#include "base/map.h"
#include "fields/infer/plan.h"

enum {
    MAX_PASSES = 4,
    TYPE_GAP = '\0', /* in a draft's text, where a field's type will stand */
};

/* Objections: the types that some row's value rules out for a field. */
enum {
    NOT_INT = 1,
    NOT_HEX = 2,
    NOT_DECIMAL = 4,
    NOT_TEXT = 8,
    NOT_WORD = 16,
    IS_NAME = 32, /* such as comm, which may have a blank in another trace */
};

/* One form of payload. */
typedef struct {
    uint8_t *objections; /* for each TYPE_GAP */
    tt_str source;
    tt_layout layout;
    bool used;
} draft;

typedef struct {
    tt_arena *arena;
    tt_buffer text;       /* of the last record's draft */
    tt_buffer objections; /* likewise */
    tt_map texts;
    draft drafts[TT_MAX_OUTLINES]; /* numbered as in texts */
    draft *order[TT_MAX_OUTLINES];
    bool hopeless; /* no set of layouts can give the rows' cells */
    bool reordered;
    tt_plan plan;
    tt_fields fields;
    tt_record_room room;
} outliner;

static bool is_plain_hex(tt_value value)
{
    return value.kind == TT_HEX && !value.upper_case &&
           (value.len <= 1 || (value.len <= 16 && value.u >> 4 * (value.len - 1)));
}

static unsigned objections_to(tt_value value, bool is_name)
{
    const bool is_int = value.kind == TT_INT || value.kind == TT_UINT;
    tt_str after_word = tt_value_str(value);
    const bool is_word = !tt_value_has_text(value) ||
                         (tt_str_take_while(&after_word, tt_is_not_blank).len && !after_word.len);
    return (unsigned)((is_int ? 0 : NOT_INT) | (is_plain_hex(value) ? 0 : NOT_HEX) |
                      (is_int || value.kind == TT_DECIMAL ? 0 : NOT_DECIMAL) |
                      (value.kind == TT_TEXT ? 0 : NOT_TEXT) | (is_word ? 0 : NOT_WORD) |
                      (is_name ? IS_NAME : 0));
}

static const char *type_for(unsigned objections)
{
    if (!(objections & NOT_INT))
        return ":int";
    if (!(objections & NOT_HEX))
        return ":hex";
    if (!(objections & NOT_DECIMAL))
        return ":decimal";
    if (!(objections & (NOT_WORD | IS_NAME)))
        return ":word";
    return objections & NOT_TEXT ? ":auto" : "";
}

static void add_literal(outliner *o, tt_str literal)
{
    while (literal.len) {
        const tt_str blanks = tt_str_take_while(&literal, tt_is_blank);
        if (blanks.len) {
            tt_buffer_add_char(&o->text, *blanks.ptr);
            tt_buffer_add_text(&o->text, blanks.len > 1 ? "{_:blanks}" : ""); /* padding */
            continue;
        }
        const char c = *literal.ptr;
        o->hopeless |= c == TYPE_GAP;
        tt_buffer_add(&o->text, (tt_str){c == '{' ? "{{" : "}}", c == '{' || c == '}' ? 2 : 0});
        tt_buffer_add(&o->text, (tt_str){literal.ptr, c != '{' && c != '}'});
        literal = tt_str_from(literal, 1);
    }
}

/* How many fields from this one on are an array of decimals in braces; else 0. */
static size_t array_length(const outliner *o, const tt_record *record, size_t first)
{
    const tt_plan *plan = &o->plan;
    const unsigned begin = plan->fields[first].value.begin;
    if (plan->fields[first].element != 0 || tt_kind_at(&plan->tokens, begin - (begin > 0)) != '{')
        return 0;
    size_t count = 0;
    for (; first + count < plan->count && plan->fields[first + count].element == (int)count;
         count++) {
        if (record->values[first + count].kind != TT_INT)
            return 0;
    }
    const unsigned closer = plan->tokens.items[begin - 1].closer;
    return closer == plan->fields[first + count - 1].value.end ? count : 0;
}

/* In "flags  len 1", inference puts the empty value before both blanks, a layout between them. */
static tt_str place_empty_value(outliner *o, tt_str value, tt_str payload)
{
    const char before = value.ptr[-1];
    const bool follows_gap = before == '=' && !tt_is_blank(value.ptr[-2]);
    if (follows_gap || before == '"' || before == '\'')
        return value;
    if (value.ptr == tt_str_end(payload)) {
        tt_buffer_add_char(&o->text, ' ');
    } else if (*value.ptr == ' ') {
        tt_buffer_add_char(&o->text, ' ');
        value.ptr++;
    }
    return value;
}

static void add_field(outliner *o, const tt_record *record, size_t index)
{
    const tt_naming naming = o->plan.fields[index].naming;
    const bool is_name = !tt_range_is_empty(naming.key) && !naming.suffix &&
                         tt_names_free_text(&o->plan.tokens, naming.key.end - 1);
    tt_buffer_printf(&o->text, "{%s%c}", record->shape->slots[index].name, TYPE_GAP);
    /* A last text field would keep the blanks that inference trims. */
    const bool is_padded =
        index + 1 == o->plan.count && tt_is_blank(tt_str_end(record->payload)[-1]);
    const unsigned objections = objections_to(record->values[index], is_name);
    tt_buffer_add_char(&o->objections, (char)(objections | (is_padded ? NOT_TEXT : 0)));
}

/* Fills text and objections. False for a record that was not split. */
static bool draft_record(outliner *o, const tt_record *record)
{
    const tt_plan *plan = &o->plan;
    const tt_str payload = tt_str_trim(record->payload);
    o->text.len = o->objections.len = 0;
    if (!tt_plan_payload(&o->plan, payload) || plan->count != record->shape->count)
        return false;

    const char *done = payload.ptr;
    for (size_t i = 0; i < plan->count; i++) {
        tt_token_range range = plan->fields[i].value;
        const size_t elements = array_length(o, record, i);
        if (elements)
            range = (tt_token_range){range.begin - 1, plan->fields[i + elements - 1].value.end + 1};
        else if (tt_is_echo(plan, i)) /* {x:int} takes both */
            range = (tt_token_range){range.begin - TT_ECHO_DISTANCE, range.end + 1};
        tt_str value = tt_range_text(&plan->tokens, range);
        add_literal(o, tt_str_span(done, value.ptr));
        if (!value.len)
            value = place_empty_value(o, value, payload);
        done = tt_str_end(value);

        const char *const name = record->shape->slots[i].name;
        if (elements)
            tt_buffer_printf(&o->text, "{%.*s:array}", (int)strlen(name) - 1, name);
        else
            add_field(o, record, i);
        i += elements - (elements > 0);
    }
    add_literal(o, tt_str_span(done, tt_str_end(payload)));
    return true;
}

static tt_status gather(outliner *o, const tt_record *record, tt_error *err)
{
    if (!draft_record(o, record))
        return TT_OK;
    const size_t known = o->texts.count;
    const size_t number = tt_map_add(&o->texts, tt_buffer_str(&o->text));
    if (number == TT_MAP_NONE || o->text.failed || o->objections.failed)
        return tt_fail_memory(err);
    o->hopeless |= number == TT_MAX_OUTLINES;
    if (o->hopeless)
        return TT_OK;

    draft *d = &o->drafts[number];
    if (number == known)
        d->objections = tt_arena_zeroed(o->arena, o->objections.len + 1, 1);
    if (!d->objections)
        return tt_fail_memory(err);
    for (size_t i = 0; i < o->objections.len; i++)
        d->objections[i] |= (uint8_t)o->objections.data[i];
    return TT_OK;
}

static tt_status compile_draft(outliner *o, size_t number, tt_error *err)
{
    draft *d = o->order[number] = &o->drafts[number];
    tt_str text = tt_map_key(&o->texts, number);
    o->text.len = 0;
    for (const uint8_t *objections = d->objections; text.len; objections++) {
        tt_buffer_add(&o->text, tt_str_take_until(&text, TYPE_GAP));
        tt_buffer_add_text(&o->text, text.len ? type_for(*objections) : "");
    }
    d->source = (tt_str){tt_arena_copy(o->arena, tt_buffer_str(&o->text)), o->text.len};
    if (!d->source.ptr || o->text.failed)
        return tt_fail_memory(err);
    const tt_status status = tt_layout_compile(o->arena, d->source, &d->layout, NULL, err);
    o->hopeless |= status == TT_ERR_ARGUMENT; /* too many fields */
    return status == TT_ERR_ARGUMENT ? TT_OK : status;
}

static bool is_same_cell(const tt_field *field, const char *column, tt_value cell)
{
    tt_number_text scratch[2];
    tt_str ours;
    tt_str theirs;
    ours.ptr = tt_value_text(field->value, &scratch[0], &ours.len);
    theirs.ptr = tt_value_text(cell, &scratch[1], &theirs.len);
    return field->value.kind == cell.kind && tt_str_equal(ours, theirs) &&
           strncmp(column, field->name.ptr, field->name.len) == 0 &&
           (field->element == TT_SCALAR ? !column[field->name.len]
                                        : !strchr(column + field->name.len, '_'));
}

static bool matches(outliner *o, const draft *d, const tt_record *record, tt_str *rest)
{
    o->fields.count = 0;
    return tt_layout_match(&d->layout, record->payload, &o->fields, rest);
}

static bool gave_cells_of(const outliner *o, const tt_record *record)
{
    bool same = o->fields.count == record->shape->count;
    for (size_t i = 0; same && i < o->fields.count; i++)
        same = is_same_cell(&o->fields.items[i], record->shape->slots[i].name, record->values[i]);
    return same;
}

/* The first layout that fits must be right. If only a later one is, that moves before it. */
static void verify(outliner *o, const tt_record *record)
{
    const bool stays_whole = record->shape->origin == TT_ORIGIN_UNSPLIT || !record->shape->count;
    size_t first_wrong = SIZE_MAX;
    for (size_t i = 0; i < o->texts.count; i++) {
        draft *d = o->order[i];
        tt_str rest;
        if (!matches(o, d, record, stays_whole ? &rest : NULL))
            continue;
        if (stays_whole || !gave_cells_of(o, record)) {
            first_wrong = first_wrong < i ? first_wrong : i;
            continue;
        }
        for (; i > first_wrong; i--)
            o->order[i] = o->order[i - 1];
        o->order[i] = d;
        d->used = true;
        o->reordered |= first_wrong != SIZE_MAX;
        return;
    }
    o->hopeless |= !stays_whole || first_wrong != SIZE_MAX;
}

static void settle_order(outliner *o, const tt_table *table)
{
    o->reordered = true;
    for (unsigned pass = 0; pass < MAX_PASSES && o->reordered && !o->hopeless; pass++) {
        o->reordered = false;
        for (size_t i = 0; i < o->texts.count; i++)
            o->drafts[i].used = false;
        for (size_t row = 0; row < table->row_count && !o->hopeless; row++)
            verify(o, tt_table_record(table, row, &o->room));
    }
    o->hopeless |= o->reordered;
}

static tt_status outline(outliner *o, const tt_table *table, tt_outlines *outlines, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t row = 0; row < table->row_count && status == TT_OK && !o->hopeless; row++)
        status = gather(o, tt_table_record(table, row, &o->room), err);
    for (size_t i = 0; i < o->texts.count && status == TT_OK && !o->hopeless; i++)
        status = compile_draft(o, i, err);
    if (status != TT_OK)
        return status;

    settle_order(o, table);
    for (size_t i = 0; i < o->texts.count && !o->hopeless; i++) {
        if (o->order[i]->used) {
            outlines->sources[outlines->count] = o->order[i]->source;
            outlines->layouts[outlines->count++] = o->order[i]->layout;
        }
    }
    return TT_OK;
}

tt_status tt_outline_table(const tt_table *table, tt_arena *arena, tt_outlines *outlines,
                           tt_error *err)
{
    const tt_allocator *alloc = arena->store->alloc;
    outlines->count = 0;
    outliner *o = tt_alloc_zeroed(alloc, 1, sizeof *o);
    if (!o)
        return tt_fail_memory(err);
    o->arena = o->fields.arena = arena;
    o->text.alloc = o->objections.alloc = o->texts.alloc = alloc;
    const tt_status status = outline(o, table, outlines, err);
    tt_buffer_free(&o->text);
    tt_buffer_free(&o->objections);
    tt_map_free(&o->texts);
    tt_free(alloc, o);
    return status;
}
