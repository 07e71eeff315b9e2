/*
 * Cells that repeat together, such as a line's task, pid and CPU, are kept once, as an entry of a
 * dictionary, and rows hold the entry's key. A dictionary is a list of pages. Each page is a chunk
 * with a column for each slot of one shape.
 */
#ifndef TT_TABLE_DICTIONARY_H
#define TT_TABLE_DICTIONARY_H

#include "table/chunk.h"
#include "table/row.h"
#include "table/spill.h"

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

/* Adds a page that is yet to be sealed. */
tt_status tt_dictionary_reserve(tt_dictionary *dictionary, uint64_t *first_key, tt_error *err);

static inline const tt_page *tt_dictionary_page(const tt_dictionary *dictionary, uint64_t key)
{
    return (const tt_page *)dictionary->pages.items + (key >> TT_PAGE_BITS);
}

/* The entry's cells, one for each slot of its shape. */
void tt_dictionary_read(const tt_dictionary *dictionary, uint64_t key, tt_value *cells);

/* The same as a record, which must have room for them. It has a payload if its shape keeps one. */
const tt_record *tt_dictionary_record(const tt_dictionary *dictionary, uint64_t key,
                                      tt_record *record);

#endif
