#include "analysis/tracks/marker.h"

#include "base/number.h"

/*
 * The markers other than B and E. A letter stands for each part after the pid: t track, n name,
 * c cookie, v value.
 */
static const struct {
    char letter;
    tt_marker_kind kind;
    tt_slice_phase phase;
    const char *parts;
} spellings[] = {
    {'I', TT_MARKER_THREAD, TT_SLICE_INSTANT, "n"},
    {'C', TT_MARKER_COUNTER, TT_SLICE_INSTANT, "nv"},
    {'S', TT_MARKER_ASYNC, TT_SLICE_BEGIN, "nc"},
    {'F', TT_MARKER_ASYNC, TT_SLICE_END, "nc"},
    {'N', TT_MARKER_ASYNC, TT_SLICE_INSTANT, "tn"},
    {'G', TT_MARKER_ASYNC, TT_SLICE_BEGIN, "tnc"},
    {'T', TT_MARKER_ASYNC, TT_SLICE_BEGIN, "tnc"},
    {'H', TT_MARKER_ASYNC, TT_SLICE_END, "tnc"},
    {'H', TT_MARKER_ASYNC, TT_SLICE_END, "tc"},
    {'U', TT_MARKER_ASYNC, TT_SLICE_END, "tnc"},
};

static bool parse_int(tt_str text, int64_t *number)
{
    text = tt_str_trim(text);
    return tt_take_int(&text, number) && text.len == 0;
}

/* Some writers print a cookie as signed, and some as unsigned. */
static bool parse_cookie(tt_str text, uint64_t *cookie)
{
    int64_t number = 0;
    if (!parse_int(text, &number))
        return tt_take_uint(&text, cookie) && !text.len;
    *cookie = (uint64_t)number;
    return true;
}

static bool parse_value(tt_str text, tt_value *value)
{
    *value = tt_int(0);
    if (parse_int(text, &value->i))
        return true;
    *value = tt_real(0);
    return tt_parse_real(tt_str_trim(text), &value->real);
}

static tt_str take_part(tt_marker_parts *parts)
{
    const tt_str part = parts->first.ptr ? parts->first : tt_str_of("");
    parts->first = parts->rest.ptr ? tt_str_take_until(&parts->rest, '|') : parts->rest;
    return part;
}

/* OpenHarmony puts a blank, not a bar, before a cookie or a value: "S|412|H:load 3". */
static tt_str take_name(tt_marker_parts *parts, bool number_follows)
{
    const tt_str name = take_part(parts);
    if (!number_follows || parts->first.len)
        return name;
    const tt_str trimmed = tt_str_trim_end(name);
    const char *blank = memrchr(trimmed.ptr, ' ', trimmed.len);
    if (!blank)
        return name;
    parts->first = tt_str_span(blank + 1, tt_str_end(trimmed));
    return tt_str_span(name.ptr, blank);
}

static bool parse_parts(tt_marker *marker, const char *letters, tt_marker_parts parts)
{
    marker->track = (tt_str){0};
    for (const char *letter = letters; *letter; letter++) {
        if (*letter == 'n')
            marker->name = take_name(&parts, letter == letters && letter[1]);
        else if (*letter == 't')
            marker->track = take_part(&parts);
        else if (*letter == 'c' ? !parse_cookie(take_part(&parts), &marker->cookie)
                                : !parse_value(take_part(&parts), &marker->value))
            return false;
        marker->has_cookie = *letter == 'c';
    }
    if (!marker->track.ptr)
        marker->track = marker->name;
    return true;
}

/* A begin's name may hold bars, but OpenHarmony ends it with a blank, or a bar and a level. */
static void name_begin(tt_marker *marker, const tt_marker_parts *parts)
{
    marker->name = parts->first;
    if (parts->first.len && tt_str_starts(parts->first, "H:"))
        marker->name = tt_str_trim_end(parts->first);
    else
        marker->name_rest = parts->rest;
}

/* OpenHarmony's level and tags, as in "E|412|M62". */
static bool is_level(tt_str text)
{
    if (text.len < 2 || !memchr("DICM", text.ptr[0], 4))
        return false;
    text = tt_str_from(text, 1);
    tt_str_take_while(&text, tt_is_digit);
    return !text.len;
}

static void read_spelling(tt_marker *marker, char letter, bool has_pid,
                          const tt_marker_parts *parts)
{
    marker->kind = TT_MARKER_TEXT;
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        if (spellings[i].letter != letter)
            continue;
        marker->kind = TT_MARKER_MALFORMED;
        if (has_pid && parse_parts(marker, spellings[i].parts, *parts)) {
            marker->kind = spellings[i].kind;
            marker->phase = spellings[i].phase;
            return;
        }
    }
}

void tt_read_marker_parts(tt_marker *marker, char letter, int64_t pid, const tt_marker_parts *parts)
{
    const bool has_pid = pid >= INT32_MIN && pid <= UINT32_MAX;
    marker->pid = pid;
    marker->name = marker->name_rest = (tt_str){0};
    marker->has_cookie = false;
    marker->cookie = 0;
    if (letter == 'E') {
        marker->kind = TT_MARKER_THREAD;
        marker->phase = TT_SLICE_END;
        if (parts->first.len && !is_level(parts->first))
            marker->name = tt_str_trim(parts->first);
    } else if (letter == 'B') {
        marker->kind = has_pid ? TT_MARKER_THREAD : TT_MARKER_MALFORMED;
        marker->phase = TT_SLICE_BEGIN;
        name_begin(marker, parts);
    } else {
        read_spelling(marker, letter, has_pid, parts);
    }
}

tt_marker tt_parse_marker(tt_str text)
{
    if (!tt_str_is(text, "E") && (text.len < 2 || text.ptr[1] != '|'))
        return (tt_marker){.kind = TT_MARKER_TEXT};
    tt_str rest = tt_str_from(text, text.len < 2 ? 1 : 2);
    int64_t pid = 0;
    if (!parse_int(tt_str_take_until(&rest, '|'), &pid))
        pid = TT_UNKNOWN;
    const bool has_rest = memchr(rest.ptr, '|', rest.len) != NULL;
    const tt_str first = tt_str_take_until(&rest, '|');
    tt_marker marker = {0};
    tt_read_marker_parts(&marker, text.ptr[0], pid,
                         &(tt_marker_parts){first, has_rest ? rest : (tt_str){0}});
    return marker;
}

tt_str tt_marker_short_name(tt_str name)
{
    return tt_str_trim(tt_str_take_until(&name, '|'));
}

/* What is left of the two, once their common start and end are taken off, is a letter or two. */
bool tt_marker_is_misspelt(tt_str end, tt_str begin)
{
    const size_t shorter = end.len < begin.len ? end.len : begin.len;
    const size_t longer = end.len + begin.len - shorter;
    size_t head = 0;
    size_t tail = 0;
    while (head < shorter && end.ptr[head] == begin.ptr[head])
        head++;
    while (head + tail < shorter && end.ptr[end.len - 1 - tail] == begin.ptr[begin.len - 1 - tail])
        tail++;
    /* "plane_1" and "plane_2" are two things. */
    if (head < shorter && tt_is_digit(end.ptr[head]) && tt_is_digit(begin.ptr[head]))
        return false;
    const size_t differing = longer - head - tail;
    return differing <= 2 && 2 * differing < longer;
}
