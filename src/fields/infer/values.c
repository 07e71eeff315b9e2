/* The parts of one value. */
#include "fields/infer/plan.h"

void tt_plan_add(tt_plan *plan, tt_naming naming, tt_token_range value, int element)
{
    if (plan->count < TT_MAX_FIELDS)
        plan->fields[plan->count] = (tt_planned_field){naming, value, element};
    plan->count++;
}

static void add_part(tt_plan *plan, tt_naming naming, const char *suffix, tt_token_range value)
{
    naming.suffix = suffix;
    tt_plan_add(plan, naming, value, TT_SCALAR);
}

static bool is_group(const tt_tokens *tokens, tt_token_range range)
{
    return range.end - range.begin >= 2 && tokens->items[range.begin].closer == range.end - 1;
}

static tt_token_range inside_of(tt_token_range group)
{
    return (tt_token_range){group.begin + 1, group.end - 1};
}

static bool is_quoted(const tt_tokens *tokens, tt_token_range range)
{
    const unsigned kind = tt_kind_at(tokens, range.begin);
    return (kind == '"' || kind == '\'') && is_group(tokens, range);
}

void tt_plan_text(tt_plan *plan, tt_naming naming, tt_token_range text)
{
    tt_plan_add(plan, naming, is_quoted(&plan->tokens, text) ? inside_of(text) : text, TT_SCALAR);
}

bool tt_range_is_numbers(const tt_tokens *tokens, tt_token_range range)
{
    bool has_number = false;
    for (unsigned at = range.begin; at < range.end; at++) {
        const unsigned kind = tt_kind_at(tokens, at);
        if (tt_is_text_token(kind) && kind != TT_TOKEN_NUMBER && kind != TT_TOKEN_SIGN)
            return false;
        has_number |= kind == TT_TOKEN_NUMBER;
    }
    return has_number;
}

/* How many numbers the range has, if it has nothing else but these separators; else 0. */
static unsigned count_list(const tt_tokens *tokens, tt_token_range range, const char *separators)
{
    unsigned count = 0;
    for (unsigned at = range.begin; at < range.end; at++) {
        const unsigned kind = tt_kind_at(tokens, at);
        if (kind == TT_TOKEN_NUMBER)
            count++;
        else if (!strchr(separators, (int)kind))
            return 0;
    }
    return count <= TT_MAX_ARRAY ? count : 0;
}

static void add_elements(tt_plan *plan, tt_naming naming, tt_token_range list)
{
    int element = 0;
    for (unsigned at = list.begin; at < list.end; at++) {
        if (tt_kind_at(&plan->tokens, at) == TT_TOKEN_NUMBER)
            tt_plan_add(plan, naming, tt_token_at(at), element++);
    }
}

static bool key_ends(tt_plan *plan, tt_naming naming, const char *ending)
{
    return tt_str_ends(tt_read(&plan->tokens, naming.key), ending);
}

/* The suffix for the second number of "1 - 5" or "1 -> 5", if one follows at the token. */
static const char *second_number_suffix(tt_tokens *tokens, tt_token_range rest, unsigned *second)
{
    const unsigned sign = rest.begin + 1;
    if (sign >= rest.end || tt_kind_at(tokens, rest.begin) != TT_BLANK ||
        tt_kind_at(tokens, sign) != TT_TOKEN_SIGN)
        return NULL;
    const unsigned blank = sign + 1 + (tt_kind_at(tokens, sign + 1) == '>');
    *second = blank + 1;
    if (*second >= rest.end || tt_kind_at(tokens, blank) != TT_BLANK ||
        tt_kind_at(tokens, *second) != TT_TOKEN_NUMBER ||
        tt_word_end(tokens, (tt_token_range){*second, rest.end}) != *second + 1)
        return NULL;
    const tt_str text = tt_read(tokens, (tt_token_range){sign, blank});
    if (tt_str_is(text, "->"))
        return "to";
    return tt_str_is(text, "-") || tt_str_is(text, "--") || tt_str_is(text, "~") ? "end" : NULL;
}

static void add_bracketed(tt_plan *plan, tt_naming naming, tt_token_range group)
{
    tt_tokens *tokens = &plan->tokens;
    const bool braced = tt_kind_at(tokens, group.begin) == '{';
    const tt_token_range inside = inside_of(group);
    const unsigned count = count_list(tokens, inside, braced ? " ,{}" : " ,/()");
    unsigned second = 0;
    const char *suffix = NULL;
    if (tt_kind_at(tokens, inside.begin) == TT_TOKEN_NUMBER)
        suffix =
            second_number_suffix(tokens, (tt_token_range){inside.begin + 1, inside.end}, &second);

    if (suffix && second + 1 == inside.end) {
        add_part(plan, naming, NULL, tt_token_at(inside.begin));
        add_part(plan, naming, suffix, tt_token_at(second));
    } else if (count > (braced ? 0 : 1) && !key_ends(plan, naming, "dev")) {
        add_elements(plan, naming, inside);
    } else if (naming.invented || !braced ||
               tt_kind_at(tokens, inside.begin) != '}') { /* {} is an array with no elements */
        tt_plan_add(plan, naming, count || naming.invented ? inside : group, TT_SCALAR);
    }
}

