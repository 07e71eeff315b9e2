#include "fields/infer/words.h"

enum {
    MAX_KEY_TOKENS = 8,
    MAX_KEY_LEN = 64,
    MAX_CONNECTOR_TOKENS = 3,
};

static bool is_among(tt_str word, const char *const *list)
{
    for (; *list; list++) {
        if (word.len && **list == *word.ptr && tt_str_is(word, *list))
            return true;
    }
    return false;
}

static bool ends_with_any(tt_str word, const char *const *list)
{
    for (; *list; list++) {
        if (tt_str_ends(word, *list))
            return true;
    }
    return false;
}

bool tt_names_free_text(tt_tokens *tokens, unsigned at)
{
    static const char *const endings[] = {"comm",    "name", "path",  "cmdline", "msg",
                                          "message", "text", "title", NULL};
    const tt_str key = tt_read(tokens, tt_token_at(at));
    return ends_with_any(key, endings) && !tt_str_ends(key, "context");
}

bool tt_names_flags(tt_tokens *tokens, unsigned at)
{
    static const char *const endings[] = {"flags", "mode", "state", "status", "mask", NULL};
    return ends_with_any(tt_read(tokens, tt_token_at(at)), endings);
}

unsigned tt_prose_weight(tt_tokens *tokens, unsigned at)
{
    static const char *const also_keys[] = {"from", "to", "at", "in", "on", NULL};
    static const char *const never_keys[] = {
        "the",  "an",   "is",    "are",    "was",  "were",  "be",    "been",    "has",
        "have", "had",  "not",   "and",    "or",   "but",   "of",    "for",     "with",
        "by",   "it",   "we",    "if",     "as",   "can",   "will",  "this",    "that",
        "than", "into", "after", "before", "when", "while", "until", "because", NULL};
    const tt_str word = tt_read(tokens, tt_token_at(at));
    return is_among(word, never_keys) ? 2 : is_among(word, also_keys);
}

static bool is_key_char(char c)
{
    return tt_is_name_char(c) || c == '-' || c == '.' || c == '#' || c == '/';
}

static bool may_start_key(unsigned kind)
{
    return kind == TT_TOKEN_NAME || kind == TT_TOKEN_OTHER;
}

/* The end of a name such as pid, rq->nr, load[0] or written(err). */
static unsigned key_name_end(const tt_tokens *tokens, unsigned begin)
{
    unsigned at = begin + 1;
    while (at - begin < MAX_KEY_TOKENS) {
        if (tt_kind_at(tokens, at) == '>' && may_start_key(tt_kind_at(tokens, at + 1)))
            at += 2;
        else if (tokens->items[at].closer == at + 2 && tt_is_text_token(tt_kind_at(tokens, at + 1)))
            at += 3;
        else
            break;
    }
    return at;
}

static bool is_valid_key(tt_tokens *tokens, tt_token_range name)
{
    if (tt_read(tokens, name).len > MAX_KEY_LEN)
        return false;
    tt_str first = tt_read(tokens, tt_token_at(name.begin));
    if (!tt_is_letter(*first.ptr) && *first.ptr != '_')
        return false;
    tt_str_take_while(&first, is_key_char);
    return first.len == 0;
}

/* Tells ino:5 from pci0000:00, ab:cd:ef, a::b and http://host. */
static bool colon_joins_key(tt_tokens *tokens, unsigned colon)
{
    const unsigned next = tt_kind_at(tokens, colon + 1);
    if (next == TT_BLANK)
        return true;
    if (next == 0 || next == ':' || tt_kind_at(tokens, colon + 2) == ':')
        return false;
    if (tt_is_digit(tt_str_end(tt_read(tokens, tt_token_at(colon - 1)))[-1]))
        return false;
    return next != TT_TOKEN_OTHER || !tt_str_starts(tt_read(tokens, tt_token_at(colon + 1)), "//");
}

/* Tells a=1 and a=<none> from a==1 and a=>b. */
static bool equals_joins_key(const tt_tokens *tokens, unsigned equals)
{
    const unsigned next = tt_kind_at(tokens, equals + 1);
    return next != '=' && next != '>';
}

