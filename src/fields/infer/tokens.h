/*
 * A payload as a list of tokens. Inference sees only a text token's kind, unless it calls
 * tt_read(), which pins the token. So "cpu=1 load=5" and "cpu=7 load=60" must split alike: they
 * differ only in tokens that were not pinned and have the same kind. Learned layouts rely on this.
 */
#ifndef TT_FIELDS_INFER_TOKENS_H
#define TT_FIELDS_INFER_TOKENS_H

#include "fields/token.h"

enum {
    TT_MAX_TOKENS = 8192, /* the kernel cannot print a longer line */
    TT_LOOKAHEAD = 8,     /* tokens past the last that may be asked about */
    TT_BLANK = ' ',
};

typedef struct {
    uint32_t offset;
    uint16_t closer; /* of an opening bracket or quote that is closed; else 0 */
    uint8_t kind;    /* a tt_token_kind, TT_BLANK or a punctuation character; 0 past the end */
    bool pinned;
} tt_token;

/* The tokens from begin up to, but without, end. */
typedef struct {
    unsigned begin;
    unsigned end;
} tt_token_range;

typedef struct {
    const char *text;
    unsigned count;
    tt_token items[TT_MAX_TOKENS + TT_LOOKAHEAD];
} tt_tokens;

/* False if there are too many. */
bool tt_tokenize(tt_str payload, tt_tokens *tokens);

static inline unsigned tt_kind_at(const tt_tokens *tokens, unsigned at)
{
    return tokens->items[at].kind;
}

static inline bool tt_is_numeric(unsigned kind)
{
    return kind >= TT_TOKEN_NUMBER && kind <= TT_TOKEN_ECHOED;
}

static inline unsigned tt_skip_blank(const tt_tokens *tokens, unsigned at)
{
    return at + (tt_kind_at(tokens, at) == TT_BLANK);
}

/* The bytes of a range, for copying. To decide anything by a token's bytes, use tt_read(). */
static inline tt_str tt_range_text(const tt_tokens *tokens, tt_token_range range)
{
    return tt_str_span(tokens->text + tokens->items[range.begin].offset,
                       tokens->text + tokens->items[range.end].offset);
}

static inline tt_str tt_read(tt_tokens *tokens, tt_token_range range)
{
    for (unsigned at = range.begin; at < range.end; at++)
        tokens->items[at].pinned = true;
    return tt_range_text(tokens, range);
}

static inline tt_token_range tt_token_at(unsigned at)
{
    return (tt_token_range){at, at + 1};
}

static inline bool tt_range_is_empty(tt_token_range range)
{
    return range.begin >= range.end;
}

#endif
