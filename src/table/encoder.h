/* Making a chunk, one column after another. Running out of memory is reported by sealing. */
#ifndef TT_TABLE_ENCODER_H
#define TT_TABLE_ENCODER_H

#include "table/chunk.h"
#include "table/spill.h"
#include "table/string_pool.h"

/* One thread's scratch memory, for any number of chunks. */
typedef struct {
    tt_buffer chunk;
    tt_buffer strings;
    tt_buffer string_ends;
    uint32_t string_count;
    uint32_t chunk_number; /* counts from 1 */
    uint32_t rows;
    uint32_t columns_done;
    int64_t numbers[TT_CHUNK_ROWS];
    uint8_t forms[TT_CHUNK_ROWS];
} tt_encoder;

/* NULL when out of memory. */
tt_encoder *tt_encoder_new(const tt_allocator *alloc);

/* NULL is allowed. */
void tt_encoder_free(tt_encoder *encoder);

void tt_encoder_start(tt_encoder *encoder, size_t rows, size_t columns);

/* Adds a column of integers. */
void tt_encode_numbers(tt_encoder *encoder, const int64_t *numbers);

/* A column's cells, stride apart. The number of a text is its number in the pool. */
typedef struct {
    const int64_t *numbers;
    const uint8_t *forms;
    size_t stride;
    tt_string_pool *pool;
} tt_staged_column;

/* Adds such a column, and returns its cells' traits. */
unsigned tt_encode_cells(tt_encoder *encoder, tt_staged_column cells);

/* Finishes the chunk and keeps it. */
tt_status tt_encoder_seal(tt_encoder *encoder, tt_spill *spill, tt_store *store, tt_sealed *sealed,
                          tt_error *err);

#endif
