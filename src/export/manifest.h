/* datapackage.json, a Frictionless data package that lists a folder's CSVs. */
#ifndef TT_EXPORT_MANIFEST_H
#define TT_EXPORT_MANIFEST_H

#include "export/csv_files.h"

#include <time.h>

/* A CSV that an earlier run wrote. */
typedef struct {
    const char *table;
    const char *file_name;
    bool has_checksum; /* false in a manifest of version 0.1.0 */
    tt_checksum checksum;
    struct json_object *resource;
    bool carried_over; /* set it to list the file in the next manifest too */
} tt_listed_csv;

/* Start from {.alloc = alloc}. */
typedef struct {
    const tt_allocator *alloc;
    struct json_object *root;
    tt_vector listed; /* tt_listed_csv */
    bool foreign;     /* there is such a file, but someone else wrote or edited it */
    struct timespec written;
} tt_old_manifest;

/* A file that does not exist lists nothing. */
tt_status tt_read_manifest(tt_old_manifest *old, const char *path, tt_error *err);
void tt_old_manifest_free(tt_old_manifest *old);

/* Fills an empty buffer with a manifest of the files, and of those that old carries over. */
void tt_add_manifest(tt_buffer *out, const tt_csv_file *files, size_t count,
                     const tt_old_manifest *old);

#endif
