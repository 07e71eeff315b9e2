#include "io/source.h"

#include "base/error.h"

enum {
    PEEK_STEP = 16 << 10,
    MAX_DUMP_MIB = 64,
};

static tt_str bytes_ahead(const tt_source *source)
{
    return tt_str_from(tt_buffer_str(&source->ahead), source->ahead_start);
}

static size_t fill(tt_source *source, char *out, size_t capacity)
{
    size_t got = 0;
    if (!source->ended)
        source->failure.status = source->fill(source, out, capacity, &got, &source->failure);
    source->ended = source->failure.status != TT_OK || got == 0;
    return source->ended ? 0 : got;
}

tt_status tt_source_read(tt_source *source, char *out, size_t capacity, size_t *got, tt_error *err)
{
    const tt_str ahead = bytes_ahead(source);
    if (ahead.len || !capacity) {
        *got = ahead.len < capacity ? ahead.len : capacity;
        memcpy(out, ahead.ptr, *got);
        tt_source_skip(source, *got);
        return TT_OK;
    }
    *got = fill(source, out, capacity);
    source->position += *got;
    return source->failure.status ? tt_fail_as(err, &source->failure) : TT_OK;
}

tt_status tt_source_peek(tt_source *source, size_t min, tt_str *bytes, tt_error *err)
{
    tt_buffer *ahead = &source->ahead;
    ahead->alloc = source->alloc;
    *bytes = bytes_ahead(source);
    if (bytes->len < min && source->ahead_start >= bytes->len && ahead->data) {
        memmove(ahead->data, bytes->ptr, bytes->len);
        ahead->len = bytes->len;
        source->ahead_start = 0;
    }
    /* min may come from the file, so memory is taken only as bytes really arrive. */
    while (bytes_ahead(source).len < min && !source->ended) {
        char *out = tt_buffer_reserve(ahead, PEEK_STEP);
        if (!out)
            return tt_fail_memory(err);
        ahead->len += fill(source, out, ahead->capacity - ahead->len);
    }
    *bytes = bytes_ahead(source);
    const tt_status status = source->failure.status;
    if (status == TT_OK || bytes->len >= min || (status == TT_ERR_DAMAGED && bytes->len))
        return TT_OK;
    return tt_fail_as(err, &source->failure);
}

void tt_source_skip(tt_source *source, size_t len)
{
    source->ahead_start += len;
    source->position += len;
}

tt_status tt_source_keep_dump(tt_source *source, tt_str text, tt_error *err)
{
    tt_buffer *dump = &source->process_dump;
    if (dump->len + text.len > (size_t)MAX_DUMP_MIB << 20)
        return tt_fail(err, TT_ERR_LIMIT, "the process dump is above the limit of %d MiB",
                       MAX_DUMP_MIB);
    dump->alloc = source->alloc;
    tt_buffer_add(dump, text);
    return dump->failed ? tt_fail_memory(err) : TT_OK;
}

void tt_source_close(tt_source *source)
{
    while (source) {
        tt_source *inner = source->inner;
        if (source->release)
            source->release(source);
        tt_free(source->alloc, source->ahead.data);
        tt_free(source->alloc, source->process_dump.data);
        tt_free(source->alloc, source);
        source = inner;
    }
}

typedef struct {
    tt_source source;
    tt_str whole;
    tt_str left;
} bytes_source;

static tt_status fill_from_bytes(tt_source *source, char *out, size_t capacity, size_t *got,
                                 tt_error *err)
{
    tt_str *left = &((bytes_source *)source)->left;
    (void)err;
    *got = left->len < capacity ? left->len : capacity;
    memcpy(out, left->ptr, *got);
    *left = tt_str_from(*left, *got);
    return TT_OK;
}

static tt_status read_bytes_at(tt_source *source, uint64_t offset, char *out, size_t len,
                               tt_error *err)
{
    const tt_str whole = ((bytes_source *)source)->whole;
    if (offset > whole.len || len > whole.len - offset)
        return tt_fail(err, TT_ERR_DAMAGED, "the input ends early");
    memcpy(out, whole.ptr + offset, len);
    return TT_OK;
}

tt_status tt_source_of_bytes(const tt_allocator *alloc, tt_str bytes, tt_source **source,
                             tt_error *err)
{
    bytes_source *made = tt_alloc(alloc, sizeof *made);
    if (!made)
        return tt_fail_memory(err);
    if (!bytes.len)
        bytes = tt_str_of("");
    *made = (bytes_source){
        {.fill = fill_from_bytes, .read_at = read_bytes_at, .size = bytes.len, .alloc = alloc},
        bytes,
        bytes,
    };
    *source = &made->source;
    return TT_OK;
}
