#include "import/ftrace/timestamp.h"

#include "base/number.h"

/* Takes decimals as nanoseconds. Those past the ninth are dropped. */
static uint64_t take_fraction(tt_str *text)
{
    const tt_str decimals = tt_str_take_while(text, tt_is_digit);
    const size_t count = decimals.len < 9 ? decimals.len : 9;
    uint64_t fraction = 0;
    for (size_t i = 0; i < count; i++)
        fraction = fraction * 10 + (uint64_t)(decimals.ptr[i] - '0');
    return fraction * tt_powers_of_ten[9 - count];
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

static void make_pattern(tt_last_time *last, tt_str time, int64_t ts_ns)
{
    const size_t decimals = tt_str_end(time)[-7] == '.' ? 6 : 9;
    if (time.len > TT_WINDOW_COLON || ts_ns > INT64_MAX - TT_NS_PER_SECOND)
        return;
    uint8_t *lowest = memset(last->lowest, 0, TT_TIME_WINDOW);
    uint8_t *ranges = memset(last->ranges, UINT8_MAX, TT_TIME_WINDOW);
    const size_t start = TT_WINDOW_COLON - time.len;
    memcpy(lowest + start, time.ptr, time.len);
    memset(ranges + start, 0, TT_TIME_WINDOW - start);
    memset(lowest + TT_WINDOW_COLON - decimals, '0', decimals);
    memset(ranges + TT_WINDOW_COLON - decimals, 9, decimals);
    lowest[TT_WINDOW_COLON] = ':';
    lowest[TT_WINDOW_COLON + 1] = ' ';

    last->len = time.len;
    last->decimals_mask = decimals == 6 ? 0x0f0f0f0f0f0f0000 : 0x0f0f0f0f0f0f0f0f;
    last->decimals_ns = decimals == 6 ? 1000 : 1;
    last->tenth_ns = decimals == 6 ? 0 : TT_NS_PER_SECOND / 10;
    last->seconds_ns = ts_ns - ts_ns % TT_NS_PER_SECOND;
}

/* The start of the timestamp that ends at line.ptr[colon], or 0. */
static size_t read_time(tt_last_time *last, tt_str line, size_t colon, tt_timestamp *time)
{
    time->form = TT_TIME_PRECISE;
    if (last->len && colon >= TT_WINDOW_COLON && colon + 1 < line.len &&
        tt_read_like_last(last, line.ptr + colon, &time->value))
        return colon - last->len;
    size_t start = colon;
    if (start > 3 && tt_str_starts(tt_str_from(line, start - 3), "us"))
        start -= 3;
    while (start && (tt_is_digit(line.ptr[start - 1]) || line.ptr[start - 1] == '.'))
        start--;
    tt_str rest = tt_str_from(line, start);
    if (!tt_take_time(&rest, time) || rest.ptr != line.ptr + colon + 1)
        return 0;
    if (time->form == TT_TIME_PRECISE)
        make_pattern(last, (tt_str){line.ptr + start, colon - start}, time->value);
    return start;
}

tt_time_place tt_find_time(tt_last_time *last, tt_str line, tt_timestamp *time)
{
    /* The kernel's columns are fixed, but systrace's are not. A task name has few colons. */
    tt_time_place found = {0};
    const char *const end = tt_str_end(line);
    const char *at = line.ptr + TT_EARLIEST_COLON;
    for (int tries = 0; tries < 4 && line.len > TT_EARLIEST_COLON && !found.start; tries++) {
        if (!(at = memchr(at, ':', (size_t)(end - at))))
            break;
        found.colon = (size_t)(at++ - line.ptr);
        found.start = read_time(last, line, found.colon, time);
    }
    if (found.start && last->len)
        last->colon = found.colon;
    return found;
}
