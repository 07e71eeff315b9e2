/* Some rows of one column, in Arrow's buffers. */
#ifndef TT_EXPORT_ARROW_COLUMN_H
#define TT_EXPORT_ARROW_COLUMN_H

#include "base/map.h"
#include "table/table.h"

/* Start with the members up to values, and with the allocator in texts and ends. */
typedef struct {
    const tt_table *table;
    const tt_column *column;
    size_t first_row;
    size_t rows;
    bool as_dictionary; /* for text: values are int32_t indexes, and not int64_t offsets */
    uint8_t *validity;  /* room for a bit a row, rounded up to 8 bytes */
    void *values;       /* room for rows + 1 words of 8 bytes */

    size_t null_count;
    tt_buffer texts; /* the rows', or the dictionary's */
    tt_buffer ends;  /* int64_t: the dictionary's offsets */
} tt_arrow_column;

/* False when out of memory. Either way, texts and ends are the caller's to free. */
bool tt_fill_arrow_column(tt_arrow_column *column);

#endif
