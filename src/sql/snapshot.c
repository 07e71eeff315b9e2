#include "sql/snapshot.h"

#include "base/error.h"
#include "sql/affinity.h"
#include "sql/outline.h"
#include "sql/result.h"
#include "sql/tokens.h"

#include <stdio.h>
#include <tracetab/query.h>

/* A name, or a SELECT in parentheses, that is one side of a join. */
typedef struct {
    tt_str text;
    bool is_named;
    bool has_alias;
    bool is_temp_table;
} source;

/* The statement's `WITH a AS (...), b AS (...)`, if it has one. False if names may be hidden. */
static bool find_with(tt_str statement, tt_str *with)
{
    *with = (tt_str){statement.ptr, 0};
    tt_sql_token token;
    size_t depth = 0;
    for (tt_str rest = statement; tt_sql_take_token(&rest, &token);) {
        depth = depth + tt_sql_is_any(&token, "(") - tt_sql_is_any(&token, ")");
        if (!tt_sql_is_any(&token, "with"))
            continue;
        if (depth || with->len)
            return false;
        const char *start = token.text.ptr;
        while (tt_sql_take_token(&rest, &token) && !tt_sql_is_any(&token, "select values")) {
            const char *group = rest.ptr;
            if (!tt_sql_is_any(&token, "("))
                continue;
            tt_sql_skip_group(&rest);
            if (tt_sql_has_word(tt_str_span(group, rest.ptr), "with"))
                return false;
        }
        *with = tt_str_span(start, token.text.ptr);
    }
    return true;
}

static bool is_temp_table(const tt_sql_snapshots *self, const char *name, tt_str with)
{
    tt_sql_token token;
    while (tt_sql_take_token(&with, &token))
        if (sqlite3_stricmp(token.name, name) == 0 && tt_sql_take(&with, "as ("))
            return false;
    return sqlite3_table_column_metadata(self->db, "temp", name, NULL, NULL, NULL, NULL, NULL,
                                         NULL) == SQLITE_OK;
}

/* Reads what follows FROM, JOIN or a comma. */
static bool read_source(const tt_sql_snapshots *self, tt_str rest, bool is_joined, tt_str with,
                        const tt_map *defined, source *found)
{
    tt_sql_token token;
    if (!tt_sql_take_token(&rest, &token))
        return false;
    *found = (source){.text = token.text, .is_named = tt_sql_is_name(&token)};
    tt_sql_fold(token.name);
    if (tt_sql_is_any(&token, "(") && tt_sql_take(&rest, "select"))
        tt_sql_skip_group(&rest);
    else if (found->is_named && tt_map_find(defined, tt_str_of(token.name)) != TT_MAP_NONE)
        found->is_temp_table = is_temp_table(self, token.name, with);
    else
        return false;
    found->text = tt_str_span(found->text.ptr, rest.ptr);

    const bool has_as = tt_sql_take(&rest, "as");
    tt_str after = rest;
    found->has_alias = tt_sql_take_token(&after, &token) && tt_sql_is_name(&token) &&
                       (has_as || !tt_sql_is_keyword(&token));
    if (found->has_alias)
        rest = after;
    return is_joined || tt_sql_take(&rest, ", join left right full inner cross natural");
}

static bool find_type(const char *declared, tt_sql_type *type)
{
    const tt_str name = tt_str_of(declared ? declared : "");
    if (tt_str_is(name, "INTEGER") || tt_str_is(name, "INT"))
        *type = TT_SQL_INTEGER;
    else if (tt_str_is(name, tt_sql_hex_type))
        *type = TT_SQL_HEX;
    else if (tt_str_is(name, "REAL"))
        *type = TT_SQL_REAL;
    else if (tt_str_is(name, "TEXT"))
        *type = TT_SQL_TEXT;
    else if (name.len == 0)
        *type = TT_SQL_UNTYPED;
    else
        return false;
    return true;
}

/* False if a cell is not of its column's type, as SQLite allows. */
static bool check_row(sqlite3_stmt *select, const tt_sql_type *types)
{
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        const int kind = sqlite3_column_type(select, i);
        const bool is_number = kind == SQLITE_INTEGER || kind == SQLITE_FLOAT;
        const int expected = types[i] == TT_SQL_TEXT   ? SQLITE_TEXT
                             : types[i] == TT_SQL_REAL ? SQLITE_FLOAT
                                                       : SQLITE_INTEGER;
        if (kind != SQLITE_NULL && (types[i] == TT_SQL_UNTYPED ? !is_number : kind != expected))
            return false;
    }
    return true;
}

/* Leaves schema->table NULL if the rows do not suit a snapshot. */
static tt_status read_rows(tt_sql_snapshots *self, sqlite3_stmt *select, bool from_temp_table,
                           tt_sql_schema *schema, tt_error *err)
{
    tt_arena *arena = &self->session->arena;
    const int count = sqlite3_column_count(select);
    schema->names = (const char **)tt_arena_zeroed(arena, (size_t)count, sizeof *schema->names);
    schema->types = tt_arena_zeroed(arena, (size_t)count, sizeof *schema->types);
    if (!schema->names || !schema->types)
        return tt_fail_memory(err);
    for (int i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(select, i);
        if (!name || !(schema->names[i] = tt_arena_copy(arena, tt_str_of(name))))
            return tt_fail_memory(err);
        bool suits = find_type(sqlite3_column_decltype(select, i), &schema->types[i]);
        /* In a temporary table, a computed column has become one with no type already. */
        if (suits && schema->types[i] == TT_SQL_UNTYPED && !from_temp_table &&
            !tt_sql_check_computed(self->session, tt_buffer_str(&self->names->sql), name, &suits))
            return tt_fail_memory(err);
        if (!suits)
            return TT_OK;
    }

    tt_sql_result rows = {0};
    tt_status status = tt_sql_result_start(&rows, self->session, self->names, select, err);
    int code = SQLITE_OK;
    while (status == TT_OK && (code = sqlite3_step(select)) == SQLITE_ROW &&
           check_row(select, schema->types))
        status = tt_sql_result_add(&rows, select, err);
    if (status == TT_OK && code == SQLITE_DONE)
        status = tt_sql_result_finish(&rows, &schema->table, err);
    tt_sql_result_free(&rows);
    return code == SQLITE_NOMEM ? tt_fail_memory(err) : status;
}

