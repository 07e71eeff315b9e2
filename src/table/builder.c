/* A derived table is kept as an event table is: its cells in a dictionary, and its rows as keys. */
#include "table/builder.h"

#include "table/appender.h"
#include "table/log.h"

typedef struct {
    int64_t order;
    uint64_t record_key;
} pending_row;

typedef struct tt_builder_state {
    tt_table table;
    tt_shape shape;
    tt_dictionary records;
    tt_vector chunks; /* tt_row_chunk */

    tt_buffer keys; /* of the rows that are in no chunk yet */

    tt_appender appender;
    tt_log rows; /* pending_row, if they are keyed */
} builder_state;

static void free_scratch(builder_state *self)
{
    tt_log_free(&self->rows);
    tt_buffer_free(&self->keys);
    tt_appender_free(&self->appender);
}

static void destroy(void *state)
{
    builder_state *self = state;
    free_scratch(self);
    tt_vector_free(&self->chunks, self->table.trace->alloc);
    tt_dictionary_free(&self->records);
}

static bool name_columns(builder_state *self, const char *name, const tt_column_spec *specs,
                         size_t count)
{
    tt_arena names = {.store = &self->table.trace->names};
    tt_column *columns = tt_arena_take(&names, count * sizeof *columns);
    uint16_t *fields = tt_arena_take(&names, count * sizeof *fields);
    self->table.name = tt_arena_copy(&names, tt_str_of(name));
    if (!columns || !fields || !self->table.name)
        return false;
    for (size_t i = 0; i < count; i++) {
        columns[i] = (tt_column){tt_arena_copy(&names, tt_str_of(specs[i].name)), specs[i].type,
                                 TT_SOURCE_FIELD, i};
        fields[i] = (uint16_t)i;
        if (!columns[i].name)
            return false;
    }
    self->table.columns = columns;
    self->table.column_count = count;
    self->shape = (tt_shape){.event = self->table.name,
                             .count = (uint16_t)count,
                             .fields = fields,
                             .field_count = (uint16_t)count};
    return true;
}

tt_status tt_builder_start(tt_builder *builder, tt_trace *trace, const char *name,
                           const tt_column_spec *columns, size_t count, tt_error *err)
{
    if (count >= TT_NO_FIELD)
        return tt_fail(err, TT_ERR_LIMIT, "%s has too many columns", name);
    builder_state *self = builder->state = tt_store_take(&trace->names, sizeof *self);
    if (!self)
        return tt_fail_memory(err);
    *self = (builder_state){
        .table = {.trace = trace, .data.records = &self->records},
        .keys = {trace->alloc},
        .rows = tt_log_of(trace, sizeof(pending_row)),
    };
    tt_dictionary_init(&self->records, &trace->spill, &trace->store);
    return name_columns(self, name, columns, count) ? tt_trace_own(trace, self, destroy, err)
                                                    : tt_fail_memory(err);
}

void tt_builder_texts_last(tt_builder *builder)
{
    builder_state *self = builder->state;
    self->appender.texts_last = !self->table.trace->options.no_caches;
}

static inline tt_status add_cells(builder_state *self, const tt_value *cells, uint64_t *key,
                                  tt_error *err)
{
    const tt_status status =
        tt_append(&self->appender, &self->records, &self->shape, cells, (tt_str){0}, key, err);
    return status == TT_OK && tt_appender_is_full(&self->appender)
               ? tt_appender_seal(&self->appender, err)
               : status;
}

static tt_status seal_row_chunk(builder_state *self, tt_error *err)
{
    tt_trace *trace = self->table.trace;
    tt_encoder *encoder = self->appender.encoder;
    tt_row_chunk *added = tt_vector_push(&self->chunks, trace->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    tt_encoder_start(encoder, self->keys.len / sizeof(int64_t), 1);
    tt_encode_numbers(encoder, (const void *)self->keys.data);
    added->first_row = self->table.row_count;
    self->table.row_count += encoder->rows;
    self->keys.len = 0;
    return tt_encoder_seal(encoder, &trace->spill, &trace->store, &added->chunk, err);
}

/* Makes the entry with this key the table's next row. */
static tt_status add_next_row(builder_state *self, uint64_t key, tt_error *err)
{
    tt_buffer_add(&self->keys, tt_bytes_of(&key, sizeof key));
    if (self->keys.failed)
        return tt_fail_memory(err);
    return self->keys.len == TT_CHUNK_ROWS * sizeof key ? seal_row_chunk(self, err) : TT_OK;
}

tt_status tt_builder_add_row(tt_builder *builder, const tt_value *cells, tt_error *err)
{
    uint64_t key = 0;
    const tt_status status = add_cells(builder->state, cells, &key, err);
    return status == TT_OK ? add_next_row(builder->state, key, err) : status;
}

tt_status tt_builder_add_keyed(tt_builder *builder, int64_t key, const tt_value *cells,
                               tt_error *err)
{
    builder_state *self = builder->state;
    pending_row *row = tt_log_add(&self->rows, key);
    return row ? add_cells(self, cells, &row->record_key, err) : tt_log_failure(&self->rows, err);
}

void tt_builder_set_type(tt_builder *builder, size_t column, tt_type type)
{
    builder->state->table.columns[column].type = type;
}

tt_status tt_builder_finish(tt_builder *builder, const tt_table **table, tt_error *err)
{
    builder_state *self = builder->state;
    tt_status status = tt_appender_seal(&self->appender, err);
    tt_merger rows = tt_log_read(&self->rows);
    for (const pending_row *row; status == TT_OK && (row = tt_merger_next(&rows));)
        status = add_next_row(self, row->record_key, err);
    if (status == TT_OK && rows.failed)
        status = tt_log_failure(&self->rows, err);
    if (status == TT_OK && self->keys.len)
        status = seal_row_chunk(self, err);
    tt_merger_free(&rows);
    free_scratch(self);
    self->table.data.chunks = self->chunks.items;
    self->table.data.chunk_count = self->chunks.count;
    *table = status == TT_OK ? &self->table : NULL;
    return status;
}

tt_status tt_builder_publish(tt_builder *builder, const tt_table **table, tt_error *err)
{
    const tt_table *finished = NULL;
    tt_status status = tt_builder_finish(builder, &finished, err);
    if (status == TT_OK)
        status = tt_trace_publish(finished->trace, &finished, err);
    if (table)
        *table = finished;
    return status;
}
