/* The parts of one value. */
#include "fields/infer/plan.h"

void tt_plan_add(tt_plan *plan, tt_naming naming, tt_span value, int element)
{
    if (plan->count < TT_MAX_FIELDS)
        plan->pieces[plan->count] = (tt_piece){naming, value, element};
    plan->count++;
}

static void add_part(tt_plan *plan, tt_naming naming, const char *suffix, tt_span value)
{
    naming.suffix = suffix;
    tt_plan_add(plan, naming, value, TT_SCALAR);
}

static bool is_group(const tt_tokens *tokens, tt_span span)
{
    return span.end - span.begin >= 2 && tokens->items[span.begin].closer == span.end - 1;
}

static tt_span inside_of(tt_span group)
{
    return (tt_span){group.begin + 1, group.end - 1};
}

static bool is_quoted(const tt_tokens *tokens, tt_span span)
{
    const unsigned kind = tt_kind_at(tokens, span.begin);
    return (kind == '"' || kind == '\'') && is_group(tokens, span);
}

void tt_plan_text(tt_plan *plan, tt_naming naming, tt_span text)
{
    tt_plan_add(plan, naming, is_quoted(&plan->tokens, text) ? inside_of(text) : text, TT_SCALAR);
}

bool tt_span_is_numbers(const tt_tokens *tokens, tt_span span)
{
    bool has_number = false;
    for (unsigned at = span.begin; at < span.end; at++) {
        const unsigned kind = tt_kind_at(tokens, at);
        if (tt_is_atom(kind) && kind != TT_LOOK_NUMBER && kind != TT_LOOK_SIGN)
            return false;
        has_number |= kind == TT_LOOK_NUMBER;
    }
    return has_number;
}

/* How many numbers the span has, if it has nothing else but these separators; else 0. */
static unsigned count_list(const tt_tokens *tokens, tt_span span, const char *separators)
{
    unsigned count = 0;
    for (unsigned at = span.begin; at < span.end; at++) {
        const unsigned kind = tt_kind_at(tokens, at);
        if (kind == TT_LOOK_NUMBER)
            count++;
        else if (!strchr(separators, (int)kind))
            return 0;
    }
    return count <= TT_MAX_ARRAY ? count : 0;
}

static void add_elements(tt_plan *plan, tt_naming naming, tt_span list)
{
    int element = 0;
    for (unsigned at = list.begin; at < list.end; at++) {
        if (tt_kind_at(&plan->tokens, at) == TT_LOOK_NUMBER)
            tt_plan_add(plan, naming, tt_token_at(at), element++);
    }
}

static bool key_ends(tt_plan *plan, tt_naming naming, const char *ending)
{
    return tt_str_ends(tt_read(&plan->tokens, naming.key), ending);
}

/* The suffix for the second number of "1 - 5" or "1 -> 5", if one follows at the token. */
static const char *second_number_suffix(tt_tokens *tokens, tt_span rest, unsigned *second)
{
    const unsigned sign = rest.begin + 1;
    if (sign >= rest.end || tt_kind_at(tokens, rest.begin) != TT_BLANK ||
        tt_kind_at(tokens, sign) != TT_LOOK_SIGN)
        return NULL;
    const unsigned blank = sign + 1 + (tt_kind_at(tokens, sign + 1) == '>');
    *second = blank + 1;
    if (*second >= rest.end || tt_kind_at(tokens, blank) != TT_BLANK ||
        tt_kind_at(tokens, *second) != TT_LOOK_NUMBER ||
        tt_word_end(tokens, (tt_span){*second, rest.end}) != *second + 1)
        return NULL;
    const tt_str text = tt_read(tokens, (tt_span){sign, blank});
    if (tt_str_is(text, "->"))
        return "to";
    return tt_str_is(text, "-") || tt_str_is(text, "--") || tt_str_is(text, "~") ? "end" : NULL;
}

