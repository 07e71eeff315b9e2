/*
 * Each worker first takes files of its own, since writes to one file wait for each other. Then
 * they share what is left, formatting batches of rows at once and writing them in turn.
 */
#include "export/csv_files.h"

#include "base/error.h"
#include "base/workers.h"

enum {
    BATCH_ROWS = 4096,
    GROUP_ROWS = 2048,
    EARLY_WRITE_BYTES = 2 << 20,
};

typedef struct {
    const tt_trace *trace;
    tt_csv_file *files;
    size_t count;
    tt_csv_options options;
    uint64_t rows;
    uint64_t rows_done; /* under the pool's lock */
} csv_job;

typedef struct {
    const tt_csv_file *file;
    bool verbatim;
} csv_format;

bool tt_plan_csv_line(const tt_column *columns, size_t count, tt_vector *pieces,
                      const tt_allocator *alloc)
{
    tt_piece *piece = NULL;
    for (size_t i = 0; i < count; i++) {
        const tt_column_source source = columns[i].source;
        const bool shared = source == TT_SOURCE_CONTEXT || source == TT_SOURCE_FIELD;
        if (!piece || piece->source != source || !shared) {
            piece = tt_vector_push(pieces, alloc, sizeof *piece);
            if (!piece)
                return false;
            *piece = (tt_piece){.source = source, .first = i};
        }
        piece->end = i + 1;
        piece->after = i + 1 < count ? ',' : '\n';
    }
    return true;
}

void tt_add_csv_header(tt_buffer *out, const tt_column *columns, size_t count, bool verbatim)
{
    for (size_t i = 0; i < count; i++) {
        tt_add_csv_cell(out, tt_text(tt_str_of(columns[i].name)), verbatim);
        tt_buffer_add_char(out, i + 1 < count ? ',' : '\n');
    }
}

static void spell_cells(const tt_row_printer *printer, const tt_piece *piece, const tt_row *row,
                        tt_buffer *out)
{
    const csv_format *format = printer->format;
    const tt_column *columns = format->file->columns.items;
    const size_t end = piece->end;
    for (size_t i = piece->first; i < end;) {
        /* Integers are most cells, and a run of them needs no more than this. */
        char *next = tt_buffer_reserve(out, (end - i) * (TT_NUMBER_ROOM + 1));
        if (!next)
            return;
        tt_value value = tt_null();
        for (; i < end && (value = tt_row_cell(row, &columns[i], 0)).kind <= TT_INT; i++) {
            next = value.kind == TT_INT ? tt_put_int(next, value.i) : next;
            *next++ = ',';
        }
        tt_buffer_commit(out, next);
        if (i++ < end) {
            tt_add_csv_cell(out, value, format->verbatim);
            tt_buffer_add_char(out, ',');
        }
    }
    if (!out->failed)
        out->data[out->len - 1] = piece->after;
}

static tt_status plan_file(tt_csv_file *file, const tt_csv_options *options, tt_error *err)
{
    const tt_table *table = file->table;
    const tt_allocator *alloc = table->trace->alloc;
    const size_t count = options->column_count ? options->column_count : table->column_count;
    if (!tt_vector_extend(&file->columns, alloc, sizeof(tt_column), count))
        return tt_fail_memory(err);
    tt_column *columns = file->columns.items;
    for (size_t i = 0; i < count; i++) {
        size_t column = i;
        if (options->column_count) {
            const tt_status status = tt_table_find_column(table, options->columns[i], &column, err);
            if (status != TT_OK)
                return status;
        }
        columns[i] = table->columns[column];
    }
    return tt_plan_csv_line(columns, count, &file->pieces, alloc) ? TT_OK : tt_fail_memory(err);
}

static tt_status report_progress(tt_worker_pool *pool, csv_job *job, size_t rows, tt_error *err)
{
    if (!job->options.progress)
        return TT_OK;
    pthread_mutex_lock(&pool->lock);
    job->rows_done += rows;
    const bool go_on = job->options.progress(job->options.progress_user, job->rows_done, job->rows);
    pthread_mutex_unlock(&pool->lock);
    return go_on ? TT_OK : tt_fail(err, TT_STOPPED, "writing was stopped");
}

static tt_status write_in_turn(tt_worker_pool *pool, tt_csv_file *file, size_t batch,
                               tt_buffer *text, tt_error *err)
{
    if (!tt_pool_await_ticket(pool, &file->turn, batch))
        return TT_STOPPED; /* another worker has the reason */
    return tt_buffer_flush(text, file->file.fd, file->path ? file->path : "the CSV", err);
}

