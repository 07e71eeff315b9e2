#include "export/arrow_column.h"

#include "base/text.h"
#include "table/read.h"
#include "table/trace.h"

enum {
    KNOWN_TEXTS = 1024,
    KNOWN_KEYS = 8192,
};

/* A text's index, by its address. Equal cells of one page of a table share theirs. */
typedef struct {
    const char *text;
    uint32_t len;
    int32_t index;
} known_text;

/* The same by the key that rows share, which spares reading the cell. */
typedef struct {
    uint32_t page; /* plus one */
    int32_t index; /* -1 for a null */
} known_key;

typedef struct {
    tt_arrow_column *out;
    tt_stripe stripe;
    size_t done;
    bool valid[TT_READ_ROWS];
    tt_map entries; /* of the dictionary */
    tt_buffer entry;
    known_text known[KNOWN_TEXTS];
    known_key known_keys[KNOWN_KEYS];
} filler;

static void pack_validity(filler *self)
{
    const size_t count = self->stripe.count;
    uint8_t *bits = self->out->validity + self->done / 8;
    size_t valid_count = 0;
    memset(self->valid + count, 0, -count % 8);
    for (size_t i = 0; i < count; i += 8) {
        uint64_t flags = 0;
        memcpy(&flags, self->valid + i, sizeof flags);
        bits[i / 8] = (uint8_t)(flags * 0x0102040810204080 >> 56); /* gathers each byte's low bit */
        valid_count += flags * 0x0101010101010101 >> 56;           /* adds the bytes up */
    }
    self->out->null_count += count - valid_count;
}

static void read_reals(filler *self)
{
    const tt_column *column = self->out->column;
    double *reals = (double *)self->out->values + self->done;
    if (column->source == TT_SOURCE_TIME) {
        tt_stripe_read_reals(&self->stripe, column, reals);
        memset(self->valid, true, self->stripe.count);
        return;
    }
    tt_value cells[TT_READ_ROWS];
    tt_stripe_read_cells(&self->stripe, column, cells);
    for (size_t i = 0; i < self->stripe.count; i++) {
        reals[i] = 0;
        self->valid[i] = tt_value_real(cells[i], &reals[i]);
    }
}

static void add_text(tt_buffer *out, tt_value cell)
{
    tt_number_text scratch;
    tt_str text = {0};
    text.ptr = tt_value_text(cell, &scratch, &text.len);
    tt_buffer_add_utf8(out, text);
}

static int32_t add_entry(filler *self, tt_value cell)
{
    tt_arrow_column *out = self->out;
    self->entry.len = 0;
    add_text(&self->entry, cell);
    const size_t known = self->entries.count;
    const size_t index =
        self->entry.failed ? TT_MAP_NONE : tt_map_add(&self->entries, tt_buffer_str(&self->entry));
    if (index == known) {
        tt_buffer_add(&out->texts, tt_buffer_str(&self->entry));
        const int64_t end = (int64_t)out->texts.len;
        tt_buffer_add(&out->ends, tt_bytes_of(&end, sizeof end));
    }
    out->texts.failed |= index == TT_MAP_NONE;
    return index == TT_MAP_NONE ? 0 : (int32_t)index;
}

static int32_t index_of(filler *self, tt_value cell, bool caches)
{
    if (!caches || !tt_value_has_text(cell))
        return cell.kind == TT_NULL ? -1 : add_entry(self, cell);
    known_text *known =
        &self->known[((uintptr_t)cell.text * 0x9e3779b97f4a7c15 >> 40) % KNOWN_TEXTS];
    if (known->text != cell.text || known->len != cell.len)
        *known = (known_text){cell.text, cell.len, add_entry(self, cell)};
    return known->index;
}

/* An entry's number within its page follows from its slot, so the page alone tells it apart. */
static inline known_key *slot_of(filler *self, uint64_t key)
{
    return &self->known_keys[(key + (key >> TT_PAGE_BITS) * 0x9e3779b1) % KNOWN_KEYS];
}

