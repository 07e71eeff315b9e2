/* Pairs with a mark, `k=v` and `k: v`, and where their text ends. */
#include "fields/infer/pairing.h"

/* After a comma, a key may have several words, or no mark. */
static bool pair_follows_comma(tt_tokens *tokens, tt_token_range rest)
{
    for (unsigned words = 0; words < TT_MAX_KEY_WORDS; words++) {
        if (tt_key_at(tokens, rest).mark != TT_MARK_NONE)
            return true;
        if (!tt_name_at(tokens, rest))
            return words == 1 && tt_is_numeric(tt_kind_at(tokens, rest.begin));
        rest = tt_rest_from(tokens, rest, rest.begin + 1);
    }
    return false;
}

typedef struct {
    tt_mark mark;
    bool is_free;    /* any text may stand in it, such as "a: b" */
    bool comma_ends; /* the payload's pairs stand between commas */
    bool is_careful; /* only `=` is believed */
} text_rules;

static bool pair_follows_blank(tt_tokens *tokens, tt_token_range rest, text_rules rules)
{
    if (tt_connector_at(tokens, rest, true))
        rest = tt_rest_from(tokens, rest, tt_word_end(tokens, rest));
    const unsigned kind = tt_kind_at(tokens, rest.begin);
    if (!tt_range_is_empty(rest) && (kind == '(' || kind == '['))
        return tt_key_at(tokens, (tt_token_range){rest.begin + 1, rest.end}).mark == TT_MARK_EQUALS;

    const tt_key key = tt_key_at(tokens, rest);
    if (key.mark == TT_MARK_COLON && rules.mark == TT_MARK_EQUALS)
        return !rules.is_free && !rules.is_careful && tt_kind_at(tokens, key.next) == TT_BLANK;
    if (key.mark != TT_MARK_NONE)
        return true;
    if (rules.mark == TT_MARK_EQUALS || !tt_name_at(tokens, rest))
        return false;
    const tt_token_range next = tt_rest_from(tokens, rest, rest.begin + 1);
    return !tt_range_is_empty(next) &&
           (tt_is_numeric(tt_kind_at(tokens, next.begin)) ||
            (rules.mark == TT_MARK_BLANK &&
             (tt_names_free_text(tokens, rest.begin) || tt_names_flags(tokens, rest.begin))));
}

static bool ends_text(tt_tokens *tokens, tt_token_range rest, text_rules rules)
{
    const unsigned kind = tt_kind_at(tokens, rest.begin);
    const tt_token_range next = tt_rest_from(tokens, rest, rest.begin + 1);
    if (kind == TT_BLANK)
        return tt_range_is_empty(next) || pair_follows_blank(tokens, next, rules);
    if (!tt_is_separator(kind) && kind != '|')
        return false;
    if (tt_key_at(tokens, next).mark == TT_MARK_EQUALS)
        return true;
    if (rules.is_careful)
        return false;
    if (rules.is_free && !rules.comma_ends && rules.mark == TT_MARK_EQUALS)
        return tt_numbered_name_at(tokens, next.begin);
    return (rules.comma_ends && !rules.is_free) || pair_follows_comma(tokens, next);
}

/* Text runs to the next pair. */
static unsigned text_end(tt_tokens *tokens, tt_token_range rest, text_rules rules, unsigned *words)
{
    for (*words = 1;; ++*words) {
        rest.begin = tt_word_end(tokens, rest);
        if (tt_range_is_empty(rest) || ends_text(tokens, rest, rules))
            return rest.begin;
        rest.begin++;
    }
}

static bool is_self_contained(tt_tokens *tokens, tt_token_range word)
{
    const unsigned kind = tt_kind_at(tokens, word.begin);
    if (kind == TT_TOKEN_QUANTITY || kind == TT_TOKEN_ECHOED)
        return true;
    if (kind == '{' && word.end - word.begin == 2)
        return tokens->items[word.begin].closer != 0;
    const unsigned group = word.begin + (kind == TT_TOKEN_NUMBER);
    const unsigned opener = tt_kind_at(tokens, group);
    const bool is_closed = group < word.end && tokens->items[group].closer + 1U == word.end;
    if (is_closed && (kind == TT_TOKEN_NUMBER ? opener == '(' : opener == '"'))
        return true;
    return tt_range_is_numbers(tokens, word);
}

/* Numbers in a row are one value, as in "raw=28 00 ff" and "at=2024-01-02 03:04". */
static bool starts_number_row(const tt_tokens *tokens, tt_token_range word, unsigned limit)
{
    return word.end + 1 < limit && tt_kind_at(tokens, word.end - 1) == TT_TOKEN_NUMBER &&
           tt_kind_at(tokens, word.end) == TT_BLANK &&
           tt_kind_at(tokens, word.end + 1) == TT_TOKEN_NUMBER;
}

static bool has_empty_value(tt_tokens *tokens, tt_key key, tt_token_range rest, text_rules rules)
{
    if (tt_range_is_empty(rest))
        return true;
    if (rest.begin == key.next)
        return tt_word_end(tokens, rest) == rest.begin && ends_text(tokens, rest, rules);
    return tt_is_separator(tt_kind_at(tokens, rest.begin)) ||
           tt_key_at(tokens, rest).mark == key.mark;
}

