#include "import/ftrace/timestamp.h"

#include "base/number.h"

/* Takes decimals as nanoseconds. Those past the ninth are dropped. */
static uint64_t take_fraction(tt_str *text)
{
    static const uint32_t scales[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                      10000,      1000,      100,      10,      1};
    const tt_str decimals = tt_str_take_while(text, tt_is_digit);
    const size_t count = decimals.len < 9 ? decimals.len : 9;
    uint64_t fraction = 0;
    for (size_t i = 0; i < count; i++)
        fraction = fraction * 10 + (uint64_t)(decimals.ptr[i] - '0');
    return fraction * scales[count];
}

bool tt_take_time(tt_str *text, tt_timestamp *time)
{
    tt_str rest = *text;
    uint64_t whole = 0;
    uint64_t unit = 1;
    uint64_t fraction = 0;
    if (!tt_take_uint(&rest, &whole))
        return false;
    time->form = TT_TIME_TICKS;
    if (tt_str_take(&rest, ".")) {
        const size_t before = rest.len;
        fraction = take_fraction(&rest);
        unit = TT_NS_PER_SECOND;
        time->form =
            before - rest.len == 6 || before - rest.len == 9 ? TT_TIME_PRECISE : TT_TIME_OTHER;
    } else if (tt_str_starts(rest, "us") && rest.len > 3) {
        rest = tt_str_from(rest, 3); /* the unit, and a mark for the gap to the next line */
        unit = 1000;
        time->form = TT_TIME_OTHER;
    }
    if (__builtin_mul_overflow(whole, unit, &time->value) ||
        __builtin_add_overflow(time->value, fraction, &time->value) || !tt_str_take(&rest, ":") ||
        (rest.len && !tt_is_blank(rest.ptr[0])))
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
