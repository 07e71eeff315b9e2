/* What every container's reader shares: it is a source that turns another source's bytes. */
#ifndef TT_IO_CONTAINERS_FILTER_H
#define TT_IO_CONTAINERS_FILTER_H

#include "base/error.h"
#include "io/source.h"

enum {
    TT_FILTER_MIN_ROOM = 16
};

/* Where a step writes. */
typedef struct {
    char *at;
    char *end;
} tt_output;

typedef struct tt_filter tt_filter;

typedef struct {
    size_t size; /* of the reader's own struct, which starts with a tt_filter and is zeroed */
    tt_status (*start)(tt_filter *filter, tt_error *err); /* may be NULL */
    /*
     * Takes some input, writes some output, or sets finished. It has TT_FILTER_MIN_ROOM bytes of
     * room or more, and may write and fail in one call. It must not wait once it has written.
     */
    tt_status (*step)(tt_filter *filter, tt_output *out, tt_error *err);
    void (*release)(tt_source *source); /* may be NULL; also called after a failed start */
    bool needs_same_room; /* how far its library gets in corrupt data depends on the room */
} tt_filter_kind;

struct tt_filter {
    tt_source source;
    const tt_filter_kind *kind;
    tt_source *input;
    unsigned depth; /* how many containers are around this one */
    bool finished;
    tt_error failure;    /* held back until the bytes before it are out */
    tt_str staged;       /* the part of stage that the reader has yet to take */
    char stage[1 << 16]; /* for output that cannot go straight to the reader's buffer */
};

/* Replaces *source with a filter over it, which then owns it, even on failure. */
tt_status tt_filter_open(const tt_filter_kind *kind, unsigned depth, tt_source **source,
                         tt_error *err);

/*
 * Shows the input up to its next round position, however the bytes arrive. liblzma and libzstd
 * need it: how far they get in corrupt data depends on how much they are handed.
 */
tt_status tt_filter_peek_piece(tt_filter *filter, tt_str *bytes, tt_error *err);

/* The failure for input that stops in the middle of what, such as "gzip data". */
tt_status tt_fail_cut(tt_error *err, const char *what);

static inline size_t tt_output_room(const tt_output *out)
{
    return (size_t)(out->end - out->at);
}

/* Writes as much of text as fits, and says how much that is. */
size_t tt_output_add(tt_output *out, tt_str text);

/* Moves as much of text as fits from the input, whose next bytes it must be. */
size_t tt_filter_copy(tt_filter *filter, tt_output *out, tt_str text);

static inline tt_str tt_str_head(tt_str text, size_t max)
{
    return (tt_str){text.ptr, text.len < max ? text.len : max};
}

#endif