/* Adds the value that follows a key, and returns the token after it. */
static unsigned add_marked_value(tt_pairing *r, const tt_bracket_level *s, tt_key key,
                                 text_rules rules)
{
    tt_tokens *tokens = r->tokens;
    const tt_naming naming = tt_keyed(s, key.name);
    const tt_token_range rest = tt_rest_from(tokens, s->rest, key.next);
    if (has_empty_value(tokens, key, rest, rules)) {
        tt_plan_add(r->plan, naming, tt_nothing_at(key.next), TT_SCALAR);
        return key.next;
    }
    const tt_token_range word = {rest.begin, tt_word_end(tokens, rest)};
    const bool is_quoted = tt_kind_at(tokens, word.begin) == '"';
    const bool is_row = key.mark == TT_MARK_EQUALS && starts_number_row(tokens, word, rest.end);
    if (!is_row && (!rules.is_free || is_quoted) && is_self_contained(tokens, word))
        return tt_plan_word(r->plan, naming, rest);

    unsigned words = 1;
    const unsigned end = text_end(tokens, rest, rules, &words);
    if (key.mark == TT_MARK_COLON && !rules.is_free)
        r->doubt += words - 1;
    tt_plan_text(r->plan, naming, (tt_token_range){rest.begin, end});
    return end;
}

static text_rules rules_for(tt_pairing *r, const tt_bracket_level *s, tt_key key)
{
    return (text_rules){
        .mark = key.mark,
        .is_free = tt_names_free_text(r->tokens, key.name.end - 1),
        .comma_ends = s->after_comma || key.mark != TT_MARK_EQUALS,
    };
}

void tt_read_marked(tt_pairing *r, tt_bracket_level *s, tt_key key)
{
    const text_rules rules = rules_for(r, s, key);
    const tt_token_range value = tt_rest_from(r->tokens, s->rest, key.next);
    tt_count_pair(r, s, key.mark);
    if (!rules.is_free && !tt_range_is_empty(value) && r->tokens->items[value.begin].closer &&
        tt_keyed_group_at(r->tokens, value.begin) &&
        (value.begin == key.next || tt_kind_at(r->tokens, key.name.end) == TT_BLANK ||
         key.mark == TT_MARK_COLON)) {
        s->holder = key.name;
        s->rest = value;
        return;
    }
    tt_advance(r, s, add_marked_value(r, s, key, rules));
}

unsigned tt_free_text_end(tt_tokens *tokens, tt_token_range rest, unsigned *words)
{
    return text_end(tokens, rest, (text_rules){.mark = TT_MARK_BLANK, .is_free = true}, words);
}

static void add_prose(tt_pairing *r, tt_token_range prose)
{
    while (!tt_range_is_empty(prose) && (tt_kind_at(r->tokens, prose.end - 1) == TT_BLANK ||
                                         tt_is_separator(tt_kind_at(r->tokens, prose.end - 1))))
        prose.end--;
    while (!tt_range_is_empty(prose) && (tt_kind_at(r->tokens, prose.begin) == TT_BLANK ||
                                         tt_is_separator(tt_kind_at(r->tokens, prose.begin))))
        prose.begin++;
    if (!tt_range_is_empty(prose))
        tt_plan_add(r->plan, (tt_naming){.invented = "string"}, prose, TT_SCALAR);
}

/* `k=v`, or `k: 5` with nothing more before a comma or the end. */
static bool is_beyond_doubt(const tt_tokens *tokens, tt_key key, tt_token_range rest)
{
    if (key.mark != TT_MARK_COLON)
        return key.mark == TT_MARK_EQUALS;
    const unsigned after = key.next + 2;
    return tt_kind_at(tokens, key.next) == TT_BLANK &&
           tt_kind_at(tokens, key.next + 1) == TT_TOKEN_NUMBER &&
           (after == rest.end || (tt_is_separator(tt_kind_at(tokens, after)) &&
                                  tt_kind_at(tokens, after + 1) == TT_BLANK));
}

bool tt_read_carefully(tt_pairing *r)
{
    tt_bracket_level s = {.rest = {0, r->tokens->count}};
    unsigned prose = 0;
    while (!tt_range_is_empty(s.rest)) {
        const tt_key key = tt_key_at(r->tokens, s.rest);
        if (!is_beyond_doubt(r->tokens, key, s.rest)) {
            const unsigned closer = r->tokens->items[s.rest.begin].closer;
            tt_advance(r, &s, (closer ? closer : tt_word_end(r->tokens, s.rest)) + 1);
            continue;
        }
        text_rules rules = rules_for(r, &s, key);
        rules.is_careful = true;
        add_prose(r, (tt_token_range){prose, s.rest.begin});
        prose = add_marked_value(r, &s, key, rules);
        tt_advance(r, &s, prose);
    }
    add_prose(r, (tt_token_range){prose, r->tokens->count});
    return prose > 0;
}
