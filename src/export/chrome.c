#include <tracetab/chrome.h>

#include "analysis/tracks/assemble.h"
#include "base/error.h"
#include "base/file.h"
#include "base/relay.h"
#include "export/chrome_events.h"
#include "export/chrome_lost_ends.h"

enum {
    ROWS_PER_TASK = 1024,
    PLAYED_BYTES = 256 << 10, /* of events that gather before they are written */
};

const char *const tt_chrome_table_names[TT_CHROME_TABLES] = {
    [TT_CHROME_TRACKS] = "track",
    [TT_CHROME_SLICES] = "slice",
    [TT_CHROME_ANNOTATIONS] = "slice_annotation",
    [TT_CHROME_COUNTERS] = "counter",
};

/* The events of one table. Workers format its rows side by side, and write them in order. */
typedef struct {
    const tt_chrome *chrome;
    tt_chrome_formatter *add_rows;
    size_t rows;
    atomic_size_t serving;
} section;

static size_t task_count(const section *s)
{
    return (s->rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
}

static tt_status write_task(tt_worker_pool *pool, section *s, size_t task, tt_buffer *out,
                            tt_error *err)
{
    const size_t end = s->rows / ROWS_PER_TASK > task ? (task + 1) * ROWS_PER_TASK : s->rows;
    const tt_output_part part = {pool, &s->serving, task, s->chrome->output, out};
    const tt_status status = s->add_rows(s->chrome, task * ROWS_PER_TASK, end, &part, err);
    return status == TT_OK ? tt_output_part_finish(&part, err) : status;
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

static tt_status write_section(const tt_chrome *chrome, tt_chrome_formatter *add_rows, size_t rows,
                               tt_error *err)
{
    section s = {chrome, add_rows, rows};
    const size_t threads = chrome->trace->options.threads;
    return tt_run_workers(task_count(&s) < threads ? task_count(&s) : threads, write_tasks, &s,
                          err);
}

static tt_status write_tracks(const tt_chrome *chrome, tt_error *err)
{
    /*
     * Viewers sort by time and keep the file's order on a tie. So async ends come first, and
     * backwards: an inner slice then ends before its parent, and both before the next begins.
     */
    const tt_table *const *tables = chrome->tables;
    const size_t slices = tables[TT_CHROME_SLICES]->row_count;
    const struct {
        tt_chrome_formatter *add_rows;
        size_t rows;
    } parts[] = {
        {tt_chrome_add_track_names, tables[TT_CHROME_TRACKS]->row_count},
        {tt_chrome_add_cpu_names, chrome->trace->summary.sched_cpus},
        {tt_chrome_add_async_ends, chrome->has_async_tracks ? slices : 0},
        {tt_chrome_add_slices, slices},
        {tt_chrome_add_counters, tables[TT_CHROME_COUNTERS]->row_count},
    };
    tt_status status = TT_OK;
    for (size_t i = 0; i < sizeof parts / sizeof *parts && status == TT_OK; i++)
        status = write_section(chrome, parts[i].add_rows, parts[i].rows, err);
    return status;
}

/* What the play tells, on its way to the thread that writes. */
typedef struct {
    bool is_run;
    union {
        tt_run run;
        tt_chrome_level level;
    };
} played_row;

typedef struct {
    const tt_chrome *chrome;
    tt_buffer text;
    tt_buffer label;
} played_writer;

static tt_status take_rows(void *user, const void *items, size_t count, tt_error *err)
{
    played_writer *writer = user;
    tt_status status = TT_OK;
    for (const played_row *row = items; count && status == TT_OK; count--, row++) {
        if (row->is_run)
            tt_chrome_add_run(writer->chrome, &row->run, &writer->text);
        else
            tt_chrome_add_level(writer->chrome, &row->level, &writer->label, &writer->text);
        if (writer->text.len >= PLAYED_BYTES)
            status = tt_output_flush(writer->chrome->output, &writer->text, err);
    }
    return status;
}

/* An idle CPU shows as a gap. */
static tt_status on_run(void *relay, const tt_run *run, tt_error *err)
{
    if (run->thread->tid == TT_IDLE_TID)
        return TT_OK;
    const played_row row = {true, .run = *run};
    return tt_relay_put(relay, &row, sizeof row, err);
}

static tt_status on_level(void *relay, const tt_level *level, tt_error *err)
{
    const played_row row = {
        .level = {level->time.start_ns, level->signal->name, level->signal->key, level->value}};
    return level->value.kind != TT_NULL ? tt_relay_put(relay, &row, sizeof row, err) : TT_OK;
}

/* The rows of sched_slice and signal, in one pass and unsorted, since viewers sort. */
static tt_status write_playback(const tt_chrome *chrome, tt_error *err)
{
    tt_trace *trace = chrome->trace;
    played_writer writer = {chrome, {trace->alloc}, {trace->alloc}};
    tt_relay relay = {trace->alloc, trace->options.threads, sizeof(played_row), take_rows, &writer};
    const tt_listener listener = {&relay, .run = on_run, .level = on_level,
                                  .signals = TT_ALL_SIGNALS};
    tt_player *player = NULL;
    tt_status status = tt_player_new(trace, &listener, &player, err);
    if (status == TT_OK)
        status = tt_relay_finish(&relay, tt_player_play(player, err), err);
    if (status == TT_OK)
        status = tt_output_flush(chrome->output, &writer.text, err);
    if (status == TT_OK)
        status = tt_player_add_notes(player, err);
    tt_player_free(player);
    tt_buffer_free(&writer.text);
    tt_buffer_free(&writer.label);
    return status;
}

static tt_status write_events(const tt_chrome *chrome, tt_error *err)
{
    tt_buffer text = {.alloc = chrome->trace->alloc};
    tt_buffer_add_text(&text, "{\"traceEvents\":[\n");
    tt_chrome_add_first(chrome, &text);
    tt_status status = tt_output_flush(chrome->output, &text, err);
    if (status == TT_OK)
        status = write_tracks(chrome, err);
    if (status == TT_OK)
        status = write_playback(chrome, err);
    tt_buffer_add_text(&text, "\n]}\n");
    if (status == TT_OK)
        status = tt_output_flush(chrome->output, &text, err);
    tt_buffer_free(&text);
    return status;
}

static tt_status write_json(tt_trace *trace, const tt_output *output, tt_error *err)
{
    tt_chrome chrome = {.trace = trace, .output = output};
    const tt_model *model = NULL;
    tt_status status = tt_model_and_tracks(trace, &model, err);
    for (size_t i = 0; i < TT_CHROME_TABLES && status == TT_OK; i++)
        status = tt_trace_table(trace, tt_chrome_table_names[i], &chrome.tables[i], err);
    if (status == TT_OK)
        status = tt_chrome_place_tracks(&chrome, err);
    if (status == TT_OK)
        status = tt_chrome_find_lost_ends(&chrome, err);
    if (status == TT_OK)
        status = write_events(&chrome, err);
    tt_id_map_free(&chrome.lost_ends, trace->alloc);
    tt_free(trace->alloc, chrome.tracks);
    return status;
}

tt_status tt_write_chrome(tt_trace *trace, int fd, tt_error *err)
{
    if (!trace)
        return tt_fail_null(err, __func__);
    return write_json(trace, &(tt_output){"the output", fd}, err);
}

tt_status tt_write_chrome_to(tt_trace *trace, const tt_sink *sink, tt_error *err)
{
    if (!trace || !sink || !sink->write)
        return tt_fail_null(err, __func__);
    return write_json(trace, &(tt_output){"the JSON", -1, *sink}, err);
}

tt_status tt_write_chrome_path(tt_trace *trace, const char *path, tt_error *err)
{
    if (!trace || !path)
        return tt_fail_null(err, __func__);
    tt_new_file file = {0};
    tt_status status = tt_new_file_open(&file, trace->alloc, path, err);
    if (status == TT_OK)
        status = write_json(trace, &(tt_output){path, file.fd}, err);
    if (status == TT_OK)
        status = tt_new_file_commit(&file, err);
    tt_new_file_free(&file);
    return status;
}
