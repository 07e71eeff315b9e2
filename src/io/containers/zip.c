/* A zip archive that holds one trace. Its directory is at its end, so a pipe is read whole first.
 */
#include "io/containers/kinds.h"
#include "io/containers/sniff.h"

#include <limits.h>
#include <minizip/unzip.h>

enum {
    MAX_PIPED_MIB = 1024,
    MAX_MEMBERS = 10000,
    NAMED_MEMBERS = 5,
    NAME_ROOM = 256,
    LOCAL_HEADER_BYTES = 30, /* before a member's name */
    ENCRYPTED = 1,           /* a bit of a member's flags */
};

typedef struct {
    tt_filter filter;
    tt_buffer piped;
    uint64_t size;
    uint64_t position;
    tt_error read_failure;
    unzFile archive;
} zip_reader;

/* Members of one kind. */
typedef struct {
    size_t count;
    unz64_file_pos last;
    tt_buffer names;
} member_list;

static void *open_stream(void *reader, const void *name, int mode)
{
    (void)name;
    (void)mode;
    return reader;
}

static uLong read_stream(void *opaque, void *stream, void *out, uLong len)
{
    zip_reader *reader = stream;
    tt_source *input = reader->filter.input;
    (void)opaque;
    if (reader->position >= reader->size || reader->read_failure.status != TT_OK)
        return 0;
    len = len < reader->size - reader->position ? len : (uLong)(reader->size - reader->position);
    if (input->read_at)
        reader->read_failure.status =
            input->read_at(input, reader->position, out, len, &reader->read_failure);
    else
        memcpy(out, reader->piped.data + reader->position, len);
    reader->position += len;
    return reader->read_failure.status == TT_OK ? len : 0;
}

static ZPOS64_T tell_stream(void *opaque, void *stream)
{
    (void)opaque;
    return ((zip_reader *)stream)->position;
}

static long seek_stream(void *opaque, void *stream, ZPOS64_T offset, int origin)
{
    zip_reader *reader = stream;
    (void)opaque;
    reader->position = offset + (origin == ZLIB_FILEFUNC_SEEK_CUR   ? reader->position
                                 : origin == ZLIB_FILEFUNC_SEEK_END ? reader->size
                                                                    : 0);
    return 0;
}

/* Both closing and asking for an error: read_failure has that. */
static int ignore_stream(void *opaque, void *stream)
{
    (void)opaque;
    (void)stream;
    return 0;
}

static tt_status fail_corrupt(const zip_reader *reader, const char *consequence, tt_error *err)
{
    if (reader->read_failure.status != TT_OK)
        return tt_fail_as(err, &reader->read_failure);
    return tt_fail(err, TT_ERR_DAMAGED, "the zip archive is corrupt%s", consequence);
}

static tt_status read_pipe(zip_reader *reader, tt_error *err)
{
    enum {
        STEP = 1 << 16
    };
    tt_status status = TT_OK;
    for (size_t got = 1; status == TT_OK && got;) {
        if (reader->piped.len > (size_t)MAX_PIPED_MIB << 20)
            return tt_fail(err, TT_ERR_LIMIT,
                           "a zip archive that is not a plain file is above the limit of %d MiB",
                           MAX_PIPED_MIB);
        char *out = tt_buffer_reserve(&reader->piped, STEP);
        got = 0;
        status =
            out ? tt_source_read(reader->filter.input, out, STEP, &got, err) : tt_fail_memory(err);
        reader->piped.len += got;
    }
    return status;
}

/* A folder, or what a Mac or Windows adds to an archive. */
static bool is_clutter(tt_str path)
{
    const char *slash = memrchr(path.ptr, '/', path.len);
    const tt_str name = slash ? tt_str_span(slash + 1, tt_str_end(path)) : path;
    return !name.len || tt_str_starts(path, "__MACOSX/") || tt_str_starts(name, "._") ||
           tt_str_is(name, ".DS_Store") || tt_str_is(name, "Thumbs.db");
}

/* One that cannot be opened may be the trace too. */
static bool member_may_be_trace(unzFile archive)
{
    char start[TT_SNIFF_WINDOW];
    if (unzOpenCurrentFile(archive) != UNZ_OK)
        return true;
    const int len = unzReadCurrentFile(archive, start, sizeof start);
    unzCloseCurrentFile(archive);
    return len < 0 || tt_may_hold_trace((tt_str){start, (size_t)len});
}

static void add_member(member_list *list, unzFile archive, const char *name)
{
    unzGetFilePos64(archive, &list->last);
    if (list->count++ < NAMED_MEMBERS)
        tt_buffer_printf(&list->names, "%s%s", list->count > 1 ? ", " : "", name);
    else if (list->count == NAMED_MEMBERS + 1)
        tt_buffer_add_text(&list->names, " and more");
}

