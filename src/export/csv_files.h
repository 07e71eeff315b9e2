/* Writing tables to files as CSV, in parallel. */
#ifndef TT_EXPORT_CSV_FILES_H
#define TT_EXPORT_CSV_FILES_H

#include "base/file.h"
#include "export/row_printer.h"
#include "table/trace.h"

#include <tracetab/csv.h>

/* Start with table, and either path or file.fd. */
typedef struct {
    const tt_table *table;
    const char *path;
    const char *staged_path; /* may be NULL; see tt_new_file_stage() */
    tt_new_file file;        /* closed when written, but not committed */

    tt_vector columns; /* tt_column: those that are written */
    tt_vector pieces;  /* tt_piece */
    uint32_t first_part;
    atomic_size_t next_batch;
    atomic_size_t turn;
} tt_csv_file;

/* It is quickest with the longest table first. End with tt_csv_file_free() for each. */
tt_status tt_write_csv_files(const tt_trace *trace, tt_csv_file *files, size_t count,
                             const tt_csv_options *options, tt_error *err);

void tt_csv_file_free(tt_csv_file *file);

/* Appends the pieces of a CSV line with these columns. False when out of memory. */
bool tt_plan_csv_line(const tt_column *columns, size_t count, tt_vector *pieces,
                      const tt_allocator *alloc);

void tt_add_csv_header(tt_buffer *out, const tt_column *columns, size_t count, bool verbatim);

#endif
