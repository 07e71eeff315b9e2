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

static inline void narrow(const int64_t *restrict numbers, size_t count, uint64_t base, unsigned width,
                   void *restrict out)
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
TT_HOT_LOOP static void add_column(tt_encoder *encoder, const int64_t *numbers, tt_chunk_column column)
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

/* For a column with nulls or several forms. A null gets a neighbour's number, to keep it narrow. */
static tt_chunk_column add_forms(tt_encoder *encoder)
{
    const size_t rows = encoder->rows;
    size_t first_valid = 0;
    while (encoder->forms[first_valid] == TT_NULL)
        first_valid++;
    tt_chunk_column column = {.form = encoder->forms[first_valid]};
    const int64_t filler = encoder->numbers[first_valid];
    uint8_t validity[TT_CHUNK_ROWS / 8] = {0};
    bool is_mixed = false;
    for (size_t i = 0; i < rows; i++) {
        const bool is_valid = encoder->forms[i] != TT_NULL;
        is_mixed |= is_valid & (encoder->forms[i] != column.form);
        validity[i / 8] |= (uint8_t)((unsigned)is_valid << i % 8);
        encoder->numbers[i] = is_valid ? encoder->numbers[i] : filler;
    }
    if (is_mixed)
        copy_part(encoder, (tt_str){(const char *)encoder->forms, rows}, &column.forms_at);
    else
        copy_part(encoder, (tt_str){(const char *)validity, (rows + 7) / 8}, &column.validity_at);
    return column;
}

static unsigned traits_of(unsigned form, int64_t number)
{
    return tt_value_traits(
        (tt_value){.i = number, .kind = form & TT_FORM_HEX ? TT_HEX : (uint8_t)form});
}

unsigned tt_encode_cells(tt_encoder *encoder, tt_staged_column cells)
{
    const size_t rows = encoder->rows;
    const uint8_t first_form = cells.forms[0];
    int64_t *restrict numbers = encoder->numbers;
    unsigned other_forms = 0;
    int64_t any_bits = 0;
    int64_t all_bits = -1;
    for (size_t i = 0; i < rows; i++) {
        numbers[i] = cells.numbers[i * cells.stride];
        other_forms |= cells.forms[i * cells.stride] ^ first_form;
        any_bits |= numbers[i];
        all_bits &= numbers[i];
    }
    if (!other_forms) { /* as in most columns, whose traits then follow from their signs */
        for (size_t i = 0; (first_form == TT_TEXT || first_form == TT_DECIMAL) && i < rows; i++)
            numbers[i] = add_string(encoder, cells.pool, (uint64_t)numbers[i]);
        add_column(encoder, numbers, (tt_chunk_column){.form = first_form});
        return traits_of(first_form, any_bits) | traits_of(first_form, all_bits);
    }
    unsigned traits = 0;
    for (size_t i = 0; i < rows; i++) {
        const uint8_t form = encoder->forms[i] = cells.forms[i * cells.stride];
        traits |= traits_of(form, numbers[i]);
        if (form == TT_TEXT || form == TT_DECIMAL)
            numbers[i] = add_string(encoder, cells.pool, (uint64_t)numbers[i]);
    }
    add_column(encoder, numbers, add_forms(encoder));
    return traits;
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
