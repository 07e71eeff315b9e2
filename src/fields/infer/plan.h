/* How a payload splits: which of its tokens name each field, and which are the value. */
#ifndef TT_FIELDS_INFER_PLAN_H
#define TT_FIELDS_INFER_PLAN_H

#include "fields/fields.h"
#include "fields/infer/words.h"

/* A column's name is its parts that are not empty, made tidy and joined by underscores. */
typedef struct {
    tt_token_range group; /* the key of the brackets that it stands in */
    tt_token_range key;   /* as printed */
    const char *invented; /* for a value with no key */
    const char *suffix;   /* for a further part of a value, such as its unit */
} tt_naming;

typedef struct {
    tt_naming naming;
    tt_token_range value;
    int element; /* as in tt_field */
} tt_planned_field;

typedef struct {
    tt_tokens tokens;
    size_t count; /* may pass TT_MAX_FIELDS; the fields beyond are not kept */
    tt_planned_field fields[TT_MAX_FIELDS];
} tt_plan;

/* The fields come in the payload's order. False if the payload, which is trimmed, stays whole. */
bool tt_plan_payload(tt_plan *plan, tt_str payload);

/* As tt_infer(). True if the plan then has just the new fields, so that it can be learned. */
bool tt_infer_by_plan(tt_plan *plan, tt_str payload, tt_fields *fields);

void tt_plan_add(tt_plan *plan, tt_naming naming, tt_token_range value, int element);

/*
 * Adds the word at the front of rest, and what belongs to it: a unit, the end of a range, an
 * aside in brackets, as in "5 (FS_TREE)". Numbers that are joined come apart. Returns the token
 * after all that.
 */
unsigned tt_plan_word(tt_plan *plan, tt_naming naming, tt_token_range rest);

/* Adds the "(vfs_read+0x0/0x90)" that a probe starts with. Returns the token after it, or 0. */
unsigned tt_plan_probe(tt_plan *plan);

/* Adds text as it is, less any quotes around it. */
void tt_plan_text(tt_plan *plan, tt_naming naming, tt_token_range text);

enum {
    TT_ECHO_DISTANCE = 3 /* tokens from the 0xa1 of "0xa1 (161)" to the 161 */
};

/* Whether a field is the decimal of such a pair, whose hex is dropped. */
static inline bool tt_is_echo(const tt_plan *plan, size_t field)
{
    const unsigned gap_start = field ? plan->fields[field - 1].value.end : 0;
    const unsigned value = plan->fields[field].value.begin;
    return value >= gap_start + TT_ECHO_DISTANCE &&
           tt_kind_at(&plan->tokens, value - TT_ECHO_DISTANCE) == TT_TOKEN_ECHOED;
}

/* Whether the range has a number, and no other text token but signs. */
bool tt_range_is_numbers(const tt_tokens *tokens, tt_token_range range);

#endif
