/* Applying the rules of signals, built in and from class files, to the events of a walk. */
#ifndef TT_ANALYSIS_MODEL_READINGS_H
#define TT_ANALYSIS_MODEL_READINGS_H

#include "analysis/model/dispatch.h"
#include "analysis/model/play.h"
#include "classes/class_file.h"

/* A rule, with its signal. Rules with the same name feed one signal. */
typedef struct {
    tt_signal_rule rule;
    tt_signal_kind kind;
    uint32_t name_number; /* the kind, or for users' names a number from TT_SIGNAL_USER up */
    bool is_users;
    bool wanted;
    uint64_t readings;
} tt_signal_source;

typedef struct {
    const tt_signal_source *source;
    int64_t ts_ns;
    uint32_t logged_on; /* the CPU whose buffer held the event */
    tt_value key;       /* a CPU is an integer below TT_MAX_CPUS, and a tid is above 0 */
    tt_value value;     /* TT_INT, or for TT_SIGNAL_USER also TT_UINT or TT_REAL */
} tt_signal_reading;

/* Set the first three, and zero the rest. */
typedef struct {
    tt_status (*take)(void *user, const tt_signal_reading *reading, tt_error *err);
    void *user;
    bool skips_markers;
    bool met_markers; /* that stand for the event of any rule, wanted or not */
    tt_signal_source *sources;
    size_t source_count;
    uint64_t unreadable;                     /* events that lacked their key or value */
    const tt_walk_source *unreadable_source; /* where the last of those is */
    size_t unreadable_row;
} tt_signal_reader;

/* Subscribes to what feeds some kinds, a bit for each. Tables not selected are left out. */
tt_status tt_read_signals(tt_signal_reader *reader, tt_dispatch *dispatch, unsigned kinds,
                          tt_error *err);

const char *tt_signal_name(tt_signal_kind kind);

#endif
