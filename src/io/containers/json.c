/*
 * The top-level strings "systemTraceEvents" and "androidProcessDump" of a JSON trace. No JSON
 * library hands over a string in pieces, so this follows quotes and brackets itself.
 * That way memory stays flat, and a cut file keeps its rows.
 */
#include "base/number.h"
#include "io/containers/kinds.h"
#include "io/containers/search.h"
#include "io/containers/sniff.h"

#include <utf8proc.h>

static const char trace_key[] = "\"systemTraceEvents\"";
static const char dump_key[] = "\"androidProcessDump\"";

enum {
    SHORT_ESCAPE = sizeof "\\n" - 1,
    UNICODE_ESCAPE = sizeof "\\u0000" - 1,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATES = 0x400, /* of each kind */
    REPLACEMENT = 0xfffd,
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
    tt_str opening;
    const tt_status status = tt_peek_start(filter->input, &opening, err);
    if (status != TT_OK)
        return status;
    return tt_str_starts(tt_skip_white(opening), "[") ? fail_without_trace(err) : TT_OK;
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

/* The start of text that holds no quote or backslash. */
static tt_str plain_run(tt_str text)
{
    return (tt_str){text.ptr, tt_find_either(text, '"', '\\')};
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

/* "\u003c", of which text may hold just the start. */
static bool take_code_unit(tt_str *text, uint64_t *unit)
{
    tt_str digits = tt_str_head(*text, UNICODE_ESCAPE);
    if (digits.len < UNICODE_ESCAPE || !tt_str_take(&digits, "\\u") ||
        !tt_take_hex(&digits, unit) || digits.len)
        return false;
    *text = tt_str_from(*text, UNICODE_ESCAPE);
    return true;
}

/* False if the text is cut where the second half of a surrogate pair may have been. */
static bool join_surrogates(tt_str *text, uint64_t *code)
{
    if (*code - HIGH_SURROGATE >= 2 * (uint64_t)SURROGATES)
        return true;
    tt_str rest = *text;
    uint64_t low = 0;
    if (*code < LOW_SURROGATE && take_code_unit(&rest, &low) && low - LOW_SURROGATE < SURROGATES) {
        *code = 0x10000 + (*code - HIGH_SURROGATE) * SURROGATES + (low - LOW_SURROGATE);
        *text = rest;
        return true;
    }
    *code = REPLACEMENT;
    return text->len >= UNICODE_ESCAPE || (text->len && text->ptr[0] != '\\');
}

static tt_status decode_escape(tt_str *text, tt_output *out, tt_error *err)
{
    static const char letters[] = "n\"\\/bfrt";
    static const char meanings[] = "\n\"\\/\b\f\r\t";
    const size_t len = tt_str_starts(*text, "\\u") ? UNICODE_ESCAPE : SHORT_ESCAPE;
    if (text->len < len)
        return tt_fail_cut(err, "JSON");
    const char *letter = memchr(letters, text->ptr[1], sizeof letters - 1);
    if (letter) {
        *out->at++ = meanings[letter - letters];
        *text = tt_str_from(*text, len);
        return TT_OK;
    }
    uint64_t code = 0;
    if (!take_code_unit(text, &code))
        return tt_fail(err, TT_ERR_DAMAGED, "the JSON has a bad escape: %.*s", (int)len, text->ptr);
    if (!join_surrogates(text, &code))
        return tt_fail_cut(err, "JSON");
    out->at += utf8proc_encode_char((utf8proc_int32_t)code, (utf8proc_uint8_t *)out->at);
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
        status = decode_escape(text, out, err);
    else
        *text = tt_str_from(*text,
                            tt_output_add(out, plain_run(tt_str_head(*text, tt_output_room(out)))));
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

const tt_filter_kind tt_json_filter = {sizeof(json_reader), start, step};
