/* Writing a trace's tables as a SQLite file. */
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "sql/schema.h"

#include <errno.h>
#include <sys/stat.h>
#include <tracetab/query.h>

typedef struct {
    const char *path;
    bool verbatim;
    sqlite3 *db;
    tt_arena arena;
    tt_buffer text; /* a statement or a cell, as it is put together */
} writer;

static tt_status conclude(const writer *self, int code, tt_error *err)
{
    if (code == SQLITE_OK)
        return TT_OK;
    if (code == SQLITE_NOMEM)
        return tt_fail_memory(err);
    const int cause = code == SQLITE_FULL ? ENOSPC : sqlite3_system_errno(self->db);
    if (cause && (code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        return tt_fail_system(err, cause, "cannot write %s", self->path);
    return tt_fail(err, TT_ERR_IO, "cannot write %s: %s", self->path, sqlite3_errmsg(self->db));
}

static int bind_text(writer *self, sqlite3_stmt *insert, int place, tt_str text)
{
    if (!self->verbatim && !tt_is_utf8(text)) {
        self->text.len = 0;
        tt_buffer_add_utf8(&self->text, text);
        if (self->text.failed)
            return SQLITE_NOMEM;
        text = tt_buffer_str(&self->text);
        return sqlite3_bind_text(insert, place, text.ptr, (int)text.len, SQLITE_TRANSIENT);
    }
    return sqlite3_bind_text(insert, place, text.len ? text.ptr : "", (int)text.len, SQLITE_STATIC);
}

static int bind_cell(writer *self, sqlite3_stmt *insert, int place, tt_value cell)
{
    switch (cell.kind) {
    case TT_INT:
        return sqlite3_bind_int64(insert, place, cell.i);
    case TT_REAL:
        return sqlite3_bind_double(insert, place, cell.real);
    case TT_TEXT:
        return bind_text(self, insert, place, tt_value_str(cell));
    default:
        return sqlite3_bind_null(insert, place);
    }
}

static int insert_rows(writer *self, const tt_sql_schema *schema, sqlite3_stmt *insert)
{
    const tt_table *table = schema->table;
    tt_number_text *scratch =
        tt_alloc_zeroed(self->text.alloc, table->column_count, sizeof *scratch);
    int code = scratch ? SQLITE_OK : SQLITE_NOMEM;
    for (size_t row = 0; code == SQLITE_OK && row < table->row_count; row++) {
        for (size_t i = 0; code == SQLITE_OK && i < table->column_count; i++)
            code = bind_cell(self, insert, (int)i + 1, tt_sql_cell(schema, row, i, &scratch[i]));
        if (code == SQLITE_OK) {
            (void)sqlite3_step(insert); /* a reset gives its result */
            code = sqlite3_reset(insert);
        }
    }
    tt_free(self->text.alloc, scratch);
    return code;
}

static int create_table(writer *self, const tt_sql_schema *schema, const char *name,
                        sqlite3_stmt **insert)
{
    tt_buffer *sql = &self->text;
    sql->len = 0;
    tt_sql_add_definition(sql, schema, name);
    if (!tt_buffer_terminate(sql))
        return SQLITE_NOMEM;
    const int code = sqlite3_exec(self->db, sql->data, NULL, NULL, NULL);
    if (code != SQLITE_OK)
        return code;

    sql->len = 0;
    tt_buffer_add_text(sql, "INSERT INTO ");
    tt_sql_add_name(sql, name);
    for (size_t i = 0; i < schema->table->column_count; i++)
        tt_buffer_add_text(sql, i ? ",?" : " VALUES (?");
    tt_buffer_add_char(sql, ')');
    if (!tt_buffer_terminate(sql))
        return SQLITE_NOMEM;
    return sqlite3_prepare_v2(self->db, sql->data, -1, insert, NULL);
}

static tt_status write_table(writer *self, const tt_table *table, const char *name, tt_error *err)
{
    tt_sql_schema schema;
    tt_status status = tt_sql_schema_init(&schema, table, &self->arena, err);
    if (status != TT_OK)
        return status;
    sqlite3_stmt *insert = NULL;
    int code = create_table(self, &schema, name, &insert);
    if (code == SQLITE_OK)
        code = insert_rows(self, &schema, insert);
    status = conclude(self, code, err);
    sqlite3_finalize(insert);
    return status;
}

/* A lasting copy of two strings joined, or NULL. */
static const char *joined(writer *self, const char *first, const char *second)
{
    self->text.len = 0;
    tt_buffer_printf(&self->text, "%s%s", first, second);
    return self->text.failed ? NULL : tt_arena_copy(&self->arena, tt_buffer_str(&self->text));
}

static tt_status write_tables(writer *self, const tt_trace *trace, tt_error *err)
{
    const size_t count = tt_trace_table_count(trace);
    const char **names = (const char **)tt_arena_zeroed(&self->arena, count, sizeof *names);
    if (!names)
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        const char *name = tt_trace_table_at(trace, i)->name;
        const bool is_reserved = sqlite3_strnicmp(name, "sqlite_", (int)strlen("sqlite_")) == 0;
        names[i] = is_reserved ? joined(self, "_", name) : name;
        if (!names[i])
            return tt_fail_memory(err);
    }
    tt_status status = tt_sql_distinguish(&self->arena, names, count, err);
    for (size_t i = 0; status == TT_OK && i < count; i++)
        status = write_table(self, tt_trace_table_at(trace, i), names[i], err);
    return status;
}

/* SQLite would replay an earlier database's journal into the new one, and so corrupt it. */
static tt_status check_not_in_use(writer *self, const char *path, tt_error *err)
{
    static const char *const suffixes[] = {"-wal", "-journal"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        const char *journal = joined(self, path, suffixes[i]);
        struct stat found;
        if (!journal)
            return tt_fail_memory(err);
        if (stat(journal, &found) == 0 && found.st_size > 0)
            return tt_fail(err, TT_ERR_ARGUMENT, "%s is in use: close it, or remove %s", self->path,
                           journal);
    }
    return TT_OK;
}

static tt_status write_file(writer *self, const tt_trace *trace, const tt_new_file *file,
                            tt_error *err)
{
    /* The file is hidden until it is whole, so it needs no journal. */
    static const char start[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN";
    if (!file->temp_path)
        return tt_fail(err, TT_ERR_ARGUMENT, "%s: a database must be a regular file", self->path);
    /* A name that starts with "file:" would be read as a URI. */
    const char *path = joined(self, file->temp_path[0] == '/' ? "" : "./", file->temp_path);
    tt_status status = path ? check_not_in_use(self, file->path, err) : tt_fail_memory(err);
    if (status != TT_OK)
        return status;

    int code = sqlite3_open_v2(path, &self->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(self->db, start, NULL, NULL, NULL);
    status = code == SQLITE_OK ? write_tables(self, trace, err) : conclude(self, code, err);
    if (status == TT_OK)
        status = conclude(self, sqlite3_exec(self->db, "COMMIT", NULL, NULL, NULL), err);
    sqlite3_close(self->db);
    return status;
}

tt_status tt_write_sqlite(const tt_trace *trace, const tt_sqlite_options *options, const char *path,
                          tt_error *err)
{
    tt_sqlite_options chosen = {0};
    tt_copy_options(&chosen, sizeof chosen, options);
    tt_store store;
    tt_store_init(&store, trace->alloc);
    writer self = {path, chosen.verbatim, .arena.store = &store, .text.alloc = trace->alloc};

    tt_new_file file;
    tt_status status = tt_new_file_open(&file, trace->alloc, path, err);
    if (status == TT_OK)
        status = write_file(&self, trace, &file, err);
    if (status == TT_OK)
        status = tt_new_file_commit(&file, err);
    tt_new_file_free(&file);
    tt_buffer_free(&self.text);
    tt_store_free(&store);
    return status;
}
