/*
 * Each worker first takes files of its own, since writes to one file wait for each other. Then
 * they share what is left, formatting parts of a file side by side and writing them in order.
 *
 * Files come longest first. One worker takes them from the other end: making a file locks its
 * folder, so two workers with short files would mostly wait for each other.
 */
#include "export/csv_files.h"

#include "export/ordered.h"
#include "table/read.h"

enum {
    PART_ROWS = 2048,
    MANY_FILES = 64,
};

typedef struct {
    const tt_trace *trace;
    tt_csv_file *files;
    size_t count;
    tt_csv_options options;
    uint64_t rows;
    atomic_size_t started; /* workers */
    atomic_size_t taken_from_front;
    uint64_t rows_done; /* under the pool's lock */
} csv_job;

typedef struct {
    tt_worker_pool *pool;
    csv_job *job;
    tt_csv_file *file;
    tt_row_printer *printer;
} csv_worker;

static tt_status plan_file(tt_csv_file *file, const tt_csv_options *options, tt_error *err)
{
    const tt_table *table = file->table;
    const tt_allocator *alloc = table->trace->alloc;
    /* Columns are picked for the tables that were asked for, not for _lost and _unparsed. */
    const bool picks = options->column_count && !(file->path && tt_is_diagnostic_table(table));
    const size_t count = picks ? options->column_count : table->column_count;
    if (!tt_vector_extend(&file->columns, alloc, sizeof(tt_column), count))
        return tt_fail_memory(err);
    tt_column *columns = file->columns.items;
    for (size_t i = 0; i < count; i++) {
        size_t column = i;
        const tt_status status =
            picks ? tt_table_find_column(table, options->columns[i], &column, err) : TT_OK;
        if (status != TT_OK)
            return status;
        columns[i] = table->columns[column];
    }
    return tt_plan_csv_line(&file->columns, &file->pieces, alloc) ? TT_OK : tt_fail_memory(err);
}

static void format_cells(tt_row_printer *printer, tt_missing_texts *missing)
{
    const csv_worker *worker = printer->user;
    const tt_column *columns = worker->file->columns.items;
    tt_value *cells = tt_missing_cells(printer, missing);
    if (!cells)
        return;
    tt_gather gather;
    tt_gather_start(&gather, tt_dictionary_of(worker->file->table, missing->piece->source),
                    missing->keys, missing->count);
    for (size_t i = missing->piece->first; i < missing->piece->end; i++, cells += missing->count)
        tt_gather_cells(&gather, &columns[i], cells);
    tt_format_csv_cells(printer, missing, &worker->job->options, true);
}

static void read_group(const tt_table *table, size_t row, size_t count, tt_row_group *group)
{
    const size_t first = table->first_row + row;
    group->count = count;
    tt_read_row_part(table, TT_ROW_RECORD, first, count, group->record_keys);
    if (!table->holds_events)
        return;
    tt_read_row_part(table, TT_ROW_CONTEXT, first, count, group->context_keys);
    tt_read_row_part(table, TT_ROW_TS, first, count, group->ts_ns);
    tt_read_row_part(table, TT_ROW_STEPS, first, count, group->steps);
    tt_read_row_part(table, TT_ROW_LINE, first, count, group->lines);
}

static tt_status report_progress(const csv_worker *worker, size_t rows, tt_error *err)
{
    csv_job *job = worker->job;
    if (!job->options.progress)
        return TT_OK;
    pthread_mutex_lock(&worker->pool->lock);
    job->rows_done += rows;
    const bool go_on = job->options.progress(job->options.progress_user, job->rows_done, job->rows);
    pthread_mutex_unlock(&worker->pool->lock);
    return go_on ? TT_OK : tt_fail(err, TT_STOPPED, "writing was stopped");
}

static tt_status start_file(const csv_worker *worker, tt_error *err)
{
    tt_csv_file *file = worker->file;
    tt_add_csv_header(&worker->printer->out, &file->columns, &worker->job->options);
    if (!file->path)
        return TT_OK;
    file->output = (tt_output){.name = file->path, .file = &file->file};
    return tt_new_file_stage(&file->file, worker->job->trace->alloc, file->path, file->staged_path,
                             err);
}

