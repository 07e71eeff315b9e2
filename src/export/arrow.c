/* A table as Arrow record batches. A consumer may keep any one column, so each owns its memory. */
#include "base/error.h"
#include "base/text.h"
#include "table/trace.h"

#include <errno.h>
#include <tracetab/arrow.h>

enum {
    BATCH_ROWS = 65536,
    BATCH_CELLS = 1 << 20,
    STRIP_ROWS = 256, /* read column by column while they are still in the cache */
};

typedef struct {
    tt_allocator alloc;
    const tt_table *table;
    size_t next_row;
    bool failed;
} stream_state;

typedef struct {
    tt_allocator alloc;
    tt_buffer name;
    struct ArrowSchema **child_list;
    struct ArrowSchema children[];
} schema_state;

typedef struct {
    tt_allocator alloc;
    uint8_t *validity;
    uint64_t *words; /* the values, or the offsets into text */
    tt_buffer text;
    const void *buffers[3];
    struct ArrowArray **child_list;
    struct ArrowArray children[];
} array_state;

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
        ok = start_schema(out->children[i], &state->alloc, formats[column->type], column->name, 0);
        out->children[i]->flags = ARROW_FLAG_NULLABLE;
    }
    if (!ok && out->release)
        out->release(out);
    state->failed = !ok;
    return ok ? 0 : ENOMEM;
}

static void release_array(struct ArrowArray *array)
{
    array_state *state = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++)
        if (state->children[i].release)
            state->children[i].release(&state->children[i]);
    tt_buffer_free(&state->text);
    tt_free(&state->alloc, state->validity);
    tt_free(&state->alloc, state->words);
    tt_free(&state->alloc, (void *)state->child_list);
    free_state(state->alloc, state);
    array->release = NULL;
}

static array_state *start_array(struct ArrowArray *array, const tt_allocator *alloc, size_t rows,
                                size_t children)
{
    array_state *state = tt_alloc_zeroed(alloc, 1, sizeof *state + children * sizeof *array);
    *array = (struct ArrowArray){.length = (int64_t)rows, .private_data = state};
    if (state) {
        state->alloc = *alloc;
        state->text.alloc = &state->alloc;
        array->buffers = state->buffers;
        array->release = release_array;
    }
    return state;
}

static bool start_column(struct ArrowArray *array, const tt_allocator *alloc, size_t rows)
{
    array_state *state = start_array(array, alloc, rows, 0);
    if (!state)
        return false;
    state->validity = tt_alloc_zeroed(alloc, (rows + 7) / 8, 1);
    state->words = tt_alloc_zeroed(alloc, rows + 1, sizeof *state->words);
    return state->validity && state->words;
}

static bool start_batch(struct ArrowArray *batch, const tt_allocator *alloc, size_t rows,
                        size_t columns)
{
    array_state *state = start_array(batch, alloc, rows, columns);
    if (!state)
        return false;
    state->child_list = (struct ArrowArray **)tt_alloc_zeroed(alloc, columns, sizeof(void *));
    if (!state->child_list)
        return false;
    batch->n_buffers = 1;
    batch->n_children = (int64_t)columns;
    batch->children = state->child_list;
    for (size_t i = 0; i < columns; i++) {
        state->child_list[i] = &state->children[i];
        if (!start_column(&state->children[i], alloc, rows))
            return false;
    }
    return true;
}

static void add_text(tt_buffer *out, tt_value cell)
{
    tt_number_text scratch;
    tt_str text = {0};
    text.ptr = tt_value_text(cell, &scratch, &text.len);
    tt_buffer_add_utf8(out, text);
}

static void put_cell(struct ArrowArray *array, tt_type type, size_t row, tt_value cell)
{
    array_state *state = array->private_data;
    if (cell.kind == TT_NULL) {
        array->null_count++;
    } else {
        state->validity[row / 8] |= (uint8_t)(1U << row % 8);
        double real = 0;
        if (type == TT_TYPE_TEXT)
            add_text(&state->text, cell);
        else if (type == TT_TYPE_REAL && tt_value_real(cell, &real))
            state->words[row] = tt_real(real).u;
        else
            state->words[row] = cell.u;
    }
    if (type == TT_TYPE_TEXT)
        state->words[row + 1] = state->text.len;
}

static bool finish_column(struct ArrowArray *array, tt_type type)
{
    array_state *state = array->private_data;
    state->buffers[0] = state->validity;
    state->buffers[1] = state->words;
    array->n_buffers = 2;
    if (type != TT_TYPE_TEXT)
        return true;
    state->buffers[array->n_buffers++] = tt_buffer_terminate(&state->text);
    return !state->text.failed;
}

static size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

static bool fill_batch(struct ArrowArray *batch, const tt_table *table, size_t first)
{
    const size_t rows = (size_t)batch->length;
    for (size_t done = 0; done < rows; done += STRIP_ROWS) {
        for (size_t column = 0; column < table->column_count; column++) {
            tt_value cells[STRIP_ROWS];
            const size_t count =
                tt_table_read(table, column, first + done, cells, at_most(rows - done, STRIP_ROWS));
            for (size_t i = 0; i < count; i++)
                put_cell(batch->children[column], table->columns[column].type, done + i, cells[i]);
        }
    }
    for (size_t column = 0; column < table->column_count; column++)
        if (!finish_column(batch->children[column], table->columns[column].type))
            return false;
    return true;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    stream_state *state = stream->private_data;
    const tt_table *table = state->table;
    *out = (struct ArrowArray){0};
    if (state->next_row == table->row_count)
        return 0;

    const size_t rows = at_most(table->row_count - state->next_row,
                                at_most(BATCH_CELLS / table->column_count, BATCH_ROWS));
    state->failed = !start_batch(out, &state->alloc, rows, table->column_count) ||
                    !fill_batch(out, table, state->next_row);
    if (state->failed) {
        if (out->release)
            out->release(out);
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
    free_state(state->alloc, state);
    stream->release = NULL;
}

tt_status tt_table_to_arrow(const tt_table *table, struct ArrowArrayStream *stream, tt_error *err)
{
    *stream = (struct ArrowArrayStream){0};
    stream_state *state = tt_alloc(table->trace->alloc, sizeof *state);
    if (!state)
        return tt_fail_memory(err);
    *state = (stream_state){.alloc = *table->trace->alloc, .table = table};
    *stream =
        (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, state};
    return TT_OK;
}
