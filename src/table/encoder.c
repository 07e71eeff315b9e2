#include "table/encoder.h"

#include "base/hash.h"

tt_encoder *tt_encoder_new(const tt_allocator *alloc)
{
    tt_encoder *encoder = tt_alloc_zeroed(alloc, 1, sizeof *encoder);
    if (encoder)
        encoder->chunk.alloc = encoder->strings.alloc = encoder->string_ends.alloc = alloc;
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
    add_part(encoder, header_size, &offset);
    tt_buffer_add(&encoder->string_ends, (tt_str){(const char *)&zero, sizeof zero});
}

static void narrow(const int64_t *restrict numbers, size_t count, uint64_t base, unsigned width,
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
static void add_column(tt_encoder *encoder, const int64_t *numbers, tt_chunk_column column)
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

static inline bool is_string(const tt_encoder *encoder, uint32_t index, tt_str text)
{
    if (index >= encoder->string_count)
        return false;
    const uint32_t *ends = (const uint32_t *)(void *)encoder->string_ends.data + index;
    return tt_str_equal(text, (tt_str){encoder->strings.data + ends[0], ends[1] - ends[0]});
}

/*
 * The index of a string with this text. One slot is tried, so a string is now and then kept twice,
 * but slots need no clearing: what an earlier chunk left there is just a guess that fails.
 */
static uint32_t add_string(tt_encoder *encoder, tt_str text)
{
    uint32_t *slot = &encoder->string_by_hash[tt_hash(text, 0) % TT_ENCODER_STRING_SLOTS];
    if (is_string(encoder, *slot, text))
        return *slot;
    tt_buffer_add(&encoder->strings, text);
    const uint32_t end = (uint32_t)encoder->strings.len;
    tt_buffer_add(&encoder->string_ends, (tt_str){(const char *)&end, sizeof end});
    if (encoder->strings.failed || encoder->string_ends.failed)
        return 0;
    return *slot = encoder->string_count++;
}

/* Most texts are a few task names, which their length and a few bytes tell apart with no branch. */
static inline uint32_t find_string(tt_encoder *encoder, tt_str text)
{
    if (!text.len)
        return add_string(encoder, text);
    const uint8_t *bytes = (const uint8_t *)text.ptr;
    const size_t last = text.len - 1;
    const uint64_t sample = last << 32 | (uint64_t)bytes[0] << 24 |
                            (uint64_t)bytes[last * 3 / 4] << 16 |
                            (uint64_t)bytes[last - (last > 0)] << 8 | bytes[last];
    uint32_t *guess = &encoder->string_by_sample[sample * 0x9e3779b97f4a7c15 >> 54];
    if (!is_string(encoder, *guess, text))
        *guess = add_string(encoder, text);
    return *guess;
}

static inline uint8_t form_of(const tt_value *cell)
{
    if (cell->kind != TT_HEX)
        return cell->kind;
    return (uint8_t)(TT_FORM_HEX | (cell->upper_case ? TT_FORM_UPPER_CASE : 0) |
                     (cell->len < TT_FORM_DIGITS ? cell->len : TT_FORM_DIGITS));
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

/* Most columns are plain integers. Returns their traits, or 0 if there is any other cell. */
static unsigned read_integers(const tt_value *const *rows, size_t count, size_t slot,
                              int64_t *restrict numbers)
{
    unsigned other_kinds = 0;
    int64_t any_bits = 0;
    int64_t all_bits = -1;
    for (size_t i = 0; i < count; i++) {
        const tt_value *cell = &rows[i][slot];
        other_kinds |= cell->kind ^ (unsigned)TT_INT;
        numbers[i] = cell->i;
        any_bits |= cell->i;
        all_bits &= cell->i;
    }
    return other_kinds ? 0 : tt_value_traits(tt_int(any_bits)) | tt_value_traits(tt_int(all_bits));
}

unsigned tt_encode_cells(tt_encoder *encoder, const tt_value *const *rows, size_t slot)
{
    const size_t count = encoder->rows;
    const uint8_t first_form = form_of(&rows[0][slot]);
    unsigned traits = first_form == TT_INT ? read_integers(rows, count, slot, encoder->numbers) : 0;
    unsigned other_forms = 0;
    for (size_t i = traits ? count : 0; i < count; i++) {
        const tt_value cell = rows[i][slot];
        const uint8_t form = form_of(&cell);
        traits |= tt_value_traits(cell);
        other_forms |= form ^ first_form;
        encoder->numbers[i] =
            tt_value_has_text(cell) ? find_string(encoder, tt_value_str(cell)) : cell.i;
        encoder->forms[i] = form;
    }
    add_column(encoder, encoder->numbers,
               other_forms ? add_forms(encoder) : (tt_chunk_column){.form = first_form});
    return traits;
}

tt_str tt_encoder_finish(tt_encoder *encoder)
{
    static const char padding[TT_CHUNK_PADDING];
    tt_chunk header = {encoder->rows, encoder->columns_done};
    copy_part(encoder, tt_buffer_str(&encoder->string_ends), &header.string_ends_at);
    copy_part(encoder, tt_buffer_str(&encoder->strings), &header.strings_at);
    tt_buffer_add(&encoder->chunk, (tt_str){padding, sizeof padding});
    if (encoder->chunk.failed || encoder->strings.failed || encoder->string_ends.failed)
        return (tt_str){"", 0};
    memcpy(encoder->chunk.data, &header, sizeof header);
    return tt_buffer_str(&encoder->chunk);
}

tt_status tt_encoder_seal(tt_encoder *encoder, tt_spill *spill, tt_store *store, tt_sealed *sealed,
                          tt_error *err)
{
    const tt_str bytes = tt_encoder_finish(encoder);
    return bytes.len ? tt_spill_keep(spill, store, bytes, sealed, err) : tt_fail_memory(err);
}
