#include "table/read.h"
#include "table/trace.h"

enum {
    BATCH_BYTES = 128 << 10 /* of cells, so that a batch stays in the CPU's cache */
};

/* After it come the arrays, the bound columns and the cells. */
struct tt_batch_reader {
    const tt_table *table;
    size_t count;
    size_t most_rows;
    size_t end;
    tt_batch batch;
    tt_array *arrays;
    tt_bound_column *bound;
    char *cells;
};

tt_status tt_batch_reader_new(const tt_table *table, const tt_binding *bindings, size_t count,
                              tt_batch_reader **reader, tt_error *err)
{
    size_t row_size = 0;
    for (size_t i = 0; i < count; i++)
        row_size += tt_cell_size(bindings[i].as);
    size_t rows = tt_read_step(BATCH_BYTES / (row_size + 1) + 1);
    rows = table->row_count < rows ? table->row_count : rows;
    const size_t size = sizeof **reader + count * (sizeof(tt_array) + sizeof(tt_bound_column));
    tt_batch_reader *made = *reader = tt_alloc(table->trace->alloc, size + rows * row_size);
    if (!made)
        return tt_fail_memory(err);
    *made = (tt_batch_reader){table, count, rows, table->row_count};
    made->batch.columns = made->arrays = (tt_array *)(made + 1);
    made->bound = (tt_bound_column *)(made->arrays + count);
    made->cells = (char *)(made->bound + count);
    for (size_t i = 0; i < count; i++)
        made->bound[i] = tt_bind(table, bindings[i]);
    return TT_OK;
}

void tt_batch_reader_free(tt_batch_reader *reader)
{
    if (reader)
        tt_free(reader->table->trace->alloc, reader);
}

void tt_batch_reader_seek(tt_batch_reader *reader, size_t first, size_t end)
{
    reader->batch.first_row = first;
    reader->batch.rows = 0;
    reader->end = end < reader->table->row_count ? end : reader->table->row_count;
}

const tt_batch *tt_batch_next(tt_batch_reader *reader)
{
    tt_batch *batch = &reader->batch;
    batch->first_row += batch->rows;
    const size_t left = batch->first_row < reader->end ? reader->end - batch->first_row : 0;
    batch->rows = left < reader->most_rows ? left : reader->most_rows;
    if (!batch->rows)
        return NULL;
    tt_stripe stripe;
    tt_stripe_start(&stripe, reader->table, reader->table->first_row + batch->first_row,
                    batch->rows);
    char *room = reader->cells;
    for (size_t i = 0; i < reader->count; i++)
        room = tt_stripe_read_bound(&stripe, reader->bound[i], room, &reader->arrays[i]);
    return batch;
}
