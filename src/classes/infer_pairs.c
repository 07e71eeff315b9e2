/*
 * Pairing keys with values, from left to right. `k=v` is always believed. `k: v`, `k v` and values
 * with no key could be prose, so they are tried first, and kept if they leave few words in doubt.
 */
#include "classes/infer_plan.h"

enum {
    MAX_KEY_WORDS = 4,
    MAX_LABEL_WORDS = 2, /* more are a `string` */
    MAX_PAIRED_WORDS = 7,
    MAX_DEPTH = 4,
};

typedef struct {
    tt_plan *plan;
    tt_tokens *tokens;
    unsigned sure_pairs;
    unsigned pairs; /* sure or not */
    unsigned blank_pairs;
    unsigned word_pairs; /* the blank pairs before the first with a digit in its value */
    unsigned name_pairs; /* blank pairs of two plain words, which any sentence has */
    unsigned doubt;
    unsigned lone_numbers;
    unsigned lone_words;
} reading;

/* The payload, or what stands in one pair of brackets. */
typedef struct {
    tt_span rest;
    tt_span group;  /* the brackets' key, if the keys inside need it */
    tt_span holder; /* the brackets' key, which names a first value that has none */
    size_t first_piece;
    bool at_start; /* there has been no pair since the start or a heading */
    bool after_comma;
} scope;

static void advance(const reading *r, scope *s, unsigned at)
{
    s->rest = tt_rest_from(r->tokens, s->rest, at);
}

static tt_naming keyed(const scope *s, tt_span key)
{
    return (tt_naming){.group = s->group, .key = key};
}

static tt_span nothing_at(unsigned at)
{
    return (tt_span){at, at};
}

static void count_pair(reading *r, scope *s, tt_mark mark)
{
    r->pairs++;
    r->sure_pairs += mark == TT_MARK_EQUALS;
    r->blank_pairs += mark == TT_MARK_BLANK;
    s->at_start = false;
    s->after_comma = false;
}

/* Values of text */

