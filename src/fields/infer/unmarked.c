/* Pairs with only a blank between key and value, and values with no key. */
#include "fields/infer/pairing.h"

enum {
    MAX_LABEL_WORDS = 2, /* more are a `string` */
    MAX_TASK_WORDS = 3,
    MAX_PAIRED_WORDS = 7,
};

static bool has_kinds(const tt_tokens *tokens, tt_token_range range, const char *kinds)
{
    if (range.end - range.begin != strlen(kinds))
        return false;
    for (unsigned at = range.begin; at < range.end; at++, kinds++) {
        if (tt_kind_at(tokens, at) != (*kinds == '0' ? TT_TOKEN_NUMBER : (unsigned)*kinds))
            return false;
    }
    return true;
}

static const char *invent_name(const tt_tokens *tokens, tt_token_range word)
{
    const unsigned kind = tt_kind_at(tokens, word.begin);
    if (word.begin == 0) {
        const bool is_heading = tt_kind_at(tokens, word.end) == ':';
        if (has_kinds(tokens, word, "0,0") || (is_heading && has_kinds(tokens, word, "0:0")))
            return "dev";
    }
    if (has_kinds(tokens, word, "0-0-0-0-0"))
        return "uuid";
    if (kind == TT_TOKEN_SYMBOL && word.end == word.begin + 1)
        return "function";
    if (kind == TT_TOKEN_NUMBER ? word.end == word.begin + 1 : tt_is_numeric(kind))
        return "value";
    const bool is_list = tokens->items[word.begin].closer && tt_range_is_numbers(tokens, word);
    return is_list && tt_kind_at(tokens, word.begin + 2) != ':' ? "value" : "label";
}

static tt_naming unkeyed(const tt_pairing *r, const tt_bracket_level *s, const char *invented)
{
    if (r->plan->count == s->first_field && !tt_range_is_empty(s->group))
        return (tt_naming){.key = s->group};
    return (tt_naming){.group = s->group, .invented = invented};
}

/* Such as "card", but not "mas_split" or "eth0". */
static bool is_plain_word(tt_tokens *tokens, unsigned at)
{
    tt_str word = tt_read(tokens, tt_token_at(at));
    tt_str_take_while(&word, tt_is_letter);
    return word.len == 0;
}

static void add_stray_words(tt_pairing *r, const tt_bracket_level *s, unsigned first,
                            unsigned count)
{
    if (count == 0)
        return;
    const tt_token_range words = {first, first + 2 * count - 1};
    const bool is_heading = count == 1 && tt_kind_at(r->tokens, words.end) == ':';
    const bool is_last = words.end == r->tokens->count;
    if (!is_heading && (count > 1 || is_plain_word(r->tokens, first)))
        r->doubt += count + is_last;
    r->lone_words++;
    tt_plan_add(r->plan, unkeyed(r, s, count > MAX_LABEL_WORDS ? "string" : "label"), words,
                TT_SCALAR);
}

static bool has_digit(tt_tokens *tokens, tt_token_range word)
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

static void read_blank_pair(tt_pairing *r, tt_bracket_level *s, tt_token_range key)
{
    for (unsigned at = key.begin; at < key.end; at += 2)
        r->doubt += tt_prose_weight(r->tokens, at) + (at > key.begin);
    tt_count_pair(r, s, TT_MARK_BLANK);
    tt_advance(r, s, key.end);
    r->name_pairs += tt_name_at(r->tokens, s->rest);
    const tt_token_range value = {s->rest.begin, tt_plan_word(r->plan, tt_keyed(s, key), s->rest)};
    r->word_pairs += r->word_pairs + 1 == r->blank_pairs && !has_digit(r->tokens, value);
    tt_advance(r, s, value.end);
}

void tt_read_datum(tt_pairing *r, tt_bracket_level *s)
{
    const tt_token_range word = {s->rest.begin, tt_word_end(r->tokens, s->rest)};
    const char *const name = invent_name(r->tokens, word);
    const bool is_number = tt_range_is_numbers(r->tokens, word);
    r->lone_numbers += is_number;
    r->lone_words += !is_number;
    tt_advance(r, s, tt_plan_word(r->plan, unkeyed(r, s, name), s->rest));
}

