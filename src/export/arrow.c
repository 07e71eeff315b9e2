/* A table as a stream of Arrow record batches. */
#include "base/text.h"
#include "base/workers.h"
#include "export/arrow_rows.h"
#include "table/read.h"
#include "table/trace.h"

#include <errno.h>
#include <tracetab/arrow.h>

enum {
    BATCH_CELLS = 1 << 20,
    LATE_CELLS = 120000,                 /* that one thread fills while another starts and ends */
    LEAST_SHARED_CELLS = 2 * LATE_CELLS, /* a table with so many has batches for two threads */
    MOST_AHEAD = 8,                      /* batches that are made at once */
    SAMPLE_ROWS = 1024,                  /* that tell whether a column's texts repeat */
};

typedef struct {
    tt_allocator alloc;
    const tt_table *table;
    size_t batch_rows;
    size_t next_row; /* past the batches that are ready */
    struct ArrowArray ready[MOST_AHEAD];
    size_t ready_count;
    size_t taken; /* of those */
    bool failed;
    bool as_dictionary[]; /* for each column */
} stream_state;

typedef struct {
    tt_allocator alloc;
    tt_buffer name;
    struct ArrowSchema **child_list;
    struct ArrowSchema dictionary;
    struct ArrowSchema children[];
} schema_state;

typedef struct {
    const void *buffers[3];
    const void *dictionary_buffers[3];
    struct ArrowArray array;
    struct ArrowArray dictionary;
} batch_column;

/* A consumer may keep any one of a batch's arrays, so the last to be released frees the batch. */
typedef struct {
    tt_allocator alloc;
    atomic_size_t arrays;
    tt_store store;
    const void *no_validity;
    batch_column columns[]; /* then as many tt_arrow_column, and pointers to the arrays */
} batch_state;

/* Frees a block that holds its own allocator. */
static void free_state(tt_allocator alloc, void *state)
{
    tt_free(&alloc, state);
}

static void release_schema(struct ArrowSchema *schema)
{
    schema_state *state = schema->private_data;
    for (int64_t i = 0; i < schema->n_children; i++)
        if (state->children[i].release)
            state->children[i].release(&state->children[i]);
    if (state->dictionary.release)
        state->dictionary.release(&state->dictionary);
    tt_buffer_free(&state->name);
    tt_free(&state->alloc, (void *)state->child_list);
    free_state(state->alloc, state);
    schema->release = NULL;
}

/* Whether or not this succeeds, the schema is to be released if it has a release callback. */
static bool start_schema(struct ArrowSchema *schema, const tt_allocator *alloc, const char *format,
                         const char *name, size_t children)
{
    schema_state *state = tt_alloc_zeroed(alloc, 1, sizeof *state + children * sizeof *schema);
    *schema = (struct ArrowSchema){.format = format, .private_data = state};
    if (!state)
        return false;
    schema->release = release_schema;
    state->alloc = *alloc;
    state->name.alloc = &state->alloc;
    tt_buffer_add_utf8(&state->name, tt_str_of(name));
    schema->name = tt_buffer_terminate(&state->name);
    state->child_list = (struct ArrowSchema **)tt_alloc_zeroed(alloc, children, sizeof(void *));
    if (!schema->name || !state->child_list)
        return false;
    for (size_t i = 0; i < children; i++)
        state->child_list[i] = &state->children[i];
    schema->children = state->child_list;
    schema->n_children = (int64_t)children;
    return true;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    static const char *const formats[] = {
        [TT_TYPE_INT] = "l", [TT_TYPE_UINT] = "L", [TT_TYPE_REAL] = "g", [TT_TYPE_TEXT] = "U"};
    stream_state *state = stream->private_data;
    const tt_table *table = state->table;
    bool ok = start_schema(out, &state->alloc, "+s", "", table->column_count);
    for (size_t i = 0; ok && i < table->column_count; i++) {
        const tt_column *column = &table->columns[i];
        struct ArrowSchema *child = out->children[i];
        ok = start_schema(child, &state->alloc,
                          state->as_dictionary[i] ? "i" : formats[column->type], column->name, 0);
        child->flags = ARROW_FLAG_NULLABLE;
        if (ok && state->as_dictionary[i]) {
            child->dictionary = &((schema_state *)child->private_data)->dictionary;
            ok = start_schema(child->dictionary, &state->alloc, formats[TT_TYPE_TEXT], "", 0);
        }
    }
    if (!ok && out->release)
        out->release(out);
    state->failed = !ok;
    return ok ? 0 : ENOMEM;
}