static tt_status write_part(const csv_worker *worker, size_t number, tt_error *err)
{
    tt_csv_file *file = worker->file;
    tt_row_printer *printer = worker->printer;
    const size_t rows = file->table->row_count;
    const size_t first = number * PART_ROWS;
    const size_t end = rows - first < PART_ROWS ? rows : first + PART_ROWS;
    const tt_output_part part = {worker->pool, &file->written_parts, number, &file->output,
                                 &printer->out};
    tt_status status = number == 0 ? start_file(worker, err) : TT_OK;
    for (size_t row = first; row < end && status == TT_OK; row += TT_GROUP_ROWS) {
        read_group(file->table, row, end - row < TT_GROUP_ROWS ? end - row : TT_GROUP_ROWS,
                   &printer->group);
        status = tt_print_group(printer) ? tt_output_part_trim(&part, err) : tt_fail_memory(err);
    }
    if (status == TT_OK)
        status = tt_output_part_finish(&part, err);
    if (status == TT_OK && end == rows && file->path)
        status = tt_new_file_close(&file->file, err);
    return status == TT_OK ? report_progress(worker, end - first, err) : status;
}

static tt_status work_on_file(csv_worker *worker, tt_csv_file *file, tt_error *err)
{
    const tt_table *table = file->table;
    tt_row_printer *printer = worker->printer;
    worker->file = file;
    printer->pieces = file->pieces.items;
    printer->piece_count = file->pieces.count;
    /* A derived table's rows share nothing, and its keys are of a dictionary of its own. */
    printer->caches = table->holds_events && !table->trace->options.no_caches;

    const size_t parts = table->row_count ? (table->row_count - 1) / PART_ROWS + 1 : 1;
    tt_status status = TT_OK;
    for (size_t part = 0;
         status == TT_OK && (part = atomic_fetch_add(&file->next_part, 1)) < parts;)
        status = write_part(worker, part, err);
    return status;
}

static tt_status work(tt_worker_pool *pool, void *argument, tt_error *err)
{
    csv_job *job = argument;
    csv_worker worker = {pool, job, .printer = tt_row_printer_new(job->trace->alloc)};
    if (!worker.printer)
        return tt_fail_memory(err);
    worker.printer->format = format_cells;
    worker.printer->user = &worker;
    worker.printer->origin_ns = job->trace->time_origin_ns;
    tt_status status = TT_OK;
    const bool from_back = atomic_fetch_add(&job->started, 1) == 1 && job->count >= MANY_FILES;
    size_t back = job->count;
    for (size_t taken = 0; status == TT_OK && tt_pool_next_task(pool, job->count, &taken);) {
        const size_t i = from_back ? --back : atomic_fetch_add(&job->taken_from_front, 1);
        status = work_on_file(&worker, &job->files[i], err);
    }
    for (size_t i = 0; status == TT_OK && i < job->count; i++)
        status = work_on_file(&worker, &job->files[i], err);
    tt_row_printer_free(worker.printer);
    return status;
}

tt_status tt_write_csv_files(const tt_trace *trace, tt_csv_file *files, size_t count,
                             const tt_csv_options *options, tt_error *err)
{
    csv_job job = {.trace = trace, .files = files, .count = count};
    tt_status status = tt_read_csv_options(&job.options, options, err);
    for (size_t i = 0; i < count && status == TT_OK; i++) {
        status = plan_file(&files[i], &job.options, err);
        job.rows += files[i].table->row_count;
    }
    const size_t useful = job.rows / (2 * PART_ROWS) + count / 8 + 1;
    const size_t threads = useful < trace->options.threads ? useful : trace->options.threads;
    return status == TT_OK ? tt_run_workers(threads, work, &job, err) : status;
}

void tt_csv_file_free(tt_csv_file *file)
{
    tt_new_file_free(&file->file);
    tt_vector_free(&file->columns, file->table->trace->alloc);
    tt_vector_free(&file->pieces, file->table->trace->alloc);
}

static tt_status write_table(const tt_table *table, const tt_csv_options *options, tt_output output,
                             tt_error *err)
{
    tt_csv_file file = {.table = table, .output = output};
    const tt_status status = tt_write_csv_files(table->trace, &file, 1, options, err);
    tt_csv_file_free(&file);
    return status;
}

tt_status tt_write_csv(const tt_table *table, const tt_csv_options *options, int fd, tt_error *err)
{
    if (!table)
        return tt_fail_null(err, __func__);
    return write_table(table, options, (tt_output){.name = "the CSV", .fd = fd}, err);
}

tt_status tt_write_csv_to(const tt_table *table, const tt_csv_options *options, const tt_sink *sink,
                          tt_error *err)
{
    if (!table || !sink || !sink->write)
        return tt_fail_null(err, __func__);
    return write_table(table, options, (tt_output){.name = "the CSV", .sink = *sink}, err);
}
