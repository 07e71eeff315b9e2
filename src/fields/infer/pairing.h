/*
 * Pairing keys with values, from left to right. `k=v` is always believed. `k: v`, `k v` and values
 * with no key could be prose, so they are tried first, and kept if they leave few words in doubt.
 */
#ifndef TT_FIELDS_INFER_PAIRING_H
#define TT_FIELDS_INFER_PAIRING_H

#include "fields/infer/plan.h"

enum {
    TT_MAX_KEY_WORDS = 4
};

typedef struct {
    tt_plan *plan;
    tt_tokens *tokens;
    unsigned sure_pairs;   /* k=v */
    unsigned pairs;        /* sure or not */
    unsigned blank_pairs;  /* k v */
    unsigned word_pairs;   /* the blank pairs before the first with a digit in its value */
    unsigned name_pairs;   /* blank pairs of two plain words, which any sentence has */
    unsigned doubt;        /* rises with each word that a sentence would explain better */
    unsigned lone_numbers; /* values with no key */
    unsigned lone_words;
} tt_pairing;

/* The payload, or what stands in one pair of brackets. */
typedef struct {
    tt_token_range rest;
    tt_token_range group;  /* the brackets' key, if the keys inside need it */
    tt_token_range holder; /* the brackets' key, which names a first value that has none */
    size_t first_field;
    bool at_start; /* there has been no pair since the start or a heading */
    bool after_comma;
} tt_bracket_level;

static inline void tt_advance(const tt_pairing *r, tt_bracket_level *s, unsigned at)
{
    s->rest = tt_rest_from(r->tokens, s->rest, at);
}

static inline tt_naming tt_keyed(const tt_bracket_level *s, tt_token_range key)
{
    return (tt_naming){.group = s->group, .key = key};
}

static inline tt_token_range tt_nothing_at(unsigned at)
{
    return (tt_token_range){at, at};
}

static inline void tt_count_pair(tt_pairing *r, tt_bracket_level *s, tt_mark mark)
{
    r->pairs++;
    r->sure_pairs += mark == TT_MARK_EQUALS;
    r->blank_pairs += mark == TT_MARK_BLANK;
    s->at_start = false;
    s->after_comma = false;
}

/* Each reads what stands at the front of s->rest: `k=v` or `k: v`, identifiers, or another word. */
void tt_read_marked(tt_pairing *r, tt_bracket_level *s, tt_key key);
void tt_read_names(tt_pairing *r, tt_bracket_level *s);
void tt_read_datum(tt_pairing *r, tt_bracket_level *s);

/* Reads a whole payload as prose, with only the pairs that are beyond doubt. False if it has none.
 */
bool tt_read_carefully(tt_pairing *r);

/* Where the text after a key such as `name` and a blank ends, and how many words it has. */
unsigned tt_free_text_end(tt_tokens *tokens, tt_token_range rest, unsigned *words);

#endif
