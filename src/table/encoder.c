#include "table/encoder.h"

#include "base/scan.h"

tt_encoder *tt_encoder_new(const tt_allocator *alloc)
{
    tt_encoder *encoder = tt_alloc(alloc, sizeof *encoder);
    if (encoder) {
        encoder->chunk = encoder->strings = encoder->string_ends = (tt_buffer){alloc};
        encoder->chunk_number = 0;
    }
    return encoder;
}

void tt_encoder_free(tt_encoder *encoder)
{
    if (!encoder)
        return;
    const tt_allocator *alloc = encoder->chunk.alloc;
    tt_buffer_free(&encoder->chunk);
    tt_buffer_free(&encoder->strings);
    tt_buffer_free(&encoder->string_ends);
    tt_free(alloc, encoder);
}

/* Room for the next part of the chunk, aligned to 8, or NULL. */
static void *add_part(tt_encoder *encoder, size_t size, uint32_t *offset)
{
    const size_t padded = (size + 7) & ~(size_t)7;
    char *room = tt_buffer_reserve(&encoder->chunk, padded + 8);
    if (!room)
        return NULL;
    memset(room + (size & ~(size_t)7), 0, 8);
    *offset = (uint32_t)encoder->chunk.len;
    encoder->chunk.len += padded;
    return room;
}

static void copy_part(tt_encoder *encoder, tt_str bytes, uint32_t *offset)
{
    void *room = add_part(encoder, bytes.len, offset);
    if (room)
        memcpy(room, bytes.ptr, bytes.len);
}

void tt_encoder_start(tt_encoder *encoder, size_t rows, size_t columns)
{
    const uint32_t zero = 0;
    const size_t header_size = sizeof(tt_chunk) + columns * sizeof(tt_chunk_column);
    uint32_t offset = 0;
    encoder->chunk.len = encoder->strings.len = encoder->string_ends.len = 0;
    encoder->string_count = encoder->columns_done = 0;
    encoder->rows = (uint32_t)rows;
    encoder->chunk_number++;
    add_part(encoder, header_size, &offset);
    tt_buffer_add(&encoder->string_ends, (tt_str){(const char *)&zero, sizeof zero});
}

static inline void narrow(const int64_t *restrict numbers, size_t count, uint64_t base,
                          unsigned width, void *restrict out)
{
    for (size_t i = 0; width == 1 && i < count; i++)
        ((uint8_t *)out)[i] = (uint8_t)((uint64_t)numbers[i] - base);
    for (size_t i = 0; width == 2 && i < count; i++)
        ((uint16_t *)out)[i] = (uint16_t)((uint64_t)numbers[i] - base);
    for (size_t i = 0; width == 4 && i < count; i++)
        ((uint32_t *)out)[i] = (uint32_t)((uint64_t)numbers[i] - base);
    for (size_t i = 0; width == 8 && i < count; i++)
        ((uint64_t *)out)[i] = (uint64_t)numbers[i] - base;
}

/* Adds the numbers, and the column's header. */
TT_HOT_LOOP static void add_column(tt_encoder *encoder, const int64_t *numbers,
                                   tt_chunk_column column)
{
    /* How far any number lies from the first. Unlike min and max, this is vector code on any CPU.
     */
    const uint64_t first = (uint64_t)numbers[0];
    uint64_t reach = 0;
    for (size_t i = 0, rows = encoder->rows; i < rows; i++) {
        const uint64_t distance = (uint64_t)numbers[i] - first;
        reach |= distance ^ distance << 1;
    }
    column.width = reach > UINT32_MAX   ? 8
                   : reach > UINT16_MAX ? 4
                   : reach > UINT8_MAX  ? 2
                                        : reach > 0;
    const uint64_t base = column.width ? first - (1ULL << (8 * column.width - 1)) : first;
    column.base = base;
    void *room = add_part(encoder, (size_t)encoder->rows * column.width, &column.numbers_at);
    if (!room || encoder->chunk.failed)
        return;
    narrow(numbers, encoder->rows, base, column.width, room);
    ((tt_chunk *)(void *)encoder->chunk.data)->columns[encoder->columns_done++] = column;
}

void tt_encode_numbers(tt_encoder *encoder, const int64_t *numbers)
{
    add_column(encoder, numbers, (tt_chunk_column){.form = TT_INT});
}

/* The chunk's own index for a text of the pool. */
static inline uint32_t add_string(tt_encoder *encoder, tt_string_pool *pool, uint64_t number)
{
    tt_string_place *place = tt_string_place_of(pool, number);
    if (place->chunk != encoder->chunk_number) {
        tt_buffer_add(&encoder->strings, tt_pooled_string(pool, number));
        const uint32_t end = (uint32_t)encoder->strings.len;
        tt_buffer_add(&encoder->string_ends, (tt_str){(const char *)&end, sizeof end});
        place->chunk = encoder->chunk_number;
        place->index = encoder->string_count++;
    }
    return place->index;
}

