/*
 * Learned layouts. After inferring "cpu=1 load=5", the matcher can split any "cpu=N load=N". A
 * learned layout matches only payloads with the same kinds of token, and the same text in each
 * token that inference read. tokens.h says why that is enough.
 */
#include "base/bytes16.h"
#include "fields/infer/infer.h"
#include "fields/infer/plan.h"
#include "fields/match.h"

enum {
    MAX_LEARNED_LEN = 2048,
    MAX_LEARNED = 24, /* for one event; the payloads of further forms are inferred each time */
};

struct tt_learned {
    tt_learned *next; /* the most recently used comes first */
    void *attached;   /* the caller's */
    tt_layout layout;
};

typedef struct {
    const tt_tokens *tokens;
    tt_layout_field *fields;
    size_t count;
    tt_str *open_literal; /* where the literal text that comes next belongs */
    unsigned next_token;
    char *out; /* for all of the layout's text */
} learner;

static tt_str keep(learner *l, tt_str text)
{
    const tt_str kept = {l->out, text.len};
    l->out = mempcpy(l->out, text.ptr, text.len);
    return kept;
}

static void close_literal(learner *l, unsigned end)
{
    *l->open_literal = keep(l, tt_range_text(l->tokens, (tt_token_range){l->next_token, end}));
}

static tt_str keep_form(learner *l, tt_token_range value)
{
    const char *start = l->out;
    for (unsigned at = value.begin; at < value.end; at++) {
        const tt_token *token = &l->tokens->items[at];
        if (tt_is_text_token(token->kind) && !token->pinned)
            *l->out++ = (char)token->kind;
        else
            keep(l, tt_range_text(l->tokens, tt_token_at(at)));
    }
    return tt_str_span(start, l->out);
}

static void add_field(learner *l, tt_token_range value, tt_str name, int element)
{
    close_literal(l, value.begin);
    tt_layout_field *field = &l->fields[l->count++];
    *field = (tt_layout_field){.type = TT_FIELD_FORM, .place = (unsigned)(element + 1)};
    field->choices = keep_form(l, value);
    field->name = keep(l, name);
    l->open_literal = &field->literal;
    l->next_token = value.end;
}

/*
 * A pinned token is matched as literal text, which does not check its kind. That is unsafe for a
 * number whose kind depends on what follows, as in "12us" and "0xa (10)".
 */
static bool pins_open_number(const tt_tokens *tokens)
{
    for (unsigned at = 0; at < tokens->count; at++) {
        if (tokens->items[at].pinned && tt_is_numeric(tt_kind_at(tokens, at)) &&
            (tt_kind_at(tokens, at) == TT_TOKEN_QUANTITY || tt_kind_at(tokens, at + 2) == '('))
            return true;
    }
    return false;
}

/* A control byte in the payload would be mistaken for a token kind in a form. */
static bool has_kind_byte(tt_str payload)
{
    bool found = false;
    for (size_t i = 0; i < payload.len; i++)
        found |= (unsigned char)payload.ptr[i] < TT_TOKEN_KINDS;
    return found;
}

/* NULL when out of memory. */
static tt_learned *learn(tt_arena *arena, const tt_plan *plan, const tt_field *fields)
{
    const tt_tokens *tokens = &plan->tokens;
    size_t field_count = plan->count;
    size_t text_len = tokens->items[tokens->count].offset;
    for (size_t i = 0; i < plan->count; i++) {
        field_count += tt_is_echo(plan, i);
        text_len += fields[i].name.len;
    }
    tt_learned *learned =
        tt_arena_take(arena, sizeof *learned + field_count * sizeof(tt_layout_field) + text_len +
                                 TT_VECTOR_BYTES);
    if (!learned)
        return NULL;

    learner l = {tokens, (tt_layout_field *)(learned + 1), .open_literal = &learned->layout.prefix};
    l.out = (char *)(l.fields + field_count);
    *learned = (tt_learned){
        .layout = {.fields = l.fields, .count = field_count, .value_count = plan->count}};
    for (size_t i = 0; i < plan->count; i++) {
        const tt_token_range value = plan->fields[i].value;
        if (tt_is_echo(plan, i))
            add_field(&l, tt_token_at(value.begin - TT_ECHO_DISTANCE), tt_str_of(""), TT_SCALAR);
        add_field(&l, value, fields[i].name, fields[i].element);
    }
    close_literal(&l, tokens->count);
    memset(l.out, 0, TT_VECTOR_BYTES);
    return learned;
}

/* Not inlined: a plan takes 100 KB of stack, and most payloads need none. */
__attribute__((noinline)) static tt_learned *infer_and_learn(tt_arena *arena, tt_str payload,
                                                             tt_fields *fields)
{
    tt_plan plan;
    const size_t first = fields->count;
    if (!tt_infer_by_plan(&plan, payload, fields) || !arena || fields->overflowed ||
        fields->arena_failed || payload.len > MAX_LEARNED_LEN || has_kind_byte(payload) ||
        pins_open_number(&plan.tokens))
        return NULL;
    tt_learned *learned = learn(arena, &plan, &fields->items[first]);
    fields->arena_failed = !learned;
    return learned;
}

/* The first layout with at most `room` values that matches, which moves to the front. Or NULL. */
static inline tt_learned *read_learned(tt_learned **learned, const tt_subject *payload,
                                       tt_value *values, size_t room)
{
    tt_learned **link = learned;
    while (*link && ((*link)->layout.value_count > room ||
                     !tt_layout_read(&(*link)->layout, payload, values, NULL)))
        link = &(*link)->next;
    tt_learned *found = *link;
    if (found && link != learned) {
        *link = found->next;
        found->next = *learned;
        *learned = found;
    }
    return found;
}

void *tt_read_learned(tt_learned **learned, const tt_subject *payload, tt_value *values,
                      size_t room)
{
    const tt_subject trimmed = {tt_str_trim(payload->text), payload->limit, payload->fields};
    const tt_learned *found = read_learned(learned, &trimmed, values, room);
    return found ? found->attached : NULL;
}

void **tt_infer_cached(tt_learned **learned, tt_arena *arena, tt_str payload, tt_fields *fields)
{
    payload = tt_str_trim(payload);
    const tt_subject subject = {payload, tt_str_end(payload), fields};
    tt_value values[TT_MAX_FIELDS + 1];
    tt_learned *found = read_learned(learned, &subject, values, TT_MAX_FIELDS - fields->count);
    if (found) {
        tt_layout_add_fields(&found->layout, values, fields);
        return &found->attached;
    }

    size_t count = 0;
    for (const tt_learned *known = *learned; known; known = known->next)
        count++;
    found = infer_and_learn(count < MAX_LEARNED ? arena : NULL, payload, fields);
    if (!found)
        return NULL;
    found->next = *learned;
    *learned = found;
    return &found->attached;
}
