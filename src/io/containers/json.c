/*
 * The top-level strings "systemTraceEvents" and "androidProcessDump" of a JSON trace. No JSON
 * library hands over a string in pieces, so this follows quotes and brackets itself, and json-c
 * decodes the rarer escapes. That way memory stays flat, and a cut file keeps its rows.
 */
#include "io/containers/kinds.h"
#include "io/containers/sniff.h"

#include <json_tokener.h>

static const char trace_key[] = "\"systemTraceEvents\"";
static const char dump_key[] = "\"androidProcessDump\"";

enum {
    SHORT_ESCAPE = sizeof "\\n" - 1,
    UNICODE_ESCAPE = sizeof "\\u0000" - 1,
    PAIR_ESCAPE = 2 * UNICODE_ESCAPE,
    LOOKAHEAD = sizeof dump_key, /* more than the other key or any escape */
};

typedef enum {
    IN_STRUCTURE,
    AFTER_KEY,
    AFTER_COLON,
    IN_OTHER_STRING,
    IN_WANTED_STRING,
} json_place;

typedef struct {
    tt_filter filter;
    json_tokener *tokener;
    json_place place;
    int64_t depth;
    bool is_dump; /* the last key was dump_key */
    bool found;
    bool line_open;
} json_reader;

static tt_status fail_without_trace(tt_error *err)
{
    return tt_fail(err, TT_ERR_FORMAT,
                   "this is JSON with no ftrace text in \"systemTraceEvents\"; for Chrome's own "
                   "events, give a Perfetto trace");
}

static tt_status start(tt_filter *filter, tt_error *err)
{
    json_reader *reader = (json_reader *)filter;
    tt_str opening;
    const tt_status status = tt_peek_start(filter->input, &opening, err);
    if (status != TT_OK)
        return status;
    if (tt_str_starts(tt_skip_white(opening), "["))
        return fail_without_trace(err);
    reader->tokener = json_tokener_new();
    return reader->tokener ? TT_OK : tt_fail_memory(err);
}

/* Steps over one character outside the strings, or over a wanted key. */
static void follow_structure(json_reader *reader, tt_str *text)
{
    if (reader->depth == 1 && reader->place == IN_STRUCTURE) {
        reader->is_dump = tt_str_take(text, dump_key);
        if (reader->is_dump || tt_str_take(text, trace_key)) {
            reader->place = AFTER_KEY;
            return;
        }
    }
    const char c = text->ptr[0];
    *text = tt_str_from(*text, 1);
    reader->depth += (c == '{' || c == '[') - (c == '}' || c == ']');
    if (c == '"')
        reader->place = reader->place == AFTER_COLON ? IN_WANTED_STRING : IN_OTHER_STRING;
    else if (!tt_is_white(c))
        reader->place = reader->place == AFTER_KEY && c == ':' ? AFTER_COLON : IN_STRUCTURE;
}

/* The start of text that holds no quote or backslash; only so much, to bound the search. */
static tt_str plain_run(tt_str text)
{
    text = tt_str_head(text, 256);
    tt_str unquoted = tt_str_take_until(&text, '"');
    return tt_str_take_until(&unquoted, '\\');
}

static void skip_string(json_reader *reader, tt_str *text)
{
    size_t len = plain_run(*text).len;
    if (!len && text->ptr[0] == '"')
        reader->place = IN_STRUCTURE;
    if (!len)
        len = text->ptr[0] == '"' ? 1 : tt_str_head(*text, SHORT_ESCAPE).len;
    *text = tt_str_from(*text, len);
}

static size_t escape_length(tt_str text)
{
    if (!tt_str_starts(text, "\\u"))
        return SHORT_ESCAPE;
    const bool high_surrogate = text.len >= UNICODE_ESCAPE && (text.ptr[2] | 0x20) == 'd' &&
                                text.ptr[3] >= '8' && (text.ptr[3] | 0x20) <= 'b';
    if (!high_surrogate)
        return UNICODE_ESCAPE;
    const tt_str next = tt_str_from(text, UNICODE_ESCAPE);
    return next.len < SHORT_ESCAPE || tt_str_starts(next, "\\u") ? PAIR_ESCAPE : UNICODE_ESCAPE;
}

