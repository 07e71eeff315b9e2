/*
 * The JSON writer. It appends to a buffer, whose `failed` reports a lack of memory.
 *
 *     tt_json json = {.out = &buffer};
 *     tt_json_open(&json, NULL, '{');
 *     tt_json_int(&json, "pid", 42);
 *     tt_json_close(&json, '}');
 *
 * Each call adds a member, or with a NULL key an element, after any comma that is due. A key
 * argument is written as it is, so it must be the program's own. For a key from a trace, call
 * tt_json_key() and then pass NULL. Text comes out as valid UTF-8 with no control codes.
 */
#ifndef TT_BASE_JSON_H
#define TT_BASE_JSON_H

#include "base/number.h"
#include "base/text.h"

typedef struct {
    tt_buffer *out;
    bool in_script;   /* escape "<", so that no text can end an HTML script element */
    bool indents;     /* put each member on a line of its own */
    bool one_line;    /* while set, indents gives spaces in place of new lines */
    bool needs_comma; /* set it to continue a list that another buffer began */
    bool after_key;
    unsigned depth;
} tt_json;

void tt_json_new_line(tt_json *json);

/* Writes any comma that is due, and starts the member's line. */
void tt_json_indent(tt_json *json);

/*
 * Writes the comma and the key, and returns room for a value of this size, or NULL. Write there,
 * then call tt_buffer_commit().
 */
static inline char *tt_json_begin(tt_json *json, const char *key, size_t size)
{
    if (json->indents)
        tt_json_indent(json);
    const size_t len = key ? strlen(key) : 0;
    char *out = tt_buffer_reserve(json->out, sizeof ",\"\": " + len + size);
    if (out && json->needs_comma)
        *out++ = ',';
    if (out && key) {
        *out = '"';
        memcpy(out + 1, key, len);
        memcpy(out + 1 + len, "\": ", 4);
        out += len + (json->indents ? 4 : 3);
    }
    json->needs_comma = true;
    json->after_key = false;
    return out;
}

/* The same for a caller who then appends one value to json->out. */
static inline void tt_json_member(tt_json *json, const char *key)
{
    const char *out = tt_json_begin(json, key, 0);
    if (out)
        tt_buffer_commit(json->out, out);
}

static inline void tt_json_int(tt_json *json, const char *key, int64_t number)
{
    char *out = tt_json_begin(json, key, TT_NUMBER_ROOM);
    if (out)
        tt_buffer_commit(json->out, tt_put_int(out, number));
}

/* A value that is JSON already, such as "null" or "\"X\"". */
static inline void tt_json_raw(tt_json *json, const char *key, tt_str value)
{
    char *out = tt_json_begin(json, key, value.len);
    if (out)
        tt_buffer_commit(json->out, mempcpy(out, value.ptr, value.len));
}

static inline void tt_json_bool(tt_json *json, const char *key, bool value)
{
    tt_json_raw(json, key, tt_str_of(value ? "true" : "false"));
}

/* bracket is '{' or '['. */
static inline void tt_json_open(tt_json *json, const char *key, char bracket)
{
    tt_json_raw(json, key, (tt_str){&bracket, 1});
    json->needs_comma = false;
    json->depth++;
}

static inline void tt_json_close(tt_json *json, char bracket)
{
    json->depth--;
    if (json->indents && json->needs_comma)
        tt_json_new_line(json);
    tt_buffer_add_char(json->out, bracket);
    json->needs_comma = true;
}

void tt_json_key(tt_json *json, tt_str key);
void tt_json_uint(tt_json *json, const char *key, uint64_t number);
void tt_json_real(tt_json *json, const char *key, double number); /* null unless it is finite */
void tt_json_text(tt_json *json, const char *key, tt_str text);
void tt_json_string(tt_json *json, const char *key, const char *text); /* null for NULL */

#endif
