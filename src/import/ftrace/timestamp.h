/* A line's timestamp: its spellings, and finding it without parsing the header before it. */
#ifndef TT_IMPORT_FTRACE_TIMESTAMP_H
#define TT_IMPORT_FTRACE_TIMESTAMP_H

#include "base/str.h"

#include <stdint.h>

typedef enum {
    TT_TIME_NONE,    /* function_graph without funcgraph-abstime */
    TT_TIME_TICKS,   /* "81000250:", of a clock whose rate the trace does not tell */
    TT_TIME_PRECISE, /* seconds with six or nine decimals */
    TT_TIME_OTHER,
} tt_time_form;

typedef struct {
    int64_t value; /* nanoseconds, or ticks */
    tt_time_form form;
} tt_timestamp;

/* Takes "81.000250:", "81000250000:" or "250us+:" off the front. */
bool tt_take_time(tt_str *text, tt_timestamp *time);

/* A cache of the last line's timestamp, whose seconds the next line's usually has. Start from 0. */
typedef struct {
    size_t colon;          /* its place in the line */
    size_t decimals;       /* 6 or 9; 0 before any such timestamp */
    uint64_t seconds_mask; /* of the eight bytes before the dot, those that are its digits */
    uint64_t seconds_text;
    size_t seconds_len;
    int64_t seconds_ns;
} tt_last_time;

enum {
    TT_EARLIEST_COLON = 17 /* a task name, which may imitate a timestamp, ends before this */
};

/* The start of the timestamp that ends at line.ptr[colon], or 0. */
size_t tt_read_any_time(tt_last_time *last, tt_str line, size_t colon, tt_timestamp *time);

/* Eight digits, the first in the lowest byte, as a number. Each step joins neighbours. */
static inline uint64_t tt_join_digits(uint64_t digits)
{
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    return (digits * 10000 + (digits >> 32)) & 0xffffffff;
}

/* As tt_read_any_time(), but sooner if only the decimals differ from the last line's. */
static inline size_t tt_read_time(tt_last_time *last, tt_str line, size_t colon, tt_timestamp *time)
{
    const size_t dot = colon - last->decimals - 1;
    if (!last->decimals || colon < last->decimals + 9 || colon + 1 >= line.len)
        return tt_read_any_time(last, line, colon, time);
    uint64_t seconds = 0;
    uint64_t digits = 0;
    memcpy(&seconds, line.ptr + dot - sizeof seconds, sizeof seconds);
    memcpy(&digits, line.ptr + colon - sizeof digits, sizeof digits);

    /* Of six decimals, the word also holds the dot and a digit before it. Of nine, one is left. */
    const bool in_micros = last->decimals == 6;
    digits = (digits ^ 0x3030303030303030) & (in_micros ? ~(uint64_t)0xffff : UINT64_MAX);
    const unsigned tenths = in_micros ? 0 : (unsigned)(line.ptr[dot + 1] - '0');
    const uint64_t not_digits = ((digits + 0x7676767676767676) | digits) & 0x8080808080808080;
    if ((seconds & last->seconds_mask) != last->seconds_text || not_digits || tenths > 9 ||
        line.ptr[dot] != '.' || line.ptr[colon + 1] != ' ')
        return tt_read_any_time(last, line, colon, time);

    const uint64_t ns = tt_join_digits(digits) * (in_micros ? 1000 : 1) + tenths * 100000000ULL;
    *time = (tt_timestamp){last->seconds_ns + (int64_t)ns, TT_TIME_PRECISE};
    return dot - last->seconds_len;
}

/*
 * The text before what looks like the line's timestamp, whose colon is left in last. If that text
 * once began a header, it does here too. Empty if there is no timestamp.
 */
static inline tt_str tt_find_time(tt_last_time *last, tt_str line, tt_timestamp *time)
{
    /* The kernel's columns are fixed, but systrace's are not. A task name has few colons. */
    size_t colon = last->colon;
    size_t searched = line.len < TT_EARLIEST_COLON ? line.len : TT_EARLIEST_COLON;
    for (int tries = 0; tries < 5; tries++) {
        const bool likely = colon < line.len && line.ptr[colon] == ':';
        const size_t start = likely ? tt_read_time(last, line, colon, time) : 0;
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
