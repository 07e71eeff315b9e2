/* Where rows go, in arrival order, when they are not kept. */
#ifndef TT_IMPORT_STREAM_H
#define TT_IMPORT_STREAM_H

#include "table/line_counts.h"

typedef struct tt_stream tt_stream;

/* A kind of stream has this as its first member. One thread at a time calls it. */
struct tt_stream {
    /* count is 0 only in one last call. */
    tt_status (*take)(tt_stream *stream, const tt_row *const *rows, size_t count, tt_error *err);
    tt_status (*flush)(tt_stream *stream, tt_error *err); /* may be NULL */
    void (*forget)(tt_stream *stream);  /* earlier rows' memory will be reused; may be NULL */
    void (*release)(tt_stream *stream); /* frees what it holds, but not itself; may be NULL */
    tt_line_counts counts;
};

/* Counts and passes on the one block that the recorder holds, which then holds none. */
tt_status tt_stream_block(tt_stream *stream, tt_recorder *recorder, tt_error *err);

/* Passes on any rows that the finished trace kept, as a binary one does, and ends the stream. */
tt_status tt_stream_end(tt_stream *stream, tt_error *err);

#endif
