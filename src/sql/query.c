#include "sql/query.h"

#include "base/error.h"
#include "sql/hints.h"
#include "sql/mistakes.h"
#include "sql/outline.h"
#include "sql/parameters.h"
#include "sql/result.h"
#include "sql/snapshot.h"

enum {
    FIRST_OPTIONS_SIZE = offsetof(tt_query_options, parameter_count) + sizeof(size_t)
};

typedef struct {
    tt_sql_session session;
    tt_sql_names names;
    tt_sql_hints hints;
    tt_sql_snapshots snapshots;
    tt_sql_parameters parameters;
    tt_sql_result result;
    bool only_plans;
    sqlite3 *db;
    sqlite3_stmt *statement;
    size_t mistake; /* an offset in the respelled text, or SIZE_MAX */
} query;

static tt_status refuse_change(tt_error *err)
{
    return tt_fail(err, TT_ERR_ARGUMENT,
                   "a query can only read, and make temporary views and tables; use SELECT");
}

/* The database is in memory and ends with the query, so only these could mislead or reach out. */
static int authorize(void *user, int action, const char *subject, const char *detail,
                     const char *database, const char *view)
{
    (void)detail, (void)database, (void)view;
    tt_sql_session *session = user;
    const bool is_setting = action == SQLITE_PRAGMA && sqlite3_stricmp(subject, "table_info") != 0;
    if (!is_setting && action != SQLITE_ATTACH && action != SQLITE_DETACH &&
        action != SQLITE_TRANSACTION && action != SQLITE_SAVEPOINT &&
        action != SQLITE_CREATE_TABLE && action != SQLITE_CREATE_VTABLE)
        return SQLITE_OK;
    (void)refuse_change(&session->failure);
    return SQLITE_DENY;
}

static tt_status open_database(query *self, const tt_sql_sources *sources, tt_error *err)
{
    /* By default a misspelt "column" would be taken for a string. */
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    const bool ok =
        sqlite3_open_v2(":memory:", &self->db, flags, NULL) == SQLITE_OK &&
        sqlite3_db_config(self->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL) == SQLITE_OK &&
        sqlite3_db_config(self->db, SQLITE_DBCONFIG_DQS_DDL, 0, NULL) == SQLITE_OK &&
        sqlite3_db_config(self->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL) == SQLITE_OK &&
        sqlite3_set_authorizer(self->db, authorize, &self->session) == SQLITE_OK &&
        tt_sql_add_functions(self->db, sources) == SQLITE_OK &&
        tt_sql_add_statistics(self->db, self->session.trace->alloc) == SQLITE_OK;
    return ok ? TT_OK : tt_fail_memory(err);
}

static tt_status explain(query *self, size_t start, tt_error *err)
{
    return tt_sql_explain(self->db, &self->session, self->names.sql.data, start, &self->mistake,
                          err);
}

/* Where the next statement starts, or NULL if there is none. */
static const char *next_statement(const char *sql)
{
    tt_sql_token token;
    for (tt_str rest = tt_str_of(sql); tt_sql_take_token(&rest, &token);)
        if (!tt_sql_is_any(&token, ";"))
            return token.text.ptr;
    return NULL;
}

/* The statement was first prepared as written, so that names and messages are the user's own. */
static tt_status prepare_for_indexes(query *self, tt_str text, tt_error *err)
{
    if (self->session.freedom == TT_SQL_NO_INDEX || !tt_sql_has_range_join(text))
        return TT_OK;
    tt_buffer sql = {.alloc = self->session.trace->alloc};
    tt_buffer_add(&sql, text);
    tt_status status = sql.failed ? tt_fail_memory(err) : TT_OK;
    self->snapshots.db = self->db;
    if (status == TT_OK && !self->only_plans)
        status = tt_sql_use_snapshots(&self->snapshots, &sql, err);
    sqlite3_stmt *rewritten = NULL;
    if (status == TT_OK && tt_sql_prepare_hinted(&self->hints, self->db, tt_buffer_str(&sql),
                                                 &rewritten) == SQLITE_NOMEM)
        status = tt_fail_memory(err);
    if (rewritten) { /* it may be past a limit, such as of depth, that the first was not */
        sqlite3_finalize(self->statement);
        self->statement = rewritten;
    }
    tt_buffer_free(&sql);
    return status;
}

static tt_status step_through(query *self, bool is_last, tt_error *err)
{
    tt_status status = TT_OK;
    if (!self->only_plans)
        status = tt_sql_bind_parameters(&self->parameters, self->statement, err);
    if (status == TT_OK && is_last)
        status = tt_sql_check_all_bound(&self->parameters, err);
    int code = SQLITE_DONE;
    while (status == TT_OK && (code = sqlite3_step(self->statement)) == SQLITE_ROW)
        status = tt_sql_result_add(&self->result, self->statement, err);
    return status != TT_OK || code == SQLITE_DONE ? status : explain(self, SIZE_MAX, err);
}

