#include <tracetab/chrome.h>

#include "base/file.h"
#include "base/workers.h"
#include "export/chrome_events.h"

enum {
    ROWS_PER_TASK = 2048,
    FLUSH_SIZE = 1 << 20,
};

static const char *const table_names[TT_CHROME_TABLES] = {
    [TT_CHROME_TRACKS] = "track",
    [TT_CHROME_SLICES] = "slice",
    [TT_CHROME_ANNOTATIONS] = "slice_annotation",
    [TT_CHROME_COUNTERS] = "counter",
    [TT_CHROME_RUNS] = "sched_slice",
};

typedef void (*row_writer)(const tt_chrome *chrome, size_t row, tt_buffer *out);

/* A stretch of the file. Workers spell its rows side by side, and write them in turn. */
typedef struct {
    const tt_chrome *chrome;
    int fd;
    const char *name;
    row_writer add_row;
    size_t rows;
    atomic_size_t turn;
} section;

static size_t task_count(const section *s)
{
    return (s->rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
}

static tt_status write_task(tt_worker_pool *pool, section *s, size_t task, tt_buffer *out,
                            tt_error *err)
{
    const size_t end = s->rows / ROWS_PER_TASK > task ? (task + 1) * ROWS_PER_TASK : s->rows;
    tt_status status = TT_OK;
    for (size_t row = task * ROWS_PER_TASK; row < end && status == TT_OK;) {
        while (row < end && out->len < FLUSH_SIZE)
            s->add_row(s->chrome, row++, out);
        if (!tt_pool_await_ticket(pool, &s->turn, task))
            return TT_OK; /* the worker that failed has the reason */
        status = tt_buffer_flush(out, s->fd, s->name, err);
    }
    if (status == TT_OK)
        tt_pool_next_ticket(pool, &s->turn);
    return status;
}

static tt_status write_tasks(tt_worker_pool *pool, void *job, tt_error *err)
{
    section *s = job;
    tt_buffer out = {.alloc = s->chrome->trace->alloc};
    tt_status status = TT_OK;
    for (size_t task = 0; status == TT_OK && tt_pool_next_task(pool, task_count(s), &task);)
        status = write_task(pool, s, task, &out, err);
    tt_buffer_free(&out);
    return status;
}

static tt_status write_sections(const tt_chrome *chrome, int fd, const char *name, tt_error *err)
{
    /*
     * Viewers sort by time and keep the file's order on a tie. So async ends come first, and
     * backwards: an inner slice then ends before its parent, and both before the next begins.
     */
    const tt_table *const *tables = chrome->tables;
    const struct {
        row_writer add_row;
        size_t rows;
    } parts[] = {
        {tt_chrome_add_track_name, tables[TT_CHROME_TRACKS]->row_count},
        {tt_chrome_add_cpu_name, chrome->trace->summary.sched_cpus},
        {tt_chrome_add_async_end, tables[TT_CHROME_SLICES]->row_count},
        {tt_chrome_add_slice, tables[TT_CHROME_SLICES]->row_count},
        {tt_chrome_add_counter, tables[TT_CHROME_COUNTERS]->row_count},
        {tt_chrome_add_run, tables[TT_CHROME_RUNS]->row_count},
    };
    const size_t threads = chrome->trace->options.threads;
    tt_status status = TT_OK;
    for (size_t i = 0; i < sizeof parts / sizeof *parts && status == TT_OK; i++) {
        section s = {chrome, fd, name, parts[i].add_row, parts[i].rows};
        status = tt_run_workers(task_count(&s) < threads ? task_count(&s) : threads, write_tasks,
                                &s, err);
    }
    return status;
}

static tt_status write_json(tt_trace *trace, int fd, const char *name, tt_error *err)
{
    tt_chrome chrome = {.trace = trace};
    tt_status status = TT_OK;
    for (size_t i = 0; i < TT_CHROME_TABLES && status == TT_OK; i++)
        status = tt_trace_table(trace, table_names[i], &chrome.tables[i], err);
    if (status == TT_OK)
        status = tt_chrome_place_tracks(&chrome, err);
    if (status != TT_OK)
        return status;

    tt_buffer head = {.alloc = trace->alloc};
    tt_buffer_add_text(&head, "{\"traceEvents\":[\n");
    tt_chrome_add_first(&chrome, &head);
    status = tt_buffer_flush(&head, fd, name, err);
    tt_buffer_free(&head);
    if (status == TT_OK)
        status = write_sections(&chrome, fd, name, err);
    return status == TT_OK ? tt_write_all(fd, tt_str_of("\n]}\n"), name, err) : status;
}

tt_status tt_parser_need_chrome(tt_parser *parser, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t i = 0; i < TT_CHROME_TABLES && status == TT_OK; i++)
        status = tt_parser_need(parser, table_names[i], err);
    return status;
}

tt_status tt_write_chrome(tt_trace *trace, int fd, tt_error *err)
{
    return write_json(trace, fd, "the output", err);
}

tt_status tt_write_chrome_path(tt_trace *trace, const char *path, tt_error *err)
{
    tt_new_file file = {0};
    tt_status status = tt_new_file_open(&file, trace->alloc, path, err);
    if (status == TT_OK)
        status = write_json(trace, file.fd, path, err);
    if (status == TT_OK)
        status = tt_new_file_commit(&file, err);
    tt_new_file_free(&file);
    return status;
}
