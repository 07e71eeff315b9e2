#include "table/trace.h"

#include "base/error.h"
#include "base/workers.h"
#include "table/recorder.h"

#include <stdlib.h>

enum {
    DEFAULT_BLOCK_SIZE = 256 << 10,
    /* With the workers' buffers and the resident part of the file, this stays under 512 MiB. */
    DEFAULT_BUDGET = 300 << 20,
    WORKER_BYTES = 6 << 20,
    MOST_COUNTED_WORKERS = 40,
};

static void fill_defaults(tt_options *options)
{
    if (!options->threads)
        options->threads = tt_default_threads();
    if (options->threads > TT_MAX_THREADS)
        options->threads = TT_MAX_THREADS;
    if (!options->block_size)
        options->block_size = DEFAULT_BLOCK_SIZE;
    const size_t workers =
        options->threads < MOST_COUNTED_WORKERS ? options->threads : MOST_COUNTED_WORKERS;
    if (!options->memory_budget)
        options->memory_budget = DEFAULT_BUDGET - workers * WORKER_BYTES;
    if (!options->temp_dir)
        options->temp_dir = secure_getenv("TMPDIR");
    if (!options->temp_dir || !options->temp_dir[0])
        options->temp_dir = "/var/tmp"; /* /tmp is often memory itself */
}

static bool copy_option_texts(tt_options *options, tt_arena *arena)
{
    const char **texts[] = {&options->temp_dir, &options->start_marker, &options->stop_marker,
                            &options->clusters, &options->process};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (*texts[i] && !(*texts[i] = tt_arena_copy(arena, tt_str_of(*texts[i]))))
            return false;
    return true;
}

tt_status tt_trace_new(const tt_options *options, tt_trace **trace, tt_error *err)
{
    tt_options own;
    tt_copy_options(&own, sizeof own, options);
    fill_defaults(&own);
    tt_trace *made = tt_alloc_zeroed(&own.allocator, 1, sizeof *made);
    if (!made)
        return tt_fail_memory(err);

    made->root = made;
    made->options = own;
    made->alloc = made->table_names.alloc = made->note_texts.alloc = &made->options.allocator;
    made->summary.form = "";
    made->window_start_ns = INT64_MIN;
    made->window_end_ns = INT64_MAX;
    pthread_mutex_init(&made->lock, NULL);
    tt_store_init(&made->names, made->alloc);
    made->arena.store = &made->names;
    if (!copy_option_texts(&made->options, &made->arena)) {
        tt_trace_free(made);
        return tt_fail_memory(err);
    }
    tt_store_init_mapped(&made->store, made->alloc, own.memory_budget, made->options.temp_dir);
    *trace = made;
    return TT_OK;
}

static void detach(const tt_attachment *attachment)
{
    if (attachment->destroy)
        attachment->destroy(attachment->state);
}

void tt_trace_free(tt_trace *trace)
{
    if (!trace)
        return;
    detach(&trace->results);
    detach(&trace->tracks);
    detach(&trace->model);
    detach(&trace->signals);
    tt_recorder **recorders = trace->recorders.items;
    for (size_t i = 0; i < trace->recorders.count; i++)
        tt_recorder_free(recorders[i]);

    const tt_allocator alloc = trace->options.allocator;
    tt_vector_free(&trace->recorders, &alloc);
    tt_vector_free(&trace->timeline, &alloc);
    tt_vector_free(&trace->tables, &alloc);
    tt_vector_free(&trace->listed, &alloc);
    tt_vector_free(&trace->notes, &alloc);
    tt_map_free(&trace->table_names);
    tt_map_free(&trace->note_texts);
    tt_store_free(&trace->store);
    tt_store_free(&trace->names);
    pthread_mutex_destroy(&trace->lock);
    tt_free(&alloc, trace);
}

tt_table *tt_trace_find(const tt_trace *trace, tt_str name)
{
    const size_t id = tt_map_find(&trace->table_names, name);
    return id == TT_MAP_NONE ? NULL : ((tt_table **)trace->tables.items)[id];
}

tt_status tt_trace_add_table(tt_trace *trace, tt_str name, tt_table **table, tt_error *err)
{
    *table = tt_trace_find(trace, name);
    if (*table)
        return TT_OK;
    tt_table *made = tt_arena_take(&trace->arena, sizeof *made);
    const char *own_name = tt_arena_copy(&trace->arena, name);
    if (!made || !own_name || !tt_vector_push_pointer(&trace->tables, trace->alloc, made))
        return tt_fail_memory(err);
    const size_t id = tt_map_add(&trace->table_names, name);
    if (id == TT_MAP_NONE) {
        trace->tables.count--;
        return tt_fail_memory(err);
    }
    *made =
        (tt_table){.name = own_name, .trace = trace, .store = &trace->store, .id = (uint32_t)id};
    *table = made;
    return TT_OK;
}

static const char *keep_message(tt_trace *trace, const char *message)
{
    char printable[sizeof(tt_error){0}.message];
    tt_printable(message, strlen(message), printable, sizeof printable);
    return tt_arena_copy(&trace->arena, tt_str_of(printable));
}

