#include "base/text.h"

#include "base/bytes16.h"

#include <stdio.h>
#include <utf8proc.h>

static const char replacement[] = "\xef\xbf\xbd";

int32_t tt_take_character(tt_str *text, tt_str *bytes)
{
    int32_t code = -1;
    const utf8proc_ssize_t len =
        utf8proc_iterate((const uint8_t *)text->ptr, (utf8proc_ssize_t)text->len, &code);
    if (len > 0) {
        *bytes = (tt_str){text->ptr, (size_t)len};
        *text = tt_str_from(*text, (size_t)len);
        return code;
    }
    size_t skipped = 1;
    while (skipped < text->len && skipped < 3 && (text->ptr[skipped] & 0xc0) == 0x80)
        skipped++;
    *bytes = tt_str_of(replacement);
    *text = tt_str_from(*text, skipped);
    return -1;
}

bool tt_is_control(int32_t code)
{
    const bool reorders_line =
        (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return reorders_line || (code >= 0 && utf8proc_category(code) == UTF8PROC_CATEGORY_CC);
}

/* Takes the ASCII at the front of text, sixteen bytes at a time while it can. */
static inline tt_str take_ascii(tt_str *text)
{
    tt_str taken = {text->ptr, 0};
    size_t run = TT_VECTOR_BYTES;
    for (; taken.len + TT_VECTOR_BYTES <= text->len; taken.len += TT_VECTOR_BYTES)
        if ((run = tt_first_hit(tt_load16(text->ptr + taken.len) >= 0x80)) < TT_VECTOR_BYTES)
            break;
    taken.len += run % TT_VECTOR_BYTES;
    while (taken.len < text->len && !(text->ptr[taken.len] & 0x80))
        taken.len++;
    *text = tt_str_from(*text, taken.len);
    return taken;
}

bool tt_is_utf8(tt_str text)
{
    tt_str bytes;
    for (take_ascii(&text); text.len; take_ascii(&text))
        if (tt_take_character(&text, &bytes) < 0)
            return false;
    return true;
}

void tt_buffer_add_utf8(tt_buffer *buffer, tt_str text)
{
    while (text.len) {
        tt_str bytes = take_ascii(&text);
        if (!bytes.len)
            tt_take_character(&text, &bytes);
        tt_buffer_add(buffer, bytes);
    }
}

size_t tt_printable(const char *text, size_t len, char *out, size_t capacity)
{
    tt_str rest = {text, len};
    size_t used = 0;
    size_t width = 0;
    while (rest.len) {
        if (*rest.ptr >= ' ' && *rest.ptr < 0x7f && used + 1 < capacity) {
            out[used++] = *rest.ptr;
            width++;
            rest = tt_str_from(rest, 1);
            continue;
        }
        tt_str bytes;
        const int32_t code = tt_take_character(&rest, &bytes);
        size_t columns = code < 0 ? 1 : (size_t)utf8proc_charwidth(code);
        char escape[16];
        if (tt_is_control(code)) {
            columns = (size_t)snprintf(escape, sizeof escape, code > 0xff ? "\\u%04x" : "\\x%02x",
                                       (unsigned)code);
            bytes = (tt_str){escape, columns};
        }
        if (bytes.len >= capacity - used)
            break;
        memcpy(out + used, bytes.ptr, bytes.len);
        used += bytes.len;
        width += columns;
    }
    out[used] = '\0';
    return width;
}

void tt_format_count(uint64_t count, char out[27])
{
    char digits[21];
    const int len = snprintf(digits, sizeof digits, "%llu", (unsigned long long)count);
    for (int i = 0; i < len; i++) {
        if (i && (len - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    *out = '\0';
}
