#include "import/dat/access.h"

#include "base/error.h"
#include "base/file.h"
#include "io/file_source.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
    COPY_BYTES = 256 << 10,
    STEP_BYTES = 64 << 10,
    SECTION_HEADER = 16,
    SECTION_IS_COMPRESSED = 1,
};

static tt_status copy_all(tt_dat *dat, tt_source *source, char *bytes, tt_error *err)
{
    for (;;) {
        size_t got = 0;
        tt_status status = tt_source_read(source, bytes, COPY_BYTES, &got, err);
        if (status != TT_OK || !got)
            return tt_dat_forgive(dat, status, err);
        status = tt_write_all(dat->copy_fd, (tt_str){bytes, got}, "a temporary file", err);
        if (status != TT_OK)
            return status;
    }
}

tt_status tt_dat_attach(tt_dat *dat, const tt_options *options, tt_source *source, tt_error *err)
{
    dat->source = source;
    if (source->read_at)
        return TT_OK;
    tt_status status = tt_open_unlinked(options->temp_dir, &dat->copy_fd, err);
    if (status != TT_OK)
        return status;
    char *bytes = tt_alloc(dat->alloc, COPY_BYTES);
    status = bytes ? copy_all(dat, source, bytes, err) : tt_fail_memory(err);
    tt_free(dat->alloc, bytes);
    if (status != TT_OK)
        return status;
    if (lseek(dat->copy_fd, 0, SEEK_SET) != 0)
        return tt_fail_system(err, errno, "cannot read a temporary file");

    /* The copy gets no progress callback, since that ran while copying. */
    dat->copy_options.allocator = options->allocator;
    status = tt_source_of_fd(dat->copy_fd, &dat->copy_options, NULL, &dat->copy, err);
    dat->source = dat->copy;
    return status;
}

tt_status tt_dat_fail_cut(const tt_dat *dat, tt_error *err)
{
    return tt_fail(err, TT_ERR_DAMAGED, "the trace.dat is cut short at byte %" PRIu64,
                   dat->source->size);
}

tt_status tt_dat_forgive(tt_dat *dat, tt_status status, const tt_error *err)
{
    if (status != TT_ERR_DAMAGED)
        return status;
    if (dat->damage.status == TT_OK)
        dat->damage = *err;
    return TT_OK;
}

tt_status tt_dat_read_exactly(const tt_dat *dat, uint64_t offset, char *out, size_t size,
                              tt_error *err)
{
    if (offset > dat->source->size || size > dat->source->size - offset)
        return tt_dat_fail_cut(dat, err);
    return size ? dat->source->read_at(dat->source, offset, out, size, err) : TT_OK;
}

static tt_status make_room(tt_buffer *out, uint64_t size, tt_error *err)
{
    if (size > TT_DAT_MAX_SECTION || out->len + size > TT_DAT_MAX_SECTION)
        return tt_fail(err, TT_ERR_DAMAGED,
                       "a section of the trace.dat is damaged, or past the limit of %d MiB",
                       TT_DAT_MAX_SECTION >> 20);
    return tt_buffer_reserve(out, size) ? TT_OK : tt_fail_memory(err);
}

tt_status tt_dat_append(const tt_dat *dat, uint64_t offset, uint64_t size, tt_buffer *out,
                        tt_error *err)
{
    tt_status status =
        size > dat->source->size ? tt_dat_fail_cut(dat, err) : make_room(out, size, err);
    if (status == TT_OK)
        status = tt_dat_read_exactly(dat, offset, out->data + out->len, size, err);
    out->len += status == TT_OK ? size : 0;
    return status;
}

tt_status tt_dat_read(const tt_dat *dat, uint64_t offset, uint64_t size, tt_buffer *out,
                      tt_error *err)
{
    out->len = 0;
    return tt_dat_append(dat, offset, size, out, err);
}

tt_status tt_dat_take_number(const tt_dat *dat, uint64_t *offset, size_t size, uint64_t *number,
                             tt_error *err)
{
    char bytes[8] = {0};
    const tt_status status = tt_dat_read_exactly(dat, *offset, bytes, size, err);
    *number = tt_load_number(bytes, size, dat->big_endian);
    *offset += size;
    return status;
}

static tt_status fail_compressed(tt_error *err)
{
    return tt_fail(err, TT_ERR_DAMAGED, "compressed data in the trace.dat is damaged");
}

static bool start_zstd(tt_dat_unpacker *unpacker)
{
    if (!unpacker->zstd)
        unpacker->zstd = ZSTD_createDCtx();
    return unpacker->zstd != NULL;
}

static tt_status decompress(const tt_dat *dat, tt_dat_unpacker *unpacker, tt_str packed, char *out,
                            size_t size, tt_error *err)
{
    bool whole = false;
    if (dat->codec == TT_DAT_ZSTD) {
        if (!start_zstd(unpacker))
            return tt_fail_memory(err);
        whole = ZSTD_decompressDCtx(unpacker->zstd, out, size, packed.ptr, packed.len) == size;
    } else if (dat->codec == TT_DAT_ZLIB) {
        uLongf got = size;
        const int result = uncompress((Bytef *)out, &got, (const Bytef *)packed.ptr, packed.len);
        if (result == Z_MEM_ERROR)
            return tt_fail_memory(err);
        whole = result == Z_OK && got == size;
    }
    return whole ? TT_OK : fail_compressed(err);
}