typedef struct {
    tt_note note;
    bool is_detail;
} kept_note;

static kept_note *find_or_add_note(tt_trace *trace, const char *what)
{
    const size_t known = tt_map_find(&trace->note_texts, tt_str_of(what));
    if (known != TT_MAP_NONE)
        return (kept_note *)trace->notes.items + known;
    const char *kept = keep_message(trace, what);
    kept_note *note = kept ? tt_vector_push(&trace->notes, trace->alloc, sizeof *note) : NULL;
    if (!note)
        return NULL;
    if (tt_map_add(&trace->note_texts, tt_str_of(what)) == TT_MAP_NONE) {
        trace->notes.count--;
        return NULL;
    }
    note->note.what = kept;
    return note;
}

static tt_status add_note(tt_trace *trace, const char *what, uint64_t count, bool is_detail,
                          tt_error *err)
{
    pthread_mutex_lock(&trace->lock);
    kept_note *note = find_or_add_note(trace, what);
    if (note) {
        note->note.count += count;
        note->is_detail = is_detail;
    }
    pthread_mutex_unlock(&trace->lock);
    return note ? TT_OK : tt_fail_memory(err);
}

tt_status tt_trace_add_note(tt_trace *trace, const char *what, uint64_t count, tt_error *err)
{
    return add_note(trace, what, count, false, err);
}

tt_status tt_trace_add_detail(tt_trace *trace, const char *what, uint64_t count, tt_error *err)
{
    return add_note(trace, what, count, true, err);
}

tt_status tt_trace_set_unreliable(tt_trace *trace, const char *why, tt_error *err)
{
    const char **reason = &trace->summary.unreliable;
    pthread_mutex_lock(&trace->lock);
    if (!*reason || strcmp(why, *reason) < 0) /* so that it does not depend on the threads */
        *reason = keep_message(trace, why);
    const bool kept = *reason != NULL;
    pthread_mutex_unlock(&trace->lock);
    return kept ? TT_OK : tt_fail_memory(err);
}

tt_status tt_trace_set_damage(tt_trace *trace, const char *why, tt_error *err)
{
    pthread_mutex_lock(&trace->lock);
    if (!trace->summary.damage)
        trace->summary.damage = keep_message(trace, why);
    const bool kept = trace->summary.damage != NULL;
    pthread_mutex_unlock(&trace->lock);
    return kept ? TT_OK : tt_fail_memory(err);
}

void tt_trace_cover(tt_trace *trace, uint64_t events, int64_t start_ns, int64_t end_ns)
{
    tt_summary *summary = &trace->summary;
    if (!events)
        return;
    if (!summary->events || start_ns < summary->start_ns)
        summary->start_ns = start_ns;
    if (!summary->events || end_ns > summary->end_ns)
        summary->end_ns = end_ns;
    summary->events += events;
}

static int64_t after_start(int64_t start_ns, int64_t offset_ns)
{
    int64_t sum = 0;
    return __builtin_add_overflow(start_ns, offset_ns, &sum) ? INT64_MAX : sum;
}

static void narrow_window(tt_trace *trace, const tt_window *window, int64_t zero_ns)
{
    const int64_t start_ns = after_start(zero_ns, window->start_ns);
    const int64_t end_ns = after_start(zero_ns, window->end_ns);
    if (window->has_start && start_ns > trace->window_start_ns)
        trace->window_start_ns = start_ns;
    if (window->has_end && end_ns < trace->window_end_ns)
        trace->window_end_ns = end_ns;
}

void tt_trace_set_origin(tt_trace *trace, int64_t start_ns)
{
    narrow_window(trace, &trace->options.window, start_ns);
    narrow_window(trace, &trace->options.abs_window, 0);
    if (trace->capture_start_ns < start_ns)
        trace->capture_start_ns = start_ns;
    trace->time_origin_ns = trace->options.normalize_time ? start_ns : 0;
}

bool tt_row_cursor_advance(tt_row_cursor *cursor)
{
    const tt_trace *trace = cursor->trace;
    if (cursor->next_segment == trace->timeline.count)
        return false;
    const tt_segment *segment = (const tt_segment *)trace->timeline.items + cursor->next_segment++;
    cursor->next = segment->rows;
    cursor->end = segment->rows + segment->count;
    tt_store_relieve((tt_store *)&trace->store); /* changes which pages are resident, no more */
    return true;
}

const tt_summary *tt_trace_summary(const tt_trace *trace)
{
    return &trace->summary;
}

size_t tt_trace_note_count(const tt_trace *trace)
{
    return trace->notes.count;
}

tt_note tt_trace_note(const tt_trace *trace, size_t index)
{
    return ((const kept_note *)trace->notes.items)[index].note;
}

bool tt_trace_note_is_detail(const tt_trace *trace, size_t index)
{
    return ((const kept_note *)trace->notes.items)[index].is_detail;
}

size_t tt_trace_table_count(const tt_trace *trace)
{
    return trace->listed.count;
}

const tt_table *tt_trace_table_at(const tt_trace *trace, size_t index)
{
    return ((const tt_table **)trace->listed.items)[index];
}
