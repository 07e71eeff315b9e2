/* Making a chunk, one column after another. Running out of memory is reported by sealing. */
#ifndef TT_TABLE_ENCODER_H
#define TT_TABLE_ENCODER_H

#include "base/buffer.h"
#include "table/chunk.h"
#include "table/spill.h"

enum {
    TT_CHUNK_ROWS = 2048, /* at most */
    TT_ENCODER_STRING_SLOTS = 4096,
};

/* One thread's scratch memory, for any number of chunks. */
typedef struct {
    tt_buffer chunk;
    tt_buffer strings;
    tt_buffer string_ends;
    uint32_t string_count;
    uint32_t rows;
    uint32_t columns_done;
    int64_t numbers[TT_CHUNK_ROWS];
    uint8_t forms[TT_CHUNK_ROWS];
    uint32_t string_by_hash[TT_ENCODER_STRING_SLOTS];
    uint32_t string_by_sample[1024];
} tt_encoder;

/* NULL when out of memory. */
tt_encoder *tt_encoder_new(const tt_allocator *alloc);

/* NULL is allowed. */
void tt_encoder_free(tt_encoder *encoder);

void tt_encoder_start(tt_encoder *encoder, size_t rows, size_t columns);

/* Adds a column of integers. */
void tt_encode_numbers(tt_encoder *encoder, const int64_t *numbers);

/* Adds a column of each row's cell in this slot, and returns the cells' traits. */
unsigned tt_encode_cells(tt_encoder *encoder, const tt_value *const *rows, size_t slot);

/* The chunk's bytes, until the next start; empty if memory ran out. */
tt_str tt_encoder_finish(tt_encoder *encoder);

/* Finishes the chunk and keeps it. */
tt_status tt_encoder_seal(tt_encoder *encoder, tt_spill *spill, tt_store *store, tt_sealed *sealed,
                          tt_error *err);

#endif