static void add_bracketed(tt_plan *plan, tt_naming naming, tt_span group)
{
    tt_tokens *tokens = &plan->tokens;
    const bool braced = tt_kind_at(tokens, group.begin) == '{';
    const tt_span inside = inside_of(group);
    const unsigned count = count_list(tokens, inside, braced ? " ,{}" : " ,/()");
    unsigned second = 0;
    const char *suffix = NULL;
    if (tt_kind_at(tokens, inside.begin) == TT_LOOK_NUMBER)
        suffix = second_number_suffix(tokens, (tt_span){inside.begin + 1, inside.end}, &second);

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

/* Such as 1/2, 1->2 or 254:0. A dash parts a range only: 0-3 may be CPUs, and 2-1 a USB port. */
static void add_joined(tt_plan *plan, tt_naming naming, tt_span word)
{
    const tt_tokens *tokens = &plan->tokens;
    const unsigned length = word.end - word.begin;
    const tt_span last = tt_token_at(word.end - 1);
    const bool numbers_at_ends = tt_kind_at(tokens, word.begin) == TT_LOOK_NUMBER &&
                                 tt_kind_at(tokens, last.begin) == TT_LOOK_NUMBER;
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

/* Brackets with no keys that end a word, directly at the front of rest or after a blank. */
static tt_span remark_at(tt_tokens *tokens, tt_span rest)
{
    const unsigned at = tt_rest_from(tokens, rest, rest.begin).begin;
    const unsigned kind = tt_kind_at(tokens, at);
    if (at >= rest.end || (kind != '(' && kind != '['))
        return (tt_span){0};
    const tt_span word = {at, tt_word_end(tokens, (tt_span){at, rest.end})};
    return is_group(tokens, word) ? word : (tt_span){0};
}

static bool is_one_number(const tt_tokens *tokens, tt_span span)
{
    return span.end - span.begin == 1 && tt_kind_at(tokens, span.begin) == TT_LOOK_NUMBER;
}

static bool unit_word_at(tt_tokens *tokens, tt_span rest)
{
    if (tt_span_is_empty(rest) || !tt_is_atom(tt_kind_at(tokens, rest.begin)) ||
        tt_is_numeric(tt_kind_at(tokens, rest.begin)))
        return false;
    /* In "offset 0 bytes 512", bytes is a key. */
    const unsigned next = tt_rest_from(tokens, rest, rest.begin + 1).begin;
    return tt_is_unit(tt_read(tokens, tt_token_at(rest.begin))) &&
           tt_word_end(tokens, rest) == rest.begin + 1 &&
           tt_key_at(tokens, rest).mark == TT_MARK_NONE &&
           (next == rest.end || !tt_is_numeric(tt_kind_at(tokens, next)));
}

/* What follows a number and belongs to it. Returns the token after that. */
static unsigned add_sequel(tt_plan *plan, tt_naming naming, tt_span rest)
{
    tt_tokens *tokens = &plan->tokens;
    const tt_span diagnostic = remark_at(tokens, rest);
    if (!tt_span_is_empty(diagnostic)) {
        const tt_span inside = inside_of(diagnostic);
        if (is_one_number(tokens, inside))
            add_part(plan, naming, "2", inside);
        else if (tt_span_is_numbers(tokens, inside))
            return rest.begin;
        else if (!tt_module_at(tokens, diagnostic.begin) || !tt_is_unit(tt_read(tokens, inside)))
            add_part(plan, naming, "name", inside);
        return diagnostic.end;
    }
    unsigned second = 0;
    const char *suffix = second_number_suffix(tokens, rest, &second);
    if (suffix) {
        add_part(plan, naming, suffix, tt_token_at(second));
        return second + 1;
    }
    const tt_span next = tt_rest_from(tokens, rest, rest.begin);
    if (next.begin == rest.begin || !unit_word_at(tokens, next))
        return rest.begin;
    add_part(plan, naming, "unit", tt_token_at(next.begin));
    return next.begin + 1;
}

/* What follows a word that is no number: its module, or its code, as in "EXIT_IO (2)". */
static unsigned add_named(tt_plan *plan, tt_naming naming, tt_span word, unsigned limit)
{
    tt_tokens *tokens = &plan->tokens;
    if (word.end - word.begin == 4 && tt_kind_at(tokens, word.begin + 1) == '(' &&
        tt_kind_at(tokens, word.begin + 2) == TT_LOOK_NUMBER &&
        tt_kind_at(tokens, word.end - 1) == ')' && !naming.invented)
        word.end = word.begin + 1;
    const tt_span diagnostic = remark_at(tokens, (tt_span){word.end, limit});
    if (!tt_span_is_empty(diagnostic) && tt_module_at(tokens, diagnostic.begin))
        word.end = diagnostic.end;
    tt_plan_text(plan, naming, word);
    if (tt_span_is_empty(diagnostic) || !is_one_number(tokens, inside_of(diagnostic)))
        return word.end;
    add_part(plan, naming, "code", inside_of(diagnostic));
    return diagnostic.end;
}

static bool has_glued_unit(const tt_tokens *tokens, tt_span word)
{
    return word.end - word.begin == 2 && (tt_kind_at(tokens, word.begin) == TT_LOOK_QUANTITY ||
                                          (tt_kind_at(tokens, word.begin) == TT_LOOK_NUMBER &&
                                           tt_kind_at(tokens, word.begin + 1) == '%'));
}

unsigned tt_plan_word(tt_plan *plan, tt_naming naming, tt_span rest)
{
    tt_tokens *tokens = &plan->tokens;
    const unsigned first = rest.begin;
    const unsigned kind = tt_kind_at(tokens, first);
    const unsigned closer = tokens->items[first].closer;
    const tt_span word = {first, tt_word_end(tokens, rest)};
    const tt_span after_first = {first + 1, word.end};

    if (kind == TT_LOOK_ECHOED) {
        add_part(plan, naming, NULL, tt_token_at(first + TT_ECHO_DISTANCE));
        return first + TT_ECHO_DISTANCE + 2; /* past the closing bracket */
    }
    if (has_glued_unit(tokens, word)) {
        add_part(plan, naming, NULL, tt_token_at(first));
        add_part(plan, naming, "unit", after_first);
        return word.end;
    }
    if (kind == TT_LOOK_NUMBER &&
        (tt_span_is_empty(after_first) || is_group(tokens, after_first))) {
        add_part(plan, naming, NULL, tt_token_at(first));
        return add_sequel(plan, naming, (tt_span){first + 1, rest.end});
    }
    /* Some formats forget the blank after a bracket: "extent [0, 8]from 2". */
    const tt_span group = {first, closer + 1};
    if (closer && !is_quoted(tokens, group) &&
        (group.end == word.end || (tt_span_is_numbers(tokens, group) &&
                                   tt_name_at(tokens, (tt_span){group.end, rest.end})))) {
        add_bracketed(plan, naming, group);
        return group.end;
    }
    if (!tt_span_is_numbers(tokens, word))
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
        (kind != TT_LOOK_SYMBOL && kind != TT_LOOK_NUMBER))
        return 0;
    const tt_span first = {1, code_address_end(tokens, 1)};
    if (first.end == closer) {
        tt_plan_add(plan, (tt_naming){.invented = "ip"}, first, TT_SCALAR);
        return closer + 1;
    }
    const tt_span second = {first.end + 4, closer};
    if (tt_span_is_empty(second) ||
        !tt_str_is(tt_read(tokens, (tt_span){first.end, second.begin}), " <- "))
        return 0;
    /* trace-cmd prints bare addresses, and in the other order than the kernel. */
    const bool swapped = kind == TT_LOOK_NUMBER && !tt_str_starts(tt_read(tokens, first), "0x");
    tt_plan_add(plan, (tt_naming){.invented = swapped ? "func" : "ret_ip"}, first, TT_SCALAR);
    tt_plan_add(plan, (tt_naming){.invented = swapped ? "ret_ip" : "func"}, second, TT_SCALAR);
    return closer + 1;
}
