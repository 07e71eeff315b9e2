/* Running one statement, and gathering its rows into a table. */
#include "base/error.h"
#include "sql/mistakes.h"
#include "sql/names.h"
#include "sql/percentile.h"
#include "table/builder.h"

#include <tracetab/query.h>

typedef struct {
    tt_store store; /* for indexes, which end with the query */
    tt_sql_session session;
    tt_sql_names names;
    sqlite3 *db;
    sqlite3_stmt *statement;
    size_t mistake; /* an offset in the respelled text, or SIZE_MAX */
} query;

static tt_status refuse_change(tt_error *err)
{
    return tt_fail(err, TT_ERR_ARGUMENT, "a query can only read; use SELECT");
}

/* These pass for read-only, though some take effect as soon as they are prepared. */
static int authorize(void *user, int action, const char *subject, const char *detail,
                     const char *database, const char *view)
{
    (void)detail, (void)database, (void)view;
    tt_sql_session *session = user;
    const bool is_setting = action == SQLITE_PRAGMA && sqlite3_stricmp(subject, "table_info") != 0;
    if (!is_setting && action != SQLITE_ATTACH && action != SQLITE_DETACH &&
        action != SQLITE_TRANSACTION && action != SQLITE_SAVEPOINT)
        return SQLITE_OK;
    (void)refuse_change(&session->failure);
    return SQLITE_DENY;
}

static tt_status open_database(query *self, tt_error *err)
{
    /* By default a misspelt "column" would be taken for a string. */
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    const bool ok =
        sqlite3_open_v2(":memory:", &self->db, flags, NULL) == SQLITE_OK &&
        sqlite3_db_config(self->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL) == SQLITE_OK &&
        sqlite3_db_config(self->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL) == SQLITE_OK &&
        sqlite3_set_authorizer(self->db, authorize, &self->session) == SQLITE_OK &&
        tt_sql_add_percentile(self->db, self->session.trace->alloc) == SQLITE_OK;
    return ok ? TT_OK : tt_fail_memory(err);
}

static tt_status explain(query *self, tt_error *err)
{
    return tt_sql_explain(self->db, &self->session, self->names.sql.data, &self->mistake, err);
}

static tt_status prepare(query *self, tt_error *err)
{
    const char *sql = self->names.sql.data;
    const char *tail = NULL;
    if (sqlite3_prepare_v2(self->db, sql, -1, &self->statement, &tail) != SQLITE_OK)
        return explain(self, err);
    if (!self->statement)
        return tt_fail(err, TT_ERR_ARGUMENT, "the query is empty");
    if (!sqlite3_stmt_readonly(self->statement) || sqlite3_column_count(self->statement) == 0)
        return refuse_change(err);
    if (sqlite3_bind_parameter_count(self->statement) > 0)
        return tt_fail(err, TT_ERR_ARGUMENT, "a query takes no parameters; write out their values");

    sqlite3_stmt *second = NULL;
    const bool has_more = sqlite3_prepare_v2(self->db, tail, -1, &second, NULL) || second;
    sqlite3_finalize(second);
    if (!has_more)
        return TT_OK;
    self->mistake = (size_t)(tail - sql) + strspn(tail, " \t\r\n");
    return tt_fail(err, TT_ERR_ARGUMENT, "a query is one statement");
}

static tt_status start_result(query *self, tt_builder *builder, tt_error *err)
{
    const size_t count = (size_t)sqlite3_column_count(self->statement);
    tt_column_spec *columns = tt_arena_zeroed(&self->session.arena, count, sizeof *columns);
    if (!columns)
        return tt_arena_failure(&self->session.arena, err);
    for (size_t i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(self->statement, (int)i);
        if (!name)
            return tt_fail_memory(err);
        columns[i].name = tt_sql_trace_name(&self->names, name);
    }
    return tt_builder_start(builder, self->session.trace, "query", columns, count, err);
}

typedef struct {
    bool is_hex; /* it comes straight from a hex column, and so is shown as one */
    uint8_t traits;
    tt_value last_text; /* neighbouring rows often repeat it, and then share the copy */
} result_column;

static bool read_cell(sqlite3_value *value, result_column *column, tt_arena *arena, tt_value *cell)
{
    *cell = tt_sql_value(value);
    if (cell->kind == TT_INT && column->is_hex)
        *cell = tt_hex(cell->u);
    column->traits |= tt_value_traits(*cell);
    if (cell->kind != TT_TEXT)
        return true;
    if (!cell->text)
        return false;
    if (tt_sql_compare(*cell, column->last_text) != 0) {
        column->last_text = *cell;
        column->last_text.text = tt_arena_copy(arena, tt_value_str(*cell));
    }
    *cell = column->last_text;
    return cell->text != NULL;
}

static tt_status gather_rows(query *self, tt_builder *builder, tt_error *err)
{
    const size_t count = builder->table.column_count;
    result_column *columns = tt_arena_zeroed(&self->session.arena, count, sizeof *columns);
    if (!columns)
        return tt_arena_failure(&self->session.arena, err);
    for (size_t i = 0; i < count; i++) {
        const char *declared = sqlite3_column_decltype(self->statement, (int)i);
        columns[i].is_hex = declared && strcmp(declared, tt_sql_hex_type) == 0;
    }

    int code = SQLITE_OK;
    while ((code = sqlite3_step(self->statement)) == SQLITE_ROW) {
        tt_value *cells = tt_builder_add(builder);
        bool ok = cells != NULL;
        for (size_t i = 0; ok && i < count; i++)
            ok = read_cell(sqlite3_column_value(self->statement, (int)i), &columns[i],
                           &builder->arena, &cells[i]);
        if (!ok)
            return tt_arena_failure(&builder->arena, err);
    }
    for (size_t i = 0; i < count; i++)
        builder->table.columns[i].type = tt_type_of_traits(columns[i].traits);
    return code == SQLITE_DONE ? TT_OK : explain(self, err);
}

static tt_status run(query *self, const char *sql, const tt_table **result, tt_error *err)
{
    tt_builder builder;
    tt_status status = open_database(self, err);
    if (status == TT_OK)
        status = tt_sql_bind_names(&self->names, self->db, &self->session, sql, err);
    if (status == TT_OK)
        status = prepare(self, err);
    if (status == TT_OK)
        status = start_result(self, &builder, err);
    if (status == TT_OK)
        status = gather_rows(self, &builder, err);
    return status == TT_OK ? tt_builder_finish(&builder, result, err) : status;
}

tt_status tt_query(tt_trace *trace, const char *sql, const tt_table **result, size_t *mistake,
                   tt_error *err)
{
    query self = {.session.trace = trace, .names.sql.alloc = trace->alloc, .mistake = SIZE_MAX};
    tt_store_init_mapped(&self.store, trace->alloc, trace->store.budget, trace->store.temp_dir);
    self.session.arena.store = &self.store;
    *result = NULL;

    const tt_status status = run(&self, sql, result, err);
    if (self.mistake != SIZE_MAX) {
        self.mistake = tt_sql_first_offset(&self.names, self.mistake);
        (void)tt_sql_fail_at(sql, self.mistake, status, err);
    }
    if (mistake)
        *mistake = self.mistake;

    sqlite3_finalize(self.statement);
    sqlite3_close(self.db);
    tt_sql_names_free(&self.names);
    tt_vector_free(&self.session.schemas, trace->alloc);
    tt_store_free(&self.store);
    return status;
}
