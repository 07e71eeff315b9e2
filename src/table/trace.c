#include "table/trace.h"

#include "base/spare.h"
#include "base/workers.h"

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
    const tt_status status =
        tt_read_options(&own, sizeof own, offsetof(tt_options, clock_hz), options, err);
    if (status != TT_OK)
        return status;
    if (!(own.clock_hz >= 0))
        return tt_fail(err, TT_ERR_ARGUMENT, "the clock's rate must be above 0");
    own.size = sizeof own;
    fill_defaults(&own);
    tt_trace *made = tt_alloc_zeroed(&own.allocator, 1, sizeof *made);
    if (!made)
        return tt_fail_memory(err);

    tt_spare_hold(); /* so that one table's Arrow batches can follow another's in the same pages */
    made->root = made;
    made->options = own;
    made->alloc = made->table_names.alloc = made->note_texts.alloc = &made->options.allocator;
    made->summary.form = "";
    made->window_start_ns = INT64_MIN;
    made->window_end_ns = INT64_MAX;
    made->references = 1;
    made->build_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_init(&made->lock, NULL);
    tt_store_init(&made->names, made->alloc);
    made->arena.store = &made->names;
    if (!copy_option_texts(&made->options, &made->arena)) {
        tt_trace_free(made);
        return tt_fail_memory(err);
    }
    tt_spill_init(&made->spill, made->alloc, own.memory_budget, made->options.temp_dir);
    tt_spill_init_store(&made->spill, &made->store);
    tt_spill_init_store(&made->spill, &made->staging);
    tt_dictionary_init(&made->records, &made->spill, &made->store);
    tt_dictionary_init(&made->contexts, &made->spill, &made->store);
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
    if (!trace || atomic_fetch_sub(&trace->references, 1) > 1)
        return;
    detach(&trace->results);
    detach(&trace->tracks);
    detach(&trace->model);
    detach(&trace->signals);
    for (size_t i = trace->owned.count; i-- > 0;)
        detach((const tt_attachment *)trace->owned.items + i);

    const tt_allocator alloc = trace->options.allocator;
    tt_vector_free(&trace->recorders, &alloc);
    tt_vector_free(&trace->timeline, &alloc);
    tt_vector_free(&trace->tables, &alloc);
    tt_vector_free(&trace->listed, &alloc);
    tt_vector_free(&trace->notes, &alloc);
    tt_map_free(&trace->table_names);
    tt_map_free(&trace->note_texts);
    tt_vector_free(&trace->owned, &alloc);
    tt_dictionary_free(&trace->records);
    tt_dictionary_free(&trace->contexts);
    tt_store_free(&trace->store);
    tt_store_free(&trace->staging);
    tt_store_free(&trace->names);
    tt_spill_free(&trace->spill);
    pthread_mutex_destroy(&trace->lock);
    pthread_mutex_destroy(&trace->build_lock);
    if (trace->root != trace)
        tt_trace_free(trace->root);
    tt_free(&alloc, trace);
    tt_spare_let_go();
}

tt_trace *tt_trace_retain(tt_trace *trace)
{
    atomic_fetch_add(&trace->references, 1);
    return trace;
}

tt_status tt_trace_own(tt_trace *trace, void *state, void (*destroy)(void *state), tt_error *err)
{
    pthread_mutex_lock(&trace->lock);
    tt_attachment *added = tt_vector_push(&trace->owned, trace->alloc, sizeof *added);
    if (added)
        *added = (tt_attachment){state, destroy};
    pthread_mutex_unlock(&trace->lock);
    if (!added)
        destroy(state);
    return added ? TT_OK : tt_fail_memory(err);
}

void tt_trace_lock_builds(tt_trace *trace)
{
    pthread_mutex_lock(&trace->root->build_lock);
}

void tt_trace_unlock_builds(tt_trace *trace)
{
    pthread_mutex_unlock(&trace->root->build_lock);
}

static tt_table *find_place(const tt_trace *trace, tt_str name)
{
    const size_t id = tt_map_find(&trace->table_names, name);
    return id == TT_MAP_NONE ? NULL : ((tt_table **)trace->tables.items)[id];
}

tt_table *tt_trace_find(const tt_trace *trace, tt_str name)
{
    tt_table *table = find_place(trace, name);
    return table && !table->is_pending ? table : NULL;
}

tt_status tt_trace_add_table(tt_trace *trace, tt_str name, tt_table **table, tt_error *err)
{
    *table = find_place(trace, name);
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
    *made = (tt_table){.name = own_name, .trace = trace, .id = (uint32_t)id};
    *table = made;
    return TT_OK;
}

tt_status tt_trace_publish(tt_trace *trace, const tt_table **table, tt_error *err)
{
    const tt_table *built = *table;
    tt_table *place = NULL;
    pthread_mutex_lock(&trace->lock);
    const tt_status status = tt_trace_add_table(trace, tt_str_of(built->name), &place, err);
    /* One that is there already stays, as another thread may be reading it. */
    if (status == TT_OK && !place->holds_events && !place->columns) {
        place->columns = built->columns;
        place->column_count = built->column_count;
        place->row_count = built->row_count;
        place->data = built->data;
        place->is_pending = false;
        *table = place;
    }
    pthread_mutex_unlock(&trace->lock);
    return status;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(const tt_table *const *)left)->name, (*(const tt_table *const *)right)->name);
}

tt_status tt_trace_list_tables(tt_trace *trace, tt_error *err)
{
    tt_table *const *tables = trace->tables.items;
    for (size_t i = 0; i < trace->tables.count; i++) {
        const bool is_listed = tables[i]->listing == TT_LISTED ||
                               (tables[i]->listing == TT_LISTED_WITH_ROWS && tables[i]->row_count);
        if (is_listed && !tt_vector_push_pointer(&trace->listed, trace->alloc, tables[i]))
            return tt_fail_memory(err);
    }
    tt_vector_sort(&trace->listed, sizeof(const tt_table *), compare_names);
    return TT_OK;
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

const tt_summary *tt_trace_summary(const tt_trace *trace)
{
    return &trace->summary;
}

size_t tt_trace_table_count(const tt_trace *trace)
{
    return trace->listed.count;
}

const tt_table *tt_trace_table_at(const tt_trace *trace, size_t index)
{
    return ((const tt_table **)trace->listed.items)[index];
}
