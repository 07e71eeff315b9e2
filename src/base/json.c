#include "base/json.h"

#include <math.h>

static bool is_plain(char c)
{
    const unsigned char byte = (unsigned char)c;
    return (byte >= ' ') & (byte < 0x7f) & (c != '"') & (c != '\\') & (c != '<');
}

static void add_character(tt_buffer *out, tt_str *text, bool in_script)
{
    static const char *const short_escapes[] = {
        ['\b'] = "\\b", ['\t'] = "\\t", ['\n'] = "\\n",  ['\f'] = "\\f",
        ['\r'] = "\\r", ['"'] = "\\\"", ['\\'] = "\\\\",
    };
    tt_str bytes;
    const int32_t code = tt_take_character(text, &bytes);
    if (code >= 0 && code <= '\\' && short_escapes[code])
        tt_buffer_add_text(out, short_escapes[code]);
    else if (tt_is_control(code) || (in_script && code == '<'))
        tt_buffer_printf(out, "\\u%04x", (unsigned)code);
    else
        tt_buffer_add(out, bytes);
}

static void add_quoted(tt_buffer *out, tt_str text, bool in_script)
{
    char *room = tt_buffer_reserve(out, text.len + 2);
    size_t plain = 0;
    for (; room && plain < text.len && is_plain(text.ptr[plain]); plain++)
        room[plain + 1] = text.ptr[plain];
    if (room && plain == text.len) { /* as nearly all are */
        room[0] = room[plain + 1] = '"';
        out->len += plain + 2;
        return;
    }
    tt_buffer_add_char(out, '"');
    while (text.len) {
        tt_buffer_add(out, tt_str_take_while(&text, is_plain));
        if (text.len)
            add_character(out, &text, in_script);
    }
    tt_buffer_add_char(out, '"');
}

void tt_buffer_add_json(tt_buffer *buffer, tt_str text)
{
    add_quoted(buffer, text, false);
}

void tt_json_new_line(tt_json *json)
{
    if (json->one_line) {
        if (tt_str_ends(tt_buffer_str(json->out), ","))
            tt_buffer_add_char(json->out, ' ');
        return;
    }
    tt_buffer_add_char(json->out, '\n');
    for (unsigned i = 0; i < json->depth; i++)
        tt_buffer_add_text(json->out, "  ");
}

void tt_json_key(tt_json *json, tt_str key)
{
    tt_json_text(json, NULL, key);
    tt_buffer_add_text(json->out, json->indents ? ": " : ":");
    json->needs_comma = false;
    json->after_key = true;
}

void tt_json_uint(tt_json *json, const char *key, uint64_t number)
{
    char digits[TT_NUMBER_ROOM];
    tt_json_raw(json, key, (tt_str){digits, (size_t)(tt_put_uint(digits, number) - digits)});
}

void tt_json_real(tt_json *json, const char *key, double number)
{
    char digits[TT_NUMBER_ROOM];
    if (isfinite(number))
        tt_json_raw(json, key, (tt_str){digits, (size_t)(tt_put_real(digits, number) - digits)});
    else
        tt_json_string(json, key, NULL);
}

void tt_json_text(tt_json *json, const char *key, tt_str text)
{
    tt_json_member(json, key);
    add_quoted(json->out, text, json->in_script);
}

void tt_json_string(tt_json *json, const char *key, const char *text)
{
    if (text)
        tt_json_text(json, key, tt_str_of(text));
    else
        tt_json_raw(json, key, tt_str_of("null"));
}