static void free_batch(batch_state *batch)
{
    tt_store_free(&batch->store);
    free_state(batch->alloc, batch);
}

static void release_array(struct ArrowArray *array)
{
    batch_state *batch = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    if (array->dictionary && array->dictionary->release)
        array->dictionary->release(array->dictionary);
    array->release = NULL;
    if (atomic_fetch_sub(&batch->arrays, 1) == 1)
        free_batch(batch);
}

static struct ArrowArray array_of(batch_state *batch, size_t length, const void **buffers,
                                  int64_t buffer_count)
{
    batch->arrays++;
    return (struct ArrowArray){.length = (int64_t)length,
                               .n_buffers = buffer_count,
                               .buffers = buffers,
                               .release = release_array,
                               .private_data = batch};
}

static struct ArrowArray *describe_column(batch_state *batch, const tt_arrow_rows *rows, size_t i)
{
    const tt_arrow_column *data = &rows->columns[i];
    batch_column *column = &batch->columns[i];
    const bool has_offsets = rows->table->columns[i].type == TT_TYPE_TEXT && !data->as_dictionary;
    column->buffers[0] = data->null_count ? data->validity : NULL;
    column->buffers[1] = data->values;
    column->buffers[2] = column->dictionary_buffers[2] = data->texts;
    column->dictionary_buffers[1] = data->entry_ends;
    column->array = array_of(batch, rows->count, column->buffers, has_offsets ? 3 : 2);
    column->array.null_count = (int64_t)data->null_count;
    if (data->as_dictionary) {
        column->dictionary = array_of(batch, data->entry_count, column->dictionary_buffers, 3);
        column->array.dictionary = &column->dictionary;
    }
    return &column->array;
}

static size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

static bool make_batch(const stream_state *stream, size_t first_row, struct ArrowArray *out)
{
    const size_t count = stream->table->column_count;
    const size_t column_size = sizeof(batch_column) + sizeof(tt_arrow_column) + sizeof(void *);
    batch_state *batch = tt_alloc_zeroed(&stream->alloc, 1, sizeof *batch + count * column_size);
    if (!batch)
        return false;
    batch->alloc = stream->alloc;
    tt_store_init(&batch->store, &batch->alloc);
    batch->store.borrows = !stream->table->trace->options.no_caches;
    const tt_arrow_rows rows = {stream->table, first_row,
                                at_most(stream->table->row_count - first_row, stream->batch_rows),
                                &batch->store, (tt_arrow_column *)(batch->columns + count)};
    for (size_t i = 0; i < count; i++)
        rows.columns[i].as_dictionary = stream->as_dictionary[i];
    if (!tt_fill_arrow_rows(&rows)) {
        free_batch(batch);
        return false;
    }
    tt_store_trim(&batch->store);
    *out = array_of(batch, rows.count, &batch->no_validity, 1);
    out->n_children = (int64_t)count;
    out->children = (struct ArrowArray **)(rows.columns + count);
    for (size_t i = 0; i < count; i++)
        out->children[i] = describe_column(batch, &rows, i);
    return true;
}

static tt_status make_batches(tt_worker_pool *pool, void *job, tt_error *err)
{
    stream_state *state = job;
    for (size_t i = 0; tt_pool_next_task(pool, state->ready_count, &i);)
        if (!make_batch(state, state->next_row + i * state->batch_rows, &state->ready[i]))
            return tt_fail_memory(err);
    return TT_OK;
}

static void release_ready(stream_state *state)
{
    for (size_t i = state->taken; i < state->ready_count; i++)
        if (state->ready[i].release)
            state->ready[i].release(&state->ready[i]);
    memset(state->ready, 0, sizeof state->ready);
    state->ready_count = state->taken = 0;
}