static unsigned traits_of(unsigned form, int64_t number)
{
    return tt_value_traits(
        (tt_value){.i = number, .kind = form & TT_FORM_HEX ? TT_HEX : (uint8_t)form});
}

static bool has_text(unsigned form)
{
    return form == TT_TEXT || form == TT_DECIMAL;
}

/* Gives each null the number of a cell that is not, to keep the column narrow. */
static inline void fill_nulls(tt_encoder *encoder, size_t first_valid)
{
    const int64_t filler = encoder->numbers[first_valid];
    for (size_t i = 0, rows = encoder->rows; i < rows; i++) {
        const int64_t is_null = -(int64_t)(encoder->forms[i] == TT_NULL);
        encoder->numbers[i] = (encoder->numbers[i] & ~is_null) | (filler & is_null);
    }
}

static inline void add_validity(tt_encoder *encoder, uint32_t *offset)
{
    uint8_t *bits = add_part(encoder, (encoder->rows + 7) / 8, offset);
    for (size_t i = 0, rows = encoder->rows; i < rows; i++)
        encoder->forms[i] = encoder->forms[i] != TT_NULL;
    if (bits)
        tt_pack_bits(encoder->forms, encoder->rows, bits);
}

static unsigned add_mixed_column(tt_encoder *encoder, tt_string_pool *pool, size_t first_valid)
{
    unsigned traits = 0;
    for (size_t i = 0; i < encoder->rows; i++) {
        traits |= traits_of(encoder->forms[i], encoder->numbers[i]);
        if (has_text(encoder->forms[i]))
            encoder->numbers[i] = add_string(encoder, pool, (uint64_t)encoder->numbers[i]);
    }
    fill_nulls(encoder, first_valid);
    tt_chunk_column column = {.form = encoder->forms[first_valid]};
    copy_part(encoder, (tt_str){(const char *)encoder->forms, encoder->rows}, &column.forms_at);
    add_column(encoder, encoder->numbers, column);
    return traits;
}

/* Each loop but the first and that of texts is vector code. */
TT_HOT_LOOP static unsigned encode_cells(tt_encoder *restrict encoder, tt_staged_column cells)
{
    const size_t rows = encoder->rows;
#pragma GCC unroll 4
    for (size_t i = 0; i < rows; i++) {
        encoder->numbers[i] = cells.numbers[i * cells.stride];
        encoder->forms[i] = cells.forms[i * cells.stride];
    }
    uint8_t highest = 0;
    uint8_t lowest = UINT8_MAX;
    uint8_t below_lowest_valid = UINT8_MAX; /* a null, less one, wraps round to the top */
    for (size_t i = 0; i < rows; i++) {
        const uint8_t form = encoder->forms[i];
        const uint8_t below = (uint8_t)(form - 1);
        highest = form > highest ? form : highest;
        lowest = form < lowest ? form : lowest;
        below_lowest_valid = below < below_lowest_valid ? below : below_lowest_valid;
    }
    size_t first_valid = 0;
    while (highest != TT_NULL && encoder->forms[first_valid] == TT_NULL)
        first_valid++;
    if ((uint8_t)(below_lowest_valid + 1) != highest)
        return add_mixed_column(encoder, cells.pool, first_valid);

    tt_chunk_column column = {.form = highest};
    if (lowest != highest) {
        fill_nulls(encoder, first_valid);
        add_validity(encoder, &column.validity_at);
    }
    int64_t any_bits = 0;
    int64_t all_bits = -1;
    for (size_t i = 0; i < rows; i++) {
        any_bits |= encoder->numbers[i];
        all_bits &= encoder->numbers[i];
    }
    for (size_t i = 0; has_text(highest) && i < rows; i++)
        encoder->numbers[i] = add_string(encoder, cells.pool, (uint64_t)encoder->numbers[i]);
    add_column(encoder, encoder->numbers, column);
    /* With one form, the traits follow from the signs. */
    return traits_of(highest, any_bits) | traits_of(highest, all_bits);
}

unsigned tt_encode_cells(tt_encoder *encoder, tt_staged_column cells)
{
    return encode_cells(encoder, cells);
}

tt_status tt_encoder_seal(tt_encoder *encoder, tt_spill *spill, tt_store *store, tt_sealed *sealed,
                          tt_error *err)
{
    static const char padding[TT_CHUNK_PADDING];
    tt_chunk header = {encoder->rows, encoder->columns_done};
    copy_part(encoder, tt_buffer_str(&encoder->string_ends), &header.string_ends_at);
    copy_part(encoder, tt_buffer_str(&encoder->strings), &header.strings_at);
    tt_buffer_add(&encoder->chunk, (tt_str){padding, sizeof padding});
    if (encoder->chunk.failed || encoder->strings.failed || encoder->string_ends.failed)
        return tt_fail_memory(err);
    memcpy(encoder->chunk.data, &header, sizeof header);
    return tt_spill_keep(spill, store, tt_buffer_str(&encoder->chunk), sealed, err);
}
