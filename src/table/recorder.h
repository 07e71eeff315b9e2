/*
 * One worker's way to add events to a trace. Workers share nothing while they record. Each
 * takes numbered blocks of the input, in rising order; finishing the trace joins them.
 */
#ifndef TT_TABLE_RECORDER_H
#define TT_TABLE_RECORDER_H

#include "table/trace.h"

/* A line that is not an event: a notice of lost events, or an unreadable one. */
typedef struct tt_diagnostic {
    struct tt_diagnostic *next;
    uint32_t line;      /* from 0 at the block's first */
    const char *reason; /* NULL for lost events */
    tt_str text;
    bool is_prompt; /* above the first event, it counts as header */
    tt_value cpu;   /* these three may be null */
    tt_value count;
    tt_value ts_ns;
    tt_value since_ns;  /* where a loss begins, if the trace tells */
    const char *buffer; /* whose it is, such as "perfetto"; a constant, or NULL for the kernel's */
} tt_diagnostic;

typedef struct {
    uint32_t number;
    uint32_t lines;
    uint32_t lines_to_last_text; /* up to its last line that is not blank */
    uint32_t header_end;         /* just past the last trace header above its first event */
    uint32_t declared_cpus;
    uint64_t declared_events;
    bool has_graph_lines; /* of function_graph, where a line may be two events */
    bool ends_open;       /* its last line is an event with no newline */
    uint64_t descents;    /* rows earlier than the row before */
    int64_t first_ns;
    int64_t last_ns;
    size_t first_segment;
    size_t segment_count;
    tt_diagnostic *diagnostics;
    tt_diagnostic *last_diagnostic;
} tt_block;

typedef struct {
    tt_trace *trace;
    tt_arena arena; /* for records, contexts and their text */
    tt_arena names; /* for what must outlive the rows of a stream */
    tt_block block; /* the one being recorded */
    tt_row *segment_start;
    tt_row *next_row;
    tt_row *end_row;
    size_t rows_per_piece;
    /* Rises when tt_recorder_end() frees the arena, with every record and context in it. */
    uint32_t generation;
    uint32_t cpus; /* the highest seen, plus one */
    bool has_instances;
    tt_vector blocks;   /* tt_block */
    tt_vector segments; /* tt_segment */
    tt_map shape_keys;
    tt_vector shapes; /* tt_shape *, numbered as in shape_keys */
} tt_recorder;

/* Thread-safe. The trace owns the recorder. */
tt_status tt_recorder_new(tt_trace *trace, tt_recorder **recorder, tt_error *err);
void tt_recorder_free(tt_recorder *recorder);

/* Rows with equal timestamps are ordered by block number, then as they were added. */
void tt_recorder_begin(tt_recorder *recorder, uint32_t block_number);
tt_status tt_recorder_end(tt_recorder *recorder, tt_error *err);

/* For a stream: goes on in another store, keeping only the shapes. */
void tt_recorder_restart(tt_recorder *recorder, tt_store *store);

tt_status tt_recorder_make_room(tt_recorder *recorder, tt_error *err);

/* ts_ns is not negative. line counts from 0 in the block; in a binary trace pass 0. */
static inline tt_status tt_recorder_add(tt_recorder *recorder, int64_t ts_ns, uint32_t line,
                                        const tt_context *context, const tt_record *record,
                                        tt_error *err)
{
    if (recorder->next_row == recorder->end_row) {
        const tt_status status = tt_recorder_make_room(recorder, err);
        if (status != TT_OK)
            return status;
    }
    recorder->block.descents += ts_ns < recorder->block.last_ns;
    recorder->block.last_ns = ts_ns;
    *recorder->next_row++ = (tt_row){ts_ns, context, record, line, 0};
    return TT_OK;
}

/*
 * Adds a row of _lost or _unparsed, copying its text; reason must be a constant. In a text
 * trace a null ts_ns becomes that of the CPU's next event. In a binary one, line is ignored.
 */
tt_status tt_recorder_diagnose(tt_recorder *recorder, const tt_diagnostic *diagnostic,
                               tt_error *err);

/*
 * A context that outlasts every generation. It may be edited until the trace is finished, as when
 * a task's name comes later, and its text must last as long.
 */
tt_status tt_recorder_pin_context(tt_recorder *recorder, const tt_context *context,
                                  tt_context **pinned, tt_error *err);

/* A copy of a context and of its text, for this generation. */
tt_status tt_recorder_context(tt_recorder *recorder, const tt_context *context,
                              const tt_context **copy, tt_error *err);

#endif
