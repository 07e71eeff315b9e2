#include "base/json.h"

#include "base/bytes16.h"

#include <math.h>

/* How many bytes at the front need no escape. */
static inline size_t count_plain(tt_str text)
{
    size_t plain = 0;
    for (size_t run = TT_VECTOR_BYTES; run == TT_VECTOR_BYTES && plain < text.len; plain += run) {
        const tt_bytes16 bytes = tt_load_before(text.ptr + plain, tt_str_end(text));
        run = tt_first_hit(~tt_hits_between(bytes, ' ', '~') | tt_hits_of(bytes, '"') |
                           tt_hits_of(bytes, '\\') | tt_hits_of(bytes, '<'));
    }
    return plain;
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
    tt_buffer_add_char(out, '"');
    while (text.len) {
        const size_t plain = count_plain(text);
        tt_buffer_add(out, (tt_str){text.ptr, plain});
        text = tt_str_from(text, plain);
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
    const size_t blanks = 2 * (size_t)json->depth;
    char *out = tt_buffer_reserve(json->out, 1 + blanks);
    if (out) {
        *out = '\n';
        tt_buffer_commit(json->out, (char *)memset(out + 1, ' ', blanks) + blanks);
    }
}

void tt_json_indent(tt_json *json)
{
    if (json->needs_comma)
        tt_buffer_add_char(json->out, ',');
    json->needs_comma = false;
    if (json->depth && !json->after_key)
        tt_json_new_line(json);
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