static tt_status write_batch(tt_worker_pool *pool, csv_job *job, tt_csv_file *file, size_t batch,
                             tt_row_printer *printer, tt_error *err)
{
    const tt_table *table = file->table;
    const size_t first = batch * BATCH_ROWS;
    const size_t end =
        table->row_count - first < BATCH_ROWS ? table->row_count : first + BATCH_ROWS;
    tt_status status = TT_OK;
    if (batch == 0 && file->staged_path)
        status =
            tt_new_file_stage(&file->file, job->trace->alloc, file->path, file->staged_path, err);
    else if (batch == 0 && file->path)
        status = tt_new_file_open(&file->file, job->trace->alloc, file->path, err);
    if (batch == 0)
        tt_add_csv_header(&printer->out, file->columns.items, file->columns.count,
                          job->options.verbatim);

    for (size_t row = first, count = 0; row < end && status == TT_OK; row += count) {
        count = tt_table_relieve(table, row, end - row < GROUP_ROWS ? end - row : GROUP_ROWS);
        if (!tt_print_rows(printer, &table->rows[row], count))
            return tt_fail_memory(err);
        if (printer->out.len > EARLY_WRITE_BYTES)
            status = write_in_turn(pool, file, batch, &printer->out, err);
    }
    if (status == TT_OK)
        status = write_in_turn(pool, file, batch, &printer->out, err);
    if (status == TT_OK && end == table->row_count && file->path)
        status = tt_new_file_close(&file->file, err);
    if (status != TT_OK)
        return status;
    tt_pool_next_ticket(pool, &file->turn);
    return report_progress(pool, job, end - first, err);
}

static size_t batches_of(const tt_table *table)
{
    return table->row_count ? (table->row_count - 1) / BATCH_ROWS + 1 : 1;
}

static tt_status work_on_file(tt_worker_pool *pool, csv_job *job, tt_csv_file *file,
                              tt_row_printer *printer, tt_error *err)
{
    const csv_format format = {file, job->options.verbatim};
    printer->spell = spell_cells;
    printer->format = &format;
    printer->pieces = file->pieces.items;
    printer->piece_count = (uint32_t)file->pieces.count;
    printer->first_part = file->first_part;
    printer->origin_ns = job->trace->time_origin_ns;

    tt_status status = TT_OK;
    while (status == TT_OK) {
        const size_t batch = atomic_fetch_add(&file->next_batch, 1);
        if (batch >= batches_of(file->table))
            break;
        status = write_batch(pool, job, file, batch, printer, err);
    }
    printer->format = NULL;
    return status;
}

static tt_status work(tt_worker_pool *pool, void *argument, tt_error *err)
{
    csv_job *job = argument;
    tt_row_printer *printer = tt_row_printer_new(job->trace->alloc);
    tt_status status = printer ? TT_OK : tt_fail_memory(err);
    for (size_t i = 0; status == TT_OK && tt_pool_next_task(pool, job->count, &i);)
        status = work_on_file(pool, job, &job->files[i], printer, err);
    for (size_t i = 0; status == TT_OK && i < job->count; i++)
        status = work_on_file(pool, job, &job->files[i], printer, err);
    tt_row_printer_free(printer);
    return status;
}

tt_status tt_write_csv_files(const tt_trace *trace, tt_csv_file *files, size_t count,
                             const tt_csv_options *options, tt_error *err)
{
    csv_job job = {.trace = trace, .files = files, .count = count};
    tt_copy_options(&job.options, sizeof job.options, options);
    const tt_csv_options all_columns = {0};
    uint32_t parts = 0;
    for (size_t i = 0; i < count; i++) {
        /* Columns are picked for the tables that were asked for, not for the accounts. */
        const bool unasked = files[i].path && tt_is_diagnostic_table(files[i].table);
        const tt_status status = plan_file(&files[i], unasked ? &all_columns : &job.options, err);
        if (status != TT_OK)
            return status;
        files[i].first_part = parts;
        parts += (uint32_t)files[i].pieces.count;
        job.rows += files[i].table->row_count;
    }
    const size_t useful = job.rows / BATCH_ROWS + count / 8 + 1;
    return tt_run_workers(useful < trace->options.threads ? useful : trace->options.threads, work,
                          &job, err);
}

void tt_csv_file_free(tt_csv_file *file)
{
    tt_new_file_free(&file->file);
    tt_vector_free(&file->columns, file->table->trace->alloc);
    tt_vector_free(&file->pieces, file->table->trace->alloc);
}

tt_status tt_write_csv(const tt_table *table, const tt_csv_options *options, int fd, tt_error *err)
{
    tt_csv_file file = {.table = table, .file = {.fd = fd}};
    const tt_status status = tt_write_csv_files(table->trace, &file, 1, options, err);
    tt_csv_file_free(&file);
    return status;
}