/* "key=" or "key:", whatever follows. tt_key_at() also rules out headings. */
static tt_key key_shape_at(tt_tokens *tokens, tt_token_range rest)
{
    const unsigned kind = tt_kind_at(tokens, rest.begin);
    const bool looks_hex = kind == TT_TOKEN_NUMBER && tt_kind_at(tokens, rest.begin + 1) == '=';
    if (tt_range_is_empty(rest) || !(may_start_key(kind) || looks_hex)) /* as in added1=5 */
        return (tt_key){0};
    const tt_token_range name = {rest.begin, key_name_end(tokens, rest.begin)};
    const unsigned mark = tt_skip_blank(tokens, name.end);
    if (mark >= rest.end)
        return (tt_key){0};
    if (tt_kind_at(tokens, mark) == '=' && equals_joins_key(tokens, mark) &&
        is_valid_key(tokens, name))
        return (tt_key){TT_MARK_EQUALS, name, mark + 1};
    if (tt_kind_at(tokens, name.end) == ':' && colon_joins_key(tokens, mark) &&
        is_valid_key(tokens, name))
        return (tt_key){TT_MARK_COLON, name, mark + 1};
    return (tt_key){0};
}

bool tt_starts_with_named_id(tt_tokens *tokens)
{
    static const char *const usual_keys[] = {"cpu", "CPU", "pid",  "tid", "irq", "dev",
                                             "id",  "ino", "addr", "ret", NULL};
    if (tt_kind_at(tokens, 1) != ':' || !tt_is_text_token(tt_kind_at(tokens, 2)))
        return false;
    bool has_other_pair = false;
    for (unsigned at = 3; at < tokens->count; at++) {
        if (tt_kind_at(tokens, at) == ':')
            return false;
        has_other_pair |= tt_kind_at(tokens, at) == '=' || tt_numbered_name_at(tokens, at);
    }
    return has_other_pair && !is_among(tt_read(tokens, tt_token_at(0)), usual_keys) &&
           !tt_names_free_text(tokens, 0) && !tt_names_flags(tokens, 0);
}

static bool starts_pair(tt_tokens *tokens, tt_token_range rest)
{
    return key_shape_at(tokens, rest).mark != TT_MARK_NONE ||
           tt_numbered_name_at(tokens, rest.begin);
}

/* Such as "1d84.ufshc: " or "TRB 5", which are no value of the word before. */
static bool heading_at(const tt_tokens *tokens, unsigned at)
{
    const unsigned next = tt_kind_at(tokens, at + 1);
    const unsigned third = tt_kind_at(tokens, at + 2);
    return tt_kind_at(tokens, at) == TT_TOKEN_OTHER &&
           ((next == ':' && third == TT_BLANK) || (next == TT_BLANK && tt_is_numeric(third)));
}

/* In "nvme0: qid=1" and "bulk: len 8", the colon ends a heading and makes no key. */
tt_key tt_key_at(tt_tokens *tokens, tt_token_range rest)
{
    const tt_key key = key_shape_at(tokens, rest);
    if (key.mark != TT_MARK_COLON || tt_kind_at(tokens, key.next) != TT_BLANK ||
        tt_names_free_text(tokens, key.name.end - 1))
        return key;
    const tt_token_range value = tt_rest_from(tokens, rest, key.next);
    const bool names_device = tt_is_digit(tt_str_end(tt_read(tokens, key.name))[-1]) &&
                              !tt_is_numeric(tt_kind_at(tokens, value.begin));
    return names_device || starts_pair(tokens, value) || heading_at(tokens, value.begin)
               ? (tt_key){0}
               : key;
}

bool tt_keyed_group_at(tt_tokens *tokens, unsigned at)
{
    const unsigned closer = tokens->items[at].closer;
    const unsigned kind = tt_kind_at(tokens, at);
    if (kind != '(' && kind != '[' && kind != '{')
        return false;
    const tt_token_range inside = {tt_skip_blank(tokens, at + 1), closer ? closer : tokens->count};
    if (!closer)
        return key_shape_at(tokens, inside).mark == TT_MARK_EQUALS;
    if (closer == at + 4 && tt_kind_at(tokens, at + 2) == ':')
        return false; /* two names, as in [sda:root] */
    /* Not ARRAY[ff, 00] or [ab cd 00]: the first word of a hex dump is two digits. */
    if (starts_pair(tokens, inside) && (tt_read(tokens, tt_token_at(inside.begin)).len > 2 ||
                                        key_shape_at(tokens, inside).mark != TT_MARK_NONE))
        return true;
    unsigned blank_pairs = 0;
    for (unsigned i = inside.begin; i < inside.end; i++) {
        if (tt_kind_at(tokens, i) != TT_BLANK)
            continue;
        blank_pairs +=
            tt_numbered_name_at(tokens, i + 1) && tt_read(tokens, tt_token_at(i + 1)).len > 2;
        if (blank_pairs == 2 ||
            key_shape_at(tokens, (tt_token_range){i + 1, inside.end}).mark == TT_MARK_EQUALS)
            return true;
    }
    return false;
}

