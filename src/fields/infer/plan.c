/* A walk through a payload and its brackets, and the verdict on whether it is prose. */
#include "fields/infer/pairing.h"

enum {
    MAX_DEPTH = 4
};

static tt_bracket_level enter_group(const tt_pairing *r, tt_bracket_level *outer)
{
    const unsigned opener = outer->rest.begin;
    const unsigned closer = r->tokens->items[opener].closer;
    const unsigned end = closer ? closer : outer->rest.end;
    const tt_bracket_level inner = {
        .rest = {tt_skip_blank(r->tokens, opener + 1), end},
        .group = tt_range_is_empty(outer->holder) ? outer->group : outer->holder,
        .first_field = tt_range_is_empty(outer->holder) ? SIZE_MAX : r->plan->count,
        .at_start = true,
    };
    outer->holder = (tt_token_range){0};
    tt_advance(r, outer, end + 1);
    return inner;
}

static void read_next(tt_pairing *r, tt_bracket_level *s)
{
    tt_tokens *tokens = r->tokens;
    const tt_key key = tt_key_at(tokens, s->rest);
    const bool is_named_id =
        key.mark == TT_MARK_COLON && s->rest.begin == 0 && tt_starts_with_named_id(tokens);
    if (key.mark != TT_MARK_NONE && !is_named_id) {
        tt_read_marked(r, s, key);
    } else if (tt_name_at(tokens, s->rest)) {
        tt_read_names(r, s);
    } else if (tt_word_end(tokens, s->rest) == s->rest.begin) {
        s->after_comma = tt_is_separator(tt_kind_at(tokens, s->rest.begin));
        tt_advance(r, s, s->rest.begin + 1);
    } else if (s->rest.begin > 0 && tt_connector_at(tokens, s->rest, false)) {
        tt_advance(r, s, tt_word_end(tokens, s->rest));
    } else {
        tt_read_datum(r, s);
    }
}

/* Believes every pair, then weighs them against the doubt. False if it seems prose after all. */
static bool read_boldly(tt_pairing *r)
{
    tt_bracket_level scopes[MAX_DEPTH] = {{.rest = {0, r->tokens->count}, .at_start = true}};
    tt_advance(r, scopes, tt_plan_probe(r->plan));
    for (size_t depth = 1; depth > 0;) {
        tt_bracket_level *s = &scopes[depth - 1];
        if (tt_range_is_empty(s->rest))
            depth--;
        else if (!tt_keyed_group_at(r->tokens, s->rest.begin))
            read_next(r, s);
        else if (depth < MAX_DEPTH)
            scopes[depth++] = enter_group(r, s);
        else
            return false;
    }
    if (r->pairs == 0)
        return r->doubt == 0 && r->lone_numbers >= r->lone_words;
    if (r->blank_pairs && r->word_pairs == r->blank_pairs)
        return r->pairs > 1 && r->doubt + r->lone_words < r->pairs - r->word_pairs + 1;
    return r->doubt < r->pairs - r->name_pairs + r->lone_numbers / 3 ||
           (r->doubt == 1 && r->sure_pairs);
}

bool tt_plan_payload(tt_plan *plan, tt_str payload)
{
    plan->count = 0;
    if (!tt_tokenize(payload, &plan->tokens))
        return false;
    tt_pairing r = {.plan = plan, .tokens = &plan->tokens};
    if (!read_boldly(&r)) {
        plan->count = 0;
        if (!tt_read_carefully(&r))
            return false;
    }
    return plan->count > 0;
}
