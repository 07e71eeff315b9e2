/* Seeds: testdata/written/layouts.txt */
/* Lines take turns as a layout and as a payload for it. */
#include "fields/match.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The payload gets a block of its own, so that reading past its end is caught. */
static void match(const tt_layout *layout, tt_str line, tt_arena *arena)
{
    static tt_fields fields;
    char *copy = malloc(line.len + !line.len);
    if (!copy)
        return;
    const tt_str payload = {memcpy(copy, line.ptr, line.len), line.len};
    fields.arena = arena;
    fields.count = 0;
    const bool whole = tt_layout_match(layout, payload, &fields, NULL);
    if (!whole && fields.count)
        abort();

    tt_str rest;
    fields.count = 0;
    const bool starts = tt_layout_match(layout, payload, &fields, &rest);
    if (starts && tt_str_end(rest) != tt_str_end(payload))
        abort();

    /* Ruling a layout out by the payload's ending must change nothing. */
    static tt_value values[TT_MAX_FIELDS + 1];
    const tt_subject subject = {payload, tt_str_end(payload), &fields};
    const bool chosen = tt_choose_layout(layout, 1, &subject, values, &rest) != NULL;
    if (chosen != (whole || starts) || whole != (chosen && !rest.ptr))
        abort();
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tt_allocator alloc = {0};
    tt_store store;
    tt_store_init(&store, &alloc);
    tt_arena arena = {.store = &store};
    for (tt_str lines = {(const char *)data, size}; lines.len;) {
        const tt_str source = tt_str_take_until(&lines, '\n');
        const tt_str payload = tt_str_take_until(&lines, '\n');
        tt_layout layout;
        size_t error_at = 0;
        if (tt_layout_compile(&arena, source, &layout, &error_at, NULL) == TT_OK)
            match(&layout, payload, &arena);
        else if (error_at > source.len)
            abort();
    }
    tt_store_free(&store);
    return 0;
}
