#include "sql/vtab.h"

#include "base/error.h"
#include "sql/hints.h"

#include <math.h>

/* In the session's arena. */
typedef struct {
    sqlite3_vtab base;
    tt_sql_session *session;
    const char *name;
    tt_sql_schema schema;
    tt_sql_column_facts *facts;
    tt_vector plans;   /* tt_sql_plan, numbered by idxNum */
    tt_vector indexes; /* tt_sql_index * */
} virtual_table;

typedef struct {
    sqlite3_vtab_cursor base;
    const tt_sql_plan *plan;
    tt_sql_span rows;    /* those still to give, the current one first */
    tt_sql_span earlier; /* in a descending scan, those to give after them */
    double earliest_end;
    tt_sql_reader *readers[]; /* for each column, made when it is first read */
} scan;

static const tt_allocator *allocator_of(const virtual_table *self)
{
    return self->session->trace->alloc;
}

static int fail_for_memory(tt_sql_session *session)
{
    (void)tt_fail_memory(&session->failure);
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
    const tt_table *table = self->schema.table;
    if (!table &&
        (tt_trace_table(session->trace, self->name, &table, &session->failure) != TT_OK ||
         tt_sql_schema_init(&self->schema, table, &session->arena, &session->failure) != TT_OK))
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
    (void)base;
    return SQLITE_OK;
}

/* SQLite may connect a table again when a statement changes the schema, but frees it once. */
static void free_table(void *offered)
{
    virtual_table *self = offered;
    for (size_t i = 0; i < self->indexes.count; i++)
        tt_sql_index_free(((tt_sql_index **)self->indexes.items)[i]);
    tt_vector_free(&self->indexes, allocator_of(self));
    tt_vector_free(&self->plans, allocator_of(self));
}

static int plan_scan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    virtual_table *self = (virtual_table *)base;
    info->idxNum = (int)self->plans.count;
    tt_sql_plan *plan = tt_vector_push(&self->plans, allocator_of(self), sizeof *plan);
    const tt_sql_observer *observer = &self->session->observer;
    if (!plan || (observer->see && !observer->see(observer->user, self->schema.table, info)))
        return SQLITE_NOMEM;
    *plan = tt_sql_choose_plan(&self->schema, self->facts, self->session->freedom, info);
    return SQLITE_OK;
}

