#include "base/text.h"

#include <json-c/json.h>
#include <stdio.h>
#include <utf8proc.h>

static const char replacement[] = "\xef\xbf\xbd";

/* Takes one character off text and returns its code point, or -1 if it is invalid. */
static int32_t take_character(tt_str *text, tt_str *spelling)
{
    int32_t code = -1;
    const utf8proc_ssize_t len =
        utf8proc_iterate((const uint8_t *)text->ptr, (utf8proc_ssize_t)text->len, &code);
    if (len > 0) {
        *spelling = (tt_str){text->ptr, (size_t)len};
        *text = tt_str_from(*text, (size_t)len);
        return code;
    }
    size_t skipped = 1;
    while (skipped < text->len && skipped < 3 && (text->ptr[skipped] & 0xc0) == 0x80)
        skipped++;
    *spelling = tt_str_of(replacement);
    *text = tt_str_from(*text, skipped);
    return -1;
}

bool tt_is_utf8(tt_str text)
{
    tt_str spelling;
    while (text.len)
        if (take_character(&text, &spelling) < 0)
            return false;
    return true;
}

void tt_buffer_add_utf8(tt_buffer *buffer, tt_str text)
{
    while (text.len) {
        tt_str spelling;
        take_character(&text, &spelling);
        tt_buffer_add(buffer, spelling);
    }
}

static bool is_plain_json(char c)
{
    return c >= ' ' && c < 0x7f && c != '"' && c != '\\';
}

void tt_buffer_add_json(tt_buffer *buffer, tt_str text)
{
    tt_str rest = text;
    tt_str_take_while(&rest, is_plain_json);
    if (rest.len == 0) {
        tt_buffer_add_char(buffer, '"');
        tt_buffer_add(buffer, text);
        tt_buffer_add_char(buffer, '"');
        return;
    }

    const size_t start = buffer->len;
    tt_buffer_add_utf8(buffer, text);
    if (buffer->failed)
        return;
    json_object *string =
        json_object_new_string_len(buffer->data + start, (int)(buffer->len - start));
    const char *json =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    buffer->len = start;
    if (json)
        tt_buffer_add_text(buffer, json);
    else
        buffer->failed = true;
    json_object_put(string);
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
        tt_str spelling;
        const int32_t code = take_character(&rest, &spelling);
        size_t columns = code < 0 ? 1 : (size_t)utf8proc_charwidth(code);
        char escape[16];
        const bool reorders_line =
            (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
        if (reorders_line || (code >= 0 && utf8proc_category(code) == UTF8PROC_CATEGORY_CC)) {
            columns = (size_t)snprintf(escape, sizeof escape, reorders_line ? "\\u%04x" : "\\x%02x",
                                       (unsigned)code);
            spelling = (tt_str){escape, columns};
        }
        if (spelling.len >= capacity - used)
            break;
        memcpy(out + used, spelling.ptr, spelling.len);
        used += spelling.len;
        width += columns;
    }
    out[used] = '\0';
    return width;
}
