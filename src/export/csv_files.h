/* Writing tables to files as CSV, in parallel. */
#ifndef TT_EXPORT_CSV_FILES_H
#define TT_EXPORT_CSV_FILES_H

#include "base/file.h"
#include "base/output.h"
#include "export/csv_line.h"
#include "table/trace.h"

/* Start with table, and either both paths or output. */
typedef struct {
    const tt_table *table;
    const char *path;
    const char *staged_path; /* see tt_new_file_stage() */
    tt_new_file file;        /* closed when written, but not committed */
    tt_output output;

    tt_vector columns; /* tt_column: those that are written */
    tt_vector pieces;  /* tt_line_piece */
    atomic_size_t next_part;
    atomic_size_t written_parts;
} tt_csv_file;

/* It is quickest with the longest table first. End with tt_csv_file_free() for each. */
tt_status tt_write_csv_files(const tt_trace *trace, tt_csv_file *files, size_t count,
                             const tt_csv_options *options, tt_error *err);

void tt_csv_file_free(tt_csv_file *file);

#endif
