#include "sql/schema.h"

#include "base/error.h"

#include <stdio.h>

const char tt_sql_hex_type[] = "HEX INTEGER";

void tt_sql_fold(char *name)
{
    for (; *name; name++)
        if (tt_is_letter(*name))
            *name |= 0x20;
}

/* Adds the name to those taken, or sets *repeats. False when out of memory. */
static bool claim(tt_map *taken, tt_arena *arena, const char *name, bool *repeats)
{
    char *folded = tt_arena_copy(arena, tt_str_of(name));
    if (!folded)
        return false;
    tt_sql_fold(folded);
    const size_t before = taken->count;
    if (tt_map_add(taken, tt_str_of(folded)) == TT_MAP_NONE)
        return false;
    *repeats = taken->count == before;
    return true;
}

static const char *claim_numbered(tt_map *taken, tt_arena *arena, const char *name)
{
    const size_t room = strlen(name) + sizeof "_4294967295";
    char *numbered = tt_arena_take(arena, room);
    bool repeats = true;
    for (unsigned number = 2; numbered && repeats; number++) {
        (void)snprintf(numbered, room, "%s_%u", name, number);
        if (!claim(taken, arena, numbered, &repeats))
            return NULL;
    }
    return numbered;
}

tt_status tt_sql_distinguish(tt_arena *arena, const char **names, size_t count, tt_error *err)
{
    tt_map taken = {.alloc = arena->store->alloc};
    bool *repeats = tt_arena_zeroed(arena, count, sizeof *repeats);
    bool ok = repeats != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = claim(&taken, arena, names[i], &repeats[i]);
    for (size_t i = 0; ok && i < count; i++) {
        if (repeats[i])
            names[i] = claim_numbered(&taken, arena, names[i]);
        ok = names[i] != NULL;
    }
    tt_map_free(&taken);
    return ok ? TT_OK : tt_fail_memory(err);
}

static tt_sql_type type_of(const tt_table *table, size_t column)
{
    switch (table->columns[column].type) {
    case TT_TYPE_INT:
        return TT_SQL_INTEGER;
    case TT_TYPE_REAL:
        return TT_SQL_REAL;
    case TT_TYPE_TEXT:
        return TT_SQL_TEXT;
    case TT_TYPE_UINT:
        break;
    }
    tt_value cells[256];
    for (size_t row = 0, count = 0; (count = tt_table_read(table, column, row, cells, 256));
         row += count)
        for (size_t i = 0; i < count; i++)
            if (cells[i].kind == TT_HEX || cells[i].kind == TT_UINT)
                return cells[i].kind == TT_HEX ? TT_SQL_HEX : TT_SQL_WIDE;
    return TT_SQL_INTEGER;
}

tt_status tt_sql_schema_init(tt_sql_schema *schema, const tt_table *table, tt_arena *arena,
                             tt_error *err)
{
    const size_t count = table->column_count;
    schema->table = table;
    schema->names = (const char **)tt_arena_zeroed(arena, count, sizeof *schema->names);
    schema->types = tt_arena_zeroed(arena, count, sizeof *schema->types);
    if (!schema->names || !schema->types)
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        schema->names[i] = table->columns[i].name;
        schema->types[i] = type_of(table, i);
    }
    return tt_sql_distinguish(arena, schema->names, count, err);
}

void tt_sql_add_name(tt_buffer *sql, const char *name)
{
    tt_buffer_add_char(sql, '"');
    for (; *name; name++) {
        if (*name == '"')
            tt_buffer_add_char(sql, '"');
        tt_buffer_add_char(sql, *name);
    }
    tt_buffer_add_char(sql, '"');
}

void tt_sql_add_definition(tt_buffer *sql, const tt_sql_schema *schema, const char *name)
{
    /* A column with no declared type converts nothing; an INTEGER one would round wide values. */
    static const char *const declared[] = {
        [TT_SQL_INTEGER] = "INTEGER", [TT_SQL_HEX] = tt_sql_hex_type, [TT_SQL_WIDE] = "",
        [TT_SQL_REAL] = "REAL",       [TT_SQL_TEXT] = "TEXT",         [TT_SQL_UNTYPED] = ""};
    tt_buffer_add_text(sql, "CREATE TABLE ");
    tt_sql_add_name(sql, name);
    for (size_t i = 0; i < schema->table->column_count; i++) {
        /* Only for a column with no nulls does SQLite take min() from the first row in order. */
        const tt_column_source source = schema->table->columns[i].source;
        const bool always_set = source == TT_SOURCE_TIME || source == TT_SOURCE_TS;
        tt_buffer_add_text(sql, i ? ", " : " (");
        tt_sql_add_name(sql, schema->names[i]);
        tt_buffer_printf(sql, " %s%s", declared[schema->types[i]], always_set ? " NOT NULL" : "");
    }
    tt_buffer_add_char(sql, ')');
}
