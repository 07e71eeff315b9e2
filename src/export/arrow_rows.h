/* Some rows of a table, in Arrow's buffers. */
#ifndef TT_EXPORT_ARROW_ROWS_H
#define TT_EXPORT_ARROW_ROWS_H

#include "base/map.h"
#include "table/table.h"

enum {
    TT_ARROW_BATCH_ROWS = 65536 /* at most */
};

/* Start from zeroes, with as_dictionary set. */
typedef struct {
    bool as_dictionary; /* for text: values are int32_t indexes, and not int64_t offsets */
    size_t null_count;
    uint8_t *validity;
    void *values;
    char *texts; /* the rows', or the dictionary's */
    size_t texts_len;
    size_t texts_capacity;
    tt_map entries; /* of the dictionary, while it is filled */
    size_t entry_count;
    int64_t *entry_ends; /* 0, then where each entry ends */
} tt_arrow_column;

typedef struct {
    const tt_table *table;
    size_t first_row;
    size_t count;
    tt_store *store;          /* for every buffer; nothing has been taken from it yet */
    tt_arrow_column *columns; /* one for each of the table's */
} tt_arrow_rows;

/* False when out of memory. */
bool tt_fill_arrow_rows(const tt_arrow_rows *rows);

#endif
