/* zstd, with any number of frames one after another. */
#include "io/containers/kinds.h"

#include <zstd.h>
#include <zstd_errors.h>

enum {
    WINDOW_LOG = 27
};
_Static_assert(1 << WINDOW_LOG == TT_MAX_WINDOW_MIB << 20, "one limit for xz and zstd");

typedef struct {
    tt_filter filter;
    ZSTD_DCtx *context;
    bool between_frames;
    bool has_output;
} zstd_reader;

static tt_status explain(size_t result, tt_error *err)
{
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return TT_OK;
    case ZSTD_error_memory_allocation:
        return tt_fail_memory(err);
    case ZSTD_error_frameParameter_windowTooLarge:
        return tt_fail(err, TT_ERR_LIMIT,
                       "the zstd data needs a window above the limit of %d MiB: pipe it through "
                       "`zstd -dc --long=31`",
                       TT_MAX_WINDOW_MIB);
    default:
        return tt_fail(err, TT_ERR_DAMAGED,
                       "the zstd data is corrupt (%s), so some rows may be wrong",
                       ZSTD_getErrorName(result));
    }
}

static tt_status start(tt_filter *filter, tt_error *err)
{
    zstd_reader *reader = (zstd_reader *)filter;
    reader->context = ZSTD_createDCtx(); /* libzstd's stable interface takes no allocator */
    if (!reader->context)
        return tt_fail_memory(err);
    return explain(ZSTD_DCtx_setParameter(reader->context, ZSTD_d_windowLogMax, WINDOW_LOG), err);
}

/*
 * A call that fails does not tell what it wrote first. So calls take turns: one has input and no
 * room, and decodes a block at most; the next have room and no input, and hand that block over.
 */
static tt_status step(tt_filter *filter, tt_output *out, tt_error *err)
{
    zstd_reader *reader = (zstd_reader *)filter;
    tt_str bytes = tt_str_of("");
    if (!reader->has_output) {
        const tt_status status = tt_filter_peek_piece(filter, &bytes, err);
        if (status != TT_OK)
            return status;
        if (!bytes.len) {
            filter->finished = true;
            return reader->between_frames ? TT_OK : tt_fail_cut(err, "zstd data");
        }
    }
    ZSTD_inBuffer from = {bytes.ptr, bytes.len, 0};
    ZSTD_outBuffer to = {out->at, reader->has_output ? tt_output_room(out) : 0, 0};
    const size_t result = ZSTD_decompressStream(reader->context, &to, &from);
    tt_source_skip(filter->input, from.pos);
    out->at += to.pos;
    reader->between_frames = result == 0;
    reader->has_output = !reader->between_frames && to.pos == to.size;
    return explain(result, err);
}

static void release(tt_source *source)
{
    ZSTD_freeDCtx(((zstd_reader *)source)->context);
}

const tt_filter_kind tt_zstd_filter = {sizeof(zstd_reader), start, step, release};
