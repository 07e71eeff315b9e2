/* Keys and words among a payload's tokens. Each call looks at the front of `rest`. */
#ifndef TT_FIELDS_INFER_WORDS_H
#define TT_FIELDS_INFER_WORDS_H

#include "fields/infer/tokens.h"

/* What stands between a key and its value. */
typedef enum {
    TT_MARK_NONE,
    TT_MARK_EQUALS,
    TT_MARK_COLON,
    TT_MARK_BLANK,
} tt_mark;

typedef struct {
    tt_mark mark;
    tt_token_range name;
    unsigned next; /* the token after the mark */
} tt_key;

/* A key with `=` or `:`, or one whose mark is TT_MARK_NONE. */
tt_key tt_key_at(tt_tokens *tokens, tt_token_range rest);

/* Where the word ends: at a blank or a separator, but not in brackets or quotes that hold no keys.
 */
unsigned tt_word_end(tt_tokens *tokens, tt_token_range rest);

/* Whether the next word is a plain identifier, which may be a key, a value or prose. */
bool tt_name_at(tt_tokens *tokens, tt_token_range rest);

/* Whether the next word is surely a value: not an identifier, a key, an arrow or a separator. */
bool tt_datum_at(tt_tokens *tokens, tt_token_range rest);

/* Whether the next word only joins others, as -> and + do. With arrows_only, + does not count. */
bool tt_connector_at(tt_tokens *tokens, tt_token_range rest, bool arrows_only);

/* Whether a bracket opens here that has keys inside. */
bool tt_keyed_group_at(tt_tokens *tokens, unsigned at);

/* Whether "[name]" stands here, as the module does after a kernel symbol. */
bool tt_module_at(const tt_tokens *tokens, unsigned at);

/* Whether the key ending in this token names a value that may be any text, such as `comm`. */
bool tt_names_free_text(tt_tokens *tokens, unsigned at);

/* Whether it is the key of a value that is often empty, such as `flags`. */
bool tt_names_flags(tt_tokens *tokens, unsigned at);

/*
 * Whether the payload starts with a name and a colon, as "kettle:4300 adj=900" does. It would be a
 * key if any other pair were written that way, or if it were a usual one such as `cpu`.
 */
bool tt_starts_with_named_id(tt_tokens *tokens);

/* How strongly this token suggests an English sentence: 0, 1 or 2. */
unsigned tt_prose_weight(tt_tokens *tokens, unsigned at);

/* Such as "len 8". */
static inline bool tt_numbered_name_at(const tt_tokens *tokens, unsigned at)
{
    return tt_kind_at(tokens, at) == TT_TOKEN_NAME && tt_kind_at(tokens, at + 1) == TT_BLANK &&
           tt_is_numeric(tt_kind_at(tokens, at + 2));
}

static inline bool tt_is_separator(unsigned kind)
{
    return kind == ',' || kind == ';';
}

/* What is left of rest from a token on, less a leading blank. */
static inline tt_token_range tt_rest_from(const tt_tokens *tokens, tt_token_range rest, unsigned at)
{
    return (tt_token_range){at < rest.end ? tt_skip_blank(tokens, at) : rest.end, rest.end};
}

#endif
