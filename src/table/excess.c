/*
 * An event whose keys vary, as in "reg1=0x10", "reg2=0x10" and so on, may have more of them than a
 * table has room for. Those that get no column are written into `string` as "reg1500=0x10".
 */
#include "table/finish.h"

typedef struct {
    tt_trace *trace;
    tt_encoder *encoder;
    tt_buffer text;
    tt_value cells[TT_PAGE_ENTRIES];
    const tt_value *rows[TT_PAGE_ENTRIES]; /* point at the cells */
} rewriter;

static void add_excess(tt_buffer *text, const tt_shape *shape, const tt_chunk *chunk, size_t entry)
{
    const size_t start = text->len;
    for (size_t slot = 0; slot < shape->count; slot++) {
        tt_number_text scratch;
        tt_str value;
        value.ptr = tt_value_text(tt_chunk_cell(chunk, slot, entry), &scratch, &value.len);
        if (shape->fields[slot] != TT_NO_FIELD || !value.ptr)
            continue;
        if (text->len > start)
            tt_buffer_add_char(text, ' ');
        if (strcmp(shape->slots[slot].name, "string") != 0)
            tt_buffer_printf(text, "%s=", shape->slots[slot].name);
        tt_buffer_add(text, value);
    }
}

static void encode_excess(rewriter *self, const tt_shape *shape, const tt_chunk *chunk)
{
    self->text.len = 0;
    for (size_t i = 0; i < chunk->rows; i++) {
        const size_t start = self->text.len;
        add_excess(&self->text, shape, chunk, i);
        self->cells[i] = tt_text((tt_str){NULL, self->text.len - start});
    }
    const char *text = tt_buffer_str(&self->text).ptr; /* now that it has stopped moving */
    for (size_t i = 0; i < chunk->rows; text += self->cells[i++].len)
        self->cells[i].text = text;
    tt_encode_cells(self->encoder, self->rows, 0);
}

static void copy_column(rewriter *self, const tt_chunk *chunk, size_t column)
{
    for (size_t i = 0; i < chunk->rows; i++)
        self->cells[i] = tt_chunk_cell(chunk, column, i);
    tt_encode_cells(self->encoder, self->rows, 0);
}

/* Seals the page again, with one more column after its slots. */
static tt_status rewrite_page(rewriter *self, tt_page *page, tt_error *err)
{
    tt_trace *trace = self->trace;
    const tt_chunk *chunk = tt_spill_open(&trace->spill, &page->chunk);
    tt_encoder_start(self->encoder, chunk->rows, chunk->column_count + 1);
    for (size_t slot = 0; slot < page->shape->count; slot++)
        copy_column(self, chunk, slot);
    encode_excess(self, page->shape, chunk);
    if (page->shape->keeps_payload)
        copy_column(self, chunk, page->shape->count);
    return self->text.failed
               ? tt_fail_memory(err)
               : tt_encoder_seal(self->encoder, &trace->spill, &trace->store, &page->chunk, err);
}

tt_status tt_gather_excess_keys(tt_trace *trace, tt_error *err)
{
    rewriter self = {trace, tt_encoder_new(trace->alloc), {trace->alloc}};
    for (size_t i = 0; i < TT_PAGE_ENTRIES; i++)
        self.rows[i] = &self.cells[i];
    tt_status status = self.encoder ? TT_OK : tt_fail_memory(err);
    tt_page *pages = trace->records.pages.items;
    for (size_t i = 0; i < trace->records.pages.count && status == TT_OK; i++)
        if (pages[i].shape->field_count > pages[i].shape->count)
            status = rewrite_page(&self, &pages[i], err);
    tt_encoder_free(self.encoder);
    tt_buffer_free(&self.text);
    return status;
}
