/** Tables through the Arrow C stream interface, for pandas, Polars, DuckDB and the like. */
#ifndef TRACETAB_ARROW_H
#define TRACETAB_ARROW_H

#include <tracetab/table.h>

/* Arrow's specification fixes these structs, and the guards that let several headers have them. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

/**
 * Open a stream of a table's rows, in batches. Columns are nullable int64, uint64, float64 or
 * large_utf8, in which invalid UTF-8 becomes U+FFFD.
 *
 * End the stream with its `release`; until then it keeps the trace's memory alive. The schemas and
 * batches that it gives own their memory: they may outlive both, though not the allocator.
 */
TT_API tt_status tt_table_to_arrow(const tt_table *table, struct ArrowArrayStream *stream,
                                   tt_error *err);

/**
 * The same, but a text column whose first rows repeat comes as int32 indexes into a dictionary,
 * which each batch has of its own. That takes less memory.
 */
TT_API tt_status tt_table_to_arrow_dictionaries(const tt_table *table,
                                                struct ArrowArrayStream *stream, tt_error *err);

#endif
