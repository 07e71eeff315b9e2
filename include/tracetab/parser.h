/**
 * Loading a trace in any form. Use a parser from one thread at a time, for one trace.
 *
 * Short way: tt_load(). Long way: tt_parser_new(), then any classes, selection and stream in any
 * order, then tt_parser_read_path(), tt_parser_read_fd() or tt_parser_feed(), then
 * tt_parser_finish().
 */
#ifndef TRACETAB_PARSER_H
#define TRACETAB_PARSER_H

#include <tracetab/trace.h>

typedef struct tt_parser tt_parser;

/** A span of time. Both ends are included; one that is not set is open. It must meet the trace. */
typedef struct {
    bool has_start;
    bool has_end;
    int64_t start_ns;
    int64_t end_ns;
} tt_window;

/** Zero means the default throughout. NULL options are all defaults. */
typedef struct {
    size_t size; /**< sizeof(tt_options); with 0, the members from clock_hz on are not read. */
    tt_allocator allocator;
    unsigned threads;     /**< Default: one for each CPU that the process may use. */
    size_t block_size;    /**< Bytes of text that a worker parses at a time. */
    size_t memory_budget; /**< Rows past this many bytes wait in a file. Default: about 300 MiB. */
    const char *temp_dir; /**< Where that file is. Default: $TMPDIR, else /var/tmp. */
    tt_window window;     /**< Counted from the earliest event. */
    tt_window abs_window; /**< In the trace's own time. With both, rows must be in both. */
    bool normalize_time;  /**< `Time` counts from the earliest event. */
    /** Called as input is read, by one thread at a time. @p total is 0 if unknown. */
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *progress_user;
    double clock_hz; /**< The rate of a clock that counts ticks. */
    /** A window from the first marker that holds one text to the last that holds the other. */
    const char *start_marker;
    const char *stop_marker;
    const char *clusters; /**< CPU lists between spaces, such as "0,3-5 1-2". Default: inferred. */
    const char
        *process;     /**< A name or pid. Statistics of tasks, slices and frames count it alone. */
    size_t no_caches; /**< Not 0: remember nothing. It is slower, with the same results. */
    /** Not 0: do not keep inferred payloads, which only tt_write_classes() needs. That is quicker.
     */
    size_t drops_payloads;
} tt_options;

typedef enum {
    TT_SCOPE_NONE,    /**< In no scope. */
    TT_SCOPE_SCHED,   /**< Scheduler and frequency events. */
    TT_SCOPE_THERMAL, /**< Temperature and power events. */
    TT_SCOPE_ALL,     /**< In every scope. */
} tt_scope;

/** Load the trace at @p path. Free the result with tt_trace_free(). */
TT_API tt_status tt_load(const char *path, const tt_options *options, tt_trace **trace,
                         tt_error *err);

/** The same from bytes, which are not kept. */
TT_API tt_status tt_load_memory(const void *data, size_t len, const tt_options *options,
                                tt_trace **trace, tt_error *err);

/**
 * Take a window of a loaded trace, as tt_options.window and abs_window would have. Either may be
 * NULL. The events are shared, not copied, and `Time` keeps its zero. Free @p part with
 * tt_trace_free(), before or after @p trace. Any thread may call this.
 */
TT_API tt_status tt_trace_window(tt_trace *trace, const tt_window *window,
                                 const tt_window *abs_window, tt_trace **part, tt_error *err);

TT_API tt_status tt_parser_new(const tt_options *options, tt_parser **parser, tt_error *err);

/** A finished trace outlives its parser. NULL is allowed. */
TT_API void tt_parser_free(tt_parser *parser);

/**
 * Select a table by name or unique word, with or without the colon; repeat for more. Other
 * events are counted but their payloads are not parsed. An unregistered name becomes an
 * ordinary class, and tt_parser_finish() fails if the trace has no such event.
 */
TT_API tt_status tt_parser_select(tt_parser *parser, const char *name, tt_error *err);

/** Select every class in a scope. Only those with rows are listed in the trace. */
TT_API tt_status tt_parser_select_scope(tt_parser *parser, tt_scope scope, tt_error *err);

/**
 * Say that the table @p name may be looked up, so that the payloads of events that no call
 * names need no parsing. Unlike tt_parser_select(), it makes no class and accepts any name.
 */
TT_API tt_status tt_parser_need(tt_parser *parser, const char *name, tt_error *err);

/** The same, and the event is also taken out of markers, as tt_parser_select() would take it. */
TT_API tt_status tt_parser_need_event(tt_parser *parser, const char *name, tt_error *err);

/** Read a whole trace. A cut or damaged one is no failure: see tt_summary.damage. */
TT_API tt_status tt_parser_read_path(tt_parser *parser, const char *path, tt_error *err);

/** The same from a file or pipe that stays open. Messages call it @p name. */
TT_API tt_status tt_parser_read_fd(tt_parser *parser, int fd, const char *name, tt_error *err);

/**
 * Parse the next @p len bytes of a trace. A chunk may end anywhere.
 *
 * @p data is not kept and needs no terminator or padding. A failure may be reported by a later
 * call; after one, the parser can only be freed.
 */
TT_API tt_status tt_parser_feed(tt_parser *parser, const void *data, size_t len, tt_error *err);

/**
 * End a read as if the input ended here; bytes that are fed afterwards are dropped. Safe in a
 * signal handler and from any thread.
 */
TT_API void tt_parser_interrupt(tt_parser *parser);

/** End the input, order the rows and hand over the trace. Free it with tt_trace_free(). */
TT_API tt_status tt_parser_finish(tt_parser *parser, tt_trace **trace, tt_error *err);

/** Read seconds such as "81.000250" as exact nanoseconds. @return false if it is no such text. */
TT_API bool tt_parse_seconds(const char *text, size_t len, int64_t *ns);

#endif
