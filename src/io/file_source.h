/* A file or a pipe as a source. */
#ifndef TT_IO_FILE_SOURCE_H
#define TT_IO_FILE_SOURCE_H

#include "io/source.h"

#include <stdatomic.h>
#include <tracetab/parser.h>

/* Lets another thread or a signal handler end a read. */
typedef struct {
    atomic_bool requested;
    int wake_fd; /* an eventfd that becomes readable then */
} tt_interrupt;

/* The damage that an interrupt counts as. */
tt_status tt_fail_interrupted(tt_error *err);

/* fd stays the caller's. options gives the allocator and progress; interrupt may be NULL. */
tt_status tt_source_of_fd(int fd, const tt_options *options, const tt_interrupt *interrupt,
                          tt_source **source, tt_error *err);

#endif
