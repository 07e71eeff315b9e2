/* Seeds: testdata/written/payloads.txt */
/* Each line is a payload of one event. The cache must give what inference alone does. */
#include "classes/infer.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool same_field(const tt_field *a, const tt_field *b)
{
    return tt_str_equal(a->name, b->name) && a->element == b->element &&
           a->value.kind == b->value.kind && a->value.u == b->value.u &&
           a->value.len == b->value.len && a->value.upper_case == b->value.upper_case;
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
    tt_store_init(&store, &alloc, SIZE_MAX, NULL);
    tt_arena arena = {.store = &store};
    tt_learned *learned = NULL;
    for (tt_str lines = {(const char *)data, size}; lines.len;) {
        const tt_str payload = tt_str_take_until(&lines, '\n');
        compare(&learned, &arena, payload);
        if (lines.len == 0)
            compare_neighbours(&learned, &arena, payload, (uint8_t)size);
    }
    tt_store_free(&store);
    return 0;
}
