#include "import/ftrace/known_header.h"

#include "base/number.h"

static void remember_seconds(tt_last_time *last, const char *dot, size_t len, int64_t ts_ns)
{
    memcpy(&last->seconds_text, dot - sizeof last->seconds_text, sizeof last->seconds_text);
    last->seconds_mask = UINT64_MAX << 8 * (sizeof last->seconds_mask - len);
    last->seconds_text &= last->seconds_mask;
    last->seconds_len = len;
    last->seconds_ns = ts_ns - ts_ns % TT_NS_PER_SECOND;
}

size_t tt_read_any_time(tt_last_time *last, tt_str line, size_t colon, int64_t *ts_ns)
{
    size_t start = colon;
    if (start > 3 && tt_str_starts(tt_str_from(line, start - 3), "us"))
        start -= 3;
    while (start && (tt_is_digit(line.ptr[start - 1]) || line.ptr[start - 1] == '.'))
        start--;
    tt_str rest = tt_str_from(line, start);
    if (!tt_take_time(&rest, ts_ns) || rest.ptr != line.ptr + colon + 1)
        return 0;

    const size_t len = colon - start;
    if (colon >= 16 && len > 7 && len - 7 <= sizeof last->seconds_text &&
        line.ptr[colon - 7] == '.')
        remember_seconds(last, line.ptr + colon - 7, len - 7, *ts_ns);
    return start;
}
