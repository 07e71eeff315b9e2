/* Growing bytes. A failed allocation sets `failed` and sticks, so check it once, at the end. */
#ifndef TT_BASE_BUFFER_H
#define TT_BASE_BUFFER_H

#include "base/alloc.h"
#include "base/str.h"

/* Start from {.alloc = alloc}. */
typedef struct {
    const tt_allocator *alloc;
    char *data;
    size_t len;
    size_t capacity;
    bool failed;
} tt_buffer;

char *tt_buffer_grow(tt_buffer *buffer, size_t extra);

/* Room for extra more bytes, or NULL. Write there, then call tt_buffer_commit(). */
static inline char *tt_buffer_reserve(tt_buffer *buffer, size_t extra)
{
    if (extra < buffer->capacity - buffer->len)
        return buffer->data + buffer->len;
    return tt_buffer_grow(buffer, extra);
}

static inline void tt_buffer_commit(tt_buffer *buffer, const char *end)
{
    buffer->len = (size_t)(end - buffer->data);
}

static inline void tt_buffer_add(tt_buffer *buffer, tt_str text)
{
    char *out = tt_buffer_reserve(buffer, text.len);
    if (out && text.len) {
        memcpy(out, text.ptr, text.len);
        buffer->len += text.len;
    }
}

static inline void tt_buffer_add_text(tt_buffer *buffer, const char *text)
{
    tt_buffer_add(buffer, tt_str_of(text));
}

static inline void tt_buffer_add_char(tt_buffer *buffer, char c)
{
    tt_buffer_add(buffer, (tt_str){&c, 1});
}

static inline tt_str tt_buffer_str(const tt_buffer *buffer)
{
    return (tt_str){buffer->data ? buffer->data : "", buffer->len};
}

void tt_buffer_add_int(tt_buffer *buffer, int64_t number);
__attribute__((format(printf, 2, 3))) void tt_buffer_printf(tt_buffer *buffer, const char *format,
                                                            ...);

/* The contents with a terminator, or NULL if any allocation failed. */
const char *tt_buffer_terminate(tt_buffer *buffer);

void tt_buffer_free(tt_buffer *buffer);

#endif