/* Makes a batch on each thread. */
static bool read_ahead(stream_state *state)
{
    const size_t left = state->table->row_count - state->next_row;
    release_ready(state);
    state->ready_count = at_most((left + state->batch_rows - 1) / state->batch_rows,
                                 at_most(state->table->trace->options.threads, MOST_AHEAD));
    if (tt_run_workers(state->ready_count, make_batches, state, NULL) != TT_OK) {
        release_ready(state);
        return false;
    }
    state->next_row += at_most(left, state->ready_count * state->batch_rows);
    return true;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    stream_state *state = stream->private_data;
    *out = (struct ArrowArray){0};
    state->failed = state->taken == state->ready_count &&
                    state->next_row < state->table->row_count && !read_ahead(state);
    if (state->taken < state->ready_count)
        *out = state->ready[state->taken++];
    return state->failed ? ENOMEM : 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    const stream_state *state = stream->private_data;
    return state->failed ? "out of memory" : NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    stream_state *state = stream->private_data;
    release_ready(state);
    tt_trace_free(state->table->trace);
    free_state(state->alloc, state);
    stream->release = NULL;
}

/* Whether, in the column's first rows, a text comes twice on average. */
static tt_status sample_repeats(const tt_table *table, size_t column, bool *repeats, tt_error *err)
{
    const size_t rows = at_most(table->row_count, SAMPLE_ROWS);
    tt_stripe stripe;
    tt_value cells[SAMPLE_ROWS];
    uint16_t indexes[SAMPLE_ROWS];
    tt_stripe_start(&stripe, table, table->first_row, rows);
    const size_t count = tt_stripe_read_indexed(&stripe, &table->columns[column], indexes, cells);
    tt_map distinct = {table->trace->alloc};
    tt_status status = TT_OK;
    for (size_t i = 0; i < count && 2 * distinct.count <= rows && status == TT_OK; i++) {
        tt_number_text scratch;
        tt_str text;
        text.ptr = tt_value_text(cells[i], &scratch, &text.len);
        if (text.ptr && tt_map_add(&distinct, text) == TT_MAP_NONE)
            status = tt_fail_memory(err);
    }
    *repeats = distinct.count && 2 * distinct.count <= rows;
    tt_map_free(&distinct);
    return status;
}

/*
 * But for a small table there is an even number of batches, whatever the threads. The last is
 * shorter, since the thread that makes it starts late.
 */
static size_t batch_rows_of(const tt_table *table)
{
    const size_t columns = table->column_count + 1;
    const size_t most = at_most(BATCH_CELLS / columns, TT_ARROW_BATCH_ROWS);
    const size_t rows = table->row_count + LATE_CELLS / columns;
    const size_t batches = rows / most + 1;
    return rows / (batches + (batches % 2 && rows * columns >= LEAST_SHARED_CELLS)) + 1;
}

static tt_status open_stream(const tt_table *table, bool with_dictionaries,
                             struct ArrowArrayStream *stream, tt_error *err)
{
    const tt_allocator *alloc = table->trace->alloc;
    stream_state *state = tt_alloc_zeroed(alloc, 1, sizeof *state + table->column_count);
    tt_status status = state ? TT_OK : tt_fail_memory(err);
    for (size_t i = 0; with_dictionaries && i < table->column_count && status == TT_OK; i++)
        if (table->columns[i].type == TT_TYPE_TEXT)
            status = sample_repeats(table, i, &state->as_dictionary[i], err);
    if (status != TT_OK) {
        tt_free(alloc, state);
        return status;
    }
    state->batch_rows = batch_rows_of(table);
    state->alloc = *alloc;
    state->table = table;
    tt_trace_retain(table->trace);
    *stream =
        (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, state};
    return TT_OK;
}

tt_status tt_table_to_arrow(const tt_table *table, struct ArrowArrayStream *stream, tt_error *err)
{
    if (stream)
        *stream = (struct ArrowArrayStream){0};
    return table && stream ? open_stream(table, false, stream, err) : tt_fail_null(err, __func__);
}

tt_status tt_table_to_arrow_dictionaries(const tt_table *table, struct ArrowArrayStream *stream,
                                         tt_error *err)
{
    if (stream)
        *stream = (struct ArrowArrayStream){0};
    return table && stream ? open_stream(table, true, stream, err) : tt_fail_null(err, __func__);
}
