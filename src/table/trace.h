/* A trace from the inside: the timeline of all events, and the tables over it. */
#ifndef TT_TABLE_TRACE_H
#define TT_TABLE_TRACE_H

#include "base/map.h"
#include "table/table.h"

#include <tracetab/parser.h>

/* Consecutive rows of the timeline. */
typedef struct {
    tt_row *rows;
    size_t count;
    uint32_t line_base; /* still to be added to each row's line */
    int64_t min_ns;
    int64_t max_ns;
} tt_segment;

/* State that a reader or an analysis leaves on the trace, freed with it. */
typedef struct {
    void *state;
    void (*destroy)(void *state);
} tt_attachment;

struct tt_trace {
    tt_trace *root;     /* itself, or for a window on a loaded trace, that trace */
    tt_options options; /* with the defaults filled in */
    const tt_allocator *alloc;
    tt_store store; /* rows and records; may be parked in a file */
    tt_store names; /* small things that stay in memory */
    tt_arena arena; /* of names, for whoever holds the trace */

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
    bool has_header;           /* so it is a trace, though it may have no events */
    bool ends_open;            /* its last line is an event with no newline */
    uint64_t declared_events;  /* by its header, where lines can be held against that; else 0 */
    char first_unreadable[96]; /* tells why a file is no trace */

    tt_vector timeline; /* tt_segment: every event in time order, whatever the window */
    tt_map table_names;
    tt_vector tables; /* tt_table *, numbered as in table_names */
    tt_vector listed; /* const tt_table * */
    tt_map note_texts;
    tt_vector notes; /* numbered as in note_texts */

    pthread_mutex_t lock; /* of recorders and notes, while workers run */
    tt_vector recorders;  /* tt_recorder * */
    tt_attachment tracks;
    tt_attachment model;
    tt_attachment results; /* of tt_query() */
    tt_attachment signals; /* the rules that class files gave */
};

tt_status tt_trace_new(const tt_options *options, tt_trace **trace, tt_error *err);

/* A table that exists now, listed or not, or NULL. Every registered class has one. */
tt_table *tt_trace_find(const tt_trace *trace, tt_str name);

/* Finds the table, or adds it with no columns or rows. */
tt_status tt_trace_add_table(tt_trace *trace, tt_str name, tt_table **table, tt_error *err);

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

/* A place on the timeline. Start from {.trace = trace}. */
typedef struct {
    const tt_trace *trace;
    size_t next_segment;
    const tt_row *next;
    const tt_row *end;
} tt_row_cursor;

bool tt_row_cursor_advance(tt_row_cursor *cursor);

/* The next event in time order, of any table and whatever the window; NULL after the last. */
static inline const tt_row *tt_row_cursor_next(tt_row_cursor *cursor)
{
    if (cursor->next == cursor->end && !tt_row_cursor_advance(cursor))
        return NULL;
    return cursor->next++;
}

#endif