/* A subquery that uses the columns of the one around it cannot be prepared alone, and is left. */
static tt_status take_snapshot(tt_sql_snapshots *self, tt_str with, const source *from,
                               tt_sql_schema *schema, tt_error *err)
{
    tt_buffer sql = {.alloc = self->session->trace->alloc};
    tt_buffer_add(&sql, with);
    tt_buffer_add_text(&sql, " SELECT * FROM ");
    tt_buffer_add(&sql, from->text);
    sqlite3_stmt *select = NULL;
    const int code =
        sql.failed ? SQLITE_NOMEM
                   : tt_sql_prepare_hinted(self->hints, self->db, tt_buffer_str(&sql), &select);
    tt_buffer_free(&sql);
    tt_status status = code == SQLITE_NOMEM ? tt_fail_memory(err) : TT_OK;
    if (select && sqlite3_bind_parameter_count(select) == 0)
        status = read_rows(self, select, from->is_temp_table, schema, err);
    sqlite3_finalize(select);
    if (!schema->table ||
        tt_vector_push_pointer(&self->tables, self->session->trace->alloc, schema->table))
        return status;
    tt_query_free(schema->table);
    return tt_fail_memory(err);
}

/* Sets *was_replaced, after which all that pointed into the statement is stale. */
static tt_status replace_source(tt_sql_snapshots *self, tt_buffer *statement, tt_str with,
                                const source *from, bool *was_replaced, tt_error *err)
{
    tt_sql_schema schema = {0};
    tt_status status = take_snapshot(self, with, from, &schema, err);
    if (status != TT_OK || !schema.table)
        return status;
    char name[40];
    (void)snprintf(name, sizeof name, "__snapshot_%zu", self->tables.count);
    status = tt_sql_offer_rows(self->db, self->session, &schema, name, err);

    tt_buffer changed = {.alloc = statement->alloc};
    const tt_str old = tt_buffer_str(statement);
    tt_buffer_add(&changed, tt_str_span(old.ptr, from->text.ptr));
    tt_buffer_printf(&changed, " %s ", name);
    if (from->is_named && !from->has_alias)
        tt_buffer_add(&changed, from->text);
    tt_buffer_add(&changed, tt_str_span(tt_str_end(from->text), tt_str_end(old)));
    tt_buffer_free(statement);
    *statement = changed;
    *was_replaced = true;
    return status == TT_OK && changed.failed ? tt_fail_memory(err) : status;
}

/* Tries the sources in order, from number *passed on, until one is replaced. */
static tt_status replace_next(tt_sql_snapshots *self, tt_buffer *statement, const tt_map *defined,
                              size_t *passed, bool *was_replaced, tt_error *err)
{
    tt_str with;
    *was_replaced = false;
    if (!find_with(tt_buffer_str(statement), &with))
        return TT_OK;
    tt_status status = TT_OK;
    size_t number = 0;
    tt_sql_table_finder finder = {.rest = tt_buffer_str(statement)};
    tt_sql_token token;
    while (status == TT_OK && !*was_replaced && tt_sql_finder_next(&finder, &token)) {
        source found;
        if (finder.expects_table && tt_sql_is_any(&token, "from join ,") && number++ == *passed) {
            ++*passed;
            if (read_source(self, finder.rest, !tt_sql_is_any(&token, "from"), with, defined,
                            &found))
                status = replace_source(self, statement, with, &found, was_replaced, err);
        }
    }
    return status;
}

tt_status tt_sql_use_snapshots(tt_sql_snapshots *snapshots, tt_buffer *statement, tt_error *err)
{
    /* These could tell a snapshot from its source, or (by UNION) make a source that never ends. */
    if (tt_sql_has_word(tt_buffer_str(&snapshots->names->sql),
                        "collate rowid _rowid_ oid random randomblob union except intersect "
                        "into update delete drop alter"))
        return TT_OK;
    tt_map defined = {.alloc = statement->alloc};
    tt_status status =
        tt_sql_list_defined(snapshots->names->sql.data, &defined) ? TT_OK : tt_fail_memory(err);
    size_t passed = 0;
    for (bool was_replaced = true; status == TT_OK && was_replaced;)
        status = replace_next(snapshots, statement, &defined, &passed, &was_replaced, err);
    tt_map_free(&defined);
    return status;
}

void tt_sql_snapshots_free(tt_sql_snapshots *snapshots)
{
    for (size_t i = 0; i < snapshots->tables.count; i++)
        tt_query_free(((const tt_table **)snapshots->tables.items)[i]);
    tt_vector_free(&snapshots->tables, snapshots->session->trace->alloc);
}
