/* A line's timestamp: its spellings, and finding it without parsing the header before it. */
#ifndef TT_IMPORT_FTRACE_TIMESTAMP_H
#define TT_IMPORT_FTRACE_TIMESTAMP_H

#include "fields/plain_number.h"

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

enum {
    TT_EARLIEST_COLON = 17, /* a task name, which may imitate a timestamp, ends before this */
    TT_TIME_WINDOW = 2 * TT_VECTOR_BYTES,
    TT_WINDOW_COLON = TT_TIME_WINDOW - 2,
};

/*
 * A cache of the last line's timestamp, whose seconds the next line's usually has. Start from 0.
 * It is a pattern for the bytes around the colon: after "81.000250: " it is "81.dddddd: ".
 */
typedef struct {
    tt_bytes16 lowest[2];
    tt_bytes16 ranges[2];   /* how far above that each byte may be */
    size_t colon;           /* its place in the line; 0 before there is a pattern */
    size_t len;             /* of the timestamp */
    uint64_t decimals_mask; /* of the eight bytes before the colon */
    int64_t decimals_ns;    /* what the last decimal stands for */
    int64_t tenth_ns;       /* and the byte before those eight: of nine decimals, the first */
    int64_t seconds_ns;
} tt_last_time;

/* Reads the timestamp before this colon if it fits the pattern. The window must be in the line. */
static inline bool tt_read_like_last(const tt_last_time *last, const char *colon, int64_t *ns)
{
    const char *window = colon - TT_WINDOW_COLON;
    if (!tt_all_hit((tt_load16(window) - last->lowest[0] <= last->ranges[0]) &
                    (tt_load16(window + TT_VECTOR_BYTES) - last->lowest[1] <= last->ranges[1])))
        return false;
    uint64_t digits = 0;
    memcpy(&digits, colon - sizeof digits, sizeof digits);
    digits = tt_join_digits(digits & last->decimals_mask, sizeof digits, 10);
    *ns =
        last->seconds_ns + (int64_t)digits * last->decimals_ns + (colon[-9] & 0xf) * last->tenth_ns;
    return true;
}

/* Where a line has what looks like a time. If what precedes it once began a header, it does here.
 */
typedef struct {
    size_t start; /* 0 if it has none */
    size_t colon;
} tt_time_place;

tt_time_place tt_find_time(tt_last_time *last, tt_str line, tt_timestamp *time);

#endif
