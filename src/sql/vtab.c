#include "sql/vtab.h"

#include "base/error.h"
#include "sql/plan.h"

/* All of it but the plans is in the session's arena. */
typedef struct {
    sqlite3_vtab base;
    tt_sql_session *session;
    const char *name;
    tt_sql_schema schema;
    tt_sql_column_facts *facts;
    tt_vector plans; /* tt_sql_plan, numbered by idxNum */
    tt_sql_index *indexes;
} virtual_table;

typedef struct {
    sqlite3_vtab_cursor base;
    tt_sql_span left; /* the rows still to give, the current one among them */
    bool descending;
} scan;

static int fail_for_memory(tt_sql_session *session)
{
    (void)tt_store_failure(session->arena.store, &session->failure);
    return SQLITE_NOMEM;
}

static int declare(sqlite3 *db, const virtual_table *self)
{
    tt_buffer definition = {.alloc = self->session->trace->alloc};
    tt_sql_add_definition(&definition, &self->schema, "x");
    const char *sql = tt_buffer_terminate(&definition);
    const int code = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
    tt_buffer_free(&definition);
    return code;
}

static int connect_table(sqlite3 *db, void *offered, int argc, const char *const *argv,
                         sqlite3_vtab **out, char **message)
{
    (void)argc, (void)argv, (void)message;
    virtual_table *self = offered;
    tt_sql_session *session = self->session;
    const tt_table *table = NULL;
    if (tt_trace_table(session->trace, self->name, &table, &session->failure) != TT_OK ||
        tt_sql_schema_init(&self->schema, table, &session->arena, &session->failure) != TT_OK)
        return SQLITE_ERROR;
    self->facts = tt_arena_zeroed(&session->arena, table->column_count, sizeof *self->facts);
    if (!self->facts ||
        !tt_vector_push_pointer(&session->schemas, session->trace->alloc, &self->schema))
        return fail_for_memory(session);
    *out = &self->base;
    return declare(db, self);
}

static int disconnect_table(sqlite3_vtab *base)
{
    virtual_table *self = (virtual_table *)base;
    tt_vector_free(&self->plans, self->session->trace->alloc);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    virtual_table *self = (virtual_table *)base;
    info->idxNum = (int)self->plans.count;
    tt_sql_plan *plan = tt_vector_push(&self->plans, self->session->trace->alloc, sizeof *plan);
    if (!plan)
        return SQLITE_NOMEM;
    *plan = tt_sql_choose_plan(&self->schema, self->facts, info);
    return SQLITE_OK;
}

