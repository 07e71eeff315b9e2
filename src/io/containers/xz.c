/* xz, with any number of streams one after another. */
#include "io/containers/kinds.h"

#include <lzma.h>

typedef struct {
    tt_filter filter;
    lzma_allocator allocator;
    lzma_stream stream;
    bool has_output; /* that the last step had no room for */
} xz_reader;

static void *allocate(void *alloc, size_t count, size_t size)
{
    return tt_alloc(alloc, count * size); /* liblzma's count is always 1 */
}

static void deallocate(void *alloc, void *block)
{
    tt_free(alloc, block);
}

static tt_status explain(lzma_ret result, tt_error *err)
{
    switch (result) {
    case LZMA_OK:
    case LZMA_STREAM_END:
        return TT_OK;
    case LZMA_MEM_ERROR:
        return tt_fail_memory(err);
    case LZMA_MEMLIMIT_ERROR:
        return tt_fail(err, TT_ERR_LIMIT,
                       "the xz data needs a dictionary above the limit of %d MiB: pipe it through "
                       "`xz -dc`",
                       TT_MAX_WINDOW_MIB);
    case LZMA_BUF_ERROR:
        return tt_fail_cut(err, "xz data");
    default:
        return tt_fail(err, TT_ERR_DAMAGED, "the xz data is corrupt, so some rows may be wrong");
    }
}

static tt_status start(tt_filter *filter, tt_error *err)
{
    xz_reader *reader = (xz_reader *)filter;
    reader->allocator = (lzma_allocator){allocate, deallocate, (void *)filter->source.alloc};
    reader->stream.allocator = &reader->allocator;
    const uint64_t dictionary_and_state = (uint64_t)(TT_MAX_WINDOW_MIB + 1) << 20;
    return explain(lzma_stream_decoder(&reader->stream, dictionary_and_state, LZMA_CONCATENATED),
                   err);
}

static tt_status step(tt_filter *filter, tt_output *out, tt_error *err)
{
    xz_reader *reader = (xz_reader *)filter;
    tt_str bytes = tt_str_of("");
    if (!reader->has_output) {
        const tt_status status = tt_filter_peek_piece(filter, &bytes, err);
        if (status != TT_OK)
            return status;
    }
    lzma_stream *stream = &reader->stream;
    stream->next_in = (const uint8_t *)bytes.ptr;
    stream->avail_in = bytes.len;
    stream->next_out = (uint8_t *)out->at;
    stream->avail_out = tt_output_room(out);

    const bool input_ended = !bytes.len && !reader->has_output;
    const lzma_ret result = lzma_code(stream, input_ended ? LZMA_FINISH : LZMA_RUN);
    tt_source_skip(filter->input, bytes.len - stream->avail_in);
    out->at = (char *)stream->next_out;
    reader->has_output = !input_ended && stream->avail_out == 0;
    filter->finished = result == LZMA_STREAM_END;
    return explain(result, err);
}

static void release(tt_source *source)
{
    lzma_end(&((xz_reader *)source)->stream);
}

const tt_filter_kind tt_xz_filter = {sizeof(xz_reader), start, step, release,
                                     .needs_same_room = true};