/*
 * Numbers joined by punctuation: 1/2 and 1->2 come apart, and 254:0 does not. 0-3 comes apart only
 * if its key ends in "range", since it may be a list of CPUs or a USB port.
 */
static void add_joined(tt_plan *plan, tt_naming naming, tt_token_range word)
{
    const tt_tokens *tokens = &plan->tokens;
    const unsigned length = word.end - word.begin;
    const tt_token_range last = tt_token_at(word.end - 1);
    const bool numbers_at_ends = tt_kind_at(tokens, word.begin) == TT_TOKEN_NUMBER &&
                                 tt_kind_at(tokens, last.begin) == TT_TOKEN_NUMBER;
    const bool dashed = numbers_at_ends && tt_kind_at(tokens, word.begin + 1) == '-';
    const char *suffix = NULL;
    if (dashed && length == 4 && tt_kind_at(tokens, word.begin + 2) == '>')
        suffix = "to";
    else if (dashed && length == 3 && key_ends(plan, naming, "range"))
        suffix = "end";

    if (suffix) {
        add_part(plan, naming, NULL, tt_token_at(word.begin));
        add_part(plan, naming, suffix, last);
    } else if (numbers_at_ends && count_list(tokens, word, "/@") > 1) {
        naming.invented = naming.invented ? "value" : NULL;
        add_elements(plan, naming, word);
    } else {
        tt_plan_add(plan, naming, word, TT_SCALAR);
    }
}

/* An aside is a word in brackets after a value, as in "root=5(FS_TREE)" and "12 [ns]". */
static tt_token_range aside_at(tt_tokens *tokens, tt_token_range rest)
{
    const unsigned at = tt_rest_from(tokens, rest, rest.begin).begin;
    const unsigned kind = tt_kind_at(tokens, at);
    if (at >= rest.end || (kind != '(' && kind != '['))
        return (tt_token_range){0};
    const tt_token_range word = {at, tt_word_end(tokens, (tt_token_range){at, rest.end})};
    return is_group(tokens, word) ? word : (tt_token_range){0};
}

static bool is_one_number(const tt_tokens *tokens, tt_token_range range)
{
    return range.end - range.begin == 1 && tt_kind_at(tokens, range.begin) == TT_TOKEN_NUMBER;
}

static bool unit_word_at(tt_tokens *tokens, tt_token_range rest)
{
    if (tt_range_is_empty(rest) || !tt_is_text_token(tt_kind_at(tokens, rest.begin)) ||
        tt_is_numeric(tt_kind_at(tokens, rest.begin)))
        return false;
    /* In "offset 0 bytes 512", bytes is a key. */
    const unsigned next = tt_rest_from(tokens, rest, rest.begin + 1).begin;
    return tt_is_unit(tt_read(tokens, tt_token_at(rest.begin))) &&
           tt_word_end(tokens, rest) == rest.begin + 1 &&
           tt_key_at(tokens, rest).mark == TT_MARK_NONE &&
           (next == rest.end || !tt_is_numeric(tt_kind_at(tokens, next)));
}

/* Adds what belongs to the number before: "(name)", "- 5", "us". Returns the token after it. */
static unsigned add_sequel(tt_plan *plan, tt_naming naming, tt_token_range rest)
{
    tt_tokens *tokens = &plan->tokens;
    const tt_token_range aside = aside_at(tokens, rest);
    if (!tt_range_is_empty(aside)) {
        const tt_token_range inside = inside_of(aside);
        if (is_one_number(tokens, inside))
            add_part(plan, naming, "2", inside);
        else if (tt_range_is_numbers(tokens, inside))
            return rest.begin;
        else if (!tt_module_at(tokens, aside.begin) || !tt_is_unit(tt_read(tokens, inside)))
            add_part(plan, naming, "name", inside);
        return aside.end;
    }
    unsigned second = 0;
    const char *suffix = second_number_suffix(tokens, rest, &second);
    if (suffix) {
        add_part(plan, naming, suffix, tt_token_at(second));
        return second + 1;
    }
    const tt_token_range next = tt_rest_from(tokens, rest, rest.begin);
    if (next.begin == rest.begin || !unit_word_at(tokens, next))
        return rest.begin;
    add_part(plan, naming, "unit", tt_token_at(next.begin));
    return next.begin + 1;
}

