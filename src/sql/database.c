/* Writing a trace's tables as a SQLite file. */
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "sql/cells.h"

#include <errno.h>
#include <sys/stat.h>
#include <tracetab/query.h>

enum {
    CELLS_PER_INSERT = 512, /* most of the cost of a one-row INSERT is in starting and ending it */
    TABLES_IN_SCHEMA = 128,
    FIRST_OPTIONS_SIZE = 2 * sizeof(size_t),
};

typedef struct {
    const char *path;
    bool verbatim;
    bool no_caches;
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

/* Where a table's cells wait until SQLite has taken them. */
typedef struct {
    tt_sql_reader *readers;  /* for each column */
    tt_number_text *scratch; /* for each cell of one INSERT */
    tt_value *bound;         /* likewise, what the statement has from its last run */
} staging;

static int bind_cell(writer *self, sqlite3_stmt *insert, int place, tt_value cell)
{
    if (cell.kind != TT_TEXT || self->verbatim || tt_is_utf8(tt_value_str(cell)))
        return tt_sql_bind(insert, place, cell);
    self->text.len = 0;
    tt_buffer_add_utf8(&self->text, tt_value_str(cell));
    if (self->text.failed)
        return SQLITE_NOMEM;
    return sqlite3_bind_text(insert, place, self->text.data, (int)self->text.len, SQLITE_TRANSIENT);
}

/* Many cells equal the one that the statement still has in that place, and need no binding. */
static int bind_row(writer *self, sqlite3_stmt *insert, const tt_sql_schema *schema,
                    const staging *cells, size_t row, size_t place)
{
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < schema->table->column_count; i++, place++) {
        tt_number_text *scratch = &cells->scratch[place];
        const tt_value cell = tt_sql_read(&cells->readers[i], schema, row, (int)i, scratch);
        tt_value *bound = &cells->bound[place];
        const bool is_same =
            cell.kind == bound->kind && cell.u == bound->u && cell.len == bound->len;
        if (is_same && !self->no_caches && !(cell.kind == TT_TEXT && cell.text == scratch->bytes))
            continue;
        *bound = cell;
        code = bind_cell(self, insert, (int)place + 1, cell);
    }
    return code;
}

static int prepare_insert(writer *self, const char *name, size_t columns, size_t rows,
                          sqlite3_stmt **insert)
{
    tt_buffer *sql = &self->text;
    sql->len = 0;
    /* Under OR FAIL, SQLite keeps no journal with which to undo half a statement. */
    tt_buffer_add_text(sql, "INSERT OR FAIL INTO main.");
    tt_sql_add_name(sql, name);
    for (size_t i = 0; i < rows * columns; i++)
        tt_buffer_add_text(sql, i == 0 ? " VALUES (?" : i % columns ? ",?" : "),(?");
    tt_buffer_add_char(sql, ')');
    return tt_buffer_terminate(sql) ? sqlite3_prepare_v2(self->db, sql->data, -1, insert, NULL)
                                    : SQLITE_NOMEM;
}

/* Inserts the rows from first to end, which are a whole number of steps. */
static int insert_rows(writer *self, const tt_sql_schema *schema, const char *name,
                       const staging *cells, size_t first, size_t end, size_t step)
{
    const size_t columns = schema->table->column_count;
    memset(cells->bound, 0,
           step * columns * sizeof *cells->bound); /* null, as in a new statement */
    sqlite3_stmt *insert = NULL;
    int code = first < end ? prepare_insert(self, name, columns, step, &insert) : SQLITE_OK;
    for (size_t row = first; code == SQLITE_OK && row < end;) {
        for (size_t i = 0; code == SQLITE_OK && i < step; i++)
            code = bind_row(self, insert, schema, cells, row++, i * columns);
        if (code == SQLITE_OK) {
            (void)sqlite3_step(insert); /* a reset gives its result */
            code = sqlite3_reset(insert);
        }
    }
    sqlite3_finalize(insert);
    return code;
}

static int fill_table(writer *self, const tt_sql_schema *schema, const char *name)
{
    const size_t columns = schema->table->column_count;
    const size_t rows = schema->table->row_count;
    const size_t step = columns < CELLS_PER_INSERT ? CELLS_PER_INSERT / columns : 1;
    /* A long statement takes long to prepare, so it must be used several times. */
    const size_t bulk = rows < 8 * step ? 0 : rows - rows % step;
    const tt_allocator *alloc = self->text.alloc;
    const staging cells = {tt_alloc_zeroed(alloc, columns, sizeof *cells.readers),
                           tt_alloc(alloc, step * columns * sizeof *cells.scratch),
                           tt_alloc(alloc, step * columns * sizeof *cells.bound)};
    int code = cells.readers && cells.scratch && cells.bound ? SQLITE_OK : SQLITE_NOMEM;
    if (code == SQLITE_OK)
        code = insert_rows(self, schema, name, &cells, 0, bulk, step);
    if (code == SQLITE_OK)
        code = insert_rows(self, schema, name, &cells, bulk, rows, 1);
    tt_free(alloc, cells.readers);
    tt_free(alloc, cells.scratch);
    tt_free(alloc, cells.bound);
    return code;
}

static tt_status execute(writer *self, const char *sql, tt_error *err)
{
    return conclude(self, sql ? sqlite3_exec(self->db, sql, NULL, NULL, NULL) : SQLITE_NOMEM, err);
}

static tt_status write_table(writer *self, const tt_table *table, const char *name, tt_error *err)
{
    tt_sql_schema schema;
    tt_status status = tt_sql_schema_init(&schema, table, &self->arena, err);
    if (status != TT_OK)
        return status;
    self->text.len = 0;
    tt_sql_add_definition(&self->text, &schema, name);
    status = execute(self, tt_buffer_terminate(&self->text), err);
    return status == TT_OK ? conclude(self, fill_table(self, &schema, name), err) : status;
}

