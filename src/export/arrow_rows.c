/* All columns are filled a stripe at a time, so that they share its keys and pages. */
#include "export/arrow_rows.h"

#include "base/bytes16.h"
#include "base/text.h"
#include "table/read.h"
#include "table/trace.h"

enum {
    MOST_EXTRA_BYTES = 16 << 20, /* that a guess at a column's texts may add */
    SHORT_TEXT = 64,             /* where none is longer, their lengths need not all be added up */
    SAMPLED_ROWS = 128,
};

/* Every buffer of a column of nulls. It is never written; `const` would put it in the binary. */
static _Alignas(64) int64_t zeroes[TT_ARROW_BATCH_ROWS + 8];

typedef struct {
    const tt_arrow_rows *rows;
    size_t done;
    bool failed;
    tt_buffer scratch;
    tt_stripe stripe;
    bool valid[TT_READ_ROWS];
    size_t cell_count;
    tt_value cells[TT_READ_ROWS];
    uint16_t indexes[TT_READ_ROWS]; /* of a text column's rows, in cells */
} filler;

static void read_reals(filler *self, const tt_column *column, double *reals)
{
    if (column->source == TT_SOURCE_TIME) {
        tt_stripe_read_reals(&self->stripe, column, reals);
        memset(self->valid, true, self->stripe.count);
        return;
    }
    tt_stripe_read_cells(&self->stripe, column, self->cells);
    for (size_t i = 0; i < self->stripe.count; i++) {
        reals[i] = 0;
        self->valid[i] = tt_value_real(self->cells[i], &reals[i]);
    }
}

static inline bool is_fit(tt_value cell)
{
    const bool is_short_ascii =
        tt_value_has_text(cell) && tt_first_hit(tt_load16(cell.text) >= 0x80) >= cell.len;
    return is_short_ascii || (tt_value_has_text(cell) && tt_is_utf8(tt_value_str(cell)));
}

/* Reads a text column as cells and indexes. Each cell gets padded text in UTF-8, a null too. */
static void read_utf8(filler *self, const tt_column *column)
{
    tt_buffer *converted = &self->scratch;
    tt_value *cells = self->cells;
    const size_t count = self->cell_count =
        tt_stripe_read_indexed(&self->stripe, column, self->indexes, cells);
    bool has_nulls = false;
    converted->len = 0;
    for (size_t i = 0; i < count; i++) {
        has_nulls |= cells[i].kind == TT_NULL;
        if (cells[i].kind == TT_NULL || is_fit(cells[i]))
            continue;
        tt_number_text digits;
        tt_str text = {0};
        text.ptr = tt_value_text(cells[i], &digits, &text.len);
        const size_t start = converted->len;
        tt_buffer_add_utf8(converted, text);
        cells[i] =
            (tt_value){.u = start, .len = (uint32_t)(converted->len - start), .kind = TT_UINT};
    }
    self->failed |= !tt_buffer_reserve(converted, TT_CHUNK_PADDING) || converted->failed;
    for (size_t i = 0; i < count && !self->failed; i++) /* now that the buffer will not move */
        if (!tt_value_has_text(cells[i]))
            cells[i].text = converted->data + cells[i].u;
    memset(self->valid, true, self->stripe.count);
#pragma GCC unroll 4
    for (size_t i = 0, rows = has_nulls ? self->stripe.count : 0; i < rows; i++)
        self->valid[i] = cells[self->indexes[i]].kind != TT_NULL;
}

static void add_indexes(filler *self, tt_arrow_column *out, int32_t *restrict indexes)
{
    int32_t entries[TT_READ_ROWS];
    for (size_t i = 0; i < self->cell_count; i++) {
        const tt_value *cell = &self->cells[i];
        const size_t entry =
            cell->kind == TT_NULL ? 0 : tt_map_add(&out->entries, (tt_str){cell->text, cell->len});
        self->failed |= entry == TT_MAP_NONE;
        entries[i] = (int32_t)entry;
    }
#pragma GCC unroll 4
    for (size_t i = 0, count = self->stripe.count; i < count; i++)
        indexes[i] = entries[self->indexes[i]];
}

/* Room for more of a column's texts, or NULL. It guesses that the rows to come are like these. */
static char *reserve_texts(filler *self, tt_arrow_column *out, size_t likely, size_t most)
{
    const size_t needed = out->texts_len + most + TT_CHUNK_PADDING;
    if (needed > out->texts_capacity) {
        const size_t read = self->done + self->stripe.count;
        const size_t guess = ((out->texts_len + likely) / read + 2) * (self->rows->count - read);
        const size_t extra = guess < MOST_EXTRA_BYTES ? guess : MOST_EXTRA_BYTES;
        const size_t capacity = needed + (extra > out->texts_len ? extra : out->texts_len);
        char *grown = tt_store_take(self->rows->store, capacity);
        self->failed |= !grown;
        if (!grown)
            return NULL;
        out->texts = out->texts_len ? memcpy(grown, out->texts, out->texts_len) : grown;
        out->texts_capacity = capacity;
    }
    return out->texts + out->texts_len;
}

