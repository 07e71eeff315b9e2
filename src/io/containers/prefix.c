/* Containers that only put something before the trace: a byte-order mark, or atrace's banner. */
#include "io/containers/kinds.h"
#include "io/containers/sniff.h"

/* A terminal on the device adds one, and adb on Windows another. */
enum {
    MAX_ADDED_RETURNS = 2
};

typedef struct {
    tt_filter filter;
    uint64_t body_at;   /* in the input */
    size_t blank_lines; /* that stand for the prefix */
    size_t blanks_given;
    size_t added_returns; /* that adb put before each newline byte of compressed data */
} prefix_reader;

static tt_status read_at(tt_source *source, uint64_t offset, char *out, size_t len, tt_error *err)
{
    const prefix_reader *reader = (prefix_reader *)source;
    for (; len && offset < reader->blank_lines; offset++, len--)
        *out++ = '\n';
    tt_source *input = reader->filter.input;
    const uint64_t at = reader->body_at + offset - reader->blank_lines;
    return len ? input->read_at(input, at, out, len, err) : TT_OK;
}

/* Call it with the input just past the prefix. A file can then still be read on many threads. */
static void keep_read_at(prefix_reader *reader)
{
    const tt_source *input = reader->filter.input;
    reader->body_at = input->position;
    if (input->read_at && input->size >= reader->body_at && !reader->added_returns) {
        reader->filter.source.read_at = read_at;
        reader->filter.source.size = input->size - reader->body_at + reader->blank_lines;
    }
}

static tt_status start_after_mark(tt_filter *filter, tt_error *err)
{
    (void)err;
    tt_source_skip(filter->input, strlen("\xef\xbb\xbf"));
    keep_read_at((prefix_reader *)filter);
    return TT_OK;
}

static tt_status start_after_banner(tt_filter *filter, tt_error *err)
{
    prefix_reader *reader = (prefix_reader *)filter;
    tt_str banner;
    tt_status status = tt_peek_start(filter->input, &banner, err);
    if (status != TT_OK)
        return status;
    size_t lines = 0;
    size_t returns = 0;
    for (size_t i = 0; i < banner.len; i++)
        lines += banner.ptr[i] == '\n';
    while (returns < MAX_ADDED_RETURNS && banner.ptr[banner.len - 2 - returns] == '\r')
        returns++;
    tt_source_skip(filter->input, banner.len);

    /* Text starts with a header or a padded task name, and zlib with this byte. */
    bool compressed = false;
    status = tt_peek_magic(filter->input, tt_str_of("\x78"), &compressed, err);
    reader->blank_lines = compressed ? 0 : lines;
    reader->added_returns = compressed ? returns : 0;
    keep_read_at(reader);
    return status;
}

static tt_status restore_newlines(prefix_reader *reader, tt_output *out, tt_error *err)
{
    const size_t added = reader->added_returns;
    tt_str bytes;
    const tt_status status = tt_source_peek(reader->filter.input, added + 1, &bytes, err);
    reader->filter.finished = status != TT_OK || !bytes.len;
    if (reader->filter.finished)
        return status;

    /* Each byte is judged with the ones after it in view, except at the very end. */
    const size_t ready = bytes.len > added ? bytes.len - added : bytes.len;
    size_t at = 0;
    while (at < ready && tt_output_room(out)) {
        size_t returns = 0;
        while (returns < added && at + returns < bytes.len && bytes.ptr[at + returns] == '\r')
            returns++;
        if (returns == added && at + added < bytes.len && bytes.ptr[at + added] == '\n')
            at += added;
        *out->at++ = bytes.ptr[at++];
    }
    tt_source_skip(reader->filter.input, at);
    return TT_OK;
}

static tt_status step(tt_filter *filter, tt_output *out, tt_error *err)
{
    prefix_reader *reader = (prefix_reader *)filter;
    if (reader->added_returns)
        return restore_newlines(reader, out, err);
    if (reader->blanks_given < reader->blank_lines) {
        reader->blanks_given += tt_output_add(out, tt_str_of("\n"));
        return TT_OK;
    }
    size_t got = 0;
    const tt_status status = tt_source_read(filter->input, out->at, tt_output_room(out), &got, err);
    out->at += got;
    filter->finished = got == 0;
    return status;
}

const tt_filter_kind tt_byte_order_mark_filter = {sizeof(prefix_reader), start_after_mark, step};
const tt_filter_kind tt_atrace_filter = {sizeof(prefix_reader), start_after_banner, step};
