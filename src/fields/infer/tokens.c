#include "fields/infer/tokens.h"

enum {
    MAX_NESTING = 8,
};

typedef struct {
    unsigned depth;
    unsigned openers[MAX_NESTING];
} nesting;

static bool is_space(char c)
{
    return tt_is_blank(c) || c == '\n';
}

static uint8_t take_token(tt_str *text, unsigned previous)
{
    if (tt_str_take_while(text, is_space).len)
        return TT_BLANK;
    /* What follows a number is punctuation, such as the - of 1-5 and the / of 1/2. */
    const tt_token_kind kind =
        previous == TT_TOKEN_NUMBER ? TT_TOKEN_NONE : tt_take_text_token(text);
    if (kind != TT_TOKEN_NONE)
        return (uint8_t)kind;
    const char mark = *text->ptr;
    *text = tt_str_from(*text, 1);
    return mark > ' ' ? (uint8_t)mark : '?';
}

static bool is_quote(unsigned kind)
{
    return kind == '"' || kind == '\'';
}

static void open_group(nesting *open, unsigned at)
{
    if (open->depth < MAX_NESTING)
        open->openers[open->depth++] = at;
}

/* Any bracket closes any other, for the half-open range [0/8). */
static void close_bracket(tt_tokens *tokens, nesting *open, unsigned at)
{
    if (open->depth && !is_quote(tt_kind_at(tokens, open->openers[open->depth - 1])))
        tokens->items[open->openers[--open->depth]].closer = (uint16_t)at;
}

static void pair_quote(tt_tokens *tokens, nesting *open, unsigned at)
{
    for (unsigned depth = open->depth; depth-- > 0;) {
        tt_token *opener = &tokens->items[open->openers[depth]];
        if (opener->kind != tt_kind_at(tokens, at))
            continue;
        /* A probe does not escape the quotes within a string: "say "hi"" */
        const unsigned next = tt_kind_at(tokens, at + 1);
        if (!tt_is_text_token(next) && next != opener->kind) {
            opener->closer = (uint16_t)at;
            open->depth = depth;
        }
        return;
    }
    if (at == 0 || !tt_is_text_token(tt_kind_at(tokens, at - 1)))
        open_group(open, at);
}

static void pair_groups(tt_tokens *tokens)
{
    nesting open = {0};
    for (unsigned at = 0; at < tokens->count; at++) {
        const unsigned kind = tt_kind_at(tokens, at);
        if (kind <= TT_BLANK)
            continue;
        if (kind == '(' || kind == '[' || kind == '{')
            open_group(&open, at);
        else if (kind == ')' || kind == ']' || kind == '}')
            close_bracket(tokens, &open, at);
        else if (is_quote(kind))
            pair_quote(tokens, &open, at);
    }
}

bool tt_tokenize(tt_str payload, tt_tokens *tokens)
{
    tt_str rest = payload;
    unsigned count = 0;
    for (uint8_t kind = 0; rest.len; count++) {
        if (count == TT_MAX_TOKENS)
            return false;
        const uint32_t offset = (uint32_t)(payload.len - rest.len);
        kind = take_token(&rest, kind);
        tokens->items[count] = (tt_token){.offset = offset, .kind = kind};
    }
    for (unsigned i = 0; i < TT_LOOKAHEAD; i++)
        tokens->items[count + i] = (tt_token){.offset = (uint32_t)payload.len};
    tokens->text = payload.ptr;
    tokens->count = count;
    pair_groups(tokens);
    return true;
}