/* After a comma, a key may have several words, or no mark. */
static bool pair_follows_comma(tt_tokens *tokens, tt_span rest)
{
    for (unsigned words = 0; words < MAX_KEY_WORDS; words++) {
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

static bool pair_follows_blank(tt_tokens *tokens, tt_span rest, text_rules rules)
{
    if (tt_connector_at(tokens, rest, true))
        rest = tt_rest_from(tokens, rest, tt_word_end(tokens, rest));
    const unsigned kind = tt_kind_at(tokens, rest.begin);
    if (!tt_span_is_empty(rest) && (kind == '(' || kind == '['))
        return tt_key_at(tokens, (tt_span){rest.begin + 1, rest.end}).mark == TT_MARK_EQUALS;

    const tt_key key = tt_key_at(tokens, rest);
    if (key.mark == TT_MARK_COLON && rules.mark == TT_MARK_EQUALS)
        return !rules.is_free && !rules.is_careful && tt_kind_at(tokens, key.next) == TT_BLANK;
    if (key.mark != TT_MARK_NONE)
        return true;
    if (rules.mark == TT_MARK_EQUALS || !tt_name_at(tokens, rest))
        return false;
    const tt_span next = tt_rest_from(tokens, rest, rest.begin + 1);
    return !tt_span_is_empty(next) &&
           (tt_is_numeric(tt_kind_at(tokens, next.begin)) ||
            (rules.mark == TT_MARK_BLANK &&
             (tt_names_free_text(tokens, rest.begin) || tt_names_flags(tokens, rest.begin))));
}

static bool ends_text(tt_tokens *tokens, tt_span rest, text_rules rules)
{
    const unsigned kind = tt_kind_at(tokens, rest.begin);
    const tt_span next = tt_rest_from(tokens, rest, rest.begin + 1);
    if (kind == TT_BLANK)
        return tt_span_is_empty(next) || pair_follows_blank(tokens, next, rules);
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
static unsigned text_end(tt_tokens *tokens, tt_span rest, text_rules rules, unsigned *words)
{
    for (*words = 1;; ++*words) {
        rest.begin = tt_word_end(tokens, rest);
        if (tt_span_is_empty(rest) || ends_text(tokens, rest, rules))
            return rest.begin;
        rest.begin++;
    }
}

/* Pairs with a mark */

static bool is_self_contained(tt_tokens *tokens, tt_span word)
{
    const unsigned kind = tt_kind_at(tokens, word.begin);
    if (kind == TT_LOOK_QUANTITY || kind == TT_LOOK_ECHOED)
        return true;
    if (kind == '{' && word.end - word.begin == 2)
        return tokens->items[word.begin].closer != 0;
    const unsigned group = word.begin + (kind == TT_LOOK_NUMBER);
    const unsigned opener = tt_kind_at(tokens, group);
    const bool is_closed = group < word.end && tokens->items[group].closer + 1U == word.end;
    if (is_closed && (kind == TT_LOOK_NUMBER ? opener == '(' : opener == '"'))
        return true;
    return tt_span_is_numbers(tokens, word);
}

/* Numbers in a row are one value, as in "raw=28 00 ff" and "at=2024-01-02 03:04". */
static bool starts_number_row(const tt_tokens *tokens, tt_span word, unsigned limit)
{
    return word.end + 1 < limit && tt_kind_at(tokens, word.end - 1) == TT_LOOK_NUMBER &&
           tt_kind_at(tokens, word.end) == TT_BLANK &&
           tt_kind_at(tokens, word.end + 1) == TT_LOOK_NUMBER;
}

static bool has_empty_value(tt_tokens *tokens, tt_key key, tt_span rest, text_rules rules)
{
    if (tt_span_is_empty(rest))
        return true;
    if (rest.begin == key.next)
        return tt_word_end(tokens, rest) == rest.begin && ends_text(tokens, rest, rules);
    return tt_is_separator(tt_kind_at(tokens, rest.begin)) ||
           tt_key_at(tokens, rest).mark == key.mark;
}

/* Adds the value that follows a key, and returns the token after it. */
static unsigned add_marked_value(reading *r, const scope *s, tt_key key, text_rules rules)
{
    tt_tokens *tokens = r->tokens;
    const tt_naming naming = keyed(s, key.name);
    const tt_span rest = tt_rest_from(tokens, s->rest, key.next);
    if (has_empty_value(tokens, key, rest, rules)) {
        tt_plan_add(r->plan, naming, nothing_at(key.next), TT_SCALAR);
        return key.next;
    }
    const tt_span word = {rest.begin, tt_word_end(tokens, rest)};
    const bool is_quoted = tt_kind_at(tokens, word.begin) == '"';
    const bool is_row = key.mark == TT_MARK_EQUALS && starts_number_row(tokens, word, rest.end);
    if (!is_row && (!rules.is_free || is_quoted) && is_self_contained(tokens, word))
        return tt_plan_word(r->plan, naming, rest);

    unsigned words = 1;
    const unsigned end = text_end(tokens, rest, rules, &words);
    if (key.mark == TT_MARK_COLON && !rules.is_free)
        r->doubt += words - 1;
    tt_plan_text(r->plan, naming, (tt_span){rest.begin, end});
    return end;
}

static text_rules rules_for(reading *r, const scope *s, tt_key key)
{
    return (text_rules){
        .mark = key.mark,
        .is_free = tt_names_free_text(r->tokens, key.name.end - 1),
        .comma_ends = s->after_comma || key.mark != TT_MARK_EQUALS,
    };
}

static void read_marked(reading *r, scope *s, tt_key key)
{
    const text_rules rules = rules_for(r, s, key);
    const tt_span value = tt_rest_from(r->tokens, s->rest, key.next);
    count_pair(r, s, key.mark);
    if (!rules.is_free && !tt_span_is_empty(value) && r->tokens->items[value.begin].closer &&
        tt_keyed_group_at(r->tokens, value.begin) &&
        (value.begin == key.next || tt_kind_at(r->tokens, key.name.end) == TT_BLANK ||
         key.mark == TT_MARK_COLON)) {
        s->holder = key.name;
        s->rest = value;
        return;
    }
    advance(r, s, add_marked_value(r, s, key, rules));
}

/* Values with no key */

static bool has_kinds(const tt_tokens *tokens, tt_span span, const char *kinds)
{
    if (span.end - span.begin != strlen(kinds))
        return false;
    for (unsigned at = span.begin; at < span.end; at++, kinds++) {
        if (tt_kind_at(tokens, at) != (*kinds == '0' ? TT_LOOK_NUMBER : (unsigned)*kinds))
            return false;
    }
    return true;
}

static const char *invent_name(const tt_tokens *tokens, tt_span word)
{
    const unsigned kind = tt_kind_at(tokens, word.begin);
    if (word.begin == 0) {
        const bool is_heading = tt_kind_at(tokens, word.end) == ':';
        if (has_kinds(tokens, word, "0,0") || (is_heading && has_kinds(tokens, word, "0:0")))
            return "dev";
    }
    if (has_kinds(tokens, word, "0-0-0-0-0"))
        return "uuid";
    if (kind == TT_LOOK_SYMBOL && word.end == word.begin + 1)
        return "function";
    if (kind == TT_LOOK_NUMBER ? word.end == word.begin + 1 : tt_is_numeric(kind))
        return "value";
    const bool is_list = tokens->items[word.begin].closer && tt_span_is_numbers(tokens, word);
    return is_list && tt_kind_at(tokens, word.begin + 2) != ':' ? "value" : "label";
}

static tt_naming unkeyed(const reading *r, const scope *s, const char *invented)
{
    if (r->plan->count == s->first_piece && !tt_span_is_empty(s->group))
        return (tt_naming){.key = s->group};
    return (tt_naming){.group = s->group, .invented = invented};
}

/* Such as "card", but not "mas_split" or "eth0". */
static bool is_plain_word(tt_tokens *tokens, unsigned atom)
{
    tt_str word = tt_read(tokens, tt_token_at(atom));
    tt_str_take_while(&word, tt_is_letter);
    return word.len == 0;
}

static void add_stray_words(reading *r, const scope *s, unsigned first, unsigned count)
{
    if (count == 0)
        return;
    const tt_span words = {first, first + 2 * count - 1};
    const bool is_heading = count == 1 && tt_kind_at(r->tokens, words.end) == ':';
    const bool is_last = words.end == r->tokens->count;
    if (!is_heading && (count > 1 || is_plain_word(r->tokens, first)))
        r->doubt += count + is_last;
    r->lone_words++;
    tt_plan_add(r->plan, unkeyed(r, s, count > MAX_LABEL_WORDS ? "string" : "label"), words,
                TT_SCALAR);
}

/* Pairs with a blank between */

static bool has_digit(tt_tokens *tokens, tt_span word)
{
    for (unsigned at = word.begin; at < word.end; at++) {
        if (tt_is_numeric(tt_kind_at(tokens, at)))
            return true;
    }
    const tt_str text = tt_read(tokens, word);
    for (size_t i = 0; i < text.len; i++) {
        if (tt_is_digit(text.ptr[i]))
            return true;
    }
    return false;
}

static void read_blank_pair(reading *r, scope *s, tt_span key)
{
    for (unsigned at = key.begin; at < key.end; at += 2)
        r->doubt += tt_prose_weight(r->tokens, at) + (at > key.begin);
    count_pair(r, s, TT_MARK_BLANK);
    advance(r, s, key.end);
    r->name_pairs += tt_name_at(r->tokens, s->rest);
    const tt_span value = {s->rest.begin, tt_plan_word(r->plan, keyed(s, key), s->rest)};
    r->word_pairs += r->word_pairs + 1 == r->blank_pairs && !has_digit(r->tokens, value);
    advance(r, s, value.end);
}

static void read_datum(reading *r, scope *s)
{
    const tt_span word = {s->rest.begin, tt_word_end(r->tokens, s->rest)};
    const char *const name = invent_name(r->tokens, word);
    const bool is_number = tt_span_is_numbers(r->tokens, word);
    r->lone_numbers += is_number;
    r->lone_words += !is_number;
    advance(r, s, tt_plan_word(r->plan, unkeyed(r, s, name), s->rest));
}

/* Identifiers in a row, one blank apart: word i is the token first + 2 * i. */
typedef struct {
    unsigned first;
    unsigned count;
    bool has_prose;
    enum {
        BEFORE_NOTHING,
        BEFORE_DATUM,
        BEFORE_KEY,
        BEFORE_GROUP,
        BEFORE_GAP,  /* two blanks, where an empty value was printed */
        BEFORE_TEXT, /* the last word is a key such as `name` */
    } before;
} name_run;

static size_t blank_width(const tt_tokens *tokens, unsigned at)
{
    return tt_kind_at(tokens, at) == TT_BLANK ? tt_span_text(tokens, tt_token_at(at)).len : 0;
}

static bool has_inner_colon(const tt_tokens *tokens, tt_span rest)
{
    return tt_kind_at(tokens, rest.begin + 1) == ':' &&
           tt_is_atom(tt_kind_at(tokens, rest.begin + 2));
}

/* As in "ops ext4_ops [ext4]", where the word before the brackets is the value. */
static bool remark_follows(const tt_tokens *tokens, tt_span rest)
{
    return tokens->items[rest.begin].closer == rest.begin + 2 &&
           tt_kind_at(tokens, rest.begin + 1) == TT_LOOK_NAME;
}

static name_run find_run(reading *r, const scope *s)
{
    tt_tokens *tokens = r->tokens;
    name_run run = {.first = s->rest.begin};
    for (tt_span rest = s->rest;;) {
        const unsigned word = rest.begin;
        const size_t blanks = blank_width(tokens, word + 1);
        rest = tt_rest_from(tokens, rest, word + 1);
        run.count++;
        if (tt_span_is_empty(rest))
            return run;
        const bool name_follows = blanks && tt_name_at(tokens, rest);
        const bool key_follows = !name_follows && tt_key_at(tokens, rest).mark != TT_MARK_NONE;
        if (blanks == 2 && (name_follows || key_follows) && r->blank_pairs)
            run.before = BEFORE_GAP;
        else if (blanks && tt_names_free_text(tokens, word) && (!key_follows || r->blank_pairs))
            run.before = BEFORE_TEXT;
        else if (key_follows && r->blank_pairs && run.count % 2 && !s->after_comma &&
                 has_inner_colon(tokens, rest))
            run.before = BEFORE_DATUM;
        else if (key_follows)
            run.before = BEFORE_KEY;
        else if (tt_keyed_group_at(tokens, rest.begin))
            run.before = BEFORE_GROUP;
        else if (!name_follows && blanks && tt_datum_at(tokens, rest) &&
                 (run.count % 2 || !remark_follows(tokens, rest)))
            run.before = BEFORE_DATUM;
        if (run.before != BEFORE_NOTHING || !name_follows)
            return run;
        run.has_prose |= tt_prose_weight(tokens, word) > 0;
    }
}

/* Reads "k v k v" while words are left beyond the last `keep`. Returns how many are left. */
static unsigned read_word_pairs(reading *r, scope *s, unsigned count, unsigned keep)
{
    for (; count >= keep + 2; count -= 2)
        read_blank_pair(r, s, tt_token_at(s->rest.begin));
    return count;
}

static unsigned read_strays(reading *r, scope *s, unsigned count, unsigned keep)
{
    if (count <= keep)
        return count;
    add_stray_words(r, s, s->rest.begin, count - keep);
    advance(r, s, s->rest.begin + 2 * (count - keep) - 1);
    return keep;
}

/* Reads the words before the key that ends a run, and returns that key. */
static tt_span read_up_to_key(reading *r, scope *s, name_run run)
{
    unsigned count = run.count;
    if (s->at_start && count % 2 == 0 && !run.has_prose)
        count = read_strays(r, s, count, count - 1); /* most likely a name, as of a device */
    if (run.has_prose || count > MAX_PAIRED_WORDS)
        count = read_strays(r, s, count, count < MAX_KEY_WORDS && !s->at_start ? count : 1);
    else if (!s->after_comma || count > MAX_KEY_WORDS)
        count = read_word_pairs(r, s, count, 1);
    return (tt_span){s->rest.begin, s->rest.begin + 2 * count - 1};
}

static void read_free_text(reading *r, scope *s, tt_span key)
{
    const text_rules rules = {.mark = TT_MARK_BLANK, .is_free = true};
    unsigned words = 0;
    count_pair(r, s, TT_MARK_BLANK);
    advance(r, s, key.end);
    const unsigned end = text_end(r->tokens, s->rest, rules, &words);
    r->doubt += words - 1;
    tt_plan_text(r->plan, keyed(s, key), (tt_span){s->rest.begin, end});
    advance(r, s, end);
}

static void read_empty(reading *r, scope *s, tt_span key)
{
    tt_plan_add(r->plan, keyed(s, key), nothing_at(key.end), TT_SCALAR);
    advance(r, s, key.end);
}

/* Words that no value follows. They pair up only in a payload that has such pairs. */
static void read_loose_words(reading *r, scope *s, name_run run)
{
    const unsigned last = run.first + 2 * (run.count - 1);
    const bool pairs_up = !run.has_prose && run.count <= MAX_PAIRED_WORDS &&
                          (r->blank_pairs || (run.count == 2 && s->at_start &&
                                              tt_kind_at(r->tokens, last + 1) == ':'));
    unsigned count = run.count;
    if (pairs_up && (count == 2 || !s->after_comma))
        count = read_word_pairs(r, s, count, 0);
    if (pairs_up && count == 1 && tt_names_flags(r->tokens, last))
        read_empty(r, s, tt_token_at(last));
    else
        read_strays(r, s, count, 0);
}

/* As in "pll1 800000". Taken for a key, it would make a column for each device. */
static bool names_a_device(tt_tokens *tokens, name_run run)
{
    return tt_is_digit(tt_str_end(tt_read(tokens, tt_token_at(run.first)))[-1]);
}

static void read_names(reading *r, scope *s)
{
    const name_run run = find_run(r, s);
    if (run.before == BEFORE_DATUM && run.first == 0 && names_a_device(r->tokens, run)) {
        read_strays(r, s, run.count, run.count - 1);
    } else if (run.before == BEFORE_DATUM) {
        read_blank_pair(r, s, read_up_to_key(r, s, run));
    } else if (run.before == BEFORE_TEXT) {
        read_free_text(r, s, read_up_to_key(r, s, run));
    } else if (run.before == BEFORE_GAP) {
        read_empty(r, s, read_up_to_key(r, s, run));
    } else if (run.before == BEFORE_GROUP && !s->at_start && run.count == 1) {
        s->holder = tt_token_at(run.first);
        advance(r, s, run.first + 1);
    } else if (run.before == BEFORE_KEY) {
        tt_key key = tt_key_at(r->tokens, (tt_span){run.first + 2 * run.count, s->rest.end});
        const bool joins = s->after_comma || (key.mark == TT_MARK_COLON && !r->blank_pairs &&
                                              is_plain_word(r->tokens, run.first));
        if (!joins || run.count >= MAX_KEY_WORDS || run.has_prose) {
            read_loose_words(r, s, run);
            return;
        }
        key.name.begin = run.first;
        read_marked(r, s, key);
    } else {
        read_loose_words(r, s, run);
    }
}

/* Whole payloads */

static scope enter_group(const reading *r, scope *outer)
{
    const unsigned opener = outer->rest.begin;
    const unsigned closer = r->tokens->items[opener].closer;
    const unsigned end = closer ? closer : outer->rest.end;
    const scope inner = {
        .rest = {tt_skip_blank(r->tokens, opener + 1), end},
        .group = tt_span_is_empty(outer->holder) ? outer->group : outer->holder,
        .first_piece = tt_span_is_empty(outer->holder) ? SIZE_MAX : r->plan->count,
        .at_start = true,
    };
    outer->holder = (tt_span){0};
    advance(r, outer, end + 1);
    return inner;
}

static void read_next(reading *r, scope *s)
{
    tt_tokens *tokens = r->tokens;
    const tt_key key = tt_key_at(tokens, s->rest);
    if (key.mark != TT_MARK_NONE) {
        read_marked(r, s, key);
    } else if (tt_name_at(tokens, s->rest)) {
        read_names(r, s);
    } else if (tt_word_end(tokens, s->rest) == s->rest.begin) {
        s->after_comma = tt_is_separator(tt_kind_at(tokens, s->rest.begin));
        advance(r, s, s->rest.begin + 1);
    } else if (s->rest.begin > 0 && tt_connector_at(tokens, s->rest, false)) {
        advance(r, s, tt_word_end(tokens, s->rest));
    } else {
        read_datum(r, s);
    }
}

/* False if the payload seems to be prose after all. */
static bool read_boldly(reading *r)
{
    scope scopes[MAX_DEPTH] = {{.rest = {0, r->tokens->count}, .at_start = true}};
    advance(r, scopes, tt_plan_probe(r->plan));
    for (size_t depth = 1; depth > 0;) {
        scope *s = &scopes[depth - 1];
        if (tt_span_is_empty(s->rest))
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

static void add_prose(reading *r, tt_span prose)
{
    while (!tt_span_is_empty(prose) && (tt_kind_at(r->tokens, prose.end - 1) == TT_BLANK ||
                                        tt_is_separator(tt_kind_at(r->tokens, prose.end - 1))))
        prose.end--;
    while (!tt_span_is_empty(prose) && (tt_kind_at(r->tokens, prose.begin) == TT_BLANK ||
                                        tt_is_separator(tt_kind_at(r->tokens, prose.begin))))
        prose.begin++;
    if (!tt_span_is_empty(prose))
        tt_plan_add(r->plan, (tt_naming){.invented = "string"}, prose, TT_SCALAR);
}

/* `k=v`, or `k: 5` with nothing more before a comma or the end. */
static bool is_beyond_doubt(const tt_tokens *tokens, tt_key key, tt_span rest)
{
    if (key.mark != TT_MARK_COLON)
        return key.mark == TT_MARK_EQUALS;
    const unsigned after = key.next + 2;
    return tt_kind_at(tokens, key.next) == TT_BLANK &&
           tt_kind_at(tokens, key.next + 1) == TT_LOOK_NUMBER &&
           (after == rest.end || (tt_is_separator(tt_kind_at(tokens, after)) &&
                                  tt_kind_at(tokens, after + 1) == TT_BLANK));
}

/* Takes such pairs alone, and keeps what stands between as text. False if there are none. */
static bool read_carefully(reading *r)
{
    scope s = {.rest = {0, r->tokens->count}};
    unsigned prose = 0;
    while (!tt_span_is_empty(s.rest)) {
        const tt_key key = tt_key_at(r->tokens, s.rest);
        if (!is_beyond_doubt(r->tokens, key, s.rest)) {
            const unsigned closer = r->tokens->items[s.rest.begin].closer;
            advance(r, &s, (closer ? closer : tt_word_end(r->tokens, s.rest)) + 1);
            continue;
        }
        text_rules rules = rules_for(r, &s, key);
        rules.is_careful = true;
        add_prose(r, (tt_span){prose, s.rest.begin});
        prose = add_marked_value(r, &s, key, rules);
        advance(r, &s, prose);
    }
    add_prose(r, (tt_span){prose, r->tokens->count});
    return prose > 0;
}

bool tt_plan_payload(tt_plan *plan, tt_str payload)
{
    plan->count = 0;
    if (!tt_tokenize(payload, &plan->tokens))
        return false;
    reading r = {.plan = plan, .tokens = &plan->tokens};
    if (!read_boldly(&r)) {
        plan->count = 0;
        if (!read_carefully(&r))
            return false;
    }
    return plan->count > 0 && plan->count <= TT_MAX_FIELDS;
}