tt_status tt_dat_unpack(const tt_dat *dat, tt_dat_unpacker *unpacker, tt_bytes *packed,
                        tt_buffer *out, tt_error *err)
{
    const uint64_t packed_size = tt_bytes_number(packed, 4);
    const uint64_t size = tt_bytes_number(packed, 4);
    const tt_str chunk = tt_bytes_take(packed, packed_size);
    tt_status status = make_room(out, size, err);
    if (status == TT_OK)
        status = decompress(dat, unpacker, chunk, out->data + out->len, size, err);
    out->len += status == TT_OK ? size : 0;
    return status;
}

void tt_dat_unpacker_free(tt_dat_unpacker *unpacker)
{
    ZSTD_freeDCtx(unpacker->zstd);
    unpacker->zstd = NULL;
}

tt_status tt_dat_find_section(const tt_dat *dat, uint64_t offset, tt_dat_section *section,
                              tt_error *err)
{
    char raw[SECTION_HEADER] = {0};
    const tt_status status = tt_dat_read_exactly(dat, offset, raw, sizeof raw, err);
    tt_bytes bytes = tt_dat_bytes(dat, (tt_str){raw, sizeof raw});
    section->id = (uint16_t)tt_bytes_number(&bytes, 2);
    section->content.compressed = (tt_bytes_number(&bytes, 2) & SECTION_IS_COMPRESSED) != 0;
    tt_bytes_take(&bytes, 4); /* its description */
    section->content.size = tt_bytes_number(&bytes, 8);
    section->content.offset = offset + SECTION_HEADER;
    return status;
}

tt_status tt_dat_read_content(const tt_dat *dat, tt_dat_extent content, tt_buffer *out,
                              tt_error *err)
{
    if (!content.compressed)
        return tt_dat_read(dat, content.offset, content.size, out, err);
    tt_buffer packed = {.alloc = dat->alloc};
    tt_dat_unpacker unpacker = {0};
    out->len = 0;
    tt_status status = tt_dat_read(dat, content.offset, content.size, &packed, err);
    tt_bytes bytes = tt_dat_bytes(dat, tt_buffer_str(&packed));
    if (status == TT_OK)
        status = tt_dat_unpack(dat, &unpacker, &bytes, out, err);
    tt_dat_unpacker_free(&unpacker);
    tt_buffer_free(&packed);
    return status;
}

/* Makes room for all the bytes. Pages of it that are never filled cost nothing. */
static tt_status start_gradual(const tt_dat *dat, tt_dat_gradual *gradual, tt_error *err)
{
    tt_dat_extent *rest = &gradual->rest;
    tt_status status = TT_OK;
    gradual->size = rest->size;
    if (rest->compressed)
        status = tt_dat_take_number(dat, &rest->offset, 4, &rest->size, err);
    if (rest->compressed && status == TT_OK)
        status = tt_dat_take_number(dat, &rest->offset, 4, &gradual->size, err);
    return status == TT_OK ? make_room(&gradual->bytes, gradual->size, err) : status;
}

static tt_status unpack_step(const tt_dat *dat, tt_dat_gradual *gradual, size_t size, tt_error *err)
{
    if (!start_zstd(&gradual->unpacker))
        return tt_fail_memory(err);
    tt_buffer packed = {.alloc = dat->alloc};
    tt_status status = tt_dat_read(dat, gradual->rest.offset, size, &packed, err);
    ZSTD_inBuffer in = {packed.data, packed.len};
    ZSTD_outBuffer out = {gradual->bytes.data, gradual->size, gradual->bytes.len};
    if (status == TT_OK &&
        (ZSTD_isError(ZSTD_decompressStream(gradual->unpacker.zstd, &out, &in)) ||
         in.pos < in.size || (size == gradual->rest.size && out.pos < out.size)))
        status = fail_compressed(err);
    gradual->bytes.len = status == TT_OK ? out.pos : gradual->bytes.len;
    tt_buffer_free(&packed);
    return status;
}

tt_status tt_dat_read_step(const tt_dat *dat, tt_dat_gradual *gradual, tt_error *err)
{
    tt_dat_extent *rest = &gradual->rest;
    gradual->bytes.alloc = dat->alloc;
    if (rest->compressed && dat->codec != TT_DAT_ZSTD) {
        const tt_dat_extent all = *rest;
        rest->size = 0;
        return tt_dat_read_content(dat, all, &gradual->bytes, err);
    }
    tt_status status = gradual->bytes.data ? TT_OK : start_gradual(dat, gradual, err);
    const size_t size = rest->size < STEP_BYTES ? rest->size : STEP_BYTES;
    if (status == TT_OK)
        status = rest->compressed ? unpack_step(dat, gradual, size, err)
                                  : tt_dat_append(dat, rest->offset, size, &gradual->bytes, err);
    rest->offset += size;
    rest->size = status == TT_OK ? rest->size - size : 0;
    return status;
}

void tt_dat_gradual_free(tt_dat_gradual *gradual)
{
    if (gradual->bytes.alloc)
        tt_buffer_free(&gradual->bytes);
    tt_dat_unpacker_free(&gradual->unpacker);
}