bool tt_module_at(const tt_tokens *tokens, unsigned at)
{
    return tt_kind_at(tokens, at) == '[' && tokens->items[at].closer == at + 2 &&
           tt_kind_at(tokens, at + 1) == TT_TOKEN_NAME;
}

static bool ends_word(tt_tokens *tokens, tt_token_range rest)
{
    const unsigned kind = tt_kind_at(tokens, rest.begin);
    if (kind <= TT_BLANK)
        return kind == TT_BLANK;
    const tt_token_range after = {rest.begin + 1, rest.end};
    const bool is_last = tt_range_is_empty(after) || tt_kind_at(tokens, after.begin) == TT_BLANK;
    if (tt_is_separator(kind))
        return is_last || key_shape_at(tokens, after).mark != TT_MARK_NONE;
    if (kind == '|')
        return key_shape_at(tokens, after).mark == TT_MARK_EQUALS;
    if (kind == ':')
        return is_last && rest.begin > 0 && tt_kind_at(tokens, rest.begin - 1) != ':';
    return tt_keyed_group_at(tokens, rest.begin);
}

unsigned tt_word_end(tt_tokens *tokens, tt_token_range rest)
{
    unsigned at = rest.begin;
    while (at < rest.end && !ends_word(tokens, (tt_token_range){at, rest.end})) {
        const unsigned closer = tokens->items[at].closer;
        at = closer ? closer + 1 : at + 1;
    }
    return at;
}

/* Other words in capitals, such as READ, are values. */
static bool acronym_key_at(tt_tokens *tokens, tt_token_range rest)
{
    static const char *const acronyms[] = {"CPU", "IRQ", "PID", "TID", "UID", "ID",  "NR", "PC",
                                           "IP",  "SP",  "LBA", "MSR", "DMA", "PFN", NULL};
    return rest.begin + 2 < rest.end && tt_kind_at(tokens, rest.begin) == TT_TOKEN_OTHER &&
           tt_kind_at(tokens, rest.begin + 1) == TT_BLANK &&
           tt_is_numeric(tt_kind_at(tokens, rest.begin + 2)) &&
           is_among(tt_read(tokens, tt_token_at(rest.begin)), acronyms);
}

bool tt_name_at(tt_tokens *tokens, tt_token_range rest)
{
    if (acronym_key_at(tokens, rest))
        return true;
    return !tt_range_is_empty(rest) && tt_kind_at(tokens, rest.begin) == TT_TOKEN_NAME &&
           (rest.begin + 1 == rest.end ||
            ends_word(tokens, (tt_token_range){rest.begin + 1, rest.end})) &&
           tt_key_at(tokens, rest).mark == TT_MARK_NONE;
}

bool tt_connector_at(tt_tokens *tokens, tt_token_range rest, bool arrows_only)
{
    static const char *const arrows[] = {"->", "-->", "=>", "==>", "<-", "<--", "--", NULL};
    static const char *const others[] = {"-", "+", "/", "|", "@", "~", "=", ":", NULL};
    unsigned end = rest.begin;
    for (; end < rest.end && tt_kind_at(tokens, end) != TT_BLANK; end++) {
        const unsigned kind = tt_kind_at(tokens, end);
        if (end - rest.begin == MAX_CONNECTOR_TOKENS ||
            (tt_is_text_token(kind) && kind != TT_TOKEN_SIGN))
            return false;
    }
    const tt_str word = tt_read(tokens, (tt_token_range){rest.begin, end});
    return is_among(word, arrows) || (!arrows_only && is_among(word, others));
}

bool tt_datum_at(tt_tokens *tokens, tt_token_range rest)
{
    if (tt_range_is_empty(rest))
        return false;
    if (tt_is_numeric(tt_kind_at(tokens, rest.begin)))
        return true;
    return !ends_word(tokens, rest) && !tt_name_at(tokens, rest) &&
           tt_key_at(tokens, rest).mark == TT_MARK_NONE && !tt_connector_at(tokens, rest, true);
}