typedef enum {
    BEFORE_NOTHING,
    BEFORE_DATUM,
    BEFORE_KEY,
    BEFORE_GROUP,
    BEFORE_GAP,  /* two blanks, where an empty value was printed */
    BEFORE_TEXT, /* the last word is a key such as `name` */
} run_end;

/* Identifiers in a row, one blank apart: word i is the token first + 2 * i. */
typedef struct {
    unsigned first;
    unsigned count;
    bool has_prose;
    run_end before;
} name_run;

static size_t blank_width(const tt_tokens *tokens, unsigned at)
{
    return tt_kind_at(tokens, at) == TT_BLANK ? tt_range_text(tokens, tt_token_at(at)).len : 0;
}

static bool has_inner_colon(const tt_tokens *tokens, tt_token_range rest)
{
    return tt_kind_at(tokens, rest.begin + 1) == ':' &&
           tt_is_text_token(tt_kind_at(tokens, rest.begin + 2));
}

/* As in "ops ext4_ops [ext4]", where the word before the brackets is the value. */
static bool aside_follows(const tt_tokens *tokens, tt_token_range rest)
{
    return tokens->items[rest.begin].closer == rest.begin + 2 &&
           tt_kind_at(tokens, rest.begin + 1) == TT_TOKEN_NAME;
}

/* What ends the run at its last word so far. BEFORE_NOTHING if a further word may join it. */
static run_end end_of_run(tt_pairing *r, const tt_bracket_level *s, name_run run,
                          tt_token_range next)
{
    tt_tokens *tokens = r->tokens;
    const unsigned word = run.first + 2 * (run.count - 1);
    const size_t blanks = blank_width(tokens, word + 1);
    const bool name_follows = blanks && tt_name_at(tokens, next);
    const bool key_follows = !name_follows && tt_key_at(tokens, next).mark != TT_MARK_NONE;
    const bool is_key_place = run.count % 2;
    if (blanks == 2 && (name_follows || key_follows) && r->blank_pairs)
        return BEFORE_GAP;
    if (blanks && tt_names_free_text(tokens, word) && (!key_follows || r->blank_pairs))
        return BEFORE_TEXT;
    if (key_follows) /* but in "slot 1 flags b:C", b is no key */
        return r->blank_pairs && is_key_place && !s->after_comma && has_inner_colon(tokens, next)
                   ? BEFORE_DATUM
                   : BEFORE_KEY;
    if (tt_keyed_group_at(tokens, next.begin))
        return BEFORE_GROUP;
    if (!name_follows && blanks && tt_datum_at(tokens, next) &&
        (is_key_place || !aside_follows(tokens, next)))
        return BEFORE_DATUM;
    return BEFORE_NOTHING;
}

static name_run find_run(tt_pairing *r, const tt_bracket_level *s)
{
    name_run run = {.first = s->rest.begin};
    for (unsigned word = run.first;; word += 2) {
        const tt_token_range next = tt_rest_from(r->tokens, s->rest, word + 1);
        run.count++;
        if (tt_range_is_empty(next))
            return run;
        run.before = end_of_run(r, s, run, next);
        if (run.before != BEFORE_NOTHING || next.begin != word + 2 || !tt_name_at(r->tokens, next))
            return run;
        run.has_prose |= tt_prose_weight(r->tokens, word) > 0;
    }
}

/* Reads "k v k v" while words are left beyond the last `keep`. Returns how many are left. */
static unsigned read_word_pairs(tt_pairing *r, tt_bracket_level *s, unsigned count, unsigned keep)
{
    for (; count >= keep + 2; count -= 2)
        read_blank_pair(r, s, tt_token_at(s->rest.begin));
    return count;
}

static unsigned read_strays(tt_pairing *r, tt_bracket_level *s, unsigned count, unsigned keep)
{
    if (count <= keep)
        return count;
    add_stray_words(r, s, s->rest.begin, count - keep);
    tt_advance(r, s, s->rest.begin + 2 * (count - keep) - 1);
    return keep;
}

