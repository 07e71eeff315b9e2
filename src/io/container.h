/* Telling an input's form from its content, and opening the containers around it. */
#ifndef TT_IO_CONTAINER_H
#define TT_IO_CONTAINER_H

#include "io/source.h"

typedef enum {
    TT_FORM_TEXT, /* or anything else that has no signature */
    TT_FORM_TRACE_DAT,
    TT_FORM_PERFETTO,
} tt_form;

/*
 * Replaces *source with what its containers hold, which then owns it, even on failure. Appends
 * each container's name and ", " to names. Text keeps its line numbers: a line that a container
 * leaves out becomes a blank one. A source with no container stays the same, read_at and all.
 */
tt_status tt_open_containers(tt_source **source, tt_form *form, tt_buffer *names, tt_error *err);

/* The same for gzip, zlib, xz and zstd alone. It refuses nothing that they hold. */
tt_status tt_open_compression(tt_source **source, tt_error *err);

#endif