/* are_short is a constant, so that task names and flags get a loop with no branch. */
static inline void copy_texts(const filler *self, tt_arrow_column *out, int64_t *restrict ends,
                              bool are_short)
{
    char *const texts = out->texts;
    size_t end = out->texts_len;
#pragma GCC unroll 4
    for (size_t i = 0, count = self->stripe.count; i < count; i++) {
        const tt_value *cell = &self->cells[self->indexes[i]];
        const tt_str text = {cell->text, cell->len};
        memcpy(texts + end, text.ptr, TT_CHUNK_PADDING);
        if (!are_short) {
            /* The second piece, or the first again, so that few lengths need a branch. */
            size_t done = text.len > TT_CHUNK_PADDING ? TT_CHUNK_PADDING : 0;
            do {
                memcpy(texts + end + done, text.ptr + done, TT_CHUNK_PADDING);
                done += TT_CHUNK_PADDING;
            } while (done < text.len);
        }
        end += text.len;
        ends[i] = (int64_t)end;
    }
    out->texts_len = end;
}

static void add_texts(filler *self, tt_arrow_column *out, int64_t *restrict ends)
{
    const size_t count = self->stripe.count;
    const tt_value *cells = self->cells;
    size_t longest = 0;
    size_t total = 0;
    for (size_t i = 0; i < self->cell_count; i++)
        longest = cells[i].len > longest ? cells[i].len : longest;
    const size_t sampled = longest > SHORT_TEXT || count < SAMPLED_ROWS ? count : SAMPLED_ROWS;
    for (size_t i = 0; i < sampled; i++)
        total += cells[self->indexes[i]].len;
    if (!reserve_texts(self, out, total * count / sampled, total + (count - sampled) * longest))
        return;
    if (longest <= TT_CHUNK_PADDING)
        copy_texts(self, out, ends, true);
    else
        copy_texts(self, out, ends, false);
}

static void fill_stripe(filler *self, size_t number)
{
    const tt_column *column = &self->rows->table->columns[number];
    tt_arrow_column *out = &self->rows->columns[number];
    if (column->type == TT_TYPE_TEXT)
        read_utf8(self, column);
    if (self->failed)
        return;
    if (out->as_dictionary)
        add_indexes(self, out, (int32_t *)out->values + self->done);
    else if (column->type == TT_TYPE_TEXT)
        add_texts(self, out, (int64_t *)out->values + self->done + 1);
    else if (column->type == TT_TYPE_REAL)
        read_reals(self, column, (double *)out->values + self->done);
    else
        tt_stripe_read_bits(&self->stripe, column, (int64_t *)out->values + self->done,
                            self->valid);
    const size_t count = self->stripe.count;
    out->null_count += count - tt_pack_bits(self->valid, count, out->validity + self->done / 8);
}

static bool finish_dictionary(filler *self, tt_arrow_column *out)
{
    const tt_str texts = tt_buffer_str(&out->entries.keys);
    out->entry_count = out->entries.count;
    out->entry_ends =
        tt_store_take(self->rows->store, (out->entry_count + 1) * sizeof(int64_t) + texts.len);
    if (!out->entry_ends)
        return false;
    out->entry_ends[0] = 0;
    for (size_t i = 0; i < out->entry_count; i++)
        out->entry_ends[i + 1] = tt_str_end(tt_map_key(&out->entries, i)) - texts.ptr;
    out->texts = memcpy(out->entry_ends + out->entry_count + 1, texts.ptr, texts.len);
    return true;
}

/* Gives each column its values and validity, aligned to 64 bytes as Arrow likes them. */
static bool start_columns(const tt_arrow_rows *rows)
{
    const size_t count = rows->table->column_count;
    const size_t validity_size = (rows->count + 511) / 512 * 64;
    const size_t words_size = (rows->count + 8) / 8 * 64;
    const size_t indexes_size = (rows->count + 16) / 16 * 64;
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        if (!rows->table->columns[i].is_empty)
            size += validity_size + (rows->columns[i].as_dictionary ? indexes_size : words_size);
    /* The texts will most likely fit in the rest. */
    rows->store->first_region_len = size < TT_HUGE_PAGE / 4 ? 2 * size : 2 * size + TT_HUGE_PAGE;
    char *room = tt_store_take(rows->store, size);
    for (size_t i = 0; room && i < count; i++) {
        tt_arrow_column *out = &rows->columns[i];
        if (rows->table->columns[i].is_empty) {
            *out = (tt_arrow_column){.null_count = rows->count,
                                     .validity = (uint8_t *)zeroes,
                                     .values = zeroes,
                                     .texts = (char *)zeroes};
            continue;
        }
        out->entries.alloc = rows->store->alloc;
        out->validity = (uint8_t *)room;
        out->values = memset(room + validity_size, 0, sizeof(int64_t));
        room += validity_size + (out->as_dictionary ? indexes_size : words_size);
    }
    return room != NULL;
}

bool tt_fill_arrow_rows(const tt_arrow_rows *rows)
{
    const tt_table *table = rows->table;
    /* Not on the stack, since each new thread's costs a page fault for every 4 KiB. */
    filler *self = start_columns(rows) ? tt_alloc(rows->store->alloc, sizeof *self) : NULL;
    if (!self)
        return false;
    self->rows = rows;
    self->failed = false;
    self->scratch = (tt_buffer){rows->store->alloc};

    for (self->done = 0; self->done < rows->count && !self->failed;
         self->done += self->stripe.count) {
        tt_stripe_start(&self->stripe, table, table->first_row + rows->first_row + self->done,
                        tt_read_step(rows->count - self->done));
        for (size_t i = 0; i < table->column_count; i++)
            if (!table->columns[i].is_empty)
                fill_stripe(self, i);
    }
    bool ok = !self->failed;
    for (size_t i = 0; i < table->column_count; i++) {
        ok = ok && (!rows->columns[i].as_dictionary || finish_dictionary(self, &rows->columns[i]));
        tt_map_free(&rows->columns[i].entries);
    }
    tt_buffer_free(&self->scratch);
    tt_free(rows->store->alloc, self);
    return ok;
}
