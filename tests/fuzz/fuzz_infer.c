/* Seeds: testdata/written/payloads.txt */
/* Longest input: 1024 */
/* Each line is a payload of one event. No word may be lost, and the cache may change nothing. */
#include "fields/infer/infer.h"
#include "fields/infer/plan.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool same_field(const tt_field *a, const tt_field *b)
{
    return tt_str_equal(a->name, b->name) && a->element == b->element &&
           a->value.kind == b->value.kind && a->value.u == b->value.u &&
           a->value.len == b->value.len && a->value.upper_case == b->value.upper_case;
}

static void cover(bool *covered, tt_token_range range)
{
    for (unsigned at = range.begin; at < range.end; at++)
        covered[at] = true;
}

/* Each word must be in a name or a value, unless it is an echo's hex or a unit in brackets. */
static void check_nothing_lost(tt_str payload)
{
    static tt_plan plan;
    static bool covered[TT_MAX_TOKENS];
    if (!tt_plan_payload(&plan, tt_str_trim(payload)) || plan.count > TT_MAX_FIELDS)
        return;
    memset(covered, 0, plan.tokens.count);
    for (size_t i = 0; i < plan.count; i++) {
        cover(covered, plan.fields[i].naming.group);
        cover(covered, plan.fields[i].naming.key);
        cover(covered, plan.fields[i].value);
    }
    for (unsigned at = 0; at < plan.tokens.count; at++) {
        const unsigned kind = tt_kind_at(&plan.tokens, at);
        const bool is_key_of_empty_array = tt_str_find(payload, "{}") != NULL;
        if (!covered[at] && tt_is_text_token(kind) && kind != TT_TOKEN_SIGN &&
            kind != TT_TOKEN_ECHOED && !tt_is_unit(tt_range_text(&plan.tokens, tt_token_at(at))) &&
            !is_key_of_empty_array)
            abort();
    }
}

static void compare(tt_learned **learned, tt_arena *arena, tt_str payload)
{
    static tt_fields plain;
    static tt_fields cached;
    plain.arena = cached.arena = arena;
    plain.count = cached.count = 0;
    tt_infer(payload, &plain);
    tt_infer_cached(learned, arena, payload, &cached);
    if (plain.count != cached.count || (plain.count == 0) != (tt_str_trim(payload).len == 0))
        abort();
    for (size_t i = 0; i < plain.count; i++) {
        if (plain.items[i].name.len == 0 || !same_field(&plain.items[i], &cached.items[i]))
            abort();
    }
}

/* Two lines seldom differ in a value alone, so each is tried with its letters and digits changed.
 */
static void compare_neighbours(tt_learned **learned, tt_arena *arena, tt_str payload, uint8_t seed)
{
    static const char replacements[] = "07afxsKZ_-./|+";
    char *changed = tt_arena_copy(arena, payload);
    for (size_t i = 0; changed && i < payload.len && i < 64; i++) {
        changed[i] = replacements[(seed + i) % (sizeof replacements - 1)];
        compare(learned, arena, (tt_str){changed, payload.len});
        changed[i] = payload.ptr[i];
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tt_allocator alloc = {0};
    tt_store store;
    tt_store_init(&store, &alloc);
    tt_arena arena = {.store = &store};
    tt_learned *learned = NULL;
    for (tt_str lines = {(const char *)data, size}; lines.len;) {
        const tt_str payload = tt_str_take_until(&lines, '\n');
        check_nothing_lost(payload);
        compare(&learned, &arena, payload);
        if (lines.len == 0)
            compare_neighbours(&learned, &arena, payload, (uint8_t)size);
    }
    tt_store_free(&store);
    return 0;
}
