/*
 * An event whose keys vary, as in "reg1=0x10", "reg2=0x10" and so on, may have more of them than a
 * table has room for. Those that get no column are written into `string` as "reg1500=0x10".
 */
#include "table/finish.h"

static void add_excess(tt_buffer *text, const tt_record *record)
{
    const tt_shape *shape = record->shape;
    for (size_t slot = 0; slot < shape->count; slot++) {
        tt_number_text scratch;
        tt_str value;
        value.ptr = tt_value_text(record->values[slot], &scratch, &value.len);
        if (shape->fields[slot] != TT_NO_FIELD || !value.ptr)
            continue;
        if (text->len)
            tt_buffer_add_char(text, ' ');
        if (strcmp(shape->slots[slot].name, "string") != 0)
            tt_buffer_printf(text, "%s=", shape->slots[slot].name);
        tt_buffer_add(text, value);
    }
}

/* Seals the page again, with one more column after its slots. */
static tt_status rewrite_page(tt_dictionary *records, uint64_t first_key, tt_appender *appender,
                              tt_buffer *text, tt_error *err)
{
    tt_page *page = (tt_page *)tt_dictionary_page(records, first_key);
    const tt_shape *shape = page->shape;
    const size_t entries = ((const tt_chunk *)tt_spill_open(records->spill, &page->chunk))->rows;
    tt_shape wider = {.count = shape->field_count, .keeps_payload = shape->keeps_payload};
    tt_status status = tt_appender_open_at(appender, records, &wider, first_key, err);
    for (size_t i = 0; i < entries && status == TT_OK; i++) {
        tt_record_room room;
        tt_record *record = (tt_record *)&room;
        text->len = 0;
        add_excess(text, tt_dictionary_record(records, first_key + i, record));
        record->values[shape->count] = tt_text(tt_buffer_str(text));
        status = text->failed ? tt_fail_memory(err)
                              : tt_append(appender, records, &wider, record->values,
                                          record->payload, &record->key, err);
    }
    if (status == TT_OK)
        status = tt_appender_seal(appender, err);
    page->shape = shape;
    return status;
}

tt_status tt_gather_excess_keys(tt_trace *trace, tt_error *err)
{
    tt_appender appender = {0};
    tt_buffer text = {trace->alloc};
    tt_status status = TT_OK;
    const tt_page *pages = trace->records.pages.items;
    for (size_t i = 0; i < trace->records.pages.count && status == TT_OK; i++) {
        if (pages[i].shape->field_count > pages[i].shape->count)
            status =
                rewrite_page(&trace->records, (uint64_t)i << TT_PAGE_BITS, &appender, &text, err);
    }
    tt_appender_free(&appender);
    tt_buffer_free(&text);
    return status;
}
