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

/* Writes the comma and the key. The caller then appends one value to json->out. */
static inline void tt_json_member(tt_json *json, const char *key)
{
    if (json->needs_comma)
        tt_buffer_add_char(json->out, ',');
    if (json->indents && json->depth && !json->after_key)
        tt_json_new_line(json);
    json->needs_comma = true;
    json->after_key = false;
    const size_t len = key ? strlen(key) : 0;
    char *out = key ? tt_buffer_reserve(json->out, len + 4) : NULL;
    if (out) {
        *out = '"';
        memcpy(out + 1, key, len);
        memcpy(out + 1 + len, "\": ", 3);
        tt_buffer_commit(json->out, out + len + (json->indents ? 4 : 3));
    }
}

static inline void tt_json_int(tt_json *json, const char *key, int64_t number)
{
    tt_json_member(json, key);
    char *out = tt_buffer_reserve(json->out, TT_NUMBER_ROOM);
    if (out)
        tt_buffer_commit(json->out, tt_put_int(out, number));
}

/* A value that is JSON already, such as "null" or "\"X\"". */
static inline void tt_json_raw(tt_json *json, const char *key, tt_str value)
{
    tt_json_member(json, key);
    tt_buffer_add(json->out, value);
}

static inline void tt_json_bool(tt_json *json, const char *key, bool value)
{
    tt_json_raw(json, key, tt_str_of(value ? "true" : "false"));
}

/* bracket is '{' or '['. */
static inline void tt_json_open(tt_json *json, const char *key, char bracket)
{
    tt_json_member(json, key);
    tt_buffer_add_char(json->out, bracket);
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
