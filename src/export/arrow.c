/* A table as a stream of Arrow record batches. */
#include "base/text.h"
#include "base/workers.h"
#include "export/arrow_column.h"
#include "table/trace.h"

#include <errno.h>
#include <tracetab/arrow.h>

enum {
    BATCH_ROWS = 65536,
    BATCH_CELLS = 1 << 20,
    CELLS_PER_THREAD = 1 << 15,
    SAMPLE_ROWS = 1024, /* that tell whether a column's texts repeat */
};

typedef struct {
    tt_allocator alloc;
    const tt_table *table;
    size_t next_row;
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
    tt_arrow_column data;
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
    size_t count;
    batch_column columns[];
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
    for (size_t i = 0; i < batch->count; i++) {
        tt_buffer_free(&batch->columns[i].data.texts);
        tt_buffer_free(&batch->columns[i].data.ends);
    }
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

static struct ArrowArray *describe_column(batch_state *batch, batch_column *column)
{
    const tt_arrow_column *data = &column->data;
    const bool has_offsets = data->column->type == TT_TYPE_TEXT && !data->as_dictionary;
    column->buffers[0] = data->null_count ? data->validity : NULL;
    column->buffers[1] = data->values;
    column->buffers[2] = column->dictionary_buffers[2] = data->texts.data;
    column->dictionary_buffers[1] = data->ends.data;
    column->array = array_of(batch, data->rows, column->buffers, has_offsets ? 3 : 2);
    column->array.null_count = (int64_t)data->null_count;
    if (data->as_dictionary) {
        column->dictionary =
            array_of(batch, data->ends.len / sizeof(int64_t) - 1, column->dictionary_buffers, 3);
        column->array.dictionary = &column->dictionary;
    }
    return &column->array;
}

static tt_status fill_columns(tt_worker_pool *pool, void *job, tt_error *err)
{
    batch_state *batch = job;
    for (size_t i = 0; tt_pool_next_task(pool, batch->count, &i);)
        if (!tt_fill_arrow_column(&batch->columns[i].data))
            return tt_fail_memory(err);
    return TT_OK;
}

static bool fill_batch(batch_state *batch, const stream_state *stream, size_t rows,
                       struct ArrowArray *out)
{
    const tt_table *table = stream->table;
    const size_t values_size = (rows + 8) / 8 * 64;
    const size_t column_size = values_size + (rows + 511) / 512 * 64;
    char *room = tt_store_take(&batch->store, batch->count * (column_size + sizeof(void *)));
    if (!room)
        return false;
    for (size_t i = 0; i < batch->count; i++, room += column_size)
        batch->columns[i].data =
            (tt_arrow_column){table, &table->columns[i],       stream->next_row,
                              rows,  stream->as_dictionary[i], (uint8_t *)room + values_size,
                              room,  .texts = {&batch->alloc}, .ends = {&batch->alloc}};
    const size_t useful = rows * batch->count / CELLS_PER_THREAD + 1;
    const size_t threads = table->trace->options.threads;
    if (tt_run_workers(useful < threads ? useful : threads, fill_columns, batch, NULL) != TT_OK)
        return false;

    *out = array_of(batch, rows, &batch->no_validity, 1);
    out->n_children = (int64_t)batch->count;
    out->children = (struct ArrowArray **)(void *)room;
    for (size_t i = 0; i < batch->count; i++)
        out->children[i] = describe_column(batch, &batch->columns[i]);
    return true;
}

static size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    stream_state *state = stream->private_data;
    const size_t columns = state->table->column_count;
    const size_t left = state->table->row_count - state->next_row;
    *out = (struct ArrowArray){0};
    if (!left)
        return 0;
    const size_t rows = at_most(left, at_most(BATCH_CELLS / columns, BATCH_ROWS));
    batch_state *batch =
        tt_alloc_zeroed(&state->alloc, 1, sizeof *batch + columns * sizeof(batch_column));
    state->failed = !batch;
    if (!batch)
        return ENOMEM;
    batch->alloc = state->alloc;
    batch->count = columns;
    for (size_t i = 0; i < columns; i++)
        batch->columns[i].data.texts.alloc = batch->columns[i].data.ends.alloc = &batch->alloc;
    tt_store_init(&batch->store, &batch->alloc);
    state->failed = !fill_batch(batch, state, rows, out);
    if (state->failed) {
        free_batch(batch);
        return ENOMEM;
    }
    state->next_row += rows;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    const stream_state *state = stream->private_data;
    return state->failed ? "out of memory" : NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    stream_state *state = stream->private_data;
    tt_trace_free(state->table->trace);
    free_state(state->alloc, state);
    stream->release = NULL;
}

/* Whether, in the column's first rows, a text comes twice on average. */
static tt_status sample_repeats(const tt_table *table, size_t column, bool *repeats, tt_error *err)
{
    tt_value cells[SAMPLE_ROWS];
    const size_t count = tt_table_read(table, column, 0, cells, SAMPLE_ROWS);
    tt_map distinct = {table->trace->alloc};
    tt_status status = TT_OK;
    for (size_t i = 0; i < count && status == TT_OK; i++) {
        tt_number_text scratch;
        tt_str text;
        text.ptr = tt_value_text(cells[i], &scratch, &text.len);
        if (text.ptr && tt_map_add(&distinct, text) == TT_MAP_NONE)
            status = tt_fail_memory(err);
    }
    *repeats = distinct.count && 2 * distinct.count <= count;
    tt_map_free(&distinct);
    return status;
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
