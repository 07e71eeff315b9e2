/* UTF-16 with a byte-order mark, which is how Windows PowerShell saves a command's output. */
#include "io/containers/kinds.h"

#include <errno.h>
#include <iconv.h>

enum {
    UNIT = 2,
    LONGEST_CHARACTER = 2 * UNIT,
};

typedef struct {
    tt_filter filter;
    iconv_t converter;
    bool has_converter;
    size_t needed; /* bytes, before the next character can be converted */
} utf16_reader;

static tt_status start(tt_filter *filter, tt_error *err)
{
    utf16_reader *reader = (utf16_reader *)filter;
    tt_str mark;
    const tt_status status = tt_source_peek(filter->input, UNIT, &mark, err);
    if (status != TT_OK)
        return status;
    reader->converter = iconv_open("UTF-8", mark.ptr[0] == '\xff' ? "UTF-16LE" : "UTF-16BE");
    reader->has_converter = (intptr_t)reader->converter != -1;
    reader->needed = UNIT;
    tt_source_skip(filter->input, UNIT);
    return reader->has_converter ? TT_OK : tt_fail_system(err, errno, "cannot convert UTF-16");
}

static tt_status step(tt_filter *filter, tt_output *out, tt_error *err)
{
    utf16_reader *reader = (utf16_reader *)filter;
    tt_str bytes;
    const tt_status status = tt_source_peek(filter->input, reader->needed, &bytes, err);
    if (status != TT_OK)
        return status;
    if (bytes.len < reader->needed) {
        filter->finished = true;
        return bytes.len ? tt_fail_cut(err, "UTF-16 text") : TT_OK;
    }

    /* glibc converts far ahead of the room that it has, and then does so again. */
    size_t room = tt_output_room(out);
    bytes = tt_str_head(bytes, room);
    char *in = (char *)bytes.ptr;
    size_t left = bytes.len;
    const int problem =
        iconv(reader->converter, &in, &left, &out->at, &room) == (size_t)-1 ? errno : 0;
    const bool stuck = left == bytes.len;
    if (stuck && problem == EILSEQ) {
        /* Half a surrogate pair is no reason to lose the rest. */
        tt_output_add(out, tt_str_of("\xef\xbf\xbd"));
        left -= UNIT;
    }
    reader->needed = stuck && problem == EINVAL ? LONGEST_CHARACTER : UNIT;
    tt_source_skip(filter->input, bytes.len - left);
    return TT_OK;
}

static void release(tt_source *source)
{
    const utf16_reader *reader = (utf16_reader *)source;
    if (reader->has_converter)
        iconv_close(reader->converter);
}

const tt_filter_kind tt_utf16_filter = {sizeof(utf16_reader), start, step, release};