static tt_status decode_escape(json_reader *reader, tt_str *text, tt_output *out, tt_error *err)
{
    const size_t len = escape_length(*text);
    if (text->len < len)
        return tt_fail_cut(err, "JSON");
    char quoted[PAIR_ESCAPE + 2] = "\"";
    memcpy(quoted + 1, text->ptr, len);
    quoted[len + 1] = '"';
    *text = tt_str_from(*text, len);

    json_tokener_reset(reader->tokener);
    json_object *string = json_tokener_parse_ex(reader->tokener, quoted, (int)len + 2);
    if (!string)
        return tt_fail(err, TT_ERR_DAMAGED, "the JSON has a bad escape: %.*s", (int)len,
                       quoted + 1);
    tt_output_add(
        out, (tt_str){json_object_get_string(string), (size_t)json_object_get_string_len(string)});
    json_object_put(string);
    return TT_OK;
}

static tt_status unescape(json_reader *reader, tt_str *text, tt_output *out, tt_error *err)
{
    if (tt_str_take(text, "\"")) {
        reader->place = IN_STRUCTURE;
        if (reader->line_open)
            *out->at++ = '\n';
        reader->line_open = false;
        return TT_OK;
    }
    const char *begin = out->at;
    tt_status status = TT_OK;
    if (tt_str_take(text, "\\n"))
        *out->at++ = '\n';
    else if (text->ptr[0] == '\\')
        status = decode_escape(reader, text, out, err);
    else
        *text = tt_str_from(*text, tt_output_add(out, plain_run(*text)));
    reader->found |= !reader->is_dump;
    reader->line_open = out->at > begin && out->at[-1] != '\n';
    return status;
}

static tt_status unescape_dump(json_reader *reader, tt_str *text, tt_error *err)
{
    char piece[256];
    tt_output out = {piece, piece + sizeof piece};
    const tt_status status = unescape(reader, text, &out, err);
    return status == TT_OK
               ? tt_source_keep_dump(&reader->filter.source, tt_str_span(piece, out.at), err)
               : status;
}

static tt_status finish(json_reader *reader, tt_error *err)
{
    reader->filter.finished = true;
    if (reader->depth > 0 || reader->place != IN_STRUCTURE)
        return tt_fail_cut(err, "JSON");
    return reader->found ? TT_OK : fail_without_trace(err);
}

static tt_status step(tt_filter *filter, tt_output *out, tt_error *err)
{
    json_reader *reader = (json_reader *)filter;
    tt_str bytes;
    tt_status status = tt_source_peek(filter->input, LOOKAHEAD, &bytes, err);
    if (status != TT_OK)
        return status;
    if (!bytes.len)
        return finish(reader, err);

    const size_t needed = bytes.len < LOOKAHEAD ? 1 : LOOKAHEAD;
    tt_str text = bytes;
    while (status == TT_OK && text.len >= needed && tt_output_room(out) >= TT_FILTER_MIN_ROOM) {
        if (reader->place == IN_WANTED_STRING)
            status = reader->is_dump ? unescape_dump(reader, &text, err)
                                     : unescape(reader, &text, out, err);
        else if (reader->place == IN_OTHER_STRING)
            skip_string(reader, &text);
        else
            follow_structure(reader, &text);
    }
    tt_source_skip(filter->input, bytes.len - text.len);
    return status;
}

static void release(tt_source *source)
{
    const json_reader *reader = (json_reader *)source;
    if (reader->tokener)
        json_tokener_free(reader->tokener);
}

const tt_filter_kind tt_json_filter = {sizeof(json_reader), start, step, release};
