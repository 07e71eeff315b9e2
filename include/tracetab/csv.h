/**
 * Tables as CSV: RFC 4180 with `\n`. Null is an empty cell, and empty text is `""`.
 * In a table of one column a null is `""` too, since readers drop a blank line.
 */
#ifndef TRACETAB_CSV_H
#define TRACETAB_CSV_H

#include <tracetab/trace.h>

/** Zero means the default throughout. NULL options are all defaults. */
typedef struct {
    size_t size; /**< sizeof(tt_csv_options) */
    /** Write text as it is, though it be invalid UTF-8 or a formula to a spreadsheet. */
    bool verbatim;
    const char *const *columns; /**< The columns to write, in order. Default: all. */
    size_t column_count;
    /** Called as rows are written, by one thread at a time. Return false to give up. */
    bool (*progress)(void *user, uint64_t done, uint64_t total);
    void *progress_user;
    size_t printable; /**< Not 0: control codes become `\xNN`, as a terminal needs. */
    bool force; /**< tt_write_csv_folder() replaces files that it did not write, or were edited. */
    /** Told, in a sentence, of old files that tt_write_csv_folder() removed, kept or renamed. */
    void (*notice)(void *user, const char *sentence);
    void *notice_user;
} tt_csv_options;

TT_API tt_status tt_write_csv(const tt_table *table, const tt_csv_options *options, int fd,
                              tt_error *err);

TT_API tt_status tt_write_csv_to(const tt_table *table, const tt_csv_options *options,
                                 const tt_sink *sink, tt_error *err);

/**
 * Write NAME.csv for each of the trace's tables, and datapackage.json, making the folder if need
 * be. No file is replaced until all are written. A file in the way that was edited, or that
 * tracetab did not write, gives TT_ERR_IO with EEXIST unless `force` is set. If the trace was
 * loaded with no selection, unedited CSVs that the last manifest listed and this trace lacks are
 * removed.
 */
TT_API tt_status tt_write_csv_folder(const tt_trace *trace, const tt_csv_options *options,
                                     const char *folder_path, tt_error *err);

#endif