/* Runs the statement at *next, and moves *next on. */
static tt_status run_statement(query *self, const char **next, tt_error *err)
{
    const char *sql = self->names.sql.data;
    const char *start = *next;
    const char *end = NULL;
    sqlite3_finalize(self->statement);
    if (sqlite3_prepare_v2(self->db, start, -1, &self->statement, &end) != SQLITE_OK)
        return explain(self, (size_t)(start - sql), err);
    *next = next_statement(end);
    const bool gives_rows = sqlite3_column_count(self->statement) > 0;
    if (!gives_rows && !*next)
        return refuse_change(err);
    if (gives_rows && *next) {
        self->mistake = (size_t)(*next - sql);
        return tt_fail(err, TT_ERR_ARGUMENT, "only one statement, the last, may give rows");
    }
    if (gives_rows && self->only_plans)
        return TT_OK;

    tt_status status = TT_OK;
    if (gives_rows)
        status =
            tt_sql_result_start(&self->result, &self->session, &self->names, self->statement, err);
    if (status == TT_OK)
        status = prepare_for_indexes(self, tt_str_span(start, end), err);
    return status == TT_OK ? step_through(self, gives_rows, err) : status;
}

static tt_status run_statements(query *self, const tt_sql_request *request, tt_error *err)
{
    tt_query_options options = {0};
    tt_status status =
        tt_read_options(&options, sizeof options, FIRST_OPTIONS_SIZE, request->options, err);
    if (status != TT_OK)
        return status;
    if (options.parameter_count && !options.parameters)
        return tt_fail(err, TT_ERR_ARGUMENT, "parameter_count is set, but parameters is NULL");
    self->parameters = (tt_sql_parameters){options.parameters, options.parameter_count, 0};

    status = open_database(self, &request->sources, err);
    if (status == TT_OK)
        status = tt_sql_bind_names(&self->names, self->db, &self->session, request->sql, err);
    if (status != TT_OK)
        return status;
    const char *next = next_statement(self->names.sql.data);
    if (!next)
        return tt_fail(err, TT_ERR_ARGUMENT, "the query is empty");
    while (status == TT_OK && next)
        status = run_statement(self, &next, err);
    return status;
}

static tt_sql_freedom freedom_of(const tt_sql_request *request)
{
    if (request->trace->options.no_caches)
        return TT_SQL_NO_INDEX;
    if (!tt_sql_has_row_in(request->sql))
        return TT_SQL_ANY_INDEX;
    /*
     * An IN may not search text, and SQLite passes on `(a, b) IN` as two plain equalities. In a
     * right or full join, SQLite 3.40 gives too many rows if they are used for numbers too.
     */
    return tt_sql_has_word(tt_str_of(request->sql), "right full") ? TT_SQL_NO_INDEX
                                                                  : TT_SQL_NO_TEXT_KEYS;
}

tt_status tt_sql_run(const tt_sql_request *request, const tt_table **result, size_t *mistake,
                     tt_error *err)
{
    const tt_allocator *alloc = request->trace->alloc;
    tt_store store;
    tt_store_init(&store, alloc);
    query self = {
        .session = {request->trace, freedom_of(request), request->observer, .arena.store = &store},
        .names.sql.alloc = alloc,
        .hints.sql.alloc = alloc,
        .snapshots = {NULL, &self.session, &self.names, &self.hints},
        .only_plans = !result,
        .mistake = SIZE_MAX,
    };
    tt_status status = run_statements(&self, request, err);
    if (status == TT_OK && result)
        status = tt_sql_result_finish(&self.result, result, err);
    if (self.mistake != SIZE_MAX) {
        self.mistake = tt_sql_first_offset(&self.names, self.mistake);
        (void)tt_sql_fail_at(request->sql, self.mistake, status, err);
    }
    if (mistake)
        *mistake = self.mistake;

    sqlite3_finalize(self.statement);
    sqlite3_close(self.db);
    tt_sql_snapshots_free(&self.snapshots);
    tt_sql_result_free(&self.result);
    tt_buffer_free(&self.hints.sql);
    tt_sql_names_free(&self.names);
    tt_vector_free(&self.session.schemas, alloc);
    tt_store_free(&store);
    return status;
}

tt_status tt_query_run(tt_trace *trace, const char *sql, const tt_query_options *options,
                       const tt_table **result, size_t *mistake, tt_error *err)
{
    const tt_status status = tt_sql_begin_call(trace && sql, result, mistake, err);
    if (status != TT_OK)
        return status;
    const tt_sql_extent extent = tt_sql_extent_of(trace);
    const tt_sql_request request = {trace, sql, options, .sources.extents = &extent};
    return tt_sql_run(&request, result, mistake, err);
}

tt_status tt_query(tt_trace *trace, const char *sql, const tt_table **result, size_t *mistake,
                   tt_error *err)
{
    const tt_status status = tt_query_run(trace, sql, NULL, result, mistake, err);
    if (status == TT_OK)
        tt_sql_result_attach(*result, trace);
    return status;
}
