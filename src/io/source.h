/* Bytes to be read in order: a file, a pipe, or what a container holds. */
#ifndef TT_IO_SOURCE_H
#define TT_IO_SOURCE_H

#include "base/buffer.h"

typedef struct tt_source tt_source;

/* A kind of source has this as its first member, and sets fill and alloc; the rest may be 0. */
struct tt_source {
    /*
     * Gives at least one byte, or none at the end. It waits only when it has nothing to give.
     * TT_ERR_DAMAGED comes with no bytes, and means that all earlier ones were good.
     */
    tt_status (*fill)(tt_source *source, char *out, size_t capacity, size_t *got, tt_error *err);
    /* Frees what it holds, but not itself or inner. */
    void (*release)(tt_source *source);
    /* Set for a regular file alone: reads exactly len bytes, from any thread. */
    tt_status (*read_at)(tt_source *source, uint64_t offset, char *out, size_t len, tt_error *err);
    uint64_t size; /* with read_at: the bytes that it had when it was opened */
    const tt_allocator *alloc;
    tt_source *inner;       /* what it reads from, and owns */
    tt_buffer process_dump; /* the `ps` output that a page or JSON has given so far */

    uint64_t position; /* bytes read or skipped */
    tt_buffer ahead;   /* bytes that were only peeked at */
    size_t ahead_start;
    bool ended;
    tt_error failure; /* once fill has ended or failed, it is not called again */
};

/* As fill. */
tt_status tt_source_read(tt_source *source, char *out, size_t capacity, size_t *got, tt_error *err);

/*
 * Shows the next bytes without taking them: at least min, or all that come before the end or
 * before damage, which is reported only when there is no byte left to show. Valid until the next
 * read or peek.
 */
tt_status tt_source_peek(tt_source *source, size_t min, tt_str *bytes, tt_error *err);

/* Takes bytes that the last peek showed. */
void tt_source_skip(tt_source *source, size_t len);

/* Adds to source->process_dump, up to a limit above what any device has. */
tt_status tt_source_keep_dump(tt_source *source, tt_str text, tt_error *err);

/* Frees a source that came from its allocator, and those inside it. NULL is allowed. */
void tt_source_close(tt_source *source);

/* Over bytes that outlive it. It has read_at. */
tt_status tt_source_of_bytes(const tt_allocator *alloc, tt_str bytes, tt_source **source,
                             tt_error *err);

#endif
