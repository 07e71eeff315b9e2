/* The base64 text of a block that trace2html wrote. */
#include "io/containers/kinds.h"
#include "io/containers/sniff.h"

typedef struct {
    tt_filter filter;
    unsigned bits;
    unsigned bit_count;
    uint8_t digit_plus_one[256];
} base64_reader;

static tt_status start(tt_filter *filter, tt_error *err)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    (void)err;
    for (uint8_t i = 0; digits[i]; i++)
        ((base64_reader *)filter)->digit_plus_one[(uint8_t)digits[i]] = i + 1;
    filter->source.inner = NULL; /* the page owns it */
    return TT_OK;
}

static tt_status step(tt_filter *filter, tt_output *out, tt_error *err)
{
    base64_reader *reader = (base64_reader *)filter;
    tt_str bytes;
    const tt_status status = tt_source_peek(filter->input, 1, &bytes, err);
    if (status != TT_OK)
        return status;
    if (!bytes.len)
        return tt_fail_cut(err, "HTML page");

    bytes = tt_str_head(bytes, tt_output_room(out));
    size_t at = 0;
    for (; at < bytes.len; at++) {
        const unsigned digit = reader->digit_plus_one[(uint8_t)bytes.ptr[at]];
        if (!digit && (bytes.ptr[at] == '=' || tt_is_white(bytes.ptr[at])))
            continue;
        if (!digit)
            break;
        reader->bits = reader->bits << 6 | (digit - 1);
        reader->bit_count += 6;
        if (reader->bit_count >= 8) {
            reader->bit_count -= 8;
            *out->at++ = (char)(reader->bits >> reader->bit_count);
        }
    }
    filter->finished = at < bytes.len;
    if (filter->finished && bytes.ptr[at] != '<')
        return tt_fail(err, TT_ERR_DAMAGED, "a base64 block of the HTML page is corrupt");
    tt_source_skip(filter->input, at);
    return TT_OK;
}

const tt_filter_kind tt_base64_filter = {sizeof(base64_reader), start, step};
