/* A trace from the inside: the timeline of all events, and the tables over it. */
#ifndef TT_TABLE_TRACE_H
#define TT_TABLE_TRACE_H

#include "base/map.h"
#include "table/table.h"

#include <tracetab/parser.h>

/* State that a reader or an analysis leaves on the trace, freed with it. */
typedef struct {
    void *state;
    void (*destroy)(void *state);
} tt_attachment;

/* What the first unreadable lines look like. It tells why a file is no trace, in a stream too. */
typedef struct {
    char text[96]; /* these three are of the very first */
    const char *reason;
    bool has_cr;
    bool has_nul; /* as nearly all files but text do */
} tt_unreadable_start;

struct tt_trace {
    tt_trace *root;     /* itself, or for a window on a loaded trace, that trace */
    tt_options options; /* with the defaults filled in */
    const tt_allocator *alloc;
    atomic_size_t references; /* the caller's, and one for each window and Arrow stream */
    tt_spill spill;
    tt_store store;   /* chunks, and what analyses keep; it counts toward the memory budget */
    tt_store staging; /* likewise, the blocks' rows until they are in time order */
    tt_store names;   /* small things, such as schemas */
    tt_arena arena;   /* of names, for whoever holds the trace */

    tt_summary summary;
    int64_t window_start_ns; /* both windows together; INT64_MIN and INT64_MAX when open */
    int64_t window_end_ns;
    int64_t time_origin_ns;
    /* Where analyses start. An importer may set it, as a buffer can hold older events. */
    int64_t capture_start_ns;
    bool binary;              /* __line is the event's index, and out-of-order rows are expected */
    bool has_selection;       /* the listed tables are not all that there are */
    bool has_nameless_events; /* kernel events that were counted, but of which kind is not known */
    bool has_instances;
    uint8_t context_traits[TT_CONTEXT_COUNT];
    bool lacks_cpus;   /* some event has none, so the CPU in a row chunk may stand for a null */
    bool streams_rows; /* they go to a stream, and the tables stay empty */
    bool has_header;   /* so it is a trace, though it may have no events */
    bool ends_open;    /* its last line is an event with no newline */
    uint64_t declared_events; /* by its header, where lines can be held against that; else 0 */
    tt_unreadable_start unreadable;

    tt_dictionary records;
    tt_dictionary contexts;
    tt_vector timeline; /* tt_sealed: chunks that give each event's table id, in time order */
    tt_map table_names;
    tt_vector tables; /* tt_table *, numbered as in table_names */
    tt_vector listed; /* const tt_table * */
    tt_map note_texts;
    tt_vector notes;      /* numbered as in note_texts */
    size_t notes_of_load; /* how many there were before any table was derived */

    pthread_mutex_t build_lock;
    pthread_mutex_t lock; /* of the arena and the vectors, while other threads may use them */
    tt_vector owned;      /* tt_attachment */
    tt_vector recorders;  /* tt_recorder * */
    tt_attachment tracks;
    tt_attachment model;
    tt_attachment results; /* of tt_query() */
    tt_attachment signals; /* the rules that class files gave */
};

tt_status tt_trace_new(const tt_options *options, tt_trace **trace, tt_error *err);

/* Puts off the freeing of the trace until one more tt_trace_free(). */
tt_trace *tt_trace_retain(tt_trace *trace);

/* Calls destroy(state) when the trace is freed, or at once if this fails. Thread-safe. */
tt_status tt_trace_own(tt_trace *trace, void *state, void (*destroy)(void *state), tt_error *err);

/* Held while a derived table or the state behind it is built. A thread may take it again. */
void tt_trace_lock_builds(tt_trace *trace);
void tt_trace_unlock_builds(tt_trace *trace);

/*
 * A table that exists now, listed or not, or NULL. Every registered class has one. It is safe
 * beside a build, because each derived table has its place from the load on.
 */
tt_table *tt_trace_find(const tt_trace *trace, tt_str name);

/* Finds the table, or adds it with no columns or rows. */
tt_status tt_trace_add_table(tt_trace *trace, tt_str name, tt_table **table, tt_error *err);

/* Lets a builder's table be found by its name, and points *table at the one that will be. */
tt_status tt_trace_publish(tt_trace *trace, const tt_table **table, tt_error *err);

/* Fills trace->listed, as each table's `listing` says. */
tt_status tt_trace_list_tables(tt_trace *trace, tt_error *err);

/* Adds count to the note with this text, which is copied and made printable. Thread-safe. */
tt_status tt_trace_add_note(tt_trace *trace, const char *what, uint64_t count, tt_error *err);

/* The same for a note of input that no table uses, which only `info` shows. */
tt_status tt_trace_add_detail(tt_trace *trace, const char *what, uint64_t count, tt_error *err);

/* Sets summary.unreliable. Of several reasons the least by strcmp() stays. Thread-safe. */
tt_status tt_trace_set_unreliable(tt_trace *trace, const char *why, tt_error *err);

/* Records why the input ended early; the first reason stays. Thread-safe. */
tt_status tt_trace_set_damage(tt_trace *trace, const char *why, tt_error *err);

/* Counts events that are not rows of the timeline, as track events are, into the summary. */
void tt_trace_cover(tt_trace *trace, uint64_t events, int64_t start_ns, int64_t end_ns);

/* Fixes the window and the zero of Time, once the earliest event is known. */
void tt_trace_set_origin(tt_trace *trace, int64_t start_ns);

static inline bool tt_trace_in_window(const tt_trace *trace, int64_t ts_ns)
{
    return ts_ns >= trace->window_start_ns && ts_ns <= trace->window_end_ns;
}

/* Narrows the window by another, whose times count from zero_ns. */
void tt_trace_narrow_window(tt_trace *trace, const tt_window *window, int64_t zero_ns);

/* Narrows each event table to the window. It is an error if that lies outside the trace. */
tt_status tt_trace_apply_window(tt_trace *trace, tt_error *err);

/* A trace with the same events and window, and none of the derived tables' rows. */
tt_status tt_trace_share(tt_trace *trace, tt_trace **shared, tt_error *err);

#endif