/* Reads the words before the key that ends a run, and returns that key. */
static tt_token_range read_up_to_key(tt_pairing *r, tt_bracket_level *s, name_run run)
{
    unsigned count = run.count;
    if (s->at_start && count % 2 == 0 && !run.has_prose)
        count = read_strays(r, s, count, count - 1); /* most likely a name, as of a device */
    if (run.has_prose || count > MAX_PAIRED_WORDS)
        count = read_strays(r, s, count, count < TT_MAX_KEY_WORDS && !s->at_start ? count : 1);
    else if (!s->after_comma || count > TT_MAX_KEY_WORDS)
        count = read_word_pairs(r, s, count, 1);
    return (tt_token_range){s->rest.begin, s->rest.begin + 2 * count - 1};
}

static void read_free_text(tt_pairing *r, tt_bracket_level *s, tt_token_range key)
{
    unsigned words = 0;
    tt_count_pair(r, s, TT_MARK_BLANK);
    tt_advance(r, s, key.end);
    const unsigned end = tt_free_text_end(r->tokens, s->rest, &words);
    r->doubt += words - 1;
    tt_plan_text(r->plan, tt_keyed(s, key), (tt_token_range){s->rest.begin, end});
    tt_advance(r, s, end);
}

static void read_empty(tt_pairing *r, tt_bracket_level *s, tt_token_range key)
{
    tt_plan_add(r->plan, tt_keyed(s, key), tt_nothing_at(key.end), TT_SCALAR);
    tt_advance(r, s, key.end);
}

/* Words that no value follows. They pair up only in a payload that has such pairs. */
static void read_loose_words(tt_pairing *r, tt_bracket_level *s, name_run run)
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

/* As in "my app (4300), adj 900". Taken for a key, it would make a column for each task. */
static bool names_a_task(const tt_tokens *tokens, name_run run)
{
    const tt_token_range id = {run.first + 2 * run.count, run.first + 2 * run.count + 3};
    return run.count <= MAX_TASK_WORDS && !run.has_prose &&
           (has_kinds(tokens, id, "(0)") || has_kinds(tokens, id, "[0]"));
}

static void read_task(tt_pairing *r, tt_bracket_level *s, name_run run)
{
    const unsigned opener = run.first + 2 * run.count;
    tt_naming naming = {.invented = "label"};
    tt_plan_add(r->plan, naming, (tt_token_range){run.first, opener - 1}, TT_SCALAR);
    naming.suffix = "code";
    tt_plan_add(r->plan, naming, tt_token_at(opener + 1), TT_SCALAR);
    r->lone_words++;
    tt_advance(r, s, opener + 3);
}

void tt_read_names(tt_pairing *r, tt_bracket_level *s)
{
    const name_run run = find_run(r, s);
    if (run.first == 0 && names_a_task(r->tokens, run)) {
        read_task(r, s, run);
    } else if (run.before == BEFORE_DATUM && run.first == 0 && names_a_device(r->tokens, run)) {
        read_strays(r, s, run.count, run.count - 1);
    } else if (run.before == BEFORE_DATUM) {
        read_blank_pair(r, s, read_up_to_key(r, s, run));
    } else if (run.before == BEFORE_TEXT) {
        read_free_text(r, s, read_up_to_key(r, s, run));
    } else if (run.before == BEFORE_GAP) {
        read_empty(r, s, read_up_to_key(r, s, run));
    } else if (run.before == BEFORE_GROUP && !s->at_start && run.count == 1) {
        s->holder = tt_token_at(run.first);
        tt_advance(r, s, run.first + 1);
    } else if (run.before == BEFORE_KEY) {
        tt_key key = tt_key_at(r->tokens, (tt_token_range){run.first + 2 * run.count, s->rest.end});
        const bool joins = s->after_comma || (key.mark == TT_MARK_COLON && !r->blank_pairs &&
                                              is_plain_word(r->tokens, run.first));
        if (!joins || run.count >= TT_MAX_KEY_WORDS || run.has_prose) {
            read_loose_words(r, s, run);
            return;
        }
        key.name.begin = run.first;
        tt_read_marked(r, s, key);
    } else {
        read_loose_words(r, s, run);
    }
}
