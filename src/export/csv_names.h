/* Choosing a file name for each table of a CSV folder. */
#ifndef TT_EXPORT_CSV_NAMES_H
#define TT_EXPORT_CSV_NAMES_H

#include "base/store.h"
#include "export/manifest.h"

/* "folder/file_name", or NULL when out of memory. */
const char *tt_join_path(tt_arena *arena, const char *folder, const char *file_name);

/*
 * Sets each file's path, under folder. A table that merged lists keeps the name that it has there,
 * and no other takes it; merged may be NULL. False when out of memory.
 */
bool tt_name_csv_files(tt_csv_file *files, size_t count, const char *folder,
                       const tt_old_manifest *merged, tt_arena *arena);

#endif