static int open_scan(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    const virtual_table *self = (const virtual_table *)base;
    *out = tt_alloc_zeroed(self->session->trace->alloc, 1, sizeof(scan));
    return *out ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_scan(sqlite3_vtab_cursor *cursor)
{
    const virtual_table *self = (const virtual_table *)cursor->pVtab;
    tt_free(self->session->trace->alloc, cursor);
    return SQLITE_OK;
}

static const tt_sql_index *index_for(virtual_table *self, const tt_sql_index_spec *spec)
{
    tt_sql_index *index = self->indexes;
    while (index && memcmp(&index->spec, spec, sizeof *spec) != 0)
        index = index->next;
    if (index)
        return index;
    index = tt_sql_index_new(&self->schema, spec, &self->session->arena);
    if (index) {
        index->next = self->indexes;
        self->indexes = index;
    }
    return index;
}

/* Sets span to the rows that match the plan's keys. */
static int find_keys(virtual_table *self, const tt_sql_plan *plan, sqlite3_value **arguments,
                     tt_sql_span *span)
{
    tt_sql_index_spec spec = plan->index;
    tt_value values[TT_SQL_MAX_KEYS];
    for (unsigned i = 0; !spec.ordered_groups && i < spec.key_count; i++) {
        values[i] = tt_sql_value(arguments[i]);
        if (values[i].kind == TT_NULL && !(plan->null_keys >> i & 1)) {
            *span = (tt_sql_span){0};
            return SQLITE_OK;
        }
        if (values[i].kind == TT_TEXT && !values[i].text)
            return SQLITE_NOMEM;
        /* Where either side is a number, SQLite may read the other as one. */
        const tt_sql_type type = self->schema.types[spec.keys[i]];
        const bool is_number = values[i].kind == TT_INT || values[i].kind == TT_REAL;
        if (is_number || (type != TT_SQL_TEXT && type != TT_SQL_WIDE))
            spec.numeric_keys |= 1U << i;
    }
    const tt_sql_index *index = index_for(self, &spec);
    if (!index)
        return fail_for_memory(self->session);
    span->rows = index->rows;
    if (!spec.ordered_groups)
        *span = tt_sql_index_find(index, values);
    return SQLITE_OK;
}

/* A bound of another type than the column's is left to SQLite, which knows how to convert it. */
static void apply_bound(const virtual_table *self, const tt_sql_plan *plan, sqlite3_value *argument,
                        bool is_upper, tt_sql_span *span)
{
    const size_t column = (size_t)plan->index.order;
    const tt_value value = tt_sql_value(argument);
    const bool is_text = sqlite3_value_type(argument) == SQLITE_TEXT && value.text;
    const bool is_number = value.kind == TT_INT || value.kind == TT_REAL;
    if (value.kind == TT_NULL) {
        span->end = span->first;
    } else if (self->schema.types[column] == TT_SQL_TEXT ? is_text : is_number) {
        const bool past =
            is_upper ? plan->upper == TT_BOUND_INCLUDED : plan->lower == TT_BOUND_EXCLUDED;
        *(is_upper ? &span->end : &span->first) =
            tt_sql_span_search(span, &self->schema, column, value, past);
    }
}

static int start_scan(sqlite3_vtab_cursor *cursor, int plan_number, const char *plan_text, int argc,
                      sqlite3_value **arguments)
{
    (void)plan_text;
    virtual_table *self = (virtual_table *)cursor->pVtab;
    const tt_sql_plan *plan = (const tt_sql_plan *)self->plans.items + plan_number;
    scan *rows = (scan *)cursor;
    rows->left = (tt_sql_span){.end = self->schema.table->row_count};
    rows->descending = plan->descending;
    const int code = plan->needs_index ? find_keys(self, plan, arguments, &rows->left) : SQLITE_OK;
    if (plan->upper != TT_BOUND_NONE)
        apply_bound(self, plan, arguments[--argc], true, &rows->left);
    if (plan->lower != TT_BOUND_NONE)
        apply_bound(self, plan, arguments[--argc], false, &rows->left);
    return code;
}

static int advance(sqlite3_vtab_cursor *cursor)
{
    scan *rows = (scan *)cursor;
    if (rows->descending)
        rows->left.end--;
    else
        rows->left.first++;
    return SQLITE_OK;
}

static int is_done(sqlite3_vtab_cursor *cursor)
{
    const scan *rows = (const scan *)cursor;
    return rows->left.first >= rows->left.end;
}

static size_t current_row(const sqlite3_vtab_cursor *cursor)
{
    const scan *rows = (const scan *)cursor;
    return tt_sql_span_row(&rows->left, rows->descending ? rows->left.end - 1 : rows->left.first);
}

static int give_cell(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    const virtual_table *self = (const virtual_table *)cursor->pVtab;
    tt_number_text scratch;
    const tt_value cell = tt_sql_cell(&self->schema, current_row(cursor), (size_t)column, &scratch);
    if (cell.kind == TT_INT)
        sqlite3_result_int64(context, cell.i);
    else if (cell.kind == TT_REAL)
        sqlite3_result_double(context, cell.real);
    else if (cell.kind == TT_TEXT) /* a copy reuses SQLite's buffer, and has a terminator's room */
        sqlite3_result_text(context, cell.len ? cell.text : "", (int)cell.len, SQLITE_TRANSIENT);
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)current_row(cursor) + 1;
    return SQLITE_OK;
}

tt_status tt_sql_offer_table(sqlite3 *db, tt_sql_session *session, const char *name,
                             const char *sql_name, tt_error *err)
{
    /* With no xCreate, the module is itself the table, and connects when it is first named. */
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xBestIndex = plan_scan,
        .xDisconnect = disconnect_table,
        .xOpen = open_scan,
        .xClose = close_scan,
        .xFilter = start_scan,
        .xNext = advance,
        .xEof = is_done,
        .xColumn = give_cell,
        .xRowid = give_rowid,
    };
    virtual_table *self = tt_arena_take(&session->arena, sizeof *self);
    if (!self)
        return tt_arena_failure(&session->arena, err);
    *self = (virtual_table){.session = session, .name = name};
    const int code = sqlite3_create_module(db, sql_name, &module, self);
    return code == SQLITE_OK ? TT_OK : tt_fail_memory(err);
}
