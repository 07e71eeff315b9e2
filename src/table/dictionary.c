#include "table/dictionary.h"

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

tt_status tt_dictionary_reserve(tt_dictionary *dictionary, uint64_t *first_key, tt_error *err)
{
    pthread_mutex_lock(&dictionary->lock);
    *first_key = (uint64_t)dictionary->pages.count << TT_PAGE_BITS;
    const bool added =
        tt_vector_push(&dictionary->pages, dictionary->spill->alloc, sizeof(tt_page));
    pthread_mutex_unlock(&dictionary->lock);
    return added ? TT_OK : tt_fail_memory(err);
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
