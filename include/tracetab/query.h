/** SQL over a trace's tables, by SQLite. SQLite's own memory comes from the C library. */
#ifndef TRACETAB_QUERY_H
#define TRACETAB_QUERY_H

#include <tracetab/parser.h>

/** Before reading, call tt_parser_need() for every table that @p sql may name. */
TT_API tt_status tt_query_need(tt_parser *parser, const char *sql, tt_error *err);

/**
 * Run one statement that only reads. It may build derived tables, so call this from one thread
 * at a time.
 *
 * @param result   Belongs to the trace, and takes memory until the trace is freed.
 * @param mistake  May be NULL. Set to the offset in @p sql of what is wrong, else to SIZE_MAX.
 * @return TT_ERR_NOT_FOUND for an unknown table or column, TT_ERR_ARGUMENT for other mistakes.
 */
TT_API tt_status tt_query(tt_trace *trace, const char *sql, const tt_table **result,
                          size_t *mistake, tt_error *err);

/** Zero means the default throughout. NULL options are all defaults. */
typedef struct {
    size_t size;   /**< sizeof(tt_sqlite_options) */
    bool verbatim; /**< Store text as it is, though it be invalid UTF-8. */
} tt_sqlite_options;

/** Write the trace's tables as a new database. After a failure, @p path is as it was. */
TT_API tt_status tt_write_sqlite(const tt_trace *trace, const tt_sqlite_options *options,
                                 const char *path, tt_error *err);

#endif