/*
 * CREATE TABLE reads the whole of sqlite_master, which would make the export quadratic in the
 * number of tables. So the entries of finished tables wait in a temporary table until the end.
 */
static tt_status set_entries_aside(writer *self, tt_error *err)
{
    return execute(self,
                   "PRAGMA writable_schema = ON;"
                   "CREATE TEMP TABLE IF NOT EXISTS entries (type, name, tbl_name, rootpage, sql);"
                   "INSERT INTO temp.entries SELECT * FROM main.sqlite_master;"
                   "DELETE FROM main.sqlite_master;"
                   "PRAGMA writable_schema = RESET",
                   err);
}

static tt_status put_entries_back(writer *self, tt_error *err)
{
    const tt_status status = set_entries_aside(self, err);
    if (status != TT_OK)
        return status;
    return execute(self,
                   "PRAGMA writable_schema = ON;"
                   "INSERT INTO main.sqlite_master SELECT * FROM temp.entries",
                   err);
}

/* Two strings joined, in the arena, or NULL. */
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
    for (size_t i = 0; status == TT_OK && i < count; i++) {
        if (i && i % TABLES_IN_SCHEMA == 0)
            status = set_entries_aside(self, err);
        if (status == TT_OK)
            status = write_table(self, tt_trace_table_at(trace, i), names[i], err);
    }
    return status == TT_OK && count > TABLES_IN_SCHEMA ? put_entries_back(self, err) : status;
}

/* Opens self->db, and fills it. */
static tt_status write_database(writer *self, const tt_trace *trace, const char *path,
                                tt_error *err)
{
    /* Nobody sees the database until it is whole, so it needs no journal. */
    static const char start[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                "PRAGMA temp_store = MEMORY; PRAGMA auto_vacuum = NONE; BEGIN";
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    tt_status status = conclude(self, sqlite3_open_v2(path, &self->db, flags, NULL), err);
    /* Large pages are quicker to write, but each table takes at least one. */
    if (status == TT_OK && tt_trace_table_count(trace) <= TABLES_IN_SCHEMA)
        status = execute(self, "PRAGMA page_size = 16384", err);
    if (status == TT_OK)
        status = execute(self, start, err);
    if (status == TT_OK)
        status = write_tables(self, trace, err);
    return status == TT_OK ? execute(self, "COMMIT", err) : status;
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

static tt_status write_new_file(writer *self, const tt_trace *trace, const tt_new_file *file,
                                tt_error *err)
{
    if (!file->temp_path)
        return tt_fail(err, TT_ERR_ARGUMENT, "%s: a database must be a regular file", self->path);
    /* A name that starts with "file:" would be read as a URI. */
    const char *path = joined(self, file->temp_path[0] == '/' ? "" : "./", file->temp_path);
    tt_status status = path ? check_not_in_use(self, file->path, err) : tt_fail_memory(err);
    if (status == TT_OK)
        status = write_database(self, trace, path, err);
    sqlite3_close(self->db);
    return status;
}

static tt_status write_to_path(writer *self, const tt_trace *trace, tt_error *err)
{
    tt_new_file file;
    tt_status status = tt_new_file_open(&file, trace->alloc, self->path, err);
    if (status == TT_OK)
        status = write_new_file(self, trace, &file, err);
    if (status == TT_OK)
        status = tt_new_file_commit(&file, err);
    tt_new_file_free(&file);
    return status;
}

static tt_status write_to_sink(writer *self, const tt_trace *trace, const tt_sink *sink,
                               tt_error *err)
{
    tt_status status = write_database(self, trace, ":memory:", err);
    sqlite3_int64 size = 0;
    unsigned char *bytes = status == TT_OK ? sqlite3_serialize(self->db, "main", &size, 0) : NULL;
    sqlite3_close(self->db);
    if (status == TT_OK && size && !bytes)
        status = tt_fail_memory(err);
    if (bytes && !sink->write(sink->user, bytes, (size_t)size))
        status = tt_fail(err, TT_STOPPED, "the sink stopped the writing of the database");
    sqlite3_free(bytes);
    return status;
}

static tt_status write_sqlite(const tt_trace *trace, const tt_sqlite_options *options,
                              const char *path, const tt_sink *sink, tt_error *err)
{
    if (!trace || !(path || (sink && sink->write)))
        return tt_fail(err, TT_ERR_ARGUMENT, "a database needs a trace and a place to go");
    tt_sqlite_options chosen = {0};
    tt_status status = tt_read_options(&chosen, sizeof chosen, FIRST_OPTIONS_SIZE, options, err);
    if (status != TT_OK)
        return status;
    tt_store store;
    tt_store_init(&store, trace->alloc);
    writer self = {path ? path : "the database", chosen.verbatim, trace->options.no_caches != 0,
                   .arena.store = &store, .text.alloc = trace->alloc};
    status = path ? write_to_path(&self, trace, err) : write_to_sink(&self, trace, sink, err);
    tt_buffer_free(&self.text);
    tt_store_free(&store);
    return status;
}

tt_status tt_write_sqlite(const tt_trace *trace, const tt_sqlite_options *options, const char *path,
                          tt_error *err)
{
    return write_sqlite(trace, options, path, NULL, err);
}

tt_status tt_write_sqlite_to(const tt_trace *trace, const tt_sqlite_options *options,
                             const tt_sink *sink, tt_error *err)
{
    return write_sqlite(trace, options, NULL, sink, err);
}
