#include "table/dictionary.h"

enum {
    FIRST_ENTRIES = 4, /* most shapes of a trace with many are rare */
    GROWTH = 4,
};

void tt_dictionary_init(tt_dictionary *dictionary, tt_spill *spill, tt_store *store)
{
    *dictionary = (tt_dictionary){spill, store};
    pthread_mutex_init(&dictionary->lock, NULL);
}

void tt_dictionary_free(tt_dictionary *dictionary)
{
    if (!dictionary->spill)
        return;
    tt_vector_free(&dictionary->pages, dictionary->spill->alloc);
    pthread_mutex_destroy(&dictionary->lock);
}

void tt_dictionary_read(const tt_dictionary *dictionary, uint64_t key, tt_value *cells)
{
    const tt_page *page = tt_dictionary_page(dictionary, key);
    const tt_chunk *chunk = tt_spill_open(dictionary->spill, &page->chunk);
    for (size_t slot = 0; slot < page->shape->count; slot++)
        cells[slot] = tt_chunk_cell(chunk, slot, key % TT_PAGE_ENTRIES);
}

const tt_record *tt_dictionary_record(const tt_dictionary *dictionary, uint64_t key,
                                      tt_record *record)
{
    const tt_page *page = tt_dictionary_page(dictionary, key);
    const tt_chunk *chunk = page->chunk.data;
    *record = (tt_record){page->shape, key, tt_str_of("")};
    tt_dictionary_read(dictionary, key, record->values);
    if (page->shape->keeps_payload) /* it is the last column */
        record->payload =
            tt_value_str(tt_chunk_cell(chunk, chunk->column_count - 1, key % TT_PAGE_ENTRIES));
    return record;
}

void tt_appender_free(tt_appender *appender)
{
    tt_encoder_free(appender->encoder);
    appender->encoder = NULL;
}

tt_encoder *tt_appender_encoder(tt_appender *appender)
{
    if (!appender->encoder)
        appender->encoder = tt_encoder_new(appender->arena->store->alloc);
    return appender->encoder;
}

static void encode_payloads(tt_encoder *encoder, const tt_open_page *page)
{
    tt_value payloads[TT_PAGE_ENTRIES];
    const tt_value *rows[TT_PAGE_ENTRIES];
    for (size_t i = 0; i < page->count; i++) {
        const char *record = (const char *)page->entries[i] - offsetof(tt_record, values);
        payloads[i] = tt_text(((const tt_record *)(const void *)record)->payload);
        rows[i] = &payloads[i];
    }
    tt_encode_cells(encoder, rows, 0);
}

static tt_status seal_page(tt_appender *appender, tt_open_page *page, tt_error *err)
{
    tt_dictionary *dictionary = page->dictionary;
    tt_shape *shape = page->shape;
    tt_encoder *encoder = tt_appender_encoder(appender);
    if (!encoder)
        return tt_fail_memory(err);
    tt_encoder_start(encoder, page->count, (size_t)shape->count + shape->keeps_payload);
    for (size_t slot = 0; slot < shape->count; slot++) {
        const unsigned traits = tt_encode_cells(encoder, page->entries, slot);
        if (shape->traits)
            shape->traits[slot] |= (uint8_t)traits;
    }
    if (shape->keeps_payload)
        encode_payloads(encoder, page);
    page->count = 0;

    tt_page sealed = {.shape = shape};
    const tt_status status =
        tt_encoder_seal(encoder, dictionary->spill, dictionary->store, &sealed.chunk, err);
    pthread_mutex_lock(&dictionary->lock);
    *(tt_page *)tt_dictionary_page(dictionary, page->first_key) = sealed;
    pthread_mutex_unlock(&dictionary->lock);
    return status;
}

static tt_status number_page(tt_open_page *page, tt_error *err)
{
    tt_dictionary *dictionary = page->dictionary;
    pthread_mutex_lock(&dictionary->lock);
    page->first_key = (uint64_t)dictionary->pages.count << TT_PAGE_BITS;
    const bool added =
        tt_vector_push(&dictionary->pages, dictionary->spill->alloc, sizeof(tt_page));
    pthread_mutex_unlock(&dictionary->lock);
    return added ? TT_OK : tt_fail_memory(err);
}

static tt_status grow_page(tt_appender *appender, tt_open_page *page, tt_error *err)
{
    const uint32_t capacity = page->capacity ? GROWTH * page->capacity : FIRST_ENTRIES;
    const tt_value **entries = tt_arena_take(appender->arena, capacity * sizeof(tt_value *));
    if (!entries)
        return tt_fail_memory(err);
    for (size_t i = 0; i < page->count; i++)
        entries[i] = page->entries[i];
    page->entries = entries;
    page->capacity = capacity;
    return page->count ? TT_OK : number_page(page, err);
}

tt_status tt_appender_make_room(tt_appender *appender, tt_dictionary *dictionary, tt_shape *shape,
                                tt_error *err)
{
    tt_open_page *page = shape->open_page;
    if (!page || (page->count == TT_PAGE_ENTRIES && appender->defers_sealing)) {
        page = tt_arena_take(appender->arena, sizeof *page);
        if (!page)
            return tt_fail_memory(err);
        *page = (tt_open_page){appender->open_pages, dictionary, shape};
        appender->open_pages = shape->open_page = page;
    }
    if (page->capacity < TT_PAGE_ENTRIES)
        return grow_page(appender, page, err);
    const tt_status status = seal_page(appender, page, err);
    return status == TT_OK ? number_page(page, err) : status;
}

tt_status tt_appender_seal(tt_appender *appender, tt_error *err)
{
    tt_status status = TT_OK;
    for (tt_open_page *page = appender->open_pages; page; page = page->next) {
        if (status == TT_OK && page->count)
            status = seal_page(appender, page, err);
        page->shape->open_page = NULL;
    }
    appender->open_pages = NULL;
    return status;
}
