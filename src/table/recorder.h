/*
 * One worker's way to add events to a trace. Workers share nothing while they record. Each takes
 * numbered blocks of the input, in rising order; finishing the trace joins them.
 *
 * Records and contexts are decoded into the recorder's arena, where later rows may share them.
 * When that has grown to a few megabytes, it is emptied, and a new generation begins.
 */
#ifndef TT_TABLE_RECORDER_H
#define TT_TABLE_RECORDER_H

#include "table/appender.h"
#include "table/run.h"
#include "table/trace.h"

/* A line that is not an event: a notice of lost events, or an unreadable one. */
typedef struct {
    uint32_t line;      /* from 0 at the block's first */
    const char *reason; /* a constant; NULL for lost events */
    tt_str text;
    bool is_prompt; /* above the first event, it counts as header */
    tt_value cpu;   /* these four may be null */
    tt_value count;
    tt_value ts_ns;
    tt_value since_ns;  /* where a loss begins, if the trace tells */
    const char *buffer; /* whose it is, such as "perfetto"; a constant, or NULL for the kernel's */
} tt_diagnostic;

/* Takes the first of a block's diagnostics off the front of their bytes. */
bool tt_take_diagnostic(tt_str *bytes, tt_diagnostic *diagnostic);

enum {
    TT_CPU_BITS = 16
};

/* A row that waits for its place in time order. */
typedef struct {
    int64_t ts_ns;
    uint64_t record_and_cpu; /* the record's key, then TT_CPU_BITS */
    uint32_t context_key;
    uint32_t line;
} tt_staged_row;

static inline uint16_t tt_staged_cpu(const tt_staged_row *row)
{
    return (uint16_t)row->record_and_cpu;
}

static inline uint64_t tt_staged_record_key(const tt_staged_row *row)
{
    return row->record_and_cpu >> TT_CPU_BITS;
}

typedef struct {
    uint32_t number;
    uint32_t lines;
    uint32_t lines_to_last_text; /* up to its last line that is not blank */
    uint32_t header_end;         /* just past the last trace header above its first event */
    uint32_t declared_cpus;
    uint64_t declared_events;
    bool has_graph_lines; /* of function_graph, where a line may be two events */
    bool ends_open;       /* its last line is an event with no newline */

    /* The recorder fills the rest. "First" and "last" are in input order. */
    uint32_t first_row_line;
    int64_t first_ns;
    int64_t last_ns;
    tt_sorted_run rows; /* of tt_staged_row */
    tt_sealed diagnostics;
} tt_block;

typedef struct {
    tt_trace *trace;
    tt_arena arena; /* for this generation's records, contexts and their text */
    tt_arena names; /* for what must outlast the generation */
    tt_block block; /* the one being recorded */
    tt_buffer rows; /* of that block: tt_staged_row, or in a stream tt_row */
    /* Rises when tt_recorder_end() frees the arena, with every record and context in it. */
    uint32_t generation;
    uint32_t cpus;   /* the highest seen, plus one */
    bool lacks_cpus; /* some context has none */
    bool is_closed;
    tt_map shape_keys;
    tt_vector shapes; /* tt_shape *, numbered as in shape_keys */

    tt_store scratch; /* of the arena */
    size_t generation_rows;
    tt_appender appender;
    tt_shape context_shape;
    uint8_t context_traits[TT_CONTEXT_COUNT];
    tt_vector pinned; /* tt_context *, which are appended at the end */
    uint64_t streamed_keys;
    void *stream_state; /* what a stream keeps for this worker */
    tt_buffer diagnostics;
    tt_vector blocks; /* tt_block */
} tt_recorder;

/* Thread-safe. The trace owns the recorder. */
tt_status tt_recorder_new(tt_trace *trace, tt_recorder **recorder, tt_error *err);

/* Rows with equal timestamps are ordered by block number, then as they were added. */
void tt_recorder_begin(tt_recorder *recorder, uint32_t block_number);
tt_status tt_recorder_end(tt_recorder *recorder, tt_error *err);

/* For a trace that is not streamed, and a caller who has the record's key at hand. */
static inline tt_status tt_recorder_add_key(tt_recorder *recorder, int64_t ts_ns, uint32_t line,
                                            const tt_context *context, uint64_t record_key,
                                            tt_error *err)
{
    tt_staged_row *row = (void *)tt_buffer_reserve(&recorder->rows, sizeof *row);
    if (!row)
        return tt_fail_memory(err);
    recorder->rows.len += sizeof *row;
    *row = (tt_staged_row){ts_ns, record_key << TT_CPU_BITS | context->cpu, context->key, line};
    return TT_OK;
}

/* ts_ns is not negative. line counts from 0 in the block; in a binary trace pass 0. */
static inline tt_status tt_recorder_add(tt_recorder *recorder, int64_t ts_ns, uint32_t line,
                                        const tt_context *context, const tt_record *record,
                                        tt_error *err)
{
    if (!recorder->trace->streams_rows)
        return tt_recorder_add_key(recorder, ts_ns, line, context, record->key, err);
    tt_row *row = (void *)tt_buffer_reserve(&recorder->rows, sizeof *row);
    if (!row)
        return tt_fail_memory(err);
    *row = (tt_row){ts_ns, context, record, line};
    recorder->rows.len += sizeof *row;
    return TT_OK;
}

/*
 * Adds a row of _lost or _unparsed, copying its text. In a text trace a null ts_ns becomes that of
 * the CPU's next event. In a binary one, line is ignored.
 */
tt_status tt_recorder_diagnose(tt_recorder *recorder, const tt_diagnostic *diagnostic,
                               tt_error *err);

/* A copy of the shape, which recorder->shape_keys then has under this key. Its slots must last. */
tt_status tt_recorder_shape(tt_recorder *recorder, tt_str key, const tt_shape *shape,
                            tt_shape **copy, tt_error *err);

/* Gives a filled record its shape and key. It must last as long as rows are added with it. */
static inline tt_status tt_recorder_record(tt_recorder *recorder, tt_shape *shape,
                                           tt_record *record, tt_error *err)
{
    record->shape = shape;
    if (!recorder->trace->streams_rows)
        return tt_append(&recorder->appender, &recorder->trace->records, shape, record->values,
                         record->payload, &record->key, err);
    record->key = recorder->streamed_keys++;
    return TT_OK;
}

/* A copy of a context and of its text, for this generation. */
tt_status tt_recorder_context(tt_recorder *recorder, const tt_context *context,
                              const tt_context **copy, tt_error *err);

/*
 * A copy that outlasts every generation. All but its CPU may be edited until the trace is
 * finished, as when a task's name comes later; text that is put there must last as long.
 */
tt_status tt_recorder_pin_context(tt_recorder *recorder, const tt_context *context,
                                  tt_context **pinned, tt_error *err);

/* Begins a new generation if the arena is full. A stream calls it when a block's rows are out. */
tt_status tt_recorder_recycle(tt_recorder *recorder, tt_error *err);

/*
 * Seals what is left, and frees all but the blocks and shapes. Finishing the trace does it for any
 * recorder that is still open, as one with pinned contexts must be.
 */
tt_status tt_recorder_close(tt_recorder *recorder, tt_error *err);

#endif
