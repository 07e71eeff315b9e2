/**
 * SQL over the tables of one trace or many, by SQLite, whose own memory comes from the C library.
 *
 * SQL text is one statement that gives rows. Before it may come statements that make temporary
 * views or tables, which last for that call.
 */
#ifndef TRACETAB_QUERY_H
#define TRACETAB_QUERY_H

#include <tracetab/parser.h>

/**
 * Before reading, tell the parser which tables @p sql may name, so that it parses no others. This
 * also finds a table that is only an event inside markers.
 */
TT_API tt_status tt_query_need(tt_parser *parser, const char *sql, tt_error *err);

/** A value for `?`, `?N`, `:name`, `@name` or `$name`. It is never read as SQL. */
typedef struct {
    /** Without its first character. Parameters whose name is NULL fill `?` and `?N` in order. */
    const char *name;
    tt_value value;
} tt_query_parameter;

/** Zero means the default throughout. NULL options are all defaults. */
typedef struct {
    size_t size; /**< sizeof(tt_query_options) */
    const tt_query_parameter *parameters;
    size_t parameter_count;
} tt_query_options;

/**
 * Run a query. Any number of threads may query one trace at once.
 *
 * @param result   Has its own memory, and may outlive the trace. Free it with tt_query_free().
 * @param mistake  May be NULL. Set to the offset in @p sql of what is wrong, else to SIZE_MAX.
 * @return TT_ERR_NOT_FOUND for an unknown table or column, TT_ERR_ARGUMENT for other mistakes.
 */
TT_API tt_status tt_query_run(tt_trace *trace, const char *sql, const tt_query_options *options,
                              const tt_table **result, size_t *mistake, tt_error *err);

/** Frees a result of tt_query_run() or tt_multi_query_run(). NULL is allowed. */
TT_API void tt_query_free(const tt_table *result);

/** The short form: no parameters, and the result belongs to the trace and is freed with it. */
TT_API tt_status tt_query(tt_trace *trace, const char *sql, const tt_table **result,
                          size_t *mistake, tt_error *err);

/**
 * One query over many traces, which need not be in memory together. Each table has the rows of
 * all the traces, every column that any of them has, and `__trace`. Use it from one thread at a
 * time: tt_multi_query_new(), tt_multi_query_add() for each trace, then tt_multi_query_run().
 */
typedef struct tt_multi_query tt_multi_query;

/** @p sql is copied. Of @p options, the allocator, memory budget, temp_dir and no_caches count. */
TT_API tt_status tt_multi_query_new(const char *sql, const tt_options *options,
                                    tt_multi_query **query, tt_error *err);

/**
 * Copy from @p trace what the query needs, with @p name in `__trace`. The trace may then be freed.
 * A trace that is refused adds nothing. After TT_ERR_NOMEM or TT_ERR_IO, only free the query.
 */
TT_API tt_status tt_multi_query_add(tt_multi_query *query, tt_trace *trace, const char *name,
                                    tt_error *err);

/** As tt_query_run(). It may be run again with other parameters, but no trace can be added. */
TT_API tt_status tt_multi_query_run(tt_multi_query *query, const tt_query_options *options,
                                    const tt_table **result, size_t *mistake, tt_error *err);

/** NULL is allowed. */
TT_API void tt_multi_query_free(tt_multi_query *query);

/** Zero means the default throughout. NULL options are all defaults. */
typedef struct {
    size_t size;   /**< sizeof(tt_sqlite_options) */
    bool verbatim; /**< Store text as it is, though it be invalid UTF-8. */
    /** Not read. A later field starts after it, where an older caller's struct has ended. */
    char reserved[sizeof(size_t) - sizeof(bool)];
} tt_sqlite_options;

/** Write the trace's tables as a new database. After a failure, @p path is as it was. */
TT_API tt_status tt_write_sqlite(const tt_trace *trace, const tt_sqlite_options *options,
                                 const char *path, tt_error *err);

/** The same to a sink. The whole database is made in memory first. */
TT_API tt_status tt_write_sqlite_to(const tt_trace *trace, const tt_sqlite_options *options,
                                    const tt_sink *sink, tt_error *err);

#endif