/* What follows a word that is no number: its module, or its code, as in "EXIT_IO (2)". */
static unsigned add_named(tt_plan *plan, tt_naming naming, tt_token_range word, unsigned limit)
{
    tt_tokens *tokens = &plan->tokens;
    if (word.end - word.begin == 4 && tt_kind_at(tokens, word.begin + 1) == '(' &&
        tt_kind_at(tokens, word.begin + 2) == TT_TOKEN_NUMBER &&
        tt_kind_at(tokens, word.end - 1) == ')' && !naming.invented)
        word.end = word.begin + 1;
    const tt_token_range aside = aside_at(tokens, (tt_token_range){word.end, limit});
    if (!tt_range_is_empty(aside) && tt_module_at(tokens, aside.begin))
        word.end = aside.end;
    tt_plan_text(plan, naming, word);
    if (tt_range_is_empty(aside) || !is_one_number(tokens, inside_of(aside)))
        return word.end;
    add_part(plan, naming, "code", inside_of(aside));
    return aside.end;
}

static bool has_glued_unit(const tt_tokens *tokens, tt_token_range word)
{
    return word.end - word.begin == 2 && (tt_kind_at(tokens, word.begin) == TT_TOKEN_QUANTITY ||
                                          (tt_kind_at(tokens, word.begin) == TT_TOKEN_NUMBER &&
                                           tt_kind_at(tokens, word.begin + 1) == '%'));
}

unsigned tt_plan_word(tt_plan *plan, tt_naming naming, tt_token_range rest)
{
    tt_tokens *tokens = &plan->tokens;
    const unsigned first = rest.begin;
    const unsigned kind = tt_kind_at(tokens, first);
    const unsigned closer = tokens->items[first].closer;
    const tt_token_range word = {first, tt_word_end(tokens, rest)};
    const tt_token_range after_first = {first + 1, word.end};

    if (kind == TT_TOKEN_ECHOED) {
        add_part(plan, naming, NULL, tt_token_at(first + TT_ECHO_DISTANCE));
        return first + TT_ECHO_DISTANCE + 2; /* past the closing bracket */
    }
    if (has_glued_unit(tokens, word)) {
        add_part(plan, naming, NULL, tt_token_at(first));
        add_part(plan, naming, "unit", after_first);
        return word.end;
    }
    if (kind == TT_TOKEN_NUMBER &&
        (tt_range_is_empty(after_first) || is_group(tokens, after_first))) {
        add_part(plan, naming, NULL, tt_token_at(first));
        return add_sequel(plan, naming, (tt_token_range){first + 1, rest.end});
    }
    /* Some formats forget the blank after a bracket: "extent [0, 8]from 2". */
    const tt_token_range group = {first, closer + 1};
    if (closer && !is_quoted(tokens, group) &&
        (group.end == word.end || (tt_range_is_numbers(tokens, group) &&
                                   tt_name_at(tokens, (tt_token_range){group.end, rest.end})))) {
        add_bracketed(plan, naming, group);
        return group.end;
    }
    if (!tt_range_is_numbers(tokens, word))
        return add_named(plan, naming, word, rest.end);
    add_joined(plan, naming, word);
    return word.end;
}

static unsigned code_address_end(const tt_tokens *tokens, unsigned at)
{
    const bool has_module = tt_kind_at(tokens, at + 1) == TT_BLANK && tt_module_at(tokens, at + 2);
    return has_module ? at + 5 : at + 1;
}

unsigned tt_plan_probe(tt_plan *plan)
{
    tt_tokens *tokens = &plan->tokens;
    const unsigned closer = tokens->items[0].closer;
    const unsigned kind = tt_kind_at(tokens, 1);
    if (tt_kind_at(tokens, 0) != '(' || !closer ||
        (kind != TT_TOKEN_SYMBOL && kind != TT_TOKEN_NUMBER))
        return 0;
    const tt_token_range first = {1, code_address_end(tokens, 1)};
    if (first.end == closer) {
        tt_plan_add(plan, (tt_naming){.invented = "ip"}, first, TT_SCALAR);
        return closer + 1;
    }
    const tt_token_range second = {first.end + 4, closer};
    if (tt_range_is_empty(second) ||
        !tt_str_is(tt_read(tokens, (tt_token_range){first.end, second.begin}), " <- "))
        return 0;
    /* trace-cmd prints bare addresses, and in the other order than the kernel. */
    const bool swapped = kind == TT_TOKEN_NUMBER && !tt_str_starts(tt_read(tokens, first), "0x");
    tt_plan_add(plan, (tt_naming){.invented = swapped ? "func" : "ret_ip"}, first, TT_SCALAR);
    tt_plan_add(plan, (tt_naming){.invented = swapped ? "ret_ip" : "func"}, second, TT_SCALAR);
    return closer + 1;
}
