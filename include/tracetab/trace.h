/** A loaded trace: what it holds, and its tables. */
#ifndef TRACETAB_TRACE_H
#define TRACETAB_TRACE_H

#include <tracetab/table.h>

typedef struct tt_trace tt_trace;

/** Facts about the whole input. No selection or window changes them. */
typedef struct {
    const char *form;      /**< Outermost first, such as "gzip, ftrace text". */
    uint64_t lines;        /**< From the first event line to the last line that is not blank. */
    uint64_t events;       /**< Every event read, selected or not. */
    uint64_t unparsed;     /**< Rows of `_unparsed`. */
    uint64_t lost_events;  /**< As the kernel reported; a notice with no number counts 1. */
    uint64_t out_of_order; /**< Events that are earlier than the one before them. */
    int64_t start_ns; /**< The earliest timestamp, a clock marker at 0 aside; 0 with no events. */
    int64_t end_ns;   /**< The latest. */
    uint32_t cpus;    /**< As declared, or the highest seen plus one. */
    uint32_t sched_cpus; /**< The highest CPU with a sched_switch, plus one. */
    const char *damage;  /**< Why the input ended early, or NULL if it is whole. */
    bool may_be_cut;     /**< Text whose last line has no newline, or with fewer events than it
                            declares. */
    /** Notices of a loss that give no number. With any, `lost_events` is only a lower bound. */
    uint64_t uncounted_losses;
    /** Why the events cannot be trusted as one recording, such as two boots joined, or NULL. */
    const char *unreliable;
    bool counts_ticks; /**< The clock counts ticks, and tt_options.clock_hz gave no rate. */
} tt_summary;

/** Something the tables do not show, such as "slices that never end", and how often. */
typedef struct {
    const char *what;
    uint64_t count; /**< 0 for a diagnostic that counts nothing. */
} tt_note;

/** Frees the trace and all of its tables. NULL is allowed. */
TT_API void tt_trace_free(tt_trace *trace);

TT_API const tt_summary *tt_trace_summary(const tt_trace *trace);

/** Building a derived table may add notes. */
TT_API size_t tt_trace_note_count(const tt_trace *trace);
TT_API tt_note tt_trace_note(const tt_trace *trace, size_t index);

/** Whether a note only lists input that no table uses, so that it is no cause for a warning. */
TT_API bool tt_trace_note_is_detail(const tt_trace *trace, size_t index);

/**
 * The selected tables, in order of name. With no selection, these are all that have rows.
 * `_lost` and `_unparsed` are among them unless they are empty.
 */
TT_API size_t tt_trace_table_count(const tt_trace *trace);
TT_API const tt_table *tt_trace_table_at(const tt_trace *trace, size_t index);

/**
 * Look a table up by its name; a unique word will not do. A class with no events gives an
 * empty table. A derived table is built on first use. Any number of threads may call this.
 *
 * @return TT_OK, or TT_ERR_NOT_FOUND with the right name or near ones in the message.
 */
TT_API tt_status tt_trace_table(tt_trace *trace, const char *name, const tt_table **table,
                                tt_error *err);

/** The name of each derived table in turn, then NULL. */
TT_API const char *tt_derived_table_name(size_t index);

/** Return false to stop the walk. */
typedef bool (*tt_row_callback)(void *user, const tt_table *table, size_t row);

/**
 * Call @p callback for each row of some event tables, merged in time order.
 *
 * @param tables  NULL walks every selected event table.
 * @return TT_OK, TT_STOPPED, or TT_ERR_ARGUMENT for a table that does not hold events.
 */
TT_API tt_status tt_trace_walk(const tt_trace *trace, const tt_table *const *tables, size_t count,
                               tt_row_callback callback, void *user, tt_error *err);

#endif