static void read_indexes(filler *self)
{
    const tt_arrow_column *out = self->out;
    const size_t count = self->stripe.count;
    const bool caches = !out->table->trace->options.no_caches;
    const int64_t *keys = tt_stripe_keys(&self->stripe, out->column);
    int32_t *indexes = (int32_t *)out->values + self->done;
    uint16_t missing[TT_READ_ROWS];
    size_t missing_count = 0;
    for (size_t i = 0; i < count; i++) {
        const known_key known = *slot_of(self, (uint64_t)keys[i]);
        indexes[i] = known.index;
        missing[missing_count] = (uint16_t)i;
        missing_count += !caches | (known.page != (keys[i] >> TT_PAGE_BITS) + 1);
    }
    int64_t missing_keys[TT_READ_ROWS];
    tt_value cells[TT_READ_ROWS];
    for (size_t i = 0; i < missing_count; i++)
        missing_keys[i] = keys[missing[i]];
    tt_gather gather;
    tt_gather_start(&gather, tt_dictionary_of(out->table, out->column->source), missing_keys, missing_count);
    tt_gather_cells(&gather, out->column, cells);
    for (size_t i = 0; i < missing_count; i++) {
        const uint64_t key = (uint64_t)missing_keys[i];
        indexes[missing[i]] = index_of(self, cells[i], caches);
        *slot_of(self, key) = (known_key){(uint32_t)(key >> TT_PAGE_BITS) + 1, indexes[missing[i]]};
    }
    for (size_t i = 0; i < count; i++) {
        self->valid[i] = indexes[i] >= 0;
        indexes[i] = indexes[i] < 0 ? 0 : indexes[i];
    }
}

/* Copies the cells' bytes in one go. False, with nothing added, unless they are all ASCII. */
static bool copy_ascii(tt_buffer *texts, const tt_value *cells, size_t count, int64_t *ends)
{
    size_t room = count * TT_NUMBER_ROOM;
    for (size_t i = 0; i < count; i++)
        room += cells[i].len;
    char *const start = tt_buffer_reserve(texts, room);
    if (!start)
        return false;
    char *next = start;
    for (size_t i = 0; i < count; i++) {
        if (tt_value_has_text(cells[i])) {
            for (size_t done = 0; done < cells[i].len; done += TT_CHUNK_PADDING)
                memcpy(next + done, cells[i].text + done, TT_CHUNK_PADDING);
            next += cells[i].len;
        } else if (cells[i].kind != TT_NULL) {
            next = tt_put_number(next, cells[i]);
        }
        ends[i] = next - texts->data;
    }
    const size_t total = (size_t)(next - start);
    unsigned char all_bits = 0;
    for (size_t i = 0; i < total; i++)
        all_bits |= (unsigned char)start[i];
    texts->len += all_bits < 0x80 ? total : 0;
    return all_bits < 0x80;
}

static void read_texts(filler *self)
{
    tt_arrow_column *out = self->out;
    const size_t count = self->stripe.count;
    tt_value cells[TT_READ_ROWS];
    tt_stripe_read_cells(&self->stripe, out->column, cells);
    for (size_t i = 0; i < count; i++)
        self->valid[i] = cells[i].kind != TT_NULL;
    int64_t *ends = (int64_t *)out->values + self->done + 1;
    if (!copy_ascii(&out->texts, cells, count, ends)) {
        for (size_t i = 0; i < count; i++) {
            add_text(&out->texts, cells[i]);
            ends[i] = (int64_t)out->texts.len;
        }
    }
}

bool tt_fill_arrow_column(tt_arrow_column *column)
{
    const tt_table *table = column->table;
    const tt_type type = column->column->type;
    const int64_t zero = 0;
    filler self; /* most of it is scratch, which a short column should not pay to clear */
    self.out = column;
    self.done = 0;
    self.entries = (tt_map){column->texts.alloc};
    self.entry = (tt_buffer){column->texts.alloc};
    *(int64_t *)column->values = 0;
    if (column->as_dictionary) {
        memset(self.known, 0, sizeof self.known);
        memset(self.known_keys, 0, sizeof self.known_keys);
        tt_buffer_add(&column->ends, tt_bytes_of(&zero, sizeof zero));
    }
    for (; self.done < column->rows; self.done += self.stripe.count) {
        tt_stripe_start(&self.stripe, table, table->first_row + column->first_row + self.done,
                        tt_read_step(column->rows - self.done));
        if (column->as_dictionary)
            read_indexes(&self);
        else if (type == TT_TYPE_TEXT)
            read_texts(&self);
        else if (type == TT_TYPE_REAL)
            read_reals(&self);
        else
            tt_stripe_read_bits(&self.stripe, column->column, (int64_t *)column->values + self.done,
                                self.valid);
        pack_validity(&self);
    }
    tt_map_free(&self.entries);
    tt_buffer_free(&self.entry);
    return (type != TT_TYPE_TEXT || tt_buffer_terminate(&column->texts)) && !column->ends.failed;
}
