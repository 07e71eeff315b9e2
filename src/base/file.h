/* Reading and writing whole files. */
#ifndef TT_BASE_FILE_H
#define TT_BASE_FILE_H

#include "base/unfinished.h"

/* Waits for room if fd is non-blocking. name is for the message. */
tt_status tt_write_all(int fd, tt_str bytes, const char *name, tt_error *err);

/* Writes the buffer and empties it, or reports that filling it ran out of memory. */
tt_status tt_buffer_flush(tt_buffer *buffer, int fd, const char *name, tt_error *err);

/* Appends a file to contents; one longer than limit is TT_ERR_LIMIT. */
tt_status tt_read_file(const char *path, size_t limit, tt_buffer *contents, tt_error *err);

/* A file with no name, for reading and writing. */
tt_status tt_open_unlinked(const char *folder, int *fd, tt_error *err);

/* What tells one file's contents from another's. */
typedef struct {
    uint64_t size;
    uint64_t hash; /* XXH3, 64 bits */
} tt_checksum;

/* False if the file cannot be read, or is a link. */
bool tt_checksum_of_file(const char *path, tt_checksum *checksum);

/*
 * A file that appears whole or not at all: it is written under a hidden name, then renamed. It must
 * not move between tt_new_file_open() and tt_new_file_free().
 */
typedef struct {
    const tt_allocator *alloc;
    int fd;
    char *path;
    const char *temp_path; /* NULL for a stream, a device or a pipe, which is written directly */
    tt_unfinished hidden;
    char *hash_block;
    tt_checksum checksum; /* of a staged file, once it is closed */
} tt_new_file;

/* A path of "-" is standard output. Whether or not this succeeds, end with tt_new_file_free(). */
tt_status tt_new_file_open(tt_new_file *file, const tt_allocator *alloc, const char *path,
                           tt_error *err);

/* The same inside a hidden folder, whose owner moves the file to path or removes it. */
tt_status tt_new_file_stage(tt_new_file *file, const tt_allocator *alloc, const char *path,
                            const char *staged_path, tt_error *err);

/* Appends bytes, and keeps a staged file's checksum. */
tt_status tt_new_file_write(tt_new_file *file, tt_str bytes, tt_error *err);

tt_status tt_new_file_close(tt_new_file *file, tt_error *err);

/* Closes the file if it is open, and gives it its name. */
tt_status tt_new_file_commit(tt_new_file *file, tt_error *err);

/* Removes the file unless it was committed or staged. A zeroed one is allowed. */
void tt_new_file_free(tt_new_file *file);

#endif
