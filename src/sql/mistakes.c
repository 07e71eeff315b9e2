#include "sql/mistakes.h"

#include "base/error.h"
#include "base/suggest.h"
#include "sql/tokens.h"

/* SQLite gives no place for a missing table, so take the first token that spells it. */
static size_t find_name(const char *sql, const char *wanted)
{
    tt_sql_token token;
    for (tt_str rest = tt_str_of(sql); tt_sql_take_token(&rest, &token);)
        if (strcmp(token.name, wanted) == 0)
            return (size_t)(token.text.ptr - sql);
    return SIZE_MAX;
}

static tt_status explain_column(const tt_sql_session *session, const char *name, bool is_quoted,
                                tt_error *err)
{
    const char *dot = strrchr(name, '.');
    tt_suggester suggester = {.wanted = tt_str_of(dot ? dot + 1 : name)};
    const tt_sql_schema *const *schemas = (const tt_sql_schema *const *)session->schemas.items;
    for (size_t i = 0; i < session->schemas.count; i++)
        for (size_t column = 0; column < schemas[i]->table->column_count; column++)
            if (!tt_str_is(suggester.wanted, schemas[i]->names[column]))
                tt_suggester_offer(&suggester, schemas[i]->names[column]);

    const char *hint = tt_suggestion(&suggester);
    if (!*hint && is_quoted)
        hint = "; text goes in single quotes";
    return tt_fail(err, TT_ERR_NOT_FOUND, "no column \"%.80s\"%s", name, hint);
}

static bool has_column(const tt_table *table, tt_str name)
{
    for (size_t i = 0; table && i < table->column_count; i++)
        if (tt_str_is(name, table->columns[i].name))
            return true;
    return false;
}

/* Whether the word at offset is a keyword, and a table or a column of one that sql names. */
static bool is_reserved_name(const tt_trace *trace, const char *sql, size_t offset, tt_str *word)
{
    tt_str rest = tt_str_of(sql + offset);
    *word = tt_str_take_while(&rest, tt_is_name_char);
    if (!sqlite3_keyword_check(word->ptr, (int)word->len))
        return false;
    bool found = tt_trace_find(trace, *word) != NULL;
    tt_sql_token token;
    for (rest = tt_str_of(sql); !found && tt_sql_take_token(&rest, &token);)
        found = has_column(tt_trace_find(trace, tt_str_of(token.name)), *word);
    return found;
}

tt_status tt_sql_explain(sqlite3 *db, tt_sql_session *session, const char *sql, size_t start,
                         size_t *offset, tt_error *err)
{
    if (session->failure.status != TT_OK)
        return tt_fail_as(err, &session->failure);
    const int code = sqlite3_errcode(db);
    if (code == SQLITE_NOMEM)
        return tt_fail_memory(err);
    if (code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN)
        return tt_fail(err, TT_ERR_IO, "SQLite's temporary file: %s", sqlite3_errmsg(db));

    const size_t place = start + (size_t)sqlite3_error_offset(db);
    const bool has_place =
        start != SIZE_MAX && sqlite3_error_offset(db) >= 0 && place <= strlen(sql);
    if (has_place)
        *offset = place;
    tt_str message = tt_str_of(sqlite3_errmsg(db));
    if (tt_str_is(message, "incomplete input"))
        *offset = strlen(sql);
    if (tt_str_take(&message, "no such column: "))
        return explain_column(session, message.ptr, has_place && sql[place] == '"', err);
    if (tt_str_take(&message, "no such table: ")) {
        const tt_table *table = NULL;
        *offset = find_name(sql, message.ptr);
        const tt_status status = tt_trace_table(session->trace, message.ptr, &table, err);
        if (status != TT_OK)
            return status;
    }
    tt_str word;
    if (has_place && tt_str_ends(message, "syntax error") &&
        is_reserved_name(session->trace, sql, *offset, &word))
        return tt_fail(err, TT_ERR_ARGUMENT,
                       "syntax error; SQL reserves %.*s, so as a name it needs double quotes",
                       (int)word.len, word.ptr);
    return tt_fail(err, TT_ERR_ARGUMENT, "%s", sqlite3_errmsg(db));
}

tt_status tt_sql_fail_at(const char *sql, size_t offset, tt_status status, tt_error *err)
{
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < offset; i++) {
        line += sql[i] == '\n';
        column = sql[i] == '\n' ? 1 : column + ((sql[i] & 0xc0) != 0x80);
    }
    return tt_fail_in(err, status, "SQL line %zu, column %zu", line, column);
}
