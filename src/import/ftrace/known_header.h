/*
 * The shortcut for the usual line, whose header was seen before with another time: find the
 * timestamp by its colon, and look up the text before it.
 */
#ifndef TT_IMPORT_FTRACE_KNOWN_HEADER_H
#define TT_IMPORT_FTRACE_KNOWN_HEADER_H

#include "import/ftrace/header.h"

/* What the last line's timestamp was like. Start from {0}. */
typedef struct {
    size_t colon;
    uint64_t seconds_mask; /* of the eight bytes before the dot, those that are its digits */
    uint64_t seconds_text;
    size_t seconds_len;
    int64_t seconds_ns;
} tt_last_time;

/* The start of the timestamp that ends at line.ptr[colon], or 0. */
size_t tt_read_any_time(tt_last_time *last, tt_str line, size_t colon, int64_t *ts_ns);

/* The same, sooner, where it has six decimals and the last line's seconds. */
static inline size_t tt_read_time(tt_last_time *last, tt_str line, size_t colon, int64_t *ts_ns)
{
    if (colon < 16 || colon + 1 >= line.len || !last->seconds_len)
        return tt_read_any_time(last, line, colon, ts_ns);
    uint64_t seconds = 0;
    uint64_t decimals = 0;
    memcpy(&seconds, line.ptr + colon - 15, sizeof seconds);
    memcpy(&decimals, line.ptr + colon - 7, sizeof decimals);
    decimals ^= 0x3a3030303030302e; /* ".000000:" */
    const uint64_t mismatches = ((decimals + 0x0076767676767600) | decimals) & 0xff808080808080ff;
    if ((seconds & last->seconds_mask) != last->seconds_text || mismatches ||
        line.ptr[colon + 1] != ' ')
        return tt_read_any_time(last, line, colon, ts_ns);

    /* Join digits into twos, fours and eights. With the colon as a last 0, that is 100s of ns. */
    decimals = (decimals * 10 + (decimals >> 8)) & 0x00ff00ff00ff00ff;
    decimals = (decimals * 100 + (decimals >> 16)) & 0x0000ffff0000ffff;
    decimals = (decimals * 10000 + (decimals >> 32)) & 0xffffffff;
    *ts_ns = last->seconds_ns + (int64_t)decimals * 100;
    return colon - 7 - last->seconds_len;
}

/*
 * The text before what looks like the line's timestamp, whose colon is left in last. If that text
 * once began a header, it does here too. Empty if there is no timestamp.
 */
static inline tt_str tt_find_time(tt_last_time *last, tt_str line, int64_t *ts_ns)
{
    /* The kernel's columns are fixed, but systrace's are not. A task name has few colons. */
    size_t colon = last->colon;
    size_t searched = line.len < 16 ? line.len : 16;
    for (int tries = 0; tries < 5; tries++) {
        const bool likely = colon < line.len && line.ptr[colon] == ':';
        const size_t start = likely ? tt_read_time(last, line, colon, ts_ns) : 0;
        if (start) {
            last->colon = colon;
            return (tt_str){line.ptr, start};
        }
        const char *next = memchr(line.ptr + searched, ':', line.len - searched);
        if (!next)
            break;
        colon = (size_t)(next - line.ptr);
        searched = colon + 1;
    }
    return (tt_str){line.ptr, 0};
}

#endif
