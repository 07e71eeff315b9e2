#include "analysis/tracks/marker.h"

#include "base/number.h"

/* What follows the pid, a letter for each part: t track, n name, c cookie, v value. */
static const struct {
    char letter;
    tt_marker_kind kind;
    tt_slice_phase phase;
    const char *parts;
} spellings[] = {
    {'B', TT_MARKER_THREAD, TT_SLICE_BEGIN, ""},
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

/* Some writers print a cookie as unsigned. */
static bool parse_cookie(tt_str text, int64_t *cookie)
{
    uint64_t bits = 0;
    if (parse_int(text, cookie))
        return true;
    if (!tt_take_uint(&text, &bits) || text.len)
        return false;
    *cookie = (int64_t)bits;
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

/* OpenHarmony puts a blank, not a bar, before a cookie or a value: "S|412|H:load 3". */
static tt_str take_name(tt_str *rest, bool number_follows)
{
    const tt_str name = tt_str_take_until(rest, '|');
    const tt_str trimmed = tt_str_trim_end(name);
    const char *blank = memrchr(trimmed.ptr, ' ', trimmed.len);
    if (!number_follows || rest->len || !blank)
        return name;
    *rest = tt_str_span(blank + 1, tt_str_end(trimmed));
    return tt_str_span(name.ptr, blank);
}

/* A begin's name may hold bars, but OpenHarmony ends it with a blank, or a bar and a level. */
static tt_str begin_name(tt_str rest)
{
    return tt_str_starts(rest, "H:") ? tt_str_trim_end(tt_str_take_until(&rest, '|')) : rest;
}

static bool parse_parts(tt_marker *marker, const char *parts, tt_str rest)
{
    marker->name = begin_name(rest);
    marker->track = (tt_str){0};
    marker->has_cookie = strchr(parts, 'c') != NULL;
    for (const char *part = parts; *part; part++) {
        if (*part == 'n') {
            marker->name = take_name(&rest, part == parts && part[1]);
            continue;
        }
        const tt_str text = tt_str_take_until(&rest, '|');
        if (*part == 't')
            marker->track = text;
        else if (*part == 'c' ? !parse_cookie(text, &marker->cookie)
                              : !parse_value(text, &marker->value))
            return false;
    }
    if (!marker->track.ptr)
        marker->track = marker->name;
    return true;
}

tt_marker tt_parse_marker(tt_str text)
{
    tt_marker marker = {.kind = TT_MARKER_TEXT, .pid = TT_UNKNOWN};
    if (tt_str_is(text, "E") || tt_str_starts(text, "E|")) {
        marker.kind = TT_MARKER_THREAD;
        marker.phase = TT_SLICE_END;
        return marker;
    }
    if (text.len < 2 || text.ptr[1] != '|')
        return marker;

    tt_str rest = tt_str_from(text, 2);
    const bool has_pid = parse_int(tt_str_take_until(&rest, '|'), &marker.pid) &&
                         marker.pid >= INT32_MIN && marker.pid <= UINT32_MAX;
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        if (spellings[i].letter != text.ptr[0])
            continue;
        marker.kind = TT_MARKER_MALFORMED;
        if (has_pid && parse_parts(&marker, spellings[i].parts, rest)) {
            marker.kind = spellings[i].kind;
            marker.phase = spellings[i].phase;
            break;
        }
    }
    return marker;
}
