/*
 * Cells that repeat together, such as a line's task, pid and CPU, are kept once, as an entry of a
 * dictionary, and rows hold the entry's key. A dictionary is a list of pages. Each page is a chunk
 * with a column for each slot of one shape.
 */
#ifndef TT_TABLE_DICTIONARY_H
#define TT_TABLE_DICTIONARY_H

#include "table/encoder.h"
#include "table/row.h"

enum {
    TT_PAGE_BITS = 10, /* a key is the page's number, then this many bits for the entry */
    TT_PAGE_ENTRIES = 1 << TT_PAGE_BITS,
};

typedef struct {
    tt_sealed chunk;
    const tt_shape *shape;
} tt_page;

/* Any number of threads may add to it, and once they have all sealed their pages, read it. */
typedef struct {
    tt_spill *spill;
    tt_store *store;
    pthread_mutex_t lock;
    tt_vector pages; /* tt_page */
} tt_dictionary;

void tt_dictionary_init(tt_dictionary *dictionary, tt_spill *spill, tt_store *store);

/* A zeroed one is allowed. */
void tt_dictionary_free(tt_dictionary *dictionary);

static inline const tt_page *tt_dictionary_page(const tt_dictionary *dictionary, uint64_t key)
{
    return (const tt_page *)dictionary->pages.items + (key >> TT_PAGE_BITS);
}

/* The entry's cells, one for each slot of its shape. */
void tt_dictionary_read(const tt_dictionary *dictionary, uint64_t key, tt_value *cells);

/* The same as a record, which must have room for them. It has a payload if its shape keeps one. */
const tt_record *tt_dictionary_record(const tt_dictionary *dictionary, uint64_t key,
                                      tt_record *record);

/* Entries that wait to be sealed. Until then, their cells stay where the caller has them. */
typedef struct tt_open_page {
    struct tt_open_page *next; /* of the same appender */
    tt_dictionary *dictionary;
    tt_shape *shape;
    uint64_t first_key;
    const tt_value **entries;
    uint32_t count;
    uint32_t capacity;
} tt_open_page;

/* One thread's way to add entries. Start from {.arena = arena}, which holds the open pages. */
typedef struct {
    tt_arena *arena;
    bool defers_sealing; /* of full pages, because their cells may still change */
    tt_encoder *encoder;
    tt_open_page *open_pages;
} tt_appender;

void tt_appender_free(tt_appender *appender);

tt_status tt_appender_make_room(tt_appender *appender, tt_dictionary *dictionary, tt_shape *shape,
                                tt_error *err);

/* Adds an entry with a cell for each slot. If the shape keeps payloads, they are a record's. */
static inline tt_status tt_append(tt_appender *appender, tt_dictionary *dictionary, tt_shape *shape,
                                  const tt_value *cells, uint64_t *key, tt_error *err)
{
    if (!shape->open_page || shape->open_page->count == shape->open_page->capacity) {
        const tt_status status = tt_appender_make_room(appender, dictionary, shape, err);
        if (status != TT_OK)
            return status;
    }
    tt_open_page *page = shape->open_page;
    *key = page->first_key + page->count;
    page->entries[page->count++] = cells;
    return TT_OK;
}

/* Seals every open page. The arena and the entries' cells may then be freed. */
tt_status tt_appender_seal(tt_appender *appender, tt_error *err);

/* The appender's encoder, made on first use; NULL when out of memory. */
tt_encoder *tt_appender_encoder(tt_appender *appender);

#endif
