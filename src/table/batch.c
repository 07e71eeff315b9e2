#include "table/batch.h"

#include "base/error.h"
#include "table/trace.h"

enum {
    BATCH_ROWS = 512
};

struct tt_batch_reader {
    const tt_table *table;
    size_t count;
    size_t end;
    tt_batch batch;
    tt_array *arrays;
    struct bound {
        size_t column;
        tt_read_as as;
        tt_value cells[BATCH_ROWS];
    } bound[];
};

tt_status tt_batch_reader_new(const tt_table *table, const tt_binding *bindings, size_t count,
                              tt_batch_reader **reader, tt_error *err)
{
    tt_batch_reader *made = *reader = tt_alloc(
        table->trace->alloc, sizeof *made + count * (sizeof(struct bound) + sizeof(tt_array)));
    if (!made)
        return tt_fail_memory(err);
    *made = (tt_batch_reader){table, count, table->row_count};
    made->batch.columns = made->arrays = (tt_array *)&made->bound[count];
    for (size_t i = 0; i < count; i++) {
        made->bound[i].column = tt_table_column(table, bindings[i].column);
        made->bound[i].as = bindings[i].as;
        made->arrays[i].values = made->bound[i].cells;
    }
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
    batch->rows = left < BATCH_ROWS ? left : BATCH_ROWS;
    for (size_t i = 0; i < reader->count; i++) {
        struct bound *bound = &reader->bound[i];
        for (size_t row = 0; row < batch->rows; row++) {
            const tt_value cell =
                bound->column == TT_NO_COLUMN
                    ? tt_null()
                    : tt_table_cell(reader->table, batch->first_row + row, bound->column);
            const int64_t number = tt_int_or_unknown(cell);
            if (bound->as == TT_AS_INT)
                memcpy((char *)bound->cells + row * sizeof number, &number, sizeof number);
            else
                bound->cells[row] = cell;
        }
    }
    return batch->rows ? batch : NULL;
}
