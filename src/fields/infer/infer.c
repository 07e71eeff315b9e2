#include "fields/infer/infer.h"

#include "fields/infer/plan.h"

/* Appends the runs of name characters in text, each after an underscore but the name's first. */
static char *put_tidy(const char *name, char *out, tt_str text)
{
    while (text.len) {
        const tt_str run = tt_str_take_while(&text, tt_is_name_char);
        if (run.len == 0) {
            text = tt_str_from(text, 1);
            continue;
        }
        if (out > name)
            *out++ = '_';
        out = mempcpy(out, run.ptr, run.len);
    }
    return out;
}

static tt_str name_of(const tt_tokens *tokens, tt_naming naming, bool is_array, tt_fields *fields)
{
    const tt_str group = tt_range_text(tokens, naming.group);
    const tt_str key =
        naming.invented ? tt_str_of(naming.invented) : tt_range_text(tokens, naming.key);
    const tt_str suffix = tt_str_of(naming.suffix ? naming.suffix : "");
    tt_str untidy = key;
    tt_str_take_while(&untidy, tt_is_name_char);
    const bool needs_gap = is_array && tt_is_digit(tt_str_end(key)[-1]); /* p90_1, not p901 */
    if (group.len + untidy.len + suffix.len == 0 && !needs_gap)
        return key;

    char *const name = tt_fields_room(fields, group.len + key.len + suffix.len + 3);
    if (!name)
        return key;
    char *end = put_tidy(name, name, group);
    end = put_tidy(name, end, key);
    end = put_tidy(name, end, suffix);
    *end = '_';
    return tt_str_span(name, end + needs_gap);
}

/* A bit for a name that inference may invent; else 0. */
static unsigned invented_bit(tt_str name)
{
    static const char *const names[] = {"label", "value",  "dev",  "uuid",  "function",
                                        "ip",    "ret_ip", "func", "string"};
    for (unsigned i = 0; name.len && i < sizeof names / sizeof *names; i++) {
        if (*name.ptr == *names[i] && tt_str_is(name, names[i]))
            return 1U << i;
    }
    return 0;
}

static void add_fields(const tt_plan *plan, tt_fields *fields)
{
    const tt_tokens *tokens = &plan->tokens;
    unsigned printed = 0;
    for (size_t i = 0; i < plan->count; i++)
        printed |= invented_bit(tt_range_text(tokens, plan->fields[i].naming.key));

    for (size_t i = 0; i < plan->count; i++) {
        const tt_planned_field *field = &plan->fields[i];
        tt_naming naming = field->naming;
        if (naming.invented && (printed & invented_bit(tt_str_of(naming.invented))))
            naming.invented = "arg"; /* a printed key must not become value_2 */
        tt_fields_add(fields, name_of(tokens, naming, field->element != TT_SCALAR, fields),
                      tt_value_by_look(tt_range_text(tokens, field->value)), field->element);
    }
}

/* Drops the planned fields from `kept` on, and returns the text that they stand in. */
static tt_str cut_plan(tt_plan *plan, size_t kept)
{
    const tt_planned_field *first = &plan->fields[kept];
    const unsigned kept_end = kept ? first[-1].value.end : 0;
    const tt_token_range key = first->naming.key;
    const bool has_own_key = !tt_range_is_empty(key) && key.begin >= kept_end;
    plan->count = kept;
    return tt_range_text(
        &plan->tokens,
        (tt_token_range){has_own_key ? key.begin : first->value.begin, plan->tokens.count});
}

bool tt_infer_by_plan(tt_plan *plan, tt_str payload, tt_fields *fields)
{
    const size_t room = TT_MAX_FIELDS - fields->count;
    tt_str unsplit = tt_str_trim(payload);
    plan->tokens.count = 0;
    bool is_planned = false;
    if (room && tt_plan_payload(plan, unsplit)) {
        is_planned = plan->count <= room;
        unsplit = is_planned ? tt_str_of("") : cut_plan(plan, room - 1);
        add_fields(plan, fields);
    } else if (plan->tokens.count > 1) { /* a sentence; a lone token might be taken for a number */
        plan->count = 0;
        tt_plan_add(plan, (tt_naming){0}, (tt_token_range){0, plan->tokens.count}, TT_SCALAR);
        is_planned = true;
    }
    if (unsplit.len)
        tt_fields_add(fields, tt_str_of("string"), tt_text(unsplit), TT_SCALAR);
    return is_planned;
}

void tt_infer(tt_str payload, tt_fields *fields)
{
    tt_plan plan;
    tt_infer_by_plan(&plan, payload, fields);
}
