/* The readers of each form of trace. */
#ifndef TT_IMPORT_READER_H
#define TT_IMPORT_READER_H

#include "import/decoder.h"
#include "io/file_source.h"

typedef struct {
    const tt_registry *registry;
    tt_trace *trace; /* its options give the threads, the memory budget and the temporary folder */
    struct tt_stream *stream;      /* takes a text trace's rows as they come; NULL keeps them */
    const tt_interrupt *interrupt; /* may be NULL */
} tt_load_job;

/*
 * Each records the source's events through decoders of its own. Damage is no failure: a reader
 * keeps what came before it, and calls tt_trace_set_damage(). A binary reader also sets
 * trace->summary.cpus if the file declares it.
 */
tt_status tt_read_text(const tt_load_job *job, tt_source *source, tt_error *err);
tt_status tt_read_trace_dat(const tt_load_job *job, tt_source *source, tt_error *err);
tt_status tt_read_perfetto(const tt_load_job *job, tt_source *source, tt_error *err);

/* Adds the formats at path to *formats, which may be NULL at first. */
tt_status tt_read_formats(const tt_options *options, const char *path, tt_formats **formats,
                          tt_error *err);

#endif