static int open_scan(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    const virtual_table *self = (const virtual_table *)base;
    const size_t size = sizeof(scan) + self->schema.table->column_count * sizeof(tt_sql_reader *);
    *out = tt_alloc_zeroed(allocator_of(self), 1, size);
    return *out ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_scan(sqlite3_vtab_cursor *cursor)
{
    const virtual_table *self = (const virtual_table *)cursor->pVtab;
    for (size_t i = 0; i < self->schema.table->column_count; i++)
        tt_free(allocator_of(self), ((scan *)cursor)->readers[i]);
    tt_free(allocator_of(self), cursor);
    return SQLITE_OK;
}

static tt_sql_index *index_for(virtual_table *self, const tt_sql_index_spec *spec)
{
    tt_sql_index **indexes = self->indexes.items;
    for (size_t i = 0; i < self->indexes.count; i++)
        if (memcmp(tt_sql_index_spec_of(indexes[i]), spec, sizeof *spec) == 0)
            return indexes[i];
    tt_sql_index *index = tt_sql_index_new(&self->schema, spec, allocator_of(self));
    if (index && tt_vector_push_pointer(&self->indexes, allocator_of(self), index))
        return index;
    tt_sql_index_free(index);
    return NULL;
}

/* Beside a numeric column, SQLite reads '7' as 7. False when out of memory. */
static bool read_argument(sqlite3_value *argument, bool as_number, tt_value *value)
{
    *value = tt_sql_value(argument);
    if (value->kind != TT_TEXT)
        return true;
    if (!value->text || !as_number)
        return value->text != NULL;
    sqlite3_value *copy = sqlite3_value_dup(argument); /* converting changes it */
    if (!copy)
        return false;
    const int type = sqlite3_value_numeric_type(copy);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        *value = tt_sql_value(copy);
    sqlite3_value_free(copy);
    return true;
}

/* Narrows span to the rows that match the plan's keys. False when out of memory. */
static bool find_keys(virtual_table *self, const tt_sql_plan *plan, sqlite3_value **arguments,
                      tt_sql_span *span)
{
    tt_sql_index_spec spec = plan->index;
    if (spec.ordered_groups)
        return (span->index = index_for(self, &spec)) != NULL;

    tt_value values[TT_SQL_MAX_KEYS];
    spec.key_count = 0;
    for (unsigned i = 0; i < plan->index.key_count; i++) {
        const int column = plan->index.keys[i];
        tt_value *value = &values[spec.key_count];
        if (!read_argument(arguments[i], tt_sql_is_numeric(&self->schema, column), value))
            return false;
        if (value->kind == TT_NULL && !(plan->null_keys >> i & 1)) {
            span->end = 0;
            return true;
        }
        if (tt_sql_can_find(&self->schema, column, *value))
            spec.keys[spec.key_count++] = column;
    }
    tt_sql_index *index = index_for(self, &spec);
    return index && tt_sql_index_find(index, values, span);
}

/* Sets *value to a bound if it is a number, else to null. A null bound leaves no rows. */
static bool read_bound(scan *self, sqlite3_value **arguments, tt_sql_bound bound, tt_value *value)
{
    *value = tt_null();
    if (!bound.argument)
        return true;
    if (sqlite3_value_type(arguments[bound.argument - 1]) == SQLITE_NULL)
        self->rows.end = self->rows.first;
    else if (!read_argument(arguments[bound.argument - 1], bound.converts_text, value))
        return false;
    if (value->kind == TT_TEXT)
        *value = tt_null();
    return true;
}

static bool apply_bounds(scan *self, const tt_sql_schema *schema, sqlite3_value **arguments)
{
    const tt_sql_plan *plan = self->plan;
    tt_value lower;
    tt_value upper;
    tt_value earliest_end;
    if (!read_bound(self, arguments, plan->lower, &lower) ||
        !read_bound(self, arguments, plan->upper, &upper) ||
        !read_bound(self, arguments, plan->earliest_end, &earliest_end))
        return false;
    tt_sql_span *rows = &self->rows;
    if (upper.kind != TT_NULL)
        rows->end =
            tt_sql_span_search(rows, schema, plan->index.order, upper, !plan->upper.excluded);
    /* With only an upper bound, this passes over the nulls, which sort first. */
    if (lower.kind != TT_NULL || upper.kind != TT_NULL)
        rows->first = tt_sql_span_search(rows, schema, plan->index.order, lower,
                                         plan->lower.excluded || lower.kind == TT_NULL);
    if (!tt_value_real(earliest_end, &self->earliest_end))
        self->earliest_end = -INFINITY;
    return true;
}

/* A descending scan gives rows that tie in the table's order, as SQLite's own sort does. */
static void take_last_ties(scan *self)
{
    const tt_sql_schema *schema = &((const virtual_table *)self->base.pVtab)->schema;
    const int column = self->plan->index.order;
    tt_sql_span *earlier = &self->earlier;
    const size_t row = tt_sql_span_row(earlier, earlier->end - 1);
    const tt_value last = tt_sql_cell(schema, row, column, NULL);
    self->rows = *earlier;
    self->rows.first = earlier->end - 1;
    if (self->rows.first > earlier->first) {
        const size_t before = tt_sql_span_row(earlier, earlier->end - 2);
        if (tt_sql_compare(tt_sql_cell(schema, before, column, NULL), last) == 0)
            self->rows.first = tt_sql_span_search(earlier, schema, column, last, false);
    }
    earlier->end = self->rows.first;
}

static void find_next_row(scan *self)
{
    if (self->plan->earliest_end.argument)
        tt_sql_span_skip_ended(&self->rows, self->earliest_end);
    else if (self->rows.first >= self->rows.end && self->earlier.first < self->earlier.end)
        take_last_ties(self);
}

static int start_scan(sqlite3_vtab_cursor *cursor, int plan_number, const char *plan_text, int argc,
                      sqlite3_value **arguments)
{
    (void)plan_text, (void)argc;
    virtual_table *table = (virtual_table *)cursor->pVtab;
    scan *self = (scan *)cursor;
    self->plan = (const tt_sql_plan *)table->plans.items + plan_number;
    self->rows = (tt_sql_span){.end = table->schema.table->row_count};
    self->earlier = (tt_sql_span){0};
    if ((self->plan->needs_index && !find_keys(table, self->plan, arguments, &self->rows)) ||
        !apply_bounds(self, &table->schema, arguments))
        return SQLITE_NOMEM;
    if (self->plan->descending) {
        self->earlier = self->rows;
        self->rows.first = self->rows.end;
    }
    find_next_row(self);
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *cursor)
{
    scan *self = (scan *)cursor;
    self->rows.first++;
    find_next_row(self);
    return SQLITE_OK;
}

static int is_done(sqlite3_vtab_cursor *cursor)
{
    const scan *self = (const scan *)cursor;
    return self->rows.first >= self->rows.end;
}

static size_t current_row(const sqlite3_vtab_cursor *cursor)
{
    const scan *self = (const scan *)cursor;
    return tt_sql_span_row(&self->rows, self->rows.first);
}

static int give_cell(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    const virtual_table *table = (const virtual_table *)cursor->pVtab;
    tt_sql_reader **reader = &((scan *)cursor)->readers[column];
    if (!*reader) {
        *reader = tt_alloc(allocator_of(table), sizeof **reader);
        if (!*reader)
            return SQLITE_NOMEM;
        (*reader)->first = (*reader)->count = 0;
    }
    tt_number_text scratch;
    tt_sql_give(context,
                tt_sql_read(*reader, &table->schema, current_row(cursor), column, &scratch));
    if (table->schema.types[column] == TT_SQL_INTEGER)
        sqlite3_result_subtype(context, TT_SQL_DECIMAL_CELL);
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)current_row(cursor) + 1;
    return SQLITE_OK;
}

static tt_status offer(sqlite3 *db, const virtual_table *table, const char *sql_name, tt_error *err)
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
        .xFindFunction = tt_sql_find_hint,
    };
    virtual_table *self = tt_arena_take(&table->session->arena, sizeof *self);
    if (!self)
        return tt_fail_memory(err);
    *self = *table;
    const int code = sqlite3_create_module_v2(db, sql_name, &module, self, free_table);
    return code == SQLITE_OK ? TT_OK : tt_fail_memory(err);
}

tt_status tt_sql_offer_table(sqlite3 *db, tt_sql_session *session, const char *name,
                             const char *sql_name, tt_error *err)
{
    return offer(db, &(virtual_table){.session = session, .name = name}, sql_name, err);
}

tt_status tt_sql_offer_rows(sqlite3 *db, tt_sql_session *session, const tt_sql_schema *schema,
                            const char *sql_name, tt_error *err)
{
    return offer(db, &(virtual_table){.session = session, .schema = *schema}, sql_name, err);
}
