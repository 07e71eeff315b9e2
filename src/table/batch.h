/*
 * Reading a table as batches of typed columns, bound by name:
 *
 *     enum { START, NAME, COLUMNS };
 *     static const tt_binding bindings[] = {{"start_ns", TT_AS_INT}, {"name", TT_AS_VALUE}};
 *     tt_batch_reader_new(table, bindings, COLUMNS, &reader, err);
 *     for (const tt_batch *batch; (batch = tt_batch_next(reader));)
 *         for (size_t i = 0; i < batch->rows; i++)
 *             use(batch->columns[START].ints[i], batch->columns[NAME].values[i]);
 *
 * Text lasts as long as the trace. Neighbouring cells with equal text often have the same pointer.
 */
#ifndef TT_TABLE_BATCH_H
#define TT_TABLE_BATCH_H

#include "table/table.h"

typedef enum {
    TT_AS_INT,   /* TT_UNKNOWN for a cell that is null or no int64_t; much the quicker */
    TT_AS_VALUE, /* each cell as it was printed */
} tt_read_as;

/* A column that the table lacks reads as nulls. */
typedef struct {
    const char *column;
    tt_read_as as;
} tt_binding;

typedef union {
    const int64_t *ints;
    const tt_value *values;
} tt_array;

typedef struct {
    size_t first_row;
    size_t rows;
    const tt_array *columns; /* one for each binding */
} tt_batch;

typedef struct tt_batch_reader tt_batch_reader;

/* Reads the rows in the window. Any number of readers, on any threads, may share a table. */
tt_status tt_batch_reader_new(const tt_table *table, const tt_binding *bindings, size_t count,
                              tt_batch_reader **reader, tt_error *err);

/* NULL is allowed. */
void tt_batch_reader_free(tt_batch_reader *reader);

/* Goes on with the rows from first up to, but not including, end. */
void tt_batch_reader_seek(tt_batch_reader *reader, size_t first, size_t end);

/* NULL after the last row. The batch lasts until the next call. */
const tt_batch *tt_batch_next(tt_batch_reader *reader);

/*
 * Whether a field of an event table has a cell that passes the test, whatever the window. Rows that
 * share a cell have it tested once, and nulls may go untested.
 */
bool tt_table_has_cell(const tt_table *table, const char *field,
                       bool (*test)(const void *user, tt_value cell), const void *user);

#endif
