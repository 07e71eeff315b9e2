#include "base/buffer.h"

#include "base/number.h"

#include <stdarg.h>
#include <stdio.h>

char *tt_buffer_grow(tt_buffer *buffer, size_t extra)
{
    if (buffer->failed || extra > SIZE_MAX / 4) {
        buffer->failed = true;
        return NULL;
    }
    const size_t needed = buffer->len + extra + 1;
    const size_t doubled = buffer->capacity ? 2 * buffer->capacity : 256;
    const size_t capacity = needed > doubled ? needed : doubled;
    char *grown = tt_realloc(buffer->alloc, buffer->data, capacity);
    if (!grown) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = grown;
    buffer->capacity = capacity;
    return grown + buffer->len;
}

void tt_buffer_add_int(tt_buffer *buffer, int64_t number)
{
    char *out = tt_buffer_reserve(buffer, TT_NUMBER_ROOM);
    if (out)
        tt_buffer_commit(buffer, tt_put_int(out, number));
}

void tt_buffer_printf(tt_buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int len = vsnprintf(NULL, 0, format, args);
    va_end(args);

    char *out = len > 0 ? tt_buffer_reserve(buffer, (size_t)len) : NULL;
    if (!out)
        return;
    va_start(args, format);
    (void)vsnprintf(out, (size_t)len + 1, format, args);
    va_end(args);
    buffer->len += (size_t)len;
}

const char *tt_buffer_terminate(tt_buffer *buffer)
{
    char *end = tt_buffer_reserve(buffer, 0);
    if (!end || buffer->failed)
        return NULL;
    *end = '\0';
    return buffer->data;
}

void tt_buffer_free(tt_buffer *buffer)
{
    tt_free(buffer->alloc, buffer->data);
    *buffer = (tt_buffer){.alloc = buffer->alloc};
}
