#include "support/proto.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void append_varint(blob *message, uint64_t number)
{
    do {
        const unsigned char byte = (unsigned char)((number & 0x7f) | (number > 0x7f ? 0x80 : 0));
        append_bytes(message, &byte, 1);
        number >>= 7;
    } while (number);
}

void append_field(blob *message, unsigned number, blob body)
{
    append_varint(message, (uint64_t)number << 3 | 2);
    append_varint(message, body.len);
    if (body.len)
        append_bytes(message, body.data, body.len);
}

static uint64_t take_number(const char **text)
{
    char *end = NULL;
    const uint64_t number = strtoull(*text, &end, 0);
    if (end == *text)
        fail_msg("no number at \"%.20s\"", *text);
    *text = end;
    return number;
}

static void append_scalar(blob *message, unsigned field, const char **text)
{
    const char *start = *text;
    const uint64_t number = take_number(text);
    append_varint(message, (uint64_t)field << 3 | (**text == '.'));
    if (**text == '.') {
        char *end = NULL;
        const double real = strtod(start, &end);
        *text = end;
        append_bytes(message, &real, sizeof real);
    } else {
        append_varint(message, number);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static blob take_fields(const char **text)
{
    blob message = {0};
    while (*text += strspn(*text, " "), !strchr("}\n", **text)) {
        const unsigned field = (unsigned)take_number(text);
        const char opener = *(*text)++;
        blob body = {0};
        if (opener == ':') {
            append_scalar(&message, field, text);
            continue;
        }
        if (opener == '{')
            body = take_fields(text);
        while (opener == '[' && **text != ']')
            append_varint(&body, take_number(text));
        while (opener == '\'' && **text != '\'')
            append_bytes(&body, (*text)++, 1);
        assert_int_not_equal(*(*text)++, '\0');
        append_field(&message, field, body);
    }
    return message;
}

blob proto(const char *notation)
{
    return take_fields(&notation);
}

blob packets(const char *lines)
{
    blob trace = {0};
    while (*lines) {
        append_field(&trace, 1, take_fields(&lines));
        assert_int_not_equal(*lines, '}');
        lines += *lines == '\n';
    }
    return trace;
}

tt_trace *load_packets(const char *lines)
{
    const blob trace = packets(lines);
    return load_bytes(trace.data, trace.len, NULL);
}

char *notes_text(const tt_trace *trace)
{
    blob text = {0};
    append(&text, "%s", "");
    for (size_t i = 0; i < tt_trace_note_count(trace); i++) {
        const tt_note note = tt_trace_note(trace, i);
        append(&text, "%" PRIu64 " %s\n", note.count, note.what);
    }
    return text.data;
}
