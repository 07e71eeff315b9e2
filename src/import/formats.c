/* Finding format files: in a folder, a tar, a trace.dat, or a file of their text. */
#include "import/reader.h"

#include "base/error.h"
#include "base/file.h"
#include "import/dat/file.h"
#include "io/container.h"
#include "io/file_source.h"
#include "kernel/format.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_ALL_FORMATS = 256 << 20,
    TAR_BLOCK = 512,
    TAR_SIZE_AT = 124,
    TAR_SIZE_DIGITS = 12,
    TAR_TYPE_AT = 156,
    TAR_MAGIC_AT = 257,
};

typedef struct {
    const tt_options *options;
    tt_formats *formats;
    size_t count;
    size_t bytes;
    tt_buffer text;
} collector;

static tt_status add_text(void *user, tt_str text, tt_error *err)
{
    collector *found = user;
    found->bytes += text.len;
    if (found->bytes > MAX_ALL_FORMATS)
        return tt_fail(err, TT_ERR_LIMIT, "more than the limit of %d MiB of format files",
                       MAX_ALL_FORMATS >> 20);
    return tt_formats_add(found->formats, text, &found->count, err);
}

/* Takes len bytes, or all that are left, into found->text if they are to be kept. */
static tt_status take_bytes(collector *found, tt_source *source, uint64_t len, bool keep,
                            tt_error *err)
{
    found->text.len = 0;
    while (len) {
        tt_str bytes;
        const tt_status status = tt_source_peek(source, 1, &bytes, err);
        if (status != TT_OK || !bytes.len)
            return status;
        bytes.len = bytes.len < len ? bytes.len : len;
        if (keep)
            tt_buffer_add(&found->text, bytes);
        if (found->text.failed)
            return tt_fail_memory(err);
        tt_source_skip(source, bytes.len);
        len -= bytes.len;
    }
    return TT_OK;
}

static bool is_tar_header(tt_str block)
{
    return block.len >= TAR_BLOCK && tt_str_starts(tt_str_from(block, TAR_MAGIC_AT), "ustar");
}

static uint64_t tar_member_size(tt_str header)
{
    tt_str digits = tt_str_trim_start((tt_str){header.ptr + TAR_SIZE_AT, TAR_SIZE_DIGITS});
    digits = tt_str_take_while(&digits, tt_is_digit);
    uint64_t size = 0;
    for (size_t i = 0; i < digits.len; i++)
        size = size * 8 + (uint64_t)(digits.ptr[i] - '0');
    return size;
}

/* A format file names its own event, so the members' names do not matter. */
static tt_status read_tar(collector *found, tt_source *source, tt_error *err)
{
    for (;;) {
        tt_str header;
        tt_status status = tt_source_peek(source, TAR_BLOCK, &header, err);
        if (status != TT_OK || (header.len >= TAR_BLOCK && header.ptr[0] == '\0'))
            return status;
        if (!is_tar_header(header))
            return tt_fail(err, TT_ERR_FORMAT, "the tar is cut short or damaged");
        const uint64_t size = tar_member_size(header);
        const char type = header.ptr[TAR_TYPE_AT];
        const bool keep = (type == '0' || type == '\0') && size <= TT_MAX_FORMAT_SIZE;
        tt_source_skip(source, TAR_BLOCK);
        status =
            take_bytes(found, source, (size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK, keep, err);
        if (status == TT_OK && found->text.len >= size)
            status = add_text(found, (tt_str){tt_buffer_str(&found->text).ptr, size}, err);
        if (status != TT_OK)
            return status;
    }
}

static tt_status read_trace_dat(collector *found, tt_source *source, tt_error *err)
{
    tt_dat dat;
    tt_status status = tt_dat_open(&dat, found->options, source, err);
    if (status == TT_OK)
        status = tt_dat_each_format(&dat, add_text, found, err);
    tt_dat_close(&dat);
    return status;
}

static tt_status read_content(collector *found, tt_source *source, tt_error *err)
{
    tt_str start;
    tt_status status = tt_source_peek(source, TAR_BLOCK, &start, err);
    if (status != TT_OK)
        return status;
    if (tt_is_trace_dat(start))
        return read_trace_dat(found, source, err);
    if (is_tar_header(start))
        return read_tar(found, source, err);
    if (!tt_str_find(start, "name:"))
        return TT_OK;
    status = take_bytes(found, source, MAX_ALL_FORMATS + 1, true, err);
    return status == TT_OK ? add_text(found, tt_buffer_str(&found->text), err) : status;
}

static tt_status read_file(collector *found, const char *path, tt_error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return tt_fail_system(err, errno, "cannot open");
    const tt_options without_progress = {.allocator = found->options->allocator};
    tt_source *source = NULL;
    tt_status status = tt_source_of_fd(fd, &without_progress, NULL, &source, err);
    if (status == TT_OK)
        status = tt_open_compression(&source, err);
    if (status == TT_OK)
        status = read_content(found, source, err);
    tt_source_close(source);
    close(fd);
    return status;
}

static tt_status read_matches(collector *found, tt_buffer *pattern, tt_error *err)
{
    if (!tt_buffer_terminate(pattern))
        return tt_fail_memory(err);
    glob_t matches = {0};
    const int result = glob(pattern->data, 0, NULL, &matches);
    tt_status status = result == GLOB_NOSPACE ? tt_fail_memory(err) : TT_OK;
    for (size_t i = 0; result == 0 && i < matches.gl_pathc && status == TT_OK; i++) {
        found->text.len = 0;
        status = tt_read_file(matches.gl_pathv[i], TT_MAX_FORMAT_SIZE, &found->text, err);
        if (status == TT_OK)
            status = add_text(found, tt_buffer_str(&found->text), err);
    }
    globfree(&matches);
    return status;
}

/* The folder may be an event's, a system's, `events` itself, or the root of tracefs. */
static tt_status read_folder(collector *found, const char *path, tt_error *err)
{
    static const char *const places[] = {"/format", "/*/format", "/*/*/format",
                                         "/events/*/*/format"};
    tt_buffer pattern = {.alloc = found->text.alloc};
    for (const char *c = path; *c; c++) {
        tt_buffer_add_text(&pattern, strchr("*?[\\", *c) ? "\\" : "");
        tt_buffer_add_char(&pattern, *c);
    }
    const size_t path_len = pattern.len;
    tt_status status = TT_OK;
    for (size_t i = 0; i < sizeof places / sizeof *places && status == TT_OK && !found->count;
         i++) {
        pattern.len = path_len;
        tt_buffer_add_text(&pattern, places[i]);
        status = read_matches(found, &pattern, err);
    }
    tt_buffer_free(&pattern);
    return status;
}

tt_status tt_read_formats(const tt_options *options, const char *path, tt_formats **formats,
                          tt_error *err)
{
    tt_status status = *formats ? TT_OK : tt_formats_new(&options->allocator, formats, err);
    if (status != TT_OK)
        return status;
    collector found = {options, *formats, .text.alloc = &options->allocator};
    struct stat about;
    const bool is_folder = stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    status = is_folder ? read_folder(&found, path, err) : read_file(&found, path, err);
    tt_buffer_free(&found.text);
    if (status == TT_OK && !found.count)
        status =
            tt_fail(err, TT_ERR_FORMAT,
                    "no format files here; give tracefs's events folder, a format file, a "
                    "trace.dat, or a tar of a copy of that folder (tracefs itself packs empty)");
    return status == TT_OK ? TT_OK : tt_fail_in(err, status, "%s", path);
}
