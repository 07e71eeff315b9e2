/*
 * A payload as atoms, blanks and punctuation. Inference sees an atom's look alone, unless it calls
 * tt_read(), which pins the atom. So two payloads split alike if they differ only in atoms that
 * are not pinned and have the same looks. That is what makes a learned layout safe.
 */
#ifndef TT_FIELDS_INFER_TOKENS_H
#define TT_FIELDS_INFER_TOKENS_H

#include "fields/atom.h"

enum {
    TT_MAX_TOKENS = 8192, /* the kernel cannot print a longer line */
    TT_LOOKAHEAD = 8,     /* tokens past the last that may be asked about */
    TT_BLANK = ' ',
};

typedef struct {
    uint32_t offset;
    uint16_t closer; /* of an opening bracket or quote that is closed; else 0 */
    uint8_t kind;    /* a tt_look, TT_BLANK or a punctuation character; 0 past the end */
    bool pinned;
} tt_token;

/* The tokens from begin up to, but without, end. */
typedef struct {
    unsigned begin;
    unsigned end;
} tt_span;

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
    return kind >= TT_LOOK_NUMBER && kind <= TT_LOOK_ECHOED;
}

static inline unsigned tt_skip_blank(const tt_tokens *tokens, unsigned at)
{
    return at + (tt_kind_at(tokens, at) == TT_BLANK);
}

/* The bytes of a span, for copying. To decide anything by an atom's bytes, use tt_read(). */
static inline tt_str tt_span_text(const tt_tokens *tokens, tt_span span)
{
    return tt_str_span(tokens->text + tokens->items[span.begin].offset,
                       tokens->text + tokens->items[span.end].offset);
}

static inline tt_str tt_read(tt_tokens *tokens, tt_span span)
{
    for (unsigned at = span.begin; at < span.end; at++)
        tokens->items[at].pinned = true;
    return tt_span_text(tokens, span);
}

static inline tt_span tt_token_at(unsigned at)
{
    return (tt_span){at, at + 1};
}

static inline bool tt_span_is_empty(tt_span span)
{
    return span.begin >= span.end;
}

#endif
