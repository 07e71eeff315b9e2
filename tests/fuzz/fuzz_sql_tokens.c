/* Seeds: testdata/written/sql/names.sql */
#include "sql/hints.h"
#include "sql/outline.h"
#include "sql/tokens.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Hints only add to a statement, and no table's name is longer than the text. */
static void read_statement(const char *sql)
{
    static const tt_allocator alloc = {0};
    tt_sql_hints hints = {.sql.alloc = &alloc};
    tt_map tables = {.alloc = &alloc};
    if (!tt_sql_add_hints(&hints, tt_str_of(sql)) || !tt_sql_list_tables(sql, &tables) ||
        hints.sql.len < strlen(sql))
        abort();
    for (size_t i = 0; i < tables.count; i++)
        if (tt_map_key(&tables, i).len > strlen(sql))
            abort();
    (void)tt_sql_has_row_in(sql);
    (void)tt_sql_reads_any_column(sql);
    tt_map_free(&tables);
    tt_buffer_free(&hints.sql);
}

/* Tokens advance through the text, and a name is no longer than its token. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tt_str rest = {(const char *)data, size};
    tt_sql_token token;
    for (const char *last = rest.ptr; tt_sql_take_token(&rest, &token); last = rest.ptr)
        if (token.text.ptr < last || token.text.len == 0 || tt_str_end(token.text) != rest.ptr ||
            strlen(token.name) > token.text.len)
            abort();
    char *sql = size ? strndup((const char *)data, size) : NULL;
    if (sql)
        read_statement(sql);
    free(sql);
    return 0;
}
