/*
 * Gathering cells from a dictionary by key. Neighbouring rows use few pages, so each key's page is
 * found once for all columns. A column then costs a look at each page, and a loop with no branch.
 */
#ifndef TT_TABLE_GATHER_H
#define TT_TABLE_GATHER_H

#include "table/table.h"

enum {
    TT_READ_ROWS = 2048, /* at a time, so that they stay in the CPU's cache */
    TT_GATHER_PLACES = 256,
    TT_GATHER_RUNS = 128,
};

/* Some keys of one of a table's dictionaries. Start with tt_gather_start(). */
typedef struct {
    const tt_dictionary *dictionary;
    const int64_t *keys;
    size_t count;
    size_t placed;     /* the first keys, whose pages there was room for; nearly always all */
    size_t page_count; /* of those keys */
    /* Where payloads do not repeat, keys come in long runs that count up within a page. */
    size_t run_count; /* 0 if these do not */
    uint16_t run_ends[TT_GATHER_RUNS];
    uint8_t used_places[TT_GATHER_PLACES];
    uint32_t pages[TT_GATHER_PLACES]; /* by place */
    uint8_t places[TT_READ_ROWS];     /* of each key's page */
} tt_gather;

/* The dictionary that has the cells of a context's column, or of a field. */
static inline const tt_dictionary *tt_dictionary_of(const tt_table *table, tt_column_source source)
{
    return source == TT_SOURCE_CONTEXT ? table->data.contexts : table->data.records;
}

static inline uint32_t tt_page_of(int64_t key)
{
    return (uint32_t)(key >> TT_PAGE_BITS);
}

/* The keys are borrowed, and are up to TT_READ_ROWS. */
void tt_gather_start(tt_gather *gather, const tt_dictionary *dictionary, const int64_t *keys,
                     size_t count);

/* Asks the CPU to fetch the start of each page, which is the whole of a small one. */
void tt_gather_prefetch(const tt_gather *gather);

void tt_gather_cells(const tt_gather *gather, const tt_column *column, tt_value *cells);

/*
 * The same cells, but a text that repeats within a page mostly comes once: key i has
 * cells[indexes[i]]. Returns how many cells there are.
 */
size_t tt_gather_indexed(const tt_gather *gather, const tt_column *column, uint16_t *indexes,
                         tt_value *cells);

/* Gives each integer's bits, and 0 for any other cell. valid may be NULL. */
void tt_gather_bits(const tt_gather *gather, const tt_column *column, int64_t *numbers,
                    bool *valid);

/* Gives TT_UNKNOWN for a cell that is null or no int64_t. */
void tt_gather_ints(const tt_gather *gather, const tt_column *column, int64_t *numbers);

/* For one key alone. */
tt_value tt_dictionary_cell(const tt_dictionary *dictionary, const tt_column *column, uint64_t key);

#endif
