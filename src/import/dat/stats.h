/*
 * The kernel's statistics of each CPU's buffer, which trace-cmd saves as text:
 *
 *     Buffer: wakeups          (absent for the top instance)
 *     CPU: 0
 *     entries: 0
 *     overrun: 951
 *     ...
 */
#ifndef TT_IMPORT_DAT_STATS_H
#define TT_IMPORT_DAT_STATS_H

#include "base/str.h"

#include <stdint.h>

typedef struct {
    tt_str instance;
    uint32_t cpu;         /* TT_MAX_CPUS if it is out of range */
    uint64_t unread;      /* events still in the buffer */
    uint64_t read;        /* events taken from it */
    uint64_t overwritten; /* by later events */
    uint64_t dropped;     /* never stored, as the buffer was full */
} tt_dat_stats;

/* Takes the next CPU off text. Pass the same stats each time, starting from {0}. */
bool tt_dat_take_stats(tt_str *text, tt_dat_stats *stats);

#endif
