/* Where a writer's bytes go: a file descriptor, a new file, or the caller's sink. */
#ifndef TT_BASE_OUTPUT_H
#define TT_BASE_OUTPUT_H

#include "base/file.h"

typedef struct {
    const char *name; /* for messages, such as "the CSV" */
    int fd;           /* used if neither of the next two is set */
    tt_sink sink;
    tt_new_file *file;
} tt_output;

/* Writes the buffer and empties it, or reports that filling it ran out of memory. */
tt_status tt_output_flush(const tt_output *output, tt_buffer *buffer, tt_error *err);

#endif
