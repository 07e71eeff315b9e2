/* Where rows go, in arrival order, when they are not kept. */
#ifndef TT_IMPORT_STREAM_H
#define TT_IMPORT_STREAM_H

#include "base/workers.h"
#include "classes/registry.h"
#include "table/line_counts.h"

typedef struct tt_stream tt_stream;

/* A block's rows that are selected and in the window. Workers take theirs side by side. */
typedef struct {
    const tt_row *rows;
    size_t count;
    int64_t origin_ns; /* where Time is 0 */
    tt_worker_pool *pool;
    size_t ticket;       /* nothing may go out until stream->delivered reaches it */
    void **worker_state; /* NULL at first; tt_trace_own() can free what is put there */
} tt_stream_rows;

/* A kind of stream has this as its first member. All but take may be NULL. */
struct tt_stream {
    /* Before reading. selected has the names of tables; it is NULL if a scope was selected. */
    tt_status (*prepare)(tt_stream *stream, const tt_registry *registry, const tt_map *selected,
                         tt_error *err);
    /* Before the first row goes out, or with NULL at the end of a stream that had none. */
    tt_status (*start)(tt_stream *stream, const tt_row *first, tt_error *err);
    /* Ends by serving the next ticket. */
    tt_status (*take)(tt_stream *stream, const tt_stream_rows *rows, tt_error *err);
    void (*release)(tt_stream *stream,
                    const tt_allocator *alloc); /* frees what it holds, but not itself */

    tt_line_counts counts;
    bool has_origin;
    bool has_started;
    atomic_size_t counted; /* blocks */
    atomic_size_t delivered;
};

/* Passes on the block that the recorder has just ended. Every block from 0 on must come here. */
tt_status tt_stream_block(tt_stream *stream, tt_worker_pool *pool, tt_recorder *recorder,
                          tt_error *err);

/* Passes on any rows that the finished trace kept, as a binary one does, and ends the stream. */
tt_status tt_stream_end(tt_stream *stream, tt_error *err);

#endif
