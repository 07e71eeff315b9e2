/* gzip and bare zlib, with any number of members one after another. */
#include "io/containers/kinds.h"
#include "io/containers/sniff.h"

#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    ACCEPT_GZIP_OR_ZLIB = 32
};

typedef enum {
    IN_MEMBER,
    AFTER_MEMBER,
    IN_LEFTOVERS,
} deflate_place;

typedef struct {
    tt_filter filter;
    z_stream stream;
    deflate_place place;
    bool is_gzip;
    bool has_output; /* that the last step had no room for */
} deflate_reader;

static const char *name(const deflate_reader *reader)
{
    return reader->is_gzip ? "gzip data" : "zlib data";
}

static void *allocate(void *alloc, unsigned count, unsigned size)
{
    return tt_alloc(alloc, (size_t)count * size);
}

static void deallocate(void *alloc, void *block)
{
    tt_free(alloc, block);
}

static tt_status start(tt_filter *filter, tt_error *err)
{
    deflate_reader *reader = (deflate_reader *)filter;
    reader->stream =
        (z_stream){.zalloc = allocate, .zfree = deallocate, .opaque = (void *)filter->source.alloc};
    if (inflateInit2(&reader->stream, MAX_WBITS + ACCEPT_GZIP_OR_ZLIB) != Z_OK)
        return tt_fail_memory(err);
    return tt_peek_magic(filter->input, tt_str_of("\x1f"), &reader->is_gzip, err);
}

static bool is_padding(char c)
{
    return c == '\0' || tt_is_white(c);
}

static bool is_zlib_header(tt_str bytes)
{
    return bytes.len >= 2 && bytes.ptr[0] == '\x78' && (0x7800 + (uint8_t)bytes.ptr[1]) % 31 == 0;
}

/*
 * A zlib stream may be followed by a prompt, or by the rest of a longer file that it overwrote.
 * Those are no loss, but a further trace is, and so is a gzip member with a broken header.
 */
static tt_status judge_rest(deflate_reader *reader, tt_str rest, tt_error *err)
{
    const tt_status status =
        reader->is_gzip ? TT_OK : tt_peek_start(reader->filter.input, &rest, err);
    if (status != TT_OK)
        return status;
    if (reader->is_gzip ? rest.ptr[0] == '\x1f' : is_zlib_header(rest)) {
        inflateReset(&reader->stream);
        reader->place = IN_MEMBER;
        return TT_OK;
    }
    if (reader->is_gzip || tt_is_atrace_banner(rest) || tt_starts_like_trace(rest))
        return tt_fail(err, TT_ERR_DAMAGED, "something else follows the %s", name(reader));
    reader->place = IN_LEFTOVERS;
    return TT_OK;
}

/* Another capture may have been appended to a file that has leftovers. */
static tt_status search_leftovers(deflate_reader *reader, tt_error *err)
{
    static const char *const openings[] = {"TRACE:\n", "TRACE:\r", "# tracer:"};
    enum {
        LONGEST = sizeof "# tracer:" - 1
    };
    tt_str bytes;
    const tt_status status = tt_source_peek(reader->filter.input, LONGEST, &bytes, err);
    if (status != TT_OK)
        return status;
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++)
        if (tt_str_find(bytes, openings[i]))
            return tt_fail(err, TT_ERR_DAMAGED, "another trace follows the %s", name(reader));
    tt_source_skip(reader->filter.input, bytes.len < LONGEST ? bytes.len : bytes.len - LONGEST + 1);
    return TT_OK;
}

/* Reads to the end of the input, since a container around this one checks its sum there. */
static tt_status after_member(deflate_reader *reader, tt_str bytes, tt_error *err)
{
    reader->filter.finished = bytes.len == 0;
    if (reader->place == IN_LEFTOVERS)
        return search_leftovers(reader, err);
    tt_source_skip(reader->filter.input, tt_str_take_while(&bytes, is_padding).len);
    return bytes.len ? judge_rest(reader, bytes, err) : TT_OK;
}

static tt_status inflate_some(deflate_reader *reader, tt_str bytes, tt_output *out, tt_error *err)
{
    z_stream *stream = &reader->stream;
    const size_t room = tt_output_room(out);
    bytes = tt_str_head(bytes, UINT_MAX);
    stream->next_in = (const Bytef *)bytes.ptr;
    stream->avail_in = (uInt)bytes.len;
    stream->next_out = (Bytef *)out->at;
    stream->avail_out = room < UINT_MAX ? (uInt)room : UINT_MAX;

    const int result = inflate(stream, Z_NO_FLUSH);
    tt_source_skip(reader->filter.input, bytes.len - stream->avail_in);
    out->at = (char *)stream->next_out;
    reader->place = result == Z_STREAM_END ? AFTER_MEMBER : IN_MEMBER;
    reader->has_output = result == Z_OK && stream->avail_out == 0;
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
        return TT_OK;
    if (result == Z_MEM_ERROR)
        return tt_fail_memory(err);
    return tt_fail(err, TT_ERR_DAMAGED, "the %s is corrupt (%s), so some rows may be wrong",
                   name(reader), stream->msg ? stream->msg : zError(result));
}

static tt_status step(tt_filter *filter, tt_output *out, tt_error *err)
{
    deflate_reader *reader = (deflate_reader *)filter;
    if (reader->has_output)
        return inflate_some(reader, tt_str_of(""), out, err);

    tt_str bytes;
    const tt_status status = tt_source_peek(filter->input, 1, &bytes, err);
    if (status != TT_OK)
        return status;
    if (reader->place != IN_MEMBER)
        return after_member(reader, bytes, err);
    return bytes.len ? inflate_some(reader, bytes, out, err) : tt_fail_cut(err, name(reader));
}

static void release(tt_source *source)
{
    inflateEnd(&((deflate_reader *)source)->stream);
}

const tt_filter_kind tt_deflate_filter = {sizeof(deflate_reader), start, step, release};
