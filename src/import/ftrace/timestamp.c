#include "import/ftrace/timestamp.h"

#include "base/number.h"

bool tt_take_time(tt_str *text, tt_timestamp *time)
{
    tt_str rest = *text;
    tt_str after = rest;
    tt_str_take_while(&after, tt_is_digit);
    const bool in_micros = tt_str_starts(after, "us") && after.len > 3;
    const bool in_seconds = tt_str_take(&after, ".");
    if (!tt_take_fixed(&rest, in_micros ? 3 : in_seconds ? 9 : 0, &time->value))
        return false;
    const size_t decimals = in_seconds ? after.len - rest.len : 0;
    time->form = decimals == 6 || decimals == 9 ? TT_TIME_PRECISE
                 : in_micros || in_seconds      ? TT_TIME_OTHER
                                                : TT_TIME_TICKS;
    if (in_micros)
        rest = tt_str_from(rest, 3); /* the unit, and a mark for the gap to the next line */
    if (!tt_str_take(&rest, ":") || (rest.len && !tt_is_blank(rest.ptr[0])))
        return false;
    *text = rest;
    return true;
}

static void remember_seconds(tt_last_time *last, tt_str line, size_t start, size_t colon,
                             int64_t ts_ns)
{
    const size_t decimals = line.ptr[colon - 7] == '.' ? 6 : 9;
    const size_t dot = colon - decimals - 1;
    const size_t len = dot - start;
    if (dot < sizeof last->seconds_text || len > sizeof last->seconds_text ||
        ts_ns > INT64_MAX - TT_NS_PER_SECOND)
        return;
    memcpy(&last->seconds_text, line.ptr + dot - sizeof last->seconds_text,
           sizeof last->seconds_text);
    last->seconds_mask = UINT64_MAX << 8 * (sizeof last->seconds_mask - len);
    last->seconds_text &= last->seconds_mask;
    last->seconds_len = len;
    last->seconds_ns = ts_ns - ts_ns % TT_NS_PER_SECOND;
    last->decimals = decimals;
}

size_t tt_read_any_time(tt_last_time *last, tt_str line, size_t colon, tt_timestamp *time)
{
    size_t start = colon;
    if (start > 3 && tt_str_starts(tt_str_from(line, start - 3), "us"))
        start -= 3;
    while (start && (tt_is_digit(line.ptr[start - 1]) || line.ptr[start - 1] == '.'))
        start--;
    tt_str rest = tt_str_from(line, start);
    if (!tt_take_time(&rest, time) || rest.ptr != line.ptr + colon + 1)
        return 0;
    if (time->form == TT_TIME_PRECISE)
        remember_seconds(last, line, start, colon, time->value);
    return start;
}
