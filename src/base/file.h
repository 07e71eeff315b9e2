/* Reading and writing whole files. */
#ifndef TT_BASE_FILE_H
#define TT_BASE_FILE_H

#include "base/buffer.h"

/* name is for the message. */
tt_status tt_write_all(int fd, tt_str bytes, const char *name, tt_error *err);

/* Writes the buffer and empties it, or reports that filling it ran out of memory. */
tt_status tt_buffer_flush(tt_buffer *buffer, int fd, const char *name, tt_error *err);

/* Appends a file to contents; one longer than limit is TT_ERR_LIMIT. */
tt_status tt_read_file(const char *path, size_t limit, tt_buffer *contents, tt_error *err);

/* A file with no name, for reading and writing. */
tt_status tt_open_unlinked(const char *folder, int *fd, tt_error *err);

/* A file that appears whole or not at all: it is written under a hidden name, then renamed. */
typedef struct {
    const tt_allocator *alloc;
    int fd;
    char *path;
    char *temp_path; /* NULL for a device or a pipe, which is written directly */
} tt_new_file;

/* Whether or not this succeeds, end with tt_new_file_free(). */
tt_status tt_new_file_open(tt_new_file *file, const tt_allocator *alloc, const char *path,
                           tt_error *err);

/* The same, for a path that does not exist, with the hidden name chosen by the caller. */
tt_status tt_new_file_stage(tt_new_file *file, const tt_allocator *alloc, const char *path,
                            const char *temp_path, tt_error *err);

/* For a staged file that got its name by the renaming of its folder. */
void tt_new_file_keep(tt_new_file *file);

tt_status tt_new_file_close(tt_new_file *file, tt_error *err);

/* Closes the file if it is open, and gives it its name. */
tt_status tt_new_file_commit(tt_new_file *file, tt_error *err);

/* Removes the file unless it was committed. A zeroed one is allowed. */
void tt_new_file_free(tt_new_file *file);

#endif
