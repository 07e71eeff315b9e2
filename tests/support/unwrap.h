/* Opening containers over bytes that arrive in pieces, for the tests and the fuzz targets. */
#ifndef TT_TESTS_UNWRAP_H
#define TT_TESTS_UNWRAP_H

#include "base/error.h"
#include "io/container.h"

#include <stdlib.h>

enum {
    WHOLE = 1 << 16
};

typedef struct {
    tt_source source;
    tt_str left;
    size_t piece;
    bool live; /* asking past the end fails, where a pipe would wait */
} trickle;

typedef struct {
    tt_status status;
    tt_error error;
    tt_form form;
    tt_buffer names;
    tt_buffer content;
} unwrapped;

static inline tt_status trickle_fill(tt_source *source, char *out, size_t capacity, size_t *got,
                                     tt_error *err)
{
    trickle *pipe = (trickle *)source;
    *got = pipe->left.len < pipe->piece ? pipe->left.len : pipe->piece;
    *got = *got < capacity ? *got : capacity;
    if (!*got)
        return pipe->live ? tt_fail(err, TT_STOPPED, "waited for more") : TT_OK;
    memcpy(out, pipe->left.ptr, *got);
    pipe->left = tt_str_from(pipe->left, *got);
    return TT_OK;
}

/* NULL when out of memory. */
static inline tt_source *trickle_new(const tt_allocator *alloc, tt_str bytes, size_t piece,
                                     bool live)
{
    trickle *pipe = tt_alloc(alloc, sizeof *pipe);
    if (!pipe)
        return NULL;
    *pipe = (trickle){{.fill = trickle_fill, .alloc = alloc}, bytes, piece, live};
    return &pipe->source;
}

/* Feeds bytes in pieces, and reads what they hold in pieces too, up to about limit. */
static inline unwrapped unwrap(const tt_allocator *alloc, tt_str bytes, size_t piece, size_t limit)
{
    unwrapped result = {TT_ERR_NOMEM, .names = {alloc}, .content = {alloc}};
    tt_source *source = trickle_new(alloc, bytes, piece, false);
    if (source)
        result.status = tt_open_containers(&source, &result.form, &result.names, &result.error);
    for (size_t got = 1; result.status == TT_OK && got && result.content.len < limit;) {
        char *room = tt_buffer_reserve(&result.content, piece);
        got = 0;
        result.status =
            room ? tt_source_read(source, room, piece, &got, &result.error) : TT_ERR_NOMEM;
        result.content.len += got;
    }
    tt_source_close(source);
    return result;
}

static inline void unwrapped_free(unwrapped *result)
{
    tt_buffer_free(&result->names);
    tt_buffer_free(&result->content);
}

static inline bool same_in_pieces(tt_str bytes, size_t piece)
{
    enum {
        LIMIT = 1 << 18
    };
    const tt_allocator alloc = {0};
    unwrapped whole = unwrap(&alloc, bytes, WHOLE, LIMIT);
    unwrapped split = unwrap(&alloc, bytes, piece, LIMIT);
    const bool same = whole.content.len >= LIMIT ||
                      (split.status == whole.status &&
                       tt_str_equal(tt_buffer_str(&split.content), tt_buffer_str(&whole.content)));
    unwrapped_free(&whole);
    unwrapped_free(&split);
    return same;
}

/* A fuzz target's body. Inputs whose outermost container is not name stay out of the corpus. */
static inline int fuzz_container(const char *name, const uint8_t *data, size_t size)
{
    const tt_allocator alloc = {0};
    const tt_str bytes = {(const char *)data, size};
    unwrapped opened = unwrap(&alloc, bytes, WHOLE, 0);
    const bool wanted = tt_str_starts(tt_buffer_str(&opened.names), name);
    unwrapped_free(&opened);
    if (wanted && !same_in_pieces(bytes, 1 + size % 61))
        abort();
    return wanted ? 0 : -1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
