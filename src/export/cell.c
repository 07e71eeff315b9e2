#include "export/cell.h"

#include "base/text.h"

#include <csv.h>
#include <math.h>

static void add_number(tt_buffer *out, tt_value value)
{
    char *room = tt_buffer_reserve(out, TT_NUMBER_ROOM);
    if (room)
        tt_buffer_commit(out, tt_put_number(room, value));
}

static bool is_formula(tt_str text)
{
    const char first = text.ptr[0];
    if (first == '=' || first == '@' || first == '\t' || first == '\r')
        return true;
    if ((first != '+' && first != '-') || tt_str_is(text, "-"))
        return false;
    double number = 0;
    text = tt_str_from(text, 1);
    return tt_str_starts(text, "-") || !tt_parse_real(text, &number);
}

/* Quotes what stands in the buffer from start on. */
static void quote(tt_buffer *out, size_t start)
{
    const size_t len = out->len - start;
    char *room = tt_buffer_reserve(out, 2 * len + 2);
    if (!room)
        return;
    const size_t quoted = csv_write(room, 2 * len + 2, out->data + start, len);
    memmove(out->data + start, room, quoted);
    out->len = start + quoted;
}

static void add_csv_text(tt_buffer *out, tt_str text, bool verbatim)
{
    static const bool is_quoted[256] = {[','] = true, ['"'] = true, ['\n'] = true, ['\r'] = true};
    const size_t start = out->len;
    char *copy = tt_buffer_reserve(out, text.len);
    if (!copy)
        return;
    /* Some readers, libcsv among them, trim blanks that are not inside quotes. */
    bool needs_quotes =
        !text.len || tt_is_blank(text.ptr[0]) || tt_is_blank(text.ptr[text.len - 1]);
    unsigned all_bits = 0;
    for (size_t i = 0; i < text.len; i++) {
        const unsigned char c = (unsigned char)text.ptr[i];
        copy[i] = (char)c;
        needs_quotes |= is_quoted[c];
        all_bits |= c;
    }

    const bool defused = !verbatim && text.len && is_formula(text);
    if (defused)
        tt_buffer_add_char(out, '\'');
    if (defused || (!verbatim && all_bits & 0x80))
        tt_buffer_add_utf8(out, text);
    else
        out->len += text.len;
    if (needs_quotes)
        quote(out, start);
}

void tt_add_csv_cell(tt_buffer *out, tt_value value, bool verbatim)
{
    if (tt_value_has_text(value))
        add_csv_text(out, tt_value_str(value), verbatim);
    else if (value.kind != TT_NULL)
        add_number(out, value);
}

void tt_add_json_cell(tt_buffer *out, tt_value value)
{
    if (value.kind == TT_TEXT)
        tt_buffer_add_json(out, tt_value_str(value));
    else if (value.kind == TT_DECIMAL)
        tt_buffer_add(out, tt_value_str(value));
    else if (value.kind == TT_NULL || (value.kind == TT_REAL && !isfinite(value.real)))
        tt_buffer_add_text(out, "null");
    else
        add_number(out, value.kind == TT_HEX ? tt_uint(value.u) : value);
}
