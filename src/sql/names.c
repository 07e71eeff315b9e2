#include "sql/names.h"

#include "analysis/derived.h"
#include "base/error.h"
#include "sql/tokens.h"

typedef struct {
    const char *name;
    const char *sql_name;
} renaming;

typedef struct {
    size_t sql_end; /* of a respelled name */
    size_t first_end;
} shift;

static const char *table_name(const tt_trace *trace, const char *name)
{
    const tt_table *table = tt_trace_find(trace, tt_str_of(name));
    if (table)
        return table->name;
    const tt_derived *derived = tt_find_derived(tt_str_of(name));
    return derived ? derived->name : NULL;
}

static bool add_once(tt_vector *tables, const tt_allocator *alloc, const char *name)
{
    for (size_t i = 0; i < tables->count; i++)
        if (strcmp(((const char **)tables->items)[i], name) == 0)
            return true;
    return tt_vector_push_pointer(tables, alloc, name);
}

/* Adds the name of each table that sql spells, exactly or else in another case. */
static tt_status find_tables(const tt_trace *trace, const char *sql, tt_vector *tables,
                             tt_error *err)
{
    tt_sql_token token;
    for (tt_str rest = tt_str_of(sql); tt_sql_take_token(&rest, &token);) {
        const char *name = table_name(trace, token.name);
        tt_sql_fold(token.name);
        name = name ? name : table_name(trace, token.name);
        if (name && !add_once(tables, trace->alloc, name))
            return tt_fail_memory(err);
        /* It would list no table, since each is made only when it is read. */
        const bool is_catalog =
            strcmp(token.name, "sqlite_master") == 0 || strcmp(token.name, "sqlite_schema") == 0;
        if (is_catalog && token.quote != '\'')
            return tt_fail(err, TT_ERR_NOT_FOUND,
                           "no table \"%s\"; `tracetab info` lists the tables", token.name);
    }
    return TT_OK;
}

static tt_status note_rename(tt_sql_names *names, const char *name, const char *sql_name,
                             tt_error *err)
{
    if (name == sql_name)
        return TT_OK;
    renaming *added = tt_vector_push(&names->renames, names->sql.alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    *added = (renaming){name, sql_name};
    return TT_OK;
}

/* A derived table that is not built yet needs none: its columns are distinct. */
static tt_status note_column_renames(tt_sql_names *names, tt_sql_session *session, const char *name,
                                     tt_error *err)
{
    const tt_table *table = tt_trace_find(session->trace, tt_str_of(name));
    if (!table || table->skipped)
        return TT_OK;
    tt_sql_schema schema;
    tt_status status = tt_sql_schema_init(&schema, table, &session->arena, err);
    for (size_t i = 0; status == TT_OK && i < table->column_count; i++)
        status = note_rename(names, table->columns[i].name, schema.names[i], err);
    return status;
}

static tt_status offer_tables(tt_sql_names *names, sqlite3 *db, tt_sql_session *session,
                              const tt_vector *found, tt_error *err)
{
    const char *const *tables = (const char *const *)found->items;
    const size_t count = found->count;
    const char **sql_names = (const char **)tt_arena_take(&session->arena, count * sizeof *tables);
    if (!sql_names)
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        sql_names[i] = tables[i];

    tt_status status = tt_sql_distinguish(&session->arena, sql_names, count, err);
    for (size_t i = 0; status == TT_OK && i < count; i++) {
        status = tt_sql_offer_table(db, session, tables[i], sql_names[i], err);
        if (status == TT_OK)
            status = note_rename(names, tables[i], sql_names[i], err);
        if (status == TT_OK)
            status = note_column_renames(names, session, tables[i], err);
    }
    return status;
}

static const char *sql_name_of(const tt_sql_names *names, const char *name)
{
    const renaming *renames = names->renames.items;
    for (size_t i = 0; i < names->renames.count; i++)
        if (strcmp(renames[i].name, name) == 0)
            return renames[i].sql_name;
    return NULL;
}

static tt_status respell(tt_sql_names *names, const char *sql, tt_error *err)
{
    const char *copied = sql;
    tt_sql_token token;
    for (tt_str rest = tt_str_of(sql); tt_sql_take_token(&rest, &token);) {
        tt_str after = rest;
        const bool is_function = tt_sql_take(&after, "(");
        const char *sql_name = sql_name_of(names, token.name);
        if (!sql_name || !tt_sql_is_name(&token) || is_function || token.quote == '\'')
            continue;
        tt_buffer_add(&names->sql, tt_str_span(copied, token.text.ptr));
        if (token.quote)
            tt_sql_add_name(&names->sql, sql_name);
        else
            tt_buffer_add_text(&names->sql, sql_name);
        copied = rest.ptr;
        shift *added = tt_vector_push(&names->shifts, names->sql.alloc, sizeof *added);
        if (!added)
            return tt_fail_memory(err);
        *added = (shift){names->sql.len, (size_t)(copied - sql)};
    }
    tt_buffer_add_text(&names->sql, copied);
    return tt_buffer_terminate(&names->sql) ? TT_OK : tt_fail_memory(err);
}

tt_status tt_sql_bind_names(tt_sql_names *names, sqlite3 *db, tt_sql_session *session,
                            const char *sql, tt_error *err)
{
    tt_vector tables = {0};
    tt_status status = find_tables(session->trace, sql, &tables, err);
    if (status == TT_OK)
        status = offer_tables(names, db, session, &tables, err);
    tt_vector_free(&tables, session->trace->alloc);
    return status == TT_OK ? respell(names, sql, err) : status;
}

const char *tt_sql_trace_name(const tt_sql_names *names, const char *sql_name)
{
    const renaming *renames = names->renames.items;
    for (size_t i = 0; i < names->renames.count; i++)
        if (strcmp(renames[i].sql_name, sql_name) == 0)
            return renames[i].name;
    return sql_name;
}

size_t tt_sql_first_offset(const tt_sql_names *names, size_t offset)
{
    const shift *shifts = names->shifts.items;
    for (size_t i = names->shifts.count; i-- > 0;)
        if (shifts[i].sql_end <= offset)
            return shifts[i].first_end + (offset - shifts[i].sql_end);
    return offset;
}

void tt_sql_names_free(tt_sql_names *names)
{
    tt_vector_free(&names->renames, names->sql.alloc);
    tt_vector_free(&names->shifts, names->sql.alloc);
    tt_buffer_free(&names->sql);
}
