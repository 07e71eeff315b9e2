#include "table/appender.h"

enum {
    FIRST_ENTRIES = 4, /* most shapes of a trace with many are rare */
    GROWTH = 4,
};

void tt_appender_free(tt_appender *appender)
{
    if (appender->strings) {
        const tt_allocator *alloc = appender->strings->bytes.alloc;
        tt_buffer_free(&appender->strings->bytes);
        tt_buffer_free(&appender->strings->places);
        tt_free(alloc, appender->strings);
    }
    tt_encoder_free(appender->encoder);
    tt_store_free(&appender->store);
    *appender = (tt_appender){0};
}

static bool make_tools(tt_appender *appender, const tt_allocator *alloc)
{
    appender->strings = tt_alloc_zeroed(alloc, 1, sizeof *appender->strings);
    if (!appender->strings)
        return false;
    tt_store_init(&appender->store, alloc);
    appender->store.first_region_len = TT_SCRATCH_REGION;
    appender->arena.store = &appender->store;
    appender->strings->bytes.alloc = appender->strings->places.alloc = alloc;
    appender->strings->texts_last = appender->texts_last;
    appender->encoder = tt_encoder_new(alloc);
    return appender->encoder != NULL;
}

static tt_status seal_page(tt_appender *appender, tt_open_page *page, tt_error *err)
{
    tt_dictionary *dictionary = page->dictionary;
    tt_shape *shape = page->shape;
    if (appender->strings->bytes.failed || appender->strings->places.failed)
        return tt_fail_memory(err);
    tt_encoder_start(appender->encoder, page->count, page->columns);
    for (size_t i = 0; i < page->columns; i++) {
        const tt_staged_column cells = {page->numbers + i, page->forms + i, page->columns,
                                        appender->strings};
        const unsigned traits = tt_encode_cells(appender->encoder, cells);
        if (shape->traits && i < shape->count)
            shape->traits[i] |= (uint8_t)traits;
    }
    page->count = 0;

    tt_page sealed = {.shape = shape};
    const tt_status status = tt_encoder_seal(appender->encoder, dictionary->spill,
                                             dictionary->store, &sealed.chunk, err);
    pthread_mutex_lock(&dictionary->lock);
    *(tt_page *)tt_dictionary_page(dictionary, page->first_key) = sealed;
    pthread_mutex_unlock(&dictionary->lock);
    return status;
}

static tt_status grow_page(tt_appender *appender, tt_open_page *page, tt_error *err)
{
    const uint32_t capacity = page->capacity ? GROWTH * page->capacity : FIRST_ENTRIES;
    const size_t cells = capacity * page->columns;
    int64_t *numbers = tt_arena_take(&appender->arena, cells * (sizeof *numbers + 1));
    if (!numbers)
        return tt_fail_memory(err);
    if (page->count) {
        memcpy(numbers, page->numbers, page->count * page->columns * sizeof *numbers);
        memcpy(numbers + cells, page->forms, page->count * page->columns);
    }
    page->numbers = numbers;
    page->forms = (uint8_t *)(numbers + cells);
    page->capacity = capacity;
    return TT_OK;
}

static tt_status add_room(tt_appender *appender, tt_dictionary *dictionary, tt_shape *shape,
                          tt_error *err)
{
    if (!appender->strings && !make_tools(appender, dictionary->spill->alloc))
        return tt_fail_memory(err);
    tt_open_page *page = shape->open_page;
    if (!page) {
        page = tt_arena_take(&appender->arena, sizeof *page);
        if (!page)
            return tt_fail_memory(err);
        *page = (tt_open_page){appender->open_pages, dictionary, shape,
                               .columns = (size_t)shape->count + shape->keeps_payload};
        appender->open_pages = shape->open_page = page;
    }
    return page->capacity < TT_PAGE_ENTRIES ? grow_page(appender, page, err)
                                            : seal_page(appender, page, err);
}

tt_status tt_appender_make_room(tt_appender *appender, tt_dictionary *dictionary, tt_shape *shape,
                                tt_error *err)
{
    const tt_status status = add_room(appender, dictionary, shape, err);
    if (status != TT_OK || shape->open_page->count)
        return status;
    return tt_dictionary_reserve(dictionary, &shape->open_page->first_key, err);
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
    if (appender->strings) {
        tt_string_pool_clear(appender->strings);
        tt_store_rewind(&appender->store);
        appender->arena = (tt_arena){.store = &appender->store};
    }
    return status;
}

tt_status tt_appender_open_at(tt_appender *appender, tt_dictionary *dictionary, tt_shape *shape,
                              uint64_t first_key, tt_error *err)
{
    tt_status status = tt_appender_seal(appender, err);
    if (status == TT_OK)
        status = add_room(appender, dictionary, shape, err);
    if (status == TT_OK)
        shape->open_page->first_key = first_key;
    return status;
}