static tt_status list_members(zip_reader *reader, member_list *files, member_list *traces,
                              tt_error *err)
{
    int result = unzGoToFirstFile(reader->archive);
    for (size_t seen = 0; result == UNZ_OK; result = unzGoToNextFile(reader->archive)) {
        char name[NAME_ROOM] = "";
        if (++seen > MAX_MEMBERS)
            return tt_fail(err, TT_ERR_LIMIT, "the zip archive has more than %d members",
                           MAX_MEMBERS);
        unzGetCurrentFileInfo64(reader->archive, NULL, name, sizeof name - 1, NULL, 0, NULL, 0);
        if (is_clutter(tt_str_of(name)))
            continue;
        add_member(files, reader->archive, name);
        if (member_may_be_trace(reader->archive))
            add_member(traces, reader->archive, name);
    }
    return result == UNZ_END_OF_LIST_OF_FILE ? TT_OK : fail_corrupt(reader, "", err);
}

static tt_status open_member(zip_reader *reader, const unz64_file_pos *place, tt_error *err)
{
    unz_file_info64 about;
    if (unzGoToFilePos64(reader->archive, place) != UNZ_OK ||
        unzGetCurrentFileInfo64(reader->archive, &about, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK)
        return fail_corrupt(reader, "", err);
    if (about.flag & ENCRYPTED ||
        (about.compression_method && about.compression_method != Z_DEFLATED))
        return tt_fail(err, TT_ERR_FORMAT,
                       "the zip archive is encrypted or has a rare compression: unpack it first");
    return unzOpenCurrentFile(reader->archive) == UNZ_OK ? TT_OK : fail_corrupt(reader, "", err);
}

static tt_status open_trace(zip_reader *reader, tt_error *err)
{
    member_list files = {.names = {reader->filter.source.alloc}};
    member_list traces = files;
    tt_status status = list_members(reader, &files, &traces, err);
    const member_list *found = traces.count ? &traces : &files;
    const tt_str names = tt_buffer_str(&found->names);
    if (status == TT_OK && found->count == 1)
        status = open_member(reader, &found->last, err);
    else if (status == TT_OK && traces.count)
        status = tt_fail(err, TT_ERR_FORMAT,
                         "the zip archive holds %zu traces; pipe one through `unzip -p`: %.*s",
                         traces.count, (int)names.len, names.ptr);
    else if (status == TT_OK)
        status = tt_fail(err, TT_ERR_FORMAT, "the zip archive holds no trace%s%.*s",
                         files.count ? ", only " : "", (int)names.len, names.ptr);
    if (files.names.failed || traces.names.failed)
        status = tt_fail_memory(err);
    tt_buffer_free(&files.names);
    tt_buffer_free(&traces.names);
    return status;
}

/* minizip finds the last archive of several that were joined, and takes the rest for a stub. */
static bool has_another_before(zip_reader *reader)
{
    unz_file_info64 about;
    if (unzGoToFirstFile(reader->archive) != UNZ_OK ||
        unzGetCurrentFileInfo64(reader->archive, &about, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK ||
        unzOpenCurrentFile(reader->archive) != UNZ_OK)
        return false;
    const uint64_t data_at = unzGetCurrentFileZStreamPos64(reader->archive);
    const int extra_len = unzGetLocalExtrafield(reader->archive, NULL, 0);
    unzCloseCurrentFile(reader->archive);
    return data_at > LOCAL_HEADER_BYTES + about.size_filename + (uint64_t)extra_len;
}

static tt_status start(tt_filter *filter, tt_error *err)
{
    zip_reader *reader = (zip_reader *)filter;
    reader->piped.alloc = filter->source.alloc;
    const tt_status status = filter->input->read_at ? TT_OK : read_pipe(reader, err);
    if (status != TT_OK)
        return status;
    reader->size = filter->input->read_at ? filter->input->size : reader->piped.len;

    zlib_filefunc64_def stream = {open_stream, read_stream,   NULL,          tell_stream,
                                  seek_stream, ignore_stream, ignore_stream, reader};
    reader->archive = unzOpen2_64("", &stream); /* minizip takes no allocator */
    if (!reader->archive)
        return fail_corrupt(reader, " or cut: its directory is missing", err);
    if (has_another_before(reader))
        return tt_fail(err, TT_ERR_FORMAT, "several zip archives are joined: give one");
    return open_trace(reader, err);
}

static tt_status step(tt_filter *filter, tt_output *out, tt_error *err)
{
    zip_reader *reader = (zip_reader *)filter;
    const size_t room = tt_output_room(out);
    const int got =
        unzReadCurrentFile(reader->archive, out->at, room < INT_MAX ? (unsigned)room : INT_MAX);
    if (got > 0) {
        out->at += got;
        return TT_OK;
    }
    filter->finished = true;
    const bool whole = !got && unzeof(reader->archive) == 1;
    return unzCloseCurrentFile(reader->archive) == UNZ_OK && whole
               ? TT_OK
               : fail_corrupt(reader, ", so some rows may be wrong", err);
}

static void release(tt_source *source)
{
    zip_reader *reader = (zip_reader *)source;
    if (reader->archive)
        unzClose(reader->archive);
    tt_buffer_free(&reader->piped);
}

const tt_filter_kind tt_zip_filter = {sizeof(zip_reader), start, step, release,
                                      .needs_same_room = true};
